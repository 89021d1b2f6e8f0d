// The parts of CUDA's runtime API that a driver with CUDA's interface has itself.
#include "runtime/devices/cuda_family/family.h"

// The function may wait for another thread of the program.
static ferry_status call_host(void *handle, host_function *function, void *context) {
    ENTER_STREAM(handle);
    if (!API(self).LaunchHostFunc)
        return fail(FERRY_ERROR_DRIVER, "this driver of %s cannot call host functions: update it",
                    vendor_of(self)->title);
    if (!vendor_of(self)->loads_when_idle)
        return CALL(LaunchHostFunc, stream->native, function, context);
    pollers_begin(stream);
    ferry_status status = CALL(LaunchHostFunc, stream->native, function, context);
    pollers_end(stream);
    return status;
}

static ferry_status pin(device *self, void *memory, size_t bytes, void **on_device) {
    ENTER(self);
    TRY(CALL(MemHostRegister, memory, bytes,
             CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP));
    ferry_status status = CALL(MemHostGetDevicePointer, on_device, memory, 0);
    if (status != FERRY_OK)
        API(self).MemHostUnregister(memory);
    return status;
}

static void unpin(device *self, void *memory) {
    TRY_TO_ENTER(self);
    if (entered == FERRY_OK)
        API(self).MemHostUnregister(memory);
}

static ferry_status create_stream(device *self, bool is_blocking, int priority, void **created) {
    ENTER(self);
    void *native;
    TRY(CALL(StreamCreateWithPriority, &native, is_blocking ? 0 : CU_STREAM_NON_BLOCKING,
             priority));
    TRY(adopt_stream(self, native, false, created));
    ((cuda_stream *)*created)->serves_runtime_api = true;
    return FERRY_OK;
}

static int greatest_priority(device *self) {
    int least, greatest;
    TRY_TO_ENTER(self);
    return entered == FERRY_OK &&
                   API(self).CtxGetStreamPriorityRange(&least, &greatest) == CUDA_SUCCESS
               ? greatest
               : 0;
}

static ferry_status query(void *handle, bool *is_idle) {
    ENTER_STREAM(handle);
    int error = API(self).StreamQuery(stream->native);
    *is_idle = error != CUDA_ERROR_NOT_READY;
    return *is_idle ? cuda_status(vendor_of(self), error, "StreamQuery") : FERRY_OK;
}

static ferry_status wait_device(device *self) {
    ENTER(self);
    int error = API(self).CtxSynchronize();
    pollers_forget(NULL);
    return cuda_status(vendor_of(self), error, "CtxSynchronize");
}

static ferry_status copy_blocking(device *self, void *to, const void *from, size_t bytes) {
    ENTER(self);
    return CALL(Memcpy, to, from, bytes);
}

static ferry_status create_event(device *self, unsigned cuda_flags, void **event) {
    ENTER(self);
    return CALL(EventCreate, event, cuda_flags);
}

static ferry_status record_again(void *handle, void *event) {
    ENTER_STREAM(handle);
    return CALL(EventRecord, event, stream->native);
}

static bool read_attribute(device *self, int attribute, int *value) {
    return vendor_of(self)->has_cuda_attributes && has_driver(self) &&
           API(self).DeviceGetAttribute(value, attribute, self->ordinal) == CUDA_SUCCESS;
}

static ferry_status read_usage(device *self, void *loaded, uint32_t group_size,
                               uint32_t local_bytes, kernel_usage *usage) {
    const cuda_module *module = loaded;
    ENTER(self);
    TRY(allow_shared_memory(self, module, local_bytes));
    TRY(CALL(FuncGetAttribute, &usage->registers, CU_FUNC_ATTRIBUTE_NUM_REGS, module->function));
    TRY(CALL(FuncGetAttribute, &usage->stack_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
             module->function));
    return CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &usage->resident_groups,
                module->function, (int)group_size, local_bytes);
}

// The stack never shrinks, since a loaded kernel may rely on it.
static ferry_status reserve_stack(device *self, size_t bytes) {
    size_t limit;
    ENTER(self);
    if (bytes > vendor_of(self)->max_stack_bytes)
        return fail(FERRY_ERROR_ARGUMENT, "%s gives a stack at most %zu bytes",
                    vendor_of(self)->title, vendor_of(self)->max_stack_bytes);
    TRY(CALL(CtxGetLimit, &limit, CU_LIMIT_STACK_SIZE));
    return bytes > limit ? CALL(CtxSetLimit, CU_LIMIT_STACK_SIZE, bytes) : FERRY_OK;
}

const back_end_extras cuda_extras = {
    .call_host = call_host,
    .pin = pin,
    .unpin = unpin,
    .create_stream = create_stream,
    .greatest_priority = greatest_priority,
    .query = query,
    .wait_device = wait_device,
    .copy_blocking = copy_blocking,
    .create_event = create_event,
    .record_again = record_again,
    .read_attribute = read_attribute,
    .read_usage = read_usage,
    .reserve_stack = reserve_stack,
    .join_run = replay_join_run,
};
