// Submits a run of kernel launches, as one of the driver's graphs where that takes less time.
#ifndef FERRY_RUNTIME_DEVICES_CUDA_FAMILY_GRAPHS_H
#define FERRY_RUNTIME_DEVICES_CUDA_FAMILY_GRAPHS_H

#include "runtime/devices/cuda_family/family.h"

enum { RUN_LAUNCHES = 32, HELD_ARGUMENT_BYTES = 1024 };

// It is compared as bytes, up to the end of its arguments. Without a function, those are a
// driver_graph.
typedef struct held_launch {
    void *function;
    uint32_t groups[3], group_size[3], local_bytes, args_bytes;
    uint8_t args[HELD_ARGUMENT_BYTES];
} held_launch;

typedef struct launch_run {
    const device *device;
    size_t count;
    held_launch launches[RUN_LAUNCHES];
} launch_run;

// The caller of these serializes them, and has entered the device.

// Returns the driver's error. Launches after one that has failed are dropped.
int graphs_submit(const launch_run *run, void *native_stream);

// Call this before one of the device's modules is unloaded.
void graphs_forget(const device *self);

#endif
