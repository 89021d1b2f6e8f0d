// NVIDIA's GPUs, through the driver alone.
#include "runtime/device.h"
#include "runtime/devices/cuda_api.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OLDEST_CAPABILITY = 70,
    DEFAULT_SHARED_BYTES = 48 * 1024, // more must be asked for
    JIT_LOG_BYTES = 1024,
    DEFAULT_STACK_BYTES = 8 * 1024,
    CAUTIOUS_LEVEL = 1, // of optimization in the driver
    HIGHEST_LEVEL = 4,
};

typedef struct cuda_stream {
    device *device;
    void *native;
    atomic_flag is_naming; // guards the next; a name is not worth waiting for
    char last_kernel[KERNEL_NAME_BYTES];
} cuda_stream;

typedef struct cuda_module {
    void *native, *function;
    uint64_t local_bytes;
} cuda_module;

static cuda_driver cu;
static bool is_forked;

static bool is_fault(int error) {
    return error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT ||
           error == CUDA_ERROR_ASSERT ||
           (error >= CUDA_ERROR_HARDWARE_STACK_ERROR && error <= CUDA_ERROR_LAUNCH_FAILED);
}

static ferry_status translate(int error, const char *function) {
    if (error == CUDA_SUCCESS)
        return FERRY_OK;
    if (error == CUDA_ERROR_DEINITIALIZED)
        return fail(FERRY_ERROR_NO_DEVICE,
                    "the CUDA driver has shut down, since the process is exiting");
    const char *name = NULL, *text = NULL;
    cu.GetErrorName(error, &name);
    cu.GetErrorString(error, &text);
    name = name ? name : "an unknown error";
    text = text ? text : "no description";
    if (is_fault(error))
        return fail(FERRY_ERROR_FAULT,
                    "a kernel faulted: %s (%s). CUDA lets this process use the GPU no more", text,
                    name);
    return fail(error == CUDA_ERROR_OUT_OF_MEMORY ? FERRY_ERROR_MEMORY : FERRY_ERROR_DRIVER,
                "%s (%s from cu%s)", text, name, function);
}

#define CALL(name, ...) translate(cu.name(__VA_ARGS__), #name)

static ferry_status refuse_if_forked(void) {
    return is_forked ? fail(FERRY_ERROR_NO_DEVICE, "CUDA does not work in a child that was forked "
                                                   "after its parent had started CUDA")
                     : FERRY_OK;
}

static ferry_status enter(const device *self) {
    TRY(refuse_if_forked());
    return CALL(CtxSetCurrent, self->context);
}

static void after_fork(void) {
    is_forked = true;
}

