// The description that a vendor gives of a driver with CUDA's interface, and how that is called.
#ifndef FERRY_RUNTIME_DEVICES_CUDA_FAMILY_FAMILY_H
#define FERRY_RUNTIME_DEVICES_CUDA_FAMILY_FAMILY_H

#include "runtime/devices/common/drivers.h"
#include "runtime/devices/cuda_family/api.h"

#include <stdatomic.h>
#include <stdlib.h>

// Every vendor's driver is asked for these device attributes.
enum {
    ASK_THREADS,
    ASK_DEPTH,
    ASK_WARP,
    ASK_UNITS,
    ASK_MAJOR,
    ASK_MINOR,
    ASK_SHARED,
    ASK_PAGEABLE,
    ASK_GRID, // x, followed by y and z
    ASK_COUNT = ASK_GRID + 3,
};

typedef struct family_vendor {
    const target_info *target;
    const char *title;  // "CUDA"
    const char *prefix; // of its functions, for messages
    int attributes[ASK_COUNT];
    int properties[PROPERTY_FREE_BYTES]; // the attribute for each; clocks are in kilohertz
    int peer_atomics;                    // an attribute of DeviceGetP2PAttribute()
    int first_own_fault, last_own_fault; // a range of fault codes that CUDA lacks
    unsigned pinned_flags;               // extra flags for MemHostAlloc()
    size_t plain_local_bytes;            // a kernel must opt in to more local memory than this
    size_t max_stack_bytes;              // the driver silently caps the stack at this size
    bool knows_pageable;                 // PointerGetAttribute() fails only for pageable memory
    bool loads_when_idle;                // a load waits for all work, and blocks all other calls
    bool has_cuda_attributes;            // it numbers all of a device's attributes as CUDA does

    // Fills in `api`.
    ferry_status (*load_api)(void);

    // Sets the name of the device's target, and whatever else the attributes do not say.
    ferry_status (*describe)(const int *values, device *found);

    // Optional: replaces ModuleLoadData().
    ferry_status (*load_code)(const image *compiled, void **module);

    // Optional: the code of an empty kernel, which is loaded when a device is opened.
    const char *empty_code;

    cuda_driver api;
    void *empty_modules[MAX_DEVICES]; // they stay, since unloading may wait for the device
} family_vendor;

#define CUDA_FAMILY_BACK_END(id, ...) extern family_vendor id##_vendor;
#include "format/targets.def"

// These are CUDA's attribute numbers. The vendor chooses the one for the size of local memory.
#define CUDA_ATTRIBUTES(shared)                    \
    {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,    \
     CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,          \
     CU_DEVICE_ATTRIBUTE_WARP_SIZE,                \
     CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,     \
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, \
     CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, \
     shared,                                       \
     CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,   \
     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,           \
     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 1,       \
     CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2}

#define CUDA_PROPERTIES                                                      \
    {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,      \
     CU_DEVICE_ATTRIBUTE_ECC_ENABLED, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, \
     CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH}

// discover.c

// The driver reports a fault from all its later calls.
bool cuda_is_fault(const family_vendor *vendor, int error);

ferry_status cuda_status(const family_vendor *vendor, int error, const char *function);
#define CUDA_CALL(vendor, name, ...) cuda_status(vendor, (vendor)->api.name(__VA_ARGS__), #name)

ferry_status cuda_discover(const back_end *owner);

// The rest serves the functions of the back end.

typedef struct cuda_stream {
    device *device;
    void *native;
    bool is_foreign;
    atomic_flag name_lock; // a try-lock for `last_kernel`, which is not worth waiting for
    char last_kernel[KERNEL_NAME_BYTES];
    bool serves_runtime_api;

    // These are pollers.c's.
    bool may_hold_poller;
    atomic_uint pollers_arriving;
    struct cuda_stream *next_with_poller;
} cuda_stream;

typedef struct cuda_module {
    void *native, *function;
    uint64_t local_bytes;
    bool may_poll;
    _Atomic uint64_t accepted_shape; // the groups and local memory of its latest launch
} cuda_module;

// scopes.c

// This counts the contexts that libferry has made current on the thread.
extern _Thread_local unsigned cuda_scope_depth;

