// One implementation of all back ends whose drivers have the interface of CUDA's.
#include "runtime/devices/cuda_family/family.h"

#include "runtime/devices/common/driver_calls.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_STACK_BYTES = 8 * 1024 };

// CUDA's runtime API wraps each stream that it has just created, which is no sign of other
// libraries.
static _Thread_local const void *own_handle;

// This has the driver start its compiler on the program's thread. Kernels can then be loaded in the
// background, which otherwise waits until a launch has loaded one.
static ferry_status load_empty_module(device *self) {
    ENTER(self);
    family_vendor *vendor = (family_vendor *)(uintptr_t)vendor_of(self);
    void **module = &vendor->empty_modules[self->index];
    self->has_loaded = API(self).ModuleLoadData(module, vendor->empty_code) == CUDA_SUCCESS;
    return FERRY_OK;
}

// CUDA's own libraries use the primary context too, so they can share memory with Ferry.
static ferry_status open_device(device *self) {
    TRY(require_driver(self));
    TRY(CALL(DevicePrimaryCtxRetain, &self->context, self->ordinal));
    return vendor_of(self)->empty_code && !self->assembler ? load_empty_module(self) : FERRY_OK;
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    ENTER(self);
    if (kind == MEMORY_PINNED)
        return CALL(MemHostAlloc, memory, bytes,
                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP |
                        vendor_of(self)->pinned_flags);
    if (kind == MEMORY_SHARED)
        return CALL(MemAllocManaged, memory, bytes, CU_MEM_ATTACH_GLOBAL);
    return CALL(MemAlloc, memory, bytes);
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)bytes;
    TRY_TO_ENTER(self);
    if (entered == FERRY_OK)
        (kind == MEMORY_PINNED ? API(self).MemFreeHost : API(self).MemFree)(memory);
}

// Grows the stack from the driver's 1 KiB, for recursion or variable-length arrays. The driver
// reserves it for every thread that the GPU can hold, so other programs keep the default.
static ferry_status grow_stack(const device *self, const cuda_module *module) {
    uint64_t wanted = DEFAULT_STACK_BYTES;
    if (!size_setting("FERRY_STACK_SIZE", &wanted))
        return fail(FERRY_ERROR_ARGUMENT, "FERRY_STACK_SIZE must be a size such as 32K");
    int own;
    size_t limit;
    TRY(CALL(FuncGetAttribute, &own, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, module->function));
    size_t most = vendor_of(self)->max_stack_bytes;
    if (!has_setting("FERRY_STACK_SIZE") && (size_t)own < most)
        wanted = smaller(wanted, most - (size_t)own);
    if (wanted > most || (size_t)own > most - wanted)
        return fail(FERRY_ERROR_ARGUMENT,
                    "a kernel that recurses, or has arrays of variable length, needs a stack of %d "
                    "bytes and the %zu more that FERRY_STACK_SIZE sets, but %s gives at most %zu\n"
                    "  Lower that setting, or make the kernel's arrays smaller.",
                    own, (size_t)wanted, vendor_of(self)->title, most);
    TRY(CALL(CtxGetLimit, &limit, CU_LIMIT_STACK_SIZE));
    ferry_status status = wanted + (size_t)own > limit
                              ? CALL(CtxSetLimit, CU_LIMIT_STACK_SIZE, wanted + (size_t)own)
                              : FERRY_OK;
    return status == FERRY_OK
               ? status
               : fail(status, "cannot give each work-item the stack that FERRY_STACK_SIZE sets: %s",
                      last_error());
}

static ferry_status load(device *self, const image *compiled, void *const *addresses,
                         void **loaded) {
    ENTER(self);
    cuda_module *module = *loaded = calloc(1, sizeof *module);
    if (!module)
        return out_of_host_memory();
    if (vendor_of(self)->load_code)
        TRY(vendor_of(self)->load_code(compiled, &module->native));
    else
        TRY(CALL(ModuleLoadData, &module->native, compiled->code.data));
    TRY(CALL(ModuleGetFunction, &module->function, module->native, compiled->entry));
    module->local_bytes = compiled->traits.local_bytes;
    module->may_poll = compiled->traits.may_poll;
    if (compiled->traits.has_dynamic_stack)
        TRY(grow_stack(self, module));
    if (!addresses)
        return FERRY_OK;
    void *table;
    size_t table_bytes; // without it, ROCm 6.0 and 6.1 report success and do nothing
    TRY(CALL(ModuleGetGlobal, &table, &table_bytes, module->native, VARIABLE_TABLE));
    // A copy in the default stream would wait for the program's work there.
    span entries = {(const uint8_t *)addresses, compiled->variable_count * sizeof(void *)};
    return driver_initialize(self, table, entries, entries.size);
}

