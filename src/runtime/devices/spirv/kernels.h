// What OpenCL and Level Zero share in running Ferry's SPIR-V.
#ifndef FERRY_RUNTIME_DEVICES_SPIRV_KERNELS_H
#define FERRY_RUNTIME_DEVICES_SPIRV_KERNELS_H

#include "format/spirv.h"
#include "runtime/devices/common/drivers.h"

// A back end's stream starts with this struct.
typedef struct spirv_stream {
    device *device;
    void *native;
    struct spirv_stream *next;
    struct host_call *first_call, *last_call; // under LOCK_CUDA; the first is under way
    pthread_mutex_t placing_lock;             // held while a call is added
} spirv_stream;

// The struct that a device's `context` points to starts with this one.
typedef struct spirv_streams {
    pthread_mutex_t lock;
    spirv_stream *first;
} spirv_streams;

// A driver's kernel object holds its arguments, so only one thread at a time may launch it.
typedef struct spirv_kernel {
    void *program, *native;
    void *allocation, *data; // the image's variables, or NULL
    bool is_cooperative, takes_local_memory;
    uint64_t item_bytes;                 // the size of a work-item's private variables
    struct staged_args *oldest, *newest; // the copies of large argument buffers
    unsigned staged_count;
    uint64_t memory_changes; // how many allocations and frees the driver's kernel knows of
    pthread_mutex_t lock;
} spirv_kernel;

// This lists the arguments of one launch in order. The one for local memory has no value.
typedef struct spirv_launch {
    struct {
        size_t bytes;
        const void *value;
        bool is_pointer; // `value` is then the address of the pointer
    } arguments[3];
    uint32_t count, groups[3], group_size[3];
    void *native;
    spirv_kernel *kernel;
} spirv_launch;

// Completes a description whose `subgroup_sizes` are those that have ballots and shuffles, if any.
void spirv_describe(device *found, const char *target);

typedef struct spirv_error {
    const char *name;
    int32_t code;
    ferry_status status;
} spirv_error;

// Translates a driver's result code. Both OpenCL and Level Zero use 0 for success.
ferry_status spirv_status(const spirv_error *known, size_t count, int32_t code,
                          const char *function);

// A back end's `vendor` points to one of these.
typedef struct spirv_vendor {
    // Makes the kernel's `program` and `native`.
    ferry_status (*build)(const device *self, const image *compiled, spirv_kernel *kernel);
    void (*destroy)(device *self, const spirv_kernel *kernel);       // frees those that exist
    ferry_status (*enqueue)(void *stream, const spirv_launch *plan); // under the kernel's lock

    // A gate is an event that passes only when the host opens it.
    ferry_status (*create_gate)(device *self, void **gate);
    ferry_status (*open_gate)(device *self, void *gate);
} spirv_vendor;

static inline const spirv_vendor *vendor_of(const device *self) {
    return self->back_end->vendor;
}

// Adds the driver's log, which may be NULL, to the last error, and frees it.
void spirv_explain_build(const image *compiled, char *log);

// These maintain the list of the streams that spirv_drain() waits for.
void spirv_add_stream(spirv_stream *stream);
void spirv_remove_stream(spirv_stream *stream);

// These implement members of back_end.
ferry_status spirv_load(device *self, const image *compiled, void *const *addresses, void **loaded);
void spirv_unload(device *self, void *loaded);
ferry_status spirv_launch_kernel(void *stream, const launch *work);
void spirv_drain(device *self);

// host_calls.c

extern const back_end_extras spirv_extras;

// staging.c handles argument buffers of more than SPIRV_MAX_DIRECT_BYTES.

// Launches with a copy of the arguments in device memory. The caller holds the kernel's lock.
ferry_status spirv_enqueue_staged(device *self, void *stream, spirv_kernel *kernel,
                                  spirv_launch plan);
void spirv_free_staging(device *self, spirv_kernel *kernel);

#endif