// Set this on a sign that the program calls the driver by another way than libferry.
extern _Atomic bool replay_has_seen_others;

// A launch that fails after it was held back has nobody to tell. So all later calls for its device
// fail with this error of the driver's, as they do after a fault.
extern _Atomic int replay_errors[MAX_DEVICES];

// pollers.c

// These bracket the call that puts a poller into the stream.
void pollers_begin(cuda_stream *stream);
void pollers_end(cuda_stream *stream);

// Forgets this stream or, for NULL, those that are idle.
void pollers_forget(const cuda_stream *destroyed);

// The first does not ask the driver, so it may be out of date.
bool pollers_were_running(void);
bool pollers_may_run(void);
void pollers_hold_back(bool is_held);

// replay.c

// The first returns whether it holds the launch back. Otherwise the caller submits what is held and
// its own launch, and then calls the second.
bool replay_takes(cuda_stream *stream, const launch *work);
void replay_note_launch(const cuda_stream *stream, const launch *work);

void replay_join_run(void *handle, const driver_graph *work, bool *has_joined);
void replay_submit(void);
void replay_submit_within_burst(void);
void replay_declare_run(void *stream, bool begins);
void replay_forget_modules(const device *self);

static inline const family_vendor *vendor_of(const device *self) {
    return self->back_end->vendor;
}

#define API(self) (vendor_of(self)->api)
#define CALL(name, ...) CUDA_CALL(vendor_of(self), name, __VA_ARGS__)

// This saves the program's current context during a call, so that it can be restored.
typedef struct context_scope {
    const cuda_driver *driver; // NULL if nothing has changed
    void *earlier;
} context_scope;

static inline ferry_status enter(const device *self, context_scope *own) {
    TRY(require_driver(self));
    if (replay_errors[self->index])
        return cuda_status(vendor_of(self), replay_errors[self->index], "LaunchKernel");
    TRY(CALL(CtxGetCurrent, &own->earlier));
    if (own->earlier && !cuda_scope_depth && !replay_has_seen_others)
        replay_has_seen_others = true;
    if (own->earlier == self->context)
        return FERRY_OK;
    own->driver = &API(self);
    cuda_scope_depth++;
    return CALL(CtxSetCurrent, self->context);
}

static inline void leave(const context_scope *own) {
    if (!own->driver)
        return;
    cuda_scope_depth--;
    own->driver->CtxSetCurrent(own->earlier);
}

// Declares `entered`. If that is FERRY_OK, the device's context is current to the end of the block.
// This is only for calls that cannot tell whether launches are held back.
#define TRY_TO_LOOK(self)                                       \
    __attribute__((cleanup(leave))) context_scope scope_ = {0}; \
    ferry_status entered = enter(self, &scope_)

#define TRY_TO_ENTER(self) \
    replay_submit();       \
    TRY_TO_LOOK(self)

#define ENTER(self)     \
    TRY_TO_ENTER(self); \
    TRY(entered)

// This does the same for a stream. It also declares `stream`, and its device as `self`.
#define ENTER_STREAM(handle)             \
    cuda_stream *stream = (handle);      \
    const device *self = stream->device; \
    ENTER(self)

// The driver's stream is destroyed if this fails, unless it is foreign.
static inline ferry_status adopt_stream(device *self, void *native, bool is_foreign,
                                        void **created) {
    cuda_stream *stream = *created = malloc(sizeof *stream);
    if (stream)
        *stream = (cuda_stream){self, native, is_foreign, .name_lock = ATOMIC_FLAG_INIT};
    else if (!is_foreign)
        API(self).StreamDestroy(native);
    return stream ? FERRY_OK : out_of_host_memory();
}

// Raises the kernel's limit on dynamic shared memory. That starts at half of the default limit,
// since the driver's layout of local variables may be larger than Ferry's.
static inline ferry_status allow_shared_memory(const device *self, const cuda_module *module,
                                               uint32_t bytes) {
    if (!bytes || bytes + module->local_bytes <= vendor_of(self)->plain_local_bytes / 2)
        return FERRY_OK;
    int fixed;
    TRY(CALL(FuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, module->function));
    return CALL(FuncSetAttribute, module->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                (int)self->info.local_memory_bytes - fixed);
}

// extras.c

extern const back_end_extras cuda_extras;

#endif
