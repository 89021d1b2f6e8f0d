// The back end for Intel's GPUs, through Level Zero. It has never run on such a GPU.
#include "runtime/devices/level_zero/level_zero.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MAX_HELD_EVENTS = 1024 };

// An event lives until its owner has freed it, and every stream that uses it has been waited for.
typedef struct level_zero_event {
    ze_event_pool_handle_t pool;
    ze_event_handle_t native;
    _Atomic unsigned references;
} level_zero_event;

// An immediate command list keeps no order by itself, and is not thread-safe. So each command takes
// the lock, and ends with a barrier.
typedef struct level_zero_stream {
    spirv_stream list;
    level_zero_event *end; // the host waits on this
    pthread_mutex_t lock;
    size_t held_count;
    level_zero_event *held[MAX_HELD_EVENTS]; // the events used since the last wait
} level_zero_stream;

static ferry_status open_device(device *self) {
    TRY(require_driver(self));
    level_zero_device *own = self->context;
    return ZE_CALL(ContextCreate, own->driver,
                   &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &own->context);
}

// A driver gives more than 4 GiB at once only if it is asked to.
static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    TRY(require_driver(self));
    const level_zero_device *own = self->context;
    ze_relaxed_allocation_limits_exp_desc_t large = {
        ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, NULL,
        ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE};
    const void *extension = bytes > own->max_allocation_bytes ? &large : NULL;
    ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC,
                                            .pNext = extension};
    ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
                                        .pNext = kind == MEMORY_PINNED ? extension : NULL};
    if (kind == MEMORY_PINNED)
        return ZE_CALL(MemAllocHost, own->context, &on_host, bytes, MEMORY_ALIGNMENT, memory);
    if (kind == MEMORY_SHARED)
        return ZE_CALL(MemAllocShared, own->context, &on_device, &on_host, bytes, MEMORY_ALIGNMENT,
                       own->handle, memory);
    return ZE_CALL(MemAllocDevice, own->context, &on_device, bytes, MEMORY_ALIGNMENT, own->handle,
                   memory);
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)kind, (void)bytes;
    if (has_driver(self))
        ze.MemFree(((level_zero_device *)self->context)->context, memory);
}

static void explain_build(const image *compiled, ze_module_build_log_handle_t log) {
    size_t bytes = 0;
    char *text = log && ze.ModuleBuildLogGetString(log, &bytes, NULL) == ZE_RESULT_SUCCESS
                     ? calloc(bytes + 1, 1)
                     : NULL;
    if (text)
        ze.ModuleBuildLogGetString(log, &bytes, text);
    spirv_explain_build(compiled, text);
}

static ferry_status build(const device *self, const image *compiled, spirv_kernel *kernel) {
    const level_zero_device *own = self->context;
    bool is_native = compiled->machine_code.size;
    span input = is_native ? compiled->machine_code : compiled->code;
    ze_module_desc_t module = {
        .stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
        .format = is_native ? ZE_MODULE_FORMAT_NATIVE : ZE_MODULE_FORMAT_IL_SPIRV,
        .inputSize = input.size,
        .pInputModule = input.data,
        .pBuildFlags =
            "-ze-opt-greater-than-4GB-buffer-required -ze-fp32-correctly-rounded-divide-sqrt"};
    ze_module_build_log_handle_t log = NULL;
    ferry_status status = ZE_CALL(ModuleCreate, own->context, own->handle, &module,
                                  (ze_module_handle_t *)&kernel->program, &log);
    if (status != FERRY_OK)
        explain_build(compiled, log);
    if (log)
        ze.ModuleBuildLogDestroy(log);
    TRY(status);
    ze_kernel_desc_t entry = {.stype = ZE_STRUCTURE_TYPE_KERNEL_DESC,
                              .pKernelName = compiled->entry};
    TRY(ZE_CALL(KernelCreate, kernel->program, &entry, (ze_kernel_handle_t *)&kernel->native));
    // The kernel's pointers lie inside the argument buffer, where the driver does not see them.
    return ZE_CALL(KernelSetIndirectAccess, kernel->native,
                   ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST | ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                       ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED);
}

static ferry_status read_machine_code(device *self, void *loaded, size_t *bytes, uint8_t *code) {
    TRY(require_driver(self));
    return ZE_CALL(ModuleGetNativeBinary, ((spirv_kernel *)loaded)->program, bytes, code);
}

static void destroy_kernel(device *self, const spirv_kernel *kernel) {
    if (kernel->native) {
        spirv_drain(self);
        ze.KernelDestroy(kernel->native);
    }
    if (kernel->program)
        ze.ModuleDestroy(kernel->program);
}