static ferry_status load_driver(void) {
    static const struct {
        const char *symbol;
        size_t offset;
    } entries[] = {
#define ENTRY(name, suffix, parameters) {"cu" #name suffix, offsetof(cuda_driver, name)},
        CUDA_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return fail(FERRY_ERROR_NO_DEVICE, "no NVIDIA driver: %s", dlerror());
    for (size_t i = 0; i < LENGTH(entries); i++) {
        void *function = dlsym(library, entries[i].symbol);
        if (!function)
            return fail(FERRY_ERROR_NO_DEVICE, "the driver lacks %s", entries[i].symbol);
        memcpy((char *)&cu + entries[i].offset, (const void *)&function, sizeof function);
    }
    return CALL(Init, 0);
}

static ferry_status describe(int ordinal, device *found) {
    enum { THREADS, DEPTH, WARP, UNITS, MAJOR, MINOR, SHARED, PAGEABLE, GRID, COUNT = GRID + 3 };
    static const int attributes[COUNT] = {
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 1,
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2,
    };
    int values[COUNT];
    TRY(CALL(DeviceGet, &found->ordinal, ordinal));
    TRY(CALL(DeviceGetName, found->name, sizeof found->name, found->ordinal));
    TRY(CALL(DeviceTotalMem, &found->info.memory_bytes, found->ordinal));

    for (int i = 0; i < COUNT; i++)
        TRY(CALL(DeviceGetAttribute, &values[i], attributes[i], found->ordinal));
    int capability = 10 * values[MAJOR] + values[MINOR];
    if (capability < OLDEST_CAPABILITY)
        return fail(FERRY_ERROR_NO_DEVICE, "%s is sm_%d, and Ferry needs sm_%d or later",
                    found->name, capability, OLDEST_CAPABILITY);
    snprintf(found->target, sizeof found->target, "sm_%d", capability);

    found->info.is_gpu = true;
    found->info.local_memory_bytes = (size_t)values[SHARED];
    found->info.max_group_size = smaller((size_t)values[THREADS], MAX_GROUP_SIZE);
    found->info.compute_units = (unsigned)values[UNITS];
    found->info.subgroup_size = (unsigned)values[WARP];
    found->reaches_host = values[PAGEABLE];
    found->max_group_depth = (uint32_t)values[DEPTH];
    for (int d = 0; d < 3; d++)
        found->max_groups[d] = (uint32_t)values[GRID + d];
    return FERRY_OK;
}

static void discover(void) {
    int count = 0;
    if (load_driver() != FERRY_OK || CALL(DeviceGetCount, &count) != FERRY_OK)
        note_problem(&cuda_back_end, "%s", ferry_last_error());
    else if (count == 0)
        note_problem(&cuda_back_end, "the driver sees no GPU");
    for (int ordinal = 0; ordinal < count; ordinal++) {
        device found = {0};
        if (describe(ordinal, &found) == FERRY_OK)
            add_device(&cuda_back_end, &found);
        else
            note_problem(&cuda_back_end, "%s", ferry_last_error());
    }
}

// The primary context is the one that CUDA's own libraries use, so they can share memory with
// Ferry.
static ferry_status open_device(device *self) {
    TRY(refuse_if_forked());
    return CALL(DevicePrimaryCtxRetain, &self->context, self->ordinal);
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    TRY(enter(self));
    if (kind == MEMORY_PINNED)
        return CALL(MemHostAlloc, memory, bytes,
                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    if (kind == MEMORY_SHARED)
        return CALL(MemAllocManaged, memory, bytes, CU_MEM_ATTACH_GLOBAL);
    return CALL(MemAlloc, memory, bytes);
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)bytes;
    if (enter(self) == FERRY_OK)
        (kind == MEMORY_PINNED ? cu.MemFreeHost : cu.MemFree)(memory);
}

// The driver keeps its own cache of machine code. Its linker could give that code to Ferry's, but
// compiles it as relocatable, which made a tiled matrix product 2.4 times as slow.
//
// From level 2 on, the compiler of CUDA 13.0 has made wrong code of a kernel with both divergent
// recursion and a virtual call. The cause is not known, so any kernel with either stays below.
static ferry_status load_ptx(const image *compiled, void **module) {
    span ptx = compiled->code;
    uintptr_t level = compiled->traits.has_open_stack ? CAUTIOUS_LEVEL : HIGHEST_LEVEL;
    char log[JIT_LOG_BYTES] = "";
    int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_OPTIMIZATION_LEVEL};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)level};
    buffer text = {0};
    buffer_append(&text, ptx.data, ptx.size);
    ferry_status status =
        text.failed ? out_of_host_memory()
                    : CALL(ModuleLoadDataEx, module, text.data, LENGTH(options), options, values);
    buffer_free(&text);
    if (status != FERRY_OK && *log)
        return fail(FERRY_ERROR_COMPILE, "%s\n%s", ferry_last_error(), log);
    return status;
}

// The driver gives such a kernel 1 KiB. It sets the stack aside for every thread that the GPU can
// hold, so only programs that need more get it.
static ferry_status widen_stack(const cuda_module *module) {
    uint64_t wanted = DEFAULT_STACK_BYTES;
    if (!size_setting("FERRY_STACK_SIZE", &wanted))
        return fail(FERRY_ERROR_ARGUMENT, "FERRY_STACK_SIZE must be a size such as 32K");
    int own;
    size_t limit;
    TRY(CALL(FuncGetAttribute, &own, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, module->function));
    TRY(CALL(CtxGetLimit, &limit, CU_LIMIT_STACK_SIZE));
    ferry_status status = wanted + (size_t)own > limit
                              ? CALL(CtxSetLimit, CU_LIMIT_STACK_SIZE, wanted + (size_t)own)
                              : FERRY_OK;
    return status == FERRY_OK
               ? status
               : fail(status, "cannot give each work-item the stack that FERRY_STACK_SIZE sets: %s",
                      ferry_last_error());
}