static void unload(device *self, void *loaded) {
    cuda_module *module = loaded;
    TRY_TO_ENTER(self);
    if (module->native && entered == FERRY_OK && API(self).CtxSynchronize() == CUDA_SUCCESS) {
        replay_forget_modules(self);
        API(self).ModuleUnload(module->native);
    }
    free(module);
}

static ferry_status create_stream(device *self, void **created) {
    ENTER(self);
    void *native;
    TRY(CALL(StreamCreate, &native, CU_STREAM_NON_BLOCKING));
    return adopt_stream(self, native, false, created);
}

// The default stream is that of the current context, which is the device's in all of Ferry's calls.
static ferry_status wrap_stream(device *self, void *native, void **created) {
    ENTER(self);
    void *context = self->context;
    if ((uintptr_t)native == CU_STREAM_PER_THREAD)
        return fail(FERRY_ERROR_ARGUMENT,
                    "the per-thread stream cannot serve a queue, which any thread may use");
    if ((uintptr_t)native > CU_STREAM_PER_THREAD && API(self).StreamGetCtx)
        TRY(CALL(StreamGetCtx, native, &context));
    if (context != self->context)
        return fail(FERRY_ERROR_ARGUMENT, "the stream is not of the primary context of %s",
                    self->id);
    if (native && native != own_handle)
        replay_has_seen_others = true;
    return adopt_stream(self, native, true, created);
}

static void destroy_stream(void *handle) {
    cuda_stream *stream = handle;
    const device *self = stream->device;
    TRY_TO_ENTER(self);
    pollers_forget(stream);
    if (entered == FERRY_OK && !stream->is_foreign)
        API(self).StreamDestroy(stream->native);
    free(stream);
}

// The driver reports a fault from whichever call comes next, without saying whose it was.
static ferry_status name_latest_kernel(cuda_stream *stream, ferry_status status) {
    if (status == FERRY_ERROR_FAULT && !atomic_flag_test_and_set(&stream->name_lock)) {
        if (*stream->last_kernel)
            set_error("%s\n  The queue's latest launch on %s was %s.", last_error(),
                      stream->device->id, stream->last_kernel);
        atomic_flag_clear(&stream->name_lock);
    }
    return status;
}

static ferry_status launch_now(cuda_stream *stream, const launch *work) {
    const device *self = stream->device;
    const cuda_module *module = work->module;
    replay_submit_within_burst();
    TRY(allow_shared_memory(self, module, work->local_bytes));
    // The driver reads as many parameters as the kernel has.
    const void *parameters[] = {work->args, work->allocations};
    const uint32_t *groups = work->groups, *size = work->group_size;
    if (module->may_poll)
        pollers_begin(stream);
    ferry_status status =
        work->is_cooperative
            ? CALL(LaunchCooperativeKernel, module->function, groups[0], groups[1], groups[2],
                   size[0], size[1], size[2], work->local_bytes, stream->native, parameters)
            : CALL(LaunchKernel, module->function, groups[0], groups[1], groups[2], size[0],
                   size[1], size[2], work->local_bytes, stream->native, parameters, NULL);
    if (module->may_poll)
        pollers_end(stream);
    if (status == FERRY_OK)
        replay_note_launch(stream, work);
    return status;
}

static ferry_status launch_kernel(void *handle, const launch *work) {
    cuda_stream *stream = handle;
    TRY_TO_LOOK(stream->device);
    TRY(entered);
    ferry_status status = replay_takes(stream, work) ? FERRY_OK : launch_now(stream, work);
    if (status != FERRY_OK && status != FERRY_ERROR_FAULT)
        return fail(status, "cannot launch %s: %s", work->name, last_error());
    if (status == FERRY_OK && !atomic_flag_test_and_set(&stream->name_lock)) {
        memcpy(stream->last_kernel, work->name, KERNEL_NAME_BYTES);
        atomic_flag_clear(&stream->name_lock);
    }
    return name_latest_kernel(stream, status);
}