static void destroy_event(device *self, void *handle) {
    level_zero_event *event = handle;
    if (atomic_fetch_sub(&event->references, 1) > 1)
        return;
    if (event->native && has_driver(self))
        ze.EventDestroy(event->native);
    if (event->pool && has_driver(self))
        ze.EventPoolDestroy(event->pool);
    free(event);
}

static ferry_status create_event(device *self, ze_event_pool_flags_t flags,
                                 level_zero_event **created) {
    level_zero_device *own = self->context;
    level_zero_event *event = calloc(1, sizeof *event);
    if (!event)
        return out_of_host_memory();
    event->references = 1;
    ze_event_pool_desc_t pool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, NULL,
                                 ZE_EVENT_POOL_FLAG_HOST_VISIBLE | flags, 1};
    ze_event_desc_t only = {ZE_STRUCTURE_TYPE_EVENT_DESC, NULL, 0, ZE_EVENT_SCOPE_FLAG_HOST,
                            ZE_EVENT_SCOPE_FLAG_HOST};
    ferry_status status =
        ZE_CALL(EventPoolCreate, own->context, &pool, 1, &own->handle, &event->pool);
    if (status == FERRY_OK)
        status = ZE_CALL(EventCreate, event->pool, &only, &event->native);
    if (status == FERRY_OK)
        *created = event;
    else
        destroy_event(self, event);
    return status;
}

static void release_held(level_zero_stream *stream) {
    while (stream->held_count)
        destroy_event(stream->list.device, stream->held[--stream->held_count]);
}

static void destroy_stream(void *handle) {
    level_zero_stream *stream = handle;
    if (!has_driver(stream->list.device))
        return;
    spirv_remove_stream(&stream->list);
    if (stream->list.native)
        ze.CommandListDestroy(stream->list.native);
    if (stream->end)
        destroy_event(stream->list.device, stream->end);
    release_held(stream);
    free(stream);
}

static ferry_status create_stream(device *self, void **created) {
    TRY(require_driver(self));
    level_zero_device *own = self->context;
    level_zero_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return out_of_host_memory();
    *stream = (level_zero_stream){.list.device = self, .lock = PTHREAD_MUTEX_INITIALIZER};
    ze_command_queue_desc_t queue = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                     .ordinal = own->queue_group,
                                     .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ferry_status status = ZE_CALL(CommandListCreateImmediate, own->context, own->handle, &queue,
                                  (ze_command_list_handle_t *)&stream->list.native);
    if (status == FERRY_OK)
        status = create_event(self, 0, &stream->end);
    if (status != FERRY_OK) {
        destroy_stream(stream);
        return status;
    }
    spirv_add_stream(&stream->list);
    *created = stream;
    return FERRY_OK;
}

static void *native_handle(const device *self, void *handle, ferry_native which) {
    const level_zero_stream *stream = handle;
    const level_zero_device *own = self->context;
    return (void *[]){own->handle, own->context, stream ? stream->list.native : NULL}[which];
}

static ferry_status begin(level_zero_stream *stream) {
    TRY(require_driver(stream->list.device));
    pthread_mutex_lock(&stream->lock);
    return FERRY_OK;
}