static ferry_status prepare_module(cuda_module *module, const image *compiled,
                                   void *const *addresses) {
    TRY(load_ptx(compiled, &module->native));
    TRY(CALL(ModuleGetFunction, &module->function, module->native, compiled->entry));
    module->local_bytes = compiled->traits.local_bytes;
    if (compiled->traits.has_open_stack)
        TRY(widen_stack(module));
    if (!addresses)
        return FERRY_OK;
    void *table;
    TRY(CALL(ModuleGetGlobal, &table, NULL, module->native, VARIABLE_TABLE));
    TRY(CALL(MemcpyHtoD, table, (const void *)addresses,
             compiled->variable_count * sizeof(void *)));
    // That copy may return before it has arrived, on a stream that Ferry's do not wait for.
    return CALL(StreamSynchronize, NULL);
}

static void unload(device *self, void *loaded) {
    cuda_module *module = loaded;
    if (module->native && enter(self) == FERRY_OK && cu.CtxSynchronize() == CUDA_SUCCESS)
        cu.ModuleUnload(module->native);
    free(module);
}

static ferry_status load(device *self, const image *compiled, void *const *addresses,
                         void **loaded) {
    TRY(enter(self));
    cuda_module *module = calloc(1, sizeof *module);
    if (!module)
        return out_of_host_memory();
    ferry_status status = prepare_module(module, compiled, addresses);
    if (status == FERRY_OK)
        *loaded = module;
    else
        unload(self, module);
    return status;
}

static ferry_status create_stream(device *self, void **created) {
    TRY(enter(self));
    cuda_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return out_of_host_memory();
    stream->device = self;
    ferry_status status = CALL(StreamCreate, &stream->native, CU_STREAM_NON_BLOCKING);
    if (status == FERRY_OK)
        *created = stream;
    else
        free(stream);
    return status;
}

static void destroy_stream(void *handle) {
    cuda_stream *stream = handle;
    if (enter(stream->device) == FERRY_OK)
        cu.StreamDestroy(stream->native);
    free(stream);
}

// The driver reports a fault from whichever call comes next, without saying whose it was.
static ferry_status blame(cuda_stream *stream, ferry_status status) {
    if (status == FERRY_ERROR_FAULT && !atomic_flag_test_and_set(&stream->is_naming)) {
        if (*stream->last_kernel)
            set_error("%s\n  The queue's latest launch on %s was %s.", ferry_last_error(),
                      stream->device->id, stream->last_kernel);
        atomic_flag_clear(&stream->is_naming);
    }
    return status;
}

// Called well short of the default, since the driver's layout of local variables may exceed
// Ferry's.
static ferry_status allow_shared_memory(const device *self, const cuda_module *module) {
    int fixed;
    TRY(CALL(FuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, module->function));
    return CALL(FuncSetAttribute, module->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                (int)self->info.local_memory_bytes - fixed);
}

static ferry_status launch_kernel(void *handle, const launch *work) {
    cuda_stream *stream = handle;
    const cuda_module *module = work->module;
    TRY(enter(stream->device));
    if (work->local_bytes && work->local_bytes + module->local_bytes > DEFAULT_SHARED_BYTES / 2)
        TRY(allow_shared_memory(stream->device, module));
    const void *parameters[] = {work->block};
    ferry_status status =
        CALL(LaunchKernel, module->function, work->groups[0], work->groups[1], work->groups[2],
             work->group_size[0], work->group_size[1], work->group_size[2], work->local_bytes,
             stream->native, parameters, NULL);
    if (status != FERRY_OK && status != FERRY_ERROR_FAULT)
        return fail(status, "cannot launch %s: %s", work->name, ferry_last_error());
    if (status == FERRY_OK && !atomic_flag_test_and_set(&stream->is_naming)) {
        memcpy(stream->last_kernel, work->name, KERNEL_NAME_BYTES);
        atomic_flag_clear(&stream->is_naming);
    }
    return blame(stream, status);
}

static ferry_status copy(void *handle, void *to, const void *from, size_t bytes) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    return blame(stream, CALL(MemcpyAsync, to, from, bytes, stream->native));
}