static ferry_status copy(void *handle, void *to, const void *from, size_t bytes) {
    ENTER_STREAM(handle);
    return name_latest_kernel(stream, CALL(MemcpyAsync, to, from, bytes, stream->native));
}

// The driver refuses a pitch that is very large, and within one device perhaps any other.
static ferry_status copy_rows(void *handle, const row_copy *work, bool *is_done) {
    ENTER_STREAM(handle);
    if (!API(self).Memcpy2DAsync)
        return FERRY_OK;
    cuda_rows rows = {
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = work->from, .pitch = work->from_pitch},
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = work->to, .pitch = work->to_pitch},
        work->row_bytes,
        work->rows};
    int error = API(self).Memcpy2DAsync(&rows, stream->native);
    *is_done = error != CUDA_ERROR_INVALID_VALUE;
    return *is_done
               ? name_latest_kernel(stream, cuda_status(vendor_of(self), error, "Memcpy2DAsync"))
               : FERRY_OK;
}

static void give_hint(void *handle, const hinted_range *range) {
    static const int advice[] = {[HINT_READ_MOSTLY] = CU_MEM_ADVISE_SET_READ_MOSTLY,
                                 [HINT_PREFER_DEVICE] = CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
                                 [HINT_PREFER_HOST] = CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
                                 [HINT_ACCESSED_BY_DEVICE] = CU_MEM_ADVISE_SET_ACCESSED_BY,
                                 [HINT_ACCESSED_BY_HOST] = CU_MEM_ADVISE_SET_ACCESSED_BY};
    const cuda_stream *stream = handle;
    const device *self = stream->device;
    TRY_TO_ENTER(self);
    if (entered != FERRY_OK || !API(self).MemPrefetchAsync || !API(self).MemAdvise)
        return;
    bool names_host = range->hint == HINT_PREFER_HOST || range->hint == HINT_ACCESSED_BY_HOST;
    if (range->hint == HINT_PREFETCH)
        API(self).MemPrefetchAsync(range->start, range->bytes,
                                   range->is_undone ? CU_DEVICE_CPU : self->ordinal,
                                   stream->native);
    else
        API(self).MemAdvise(range->start, range->bytes, advice[range->hint] + range->is_undone,
                            names_host ? CU_DEVICE_CPU : self->ordinal);
}

// The driver has attributes for all memory but pageable memory, whichever library allocated it.
static bool is_pageable(device *self, const void *memory) {
    unsigned type;
    TRY_TO_ENTER(self);
    return vendor_of(self)->knows_pageable && entered == FERRY_OK &&
           API(self).PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory) ==
               CUDA_ERROR_INVALID_VALUE;
}

static ferry_status fill(void *handle, void *to, span pattern, size_t bytes) {
    ENTER_STREAM(handle);
    uint32_t word = 0;
    memcpy(&word, pattern.data, pattern.size);
    if (pattern.size == 1)
        return CALL(MemsetD8Async, to, (unsigned char)word, bytes, stream->native);
    if (pattern.size == 2)
        return CALL(MemsetD16Async, to, (unsigned short)word, bytes / 2, stream->native);
    return CALL(MemsetD32Async, to, word, bytes / sizeof word, stream->native);
}

static ferry_status wait_stream(void *handle) {
    ENTER_STREAM(handle);
    ferry_status status = CALL(StreamSynchronize, stream->native);
    pollers_forget(NULL);
    return name_latest_kernel(stream, status);
}

static ferry_status record_event(void *handle, void **event) {
    ENTER_STREAM(handle);
    TRY(name_latest_kernel(stream, CALL(EventCreate, event, 0)));
    ferry_status status = CALL(EventRecord, *event, stream->native);
    if (status != FERRY_OK)
        API(self).EventDestroy(*event);
    return name_latest_kernel(stream, status);
}

static ferry_status await_event(void *handle, void *event) {
    ENTER_STREAM(handle);
    return CALL(StreamWaitEvent, stream->native, event, 0);
}

static bool has_passed(device *self, void *event) {
    TRY_TO_LOOK(self);
    return entered != FERRY_OK || API(self).EventQuery(event) != CUDA_ERROR_NOT_READY;
}

static ferry_status wait_event(device *self, void *event) {
    ENTER(self);
    return CALL(EventSynchronize, event);
}

