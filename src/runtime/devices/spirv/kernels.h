// What OpenCL and Level Zero share in running Ferry's SPIR-V.
#ifndef FERRY_RUNTIME_DEVICES_SPIRV_KERNELS_H
#define FERRY_RUNTIME_DEVICES_SPIRV_KERNELS_H

#include "runtime/devices/drivers.h"

// The second argument of every kernel is the address of its variables.
enum { DATA_ARGUMENT = 1 };

// A kernel aligns the launch's local memory by itself.
enum { LOCAL_SLACK_BYTES = 16 };

// A driver's kernel object holds its arguments, so only one thread at a time may launch it.
typedef struct spirv_kernel {
    void *program, *native;
    void *allocation, *data; // the image's variables, or NULL
    bool is_cooperative;
    pthread_mutex_t lock;
} spirv_kernel;

// The arguments of one launch, in order. That for local memory has no value.
typedef struct spirv_launch {
    struct {
        size_t bytes;
        const void *value;
    } arguments[3];
    uint32_t count, group_size[3];
} spirv_launch;

// Completes a device whose `subgroup_sizes` are those that have ballots and shuffles, if any.
ferry_status spirv_describe(device *found);

// Makes all but `program` and `native`. The kernel is to be freed even if this fails.
ferry_status spirv_create(device *self, const image *compiled, void *const *addresses,
                          spirv_kernel **created);
void spirv_free(device *self, spirv_kernel *kernel);

spirv_launch spirv_prepare(const launch *work);

#endif
