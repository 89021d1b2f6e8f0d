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

typedef struct spirv_error {
    const char *name;
    int32_t code;
    ferry_status status;
} spirv_error;

// For what a driver's function has returned. Both kinds have 0 for success.
ferry_status spirv_status(const spirv_error *known, size_t count, int32_t code,
                          const char *function);

// Makes the kernel's `program` and `native`.
typedef ferry_status spirv_builder(const device *self, const image *compiled, spirv_kernel *kernel);

// Adds the driver's log, which may be NULL, to the error of a builder.
void spirv_explain_build(const image *compiled, const char *log);

// A back end's load(), and the last step of its unload().
ferry_status spirv_load(device *self, const image *compiled, void *const *addresses,
                        spirv_builder *build, void **loaded);
void spirv_free(device *self, spirv_kernel *kernel);

spirv_launch spirv_prepare(const launch *work);

#endif