static ferry_status end(level_zero_stream *stream, ferry_status status) {
    if (status == FERRY_OK)
        status = ZE_CALL(CommandListAppendBarrier, stream->list.native, NULL, 0, NULL);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

static ferry_status append_kernel(const level_zero_stream *stream, const spirv_launch *plan) {
    TRY(ZE_CALL(KernelSetGroupSize, plan->native, plan->group_size[0], plan->group_size[1],
                plan->group_size[2]));
    for (uint32_t i = 0; i < plan->count; i++)
        TRY(ZE_CALL(KernelSetArgumentValue, plan->native, i, plan->arguments[i].bytes,
                    plan->arguments[i].value));
    ze_group_count_t groups = {plan->groups[0], plan->groups[1], plan->groups[2]};
    return ZE_CALL(CommandListAppendLaunchKernel, stream->list.native, plan->native, &groups, NULL,
                   0, NULL);
}

static ferry_status enqueue(void *handle, const spirv_launch *plan) {
    level_zero_stream *stream = handle;
    TRY(begin(stream));
    return end(stream, append_kernel(stream, plan));
}

static ferry_status copy(void *handle, void *to, const void *from, size_t bytes) {
    level_zero_stream *stream = handle;
    TRY(begin(stream));
    return end(stream, ZE_CALL(CommandListAppendMemoryCopy, stream->list.native, to, from, bytes,
                               NULL, 0, NULL));
}

static ferry_status fill(void *handle, void *to, span pattern, size_t bytes) {
    level_zero_stream *stream = handle;
    TRY(begin(stream));
    return end(stream, ZE_CALL(CommandListAppendMemoryFill, stream->list.native, to, pattern.data,
                               pattern.size, bytes, NULL, 0, NULL));
}

// The caller holds the stream's lock.
static ferry_status synchronize(level_zero_stream *stream) {
    TRY(ZE_CALL(EventHostReset, stream->end->native));
    TRY(ZE_CALL(CommandListAppendBarrier, stream->list.native, stream->end->native, 0, NULL));
    TRY(ZE_CALL(EventHostSynchronize, stream->end->native, UINT64_MAX));
    release_held(stream);
    return FERRY_OK;
}

static ferry_status wait_stream(void *handle) {
    level_zero_stream *stream = handle;
    TRY(begin(stream));
    ferry_status status = synchronize(stream);
    pthread_mutex_unlock(&stream->lock);
    return status;
}

// Appends a barrier that signals the event, or waits for it.
static ferry_status append_event(level_zero_stream *stream, level_zero_event *event, bool signals) {
    // This bounds the held events of a program that waits only for events, never for the stream.
    if (stream->held_count == MAX_HELD_EVENTS)
        TRY(synchronize(stream));
    stream->held[stream->held_count++] = event;
    event->references++;
    return ZE_CALL(CommandListAppendBarrier, stream->list.native, signals ? event->native : NULL,
                   !signals, signals ? NULL : &event->native);
}

static ferry_status submit_event(level_zero_stream *stream, level_zero_event *event, bool signals) {
    TRY(begin(stream));
    return end(stream, append_event(stream, event, signals));
}

static ferry_status record_event(void *handle, void **event) {
    level_zero_stream *stream = handle;
    TRY(require_driver(stream->list.device));
    TRY(create_event(stream->list.device, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
                     (level_zero_event **)event));
    ferry_status status = submit_event(stream, *event, true);
    if (status != FERRY_OK)
        destroy_event(stream->list.device, *event);
    return status;
}

static ferry_status await_event(void *handle, void *event) {
    return submit_event(handle, event, false);
}

static bool has_passed(device *self, void *event) {
    return !has_driver(self) ||
           ze.EventQueryStatus(((level_zero_event *)event)->native) != ZE_RESULT_NOT_READY;
}

static ferry_status wait_event(device *self, void *event) {
    TRY(require_driver(self));
    return ZE_CALL(EventHostSynchronize, ((level_zero_event *)event)->native, UINT64_MAX);
}

// The counter wraps around, after some minutes where it has 32 bits.
static ferry_status time_events(device *self, void *start, void *stop, double *seconds) {
    const level_zero_device *own = self->context;
    TRY(require_driver(self));
    ze_kernel_timestamp_result_t first, last;
    TRY(ZE_CALL(EventQueryKernelTimestamp, ((level_zero_event *)start)->native, &first));
    TRY(ZE_CALL(EventQueryKernelTimestamp, ((level_zero_event *)stop)->native, &last));
    unsigned unused = -own->timestamp_bits % 64;
    int64_t ticks = (int64_t)((last.global.kernelEnd - first.global.kernelEnd) << unused) >> unused;
    *seconds = 1e-9 * (double)ticks * (double)own->tick_nanoseconds;
    return FERRY_OK;
}

static ferry_status create_gate(device *self, void **gate) {
    return create_event(self, 0, (level_zero_event **)gate);
}

static ferry_status open_gate(device *self, void *gate) {
    TRY(require_driver(self));
    return ZE_CALL(EventHostSignal, ((level_zero_event *)gate)->native);
}

const back_end level_zero_back_end = {
    .info = &level_zero_back_end_info,
    .vendor = &(const spirv_vendor){build, destroy_kernel, enqueue, create_gate, open_gate},
    .has_isolated_devices = true,
    .has_short_patterns = true,
    .discover = level_zero_discover,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .load = spirv_load,
    .read_machine_code = read_machine_code,
    .unload = spirv_unload,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .native_handle = native_handle,
    .read_property = level_zero_read_property,
    .launch = spirv_launch_kernel,
    .copy = copy,
    .fill = fill,
    .wait = wait_stream,
    .drain = spirv_drain,
    .record_event = record_event,
    .await_event = await_event,
    .has_passed = has_passed,
    .wait_event = wait_event,
    .time_events = time_events,
    .destroy_event = destroy_event,
    .extras = &spirv_extras,
};