static ferry_status time_events(device *self, void *start, void *stop, double *seconds) {
    TRY_TO_LOOK(self);
    TRY(entered);
    float milliseconds;
    TRY(CALL(EventElapsedTime, &milliseconds, start, stop));
    *seconds = 1e-3 * (double)milliseconds;
    return FERRY_OK;
}

static void destroy_event(device *self, void *event) {
    TRY_TO_LOOK(self);
    if (entered == FERRY_OK)
        API(self).EventDestroy(event);
}

static void *native_handle(const device *self, void *handle, ferry_native which) {
    const cuda_stream *stream = handle;
    if (stream && stream->serves_runtime_api)
        own_handle = stream->native;
    else
        replay_has_seen_others = true;
    replay_submit();
    return (void *[]){(void *)(intptr_t)self->ordinal, self->context,
                      stream ? stream->native : NULL}[which];
}

// If the context cannot be made current, the function's own calls of the driver fail.
static void call_in_context(device *self, void (*call)(void *context), void *context) {
    replay_has_seen_others = true;
    TRY_TO_ENTER(self);
    (void)entered;
    call(context);
}

static uint64_t free_bytes(const device *self) {
    size_t unused, all;
    TRY_TO_ENTER(self);
    return entered == FERRY_OK && API(self).MemGetInfo &&
                   API(self).MemGetInfo(&unused, &all) == CUDA_SUCCESS
               ? unused
               : 0;
}

static uint64_t read_property(device *self, device_property which) {
    if (which == PROPERTY_FREE_BYTES)
        return free_bytes(self);
    int value;
    if (API(self).DeviceGetAttribute(&value, vendor_of(self)->properties[which], self->ordinal) !=
        CUDA_SUCCESS)
        return 0;
    bool is_clock = which == PROPERTY_CLOCK_MEGAHERTZ || which == PROPERTY_MEMORY_MEGAHERTZ;
    return (unsigned)value / (is_clock ? 1000 : 1);
}

static bool can_access_peer(device *self, const device *peer, bool with_atomics) {
    int can = 0;
    if (!API(self).DeviceCanAccessPeer ||
        API(self).DeviceCanAccessPeer(&can, self->ordinal, peer->ordinal) != CUDA_SUCCESS || !can)
        return false;
    return !with_atomics ||
           (API(self).DeviceGetP2PAttribute(&can, vendor_of(self)->peer_atomics, self->ordinal,
                                            peer->ordinal) == CUDA_SUCCESS &&
            can);
}

static ferry_status set_peer_access(device *self, const device *peer, bool is_enabled) {
    ENTER(self);
    int error = is_enabled ? API(self).CtxEnablePeerAccess(peer->context, 0)
                           : API(self).CtxDisablePeerAccess(peer->context);
    if (error == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ||
        error == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED)
        return fail(FERRY_ERROR_ARGUMENT, "the access of %s to %s is %s enabled", self->id,
                    peer->id, is_enabled ? "already" : "not");
    return cuda_status(vendor_of(self), error,
                       is_enabled ? "CtxEnablePeerAccess" : "CtxDisablePeerAccess");
}

#define SHARED_MEMBERS                                                                          \
    .discover = cuda_discover, .wrap_stream = wrap_stream, .native_handle = native_handle,      \
    .call_in_context = call_in_context, .read_property = read_property,                         \
    .can_access_peer = can_access_peer, .set_peer_access = set_peer_access,                     \
    .has_short_patterns = true, .open = open_device, .allocate = allocate, .release = release,  \
    .load = load, .unload = unload, .create_stream = create_stream,                             \
    .destroy_stream = destroy_stream, .launch = launch_kernel, .copy = copy, .fill = fill,      \
    .wait = wait_stream, .hint = give_hint, .copy_rows = copy_rows, .is_pageable = is_pageable, \
    .record_event = record_event, .await_event = await_event, .has_passed = has_passed,         \
    .wait_event = wait_event, .time_events = time_events, .destroy_event = destroy_event,       \
    .may_be_polling = pollers_may_run, .hold_back_pollers = pollers_hold_back,                  \
    .declare_run = replay_declare_run, .extras = &cuda_extras

#define CUDA_FAMILY_BACK_END(id, ...) \
    const back_end id##_back_end = {&id##_back_end_info, &id##_vendor, SHARED_MEMBERS};
#include "format/targets.def"