// The driver refuses a pitch that is very large, and within one device perhaps any other.
static ferry_status copy_rows(void *handle, const row_copy *work, bool *is_done) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    cuda_rows rows = {
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = work->from, .pitch = work->from_pitch},
        {.memory_type = CU_MEMORYTYPE_UNIFIED, .device = work->to, .pitch = work->to_pitch},
        work->row_bytes,
        work->rows};
    int error = cu.Memcpy2DAsync(&rows, stream->native);
    *is_done = error != CUDA_ERROR_INVALID_VALUE;
    return *is_done ? blame(stream, translate(error, "Memcpy2DAsync")) : FERRY_OK;
}

// The driver knows all other memory, whichever library has allocated it.
static bool is_pageable(device *self, const void *memory) {
    unsigned type;
    return enter(self) == FERRY_OK &&
           cu.PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory) ==
               CUDA_ERROR_INVALID_VALUE;
}

// The driver fills with at most 4 bytes. A longer pattern is written once, and then doubled.
static ferry_status fill(void *handle, void *to, span pattern, size_t bytes) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    uint32_t words[4] = {0};
    memcpy(words, pattern.data, pattern.size);
    if (pattern.size == 1)
        return CALL(MemsetD8Async, to, (unsigned char)words[0], bytes, stream->native);
    if (pattern.size == 2)
        return CALL(MemsetD16Async, to, (unsigned short)words[0], bytes / 2, stream->native);
    if (memcmp(words, words + 1, pattern.size - sizeof *words) == 0)
        return CALL(MemsetD32Async, to, words[0], bytes / sizeof *words, stream->native);
    for (size_t i = 0; i < pattern.size / sizeof *words; i++)
        TRY(CALL(MemsetD32Async, (uint32_t *)to + i, words[i], 1, stream->native));
    for (size_t done = pattern.size; done < bytes; done *= 2)
        TRY(copy(stream, (uint8_t *)to + done, to, smaller(done, bytes - done)));
    return FERRY_OK;
}

static ferry_status wait_stream(void *handle) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    return blame(stream, CALL(StreamSynchronize, stream->native));
}

static ferry_status record_event(void *handle, void **event) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    TRY(blame(stream, CALL(EventCreate, event, 0)));
    ferry_status status = CALL(EventRecord, *event, stream->native);
    if (status != FERRY_OK)
        cu.EventDestroy(*event);
    return blame(stream, status);
}

static ferry_status await_event(void *handle, void *event) {
    cuda_stream *stream = handle;
    TRY(enter(stream->device));
    return CALL(StreamWaitEvent, stream->native, event, 0);
}

static bool has_passed(device *self, void *event) {
    return enter(self) != FERRY_OK || cu.EventQuery(event) != CUDA_ERROR_NOT_READY;
}

static ferry_status wait_event(device *self, void *event) {
    TRY(enter(self));
    return CALL(EventSynchronize, event);
}

static ferry_status time_events(device *self, void *start, void *stop, double *seconds) {
    TRY(enter(self));
    float milliseconds;
    TRY(CALL(EventElapsedTime, &milliseconds, start, stop));
    *seconds = 1e-3 * (double)milliseconds;
    return FERRY_OK;
}

static void destroy_event(device *self, void *event) {
    if (enter(self) == FERRY_OK)
        cu.EventDestroy(event);
}

static void *native_stream(void *handle) {
    return ((const cuda_stream *)handle)->native;
}

const back_end cuda_back_end = {
    .name = "cuda",
    .stops_at_exit = true,
    .foreign = &(const foreign_runtime){2, 11, "cuda_driver", "nvidia", native_stream},
    .discover = discover,
    .open = open_device,
    .after_fork = after_fork,
    .allocate = allocate,
    .release = release,

    .load = load,
    .unload = unload,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .launch = launch_kernel,
    .copy = copy,
    .fill = fill,
    .wait = wait_stream,
    .copy_rows = copy_rows,
    .is_pageable = is_pageable,
    .record_event = record_event,
    .await_event = await_event,
    .has_passed = has_passed,
    .wait_event = wait_event,
    .time_events = time_events,
    .destroy_event = destroy_event,
};
