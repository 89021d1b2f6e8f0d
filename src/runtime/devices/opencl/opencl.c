// The back end for SPIR-V devices, through OpenCL with Intel's unified shared memory (USM), or
// else with shared virtual memory.
#include "runtime/devices/opencl/opencl.h"

#include <stdio.h>
#include <stdlib.h>

// These come from "Allocations greater than 4GB" in Intel's compute-runtime. Without the option, a
// kernel may truncate offsets to 32 bits.
enum { MEM_FLAGS_INTEL = 0x10001, ALLOW_UNRESTRICTED_SIZE = 1 << 23 };
#define LARGE_BUFFERS_OPTION " -cl-intel-greater-than-4GB-buffer-required"

#define CALL(name, ...) CL_CALL(cl, name, __VA_ARGS__)

static opencl_device *own_part(const device *self) {
    return self->context;
}

static bool is_context_of(cl_context context, cl_device_id wanted) {
    cl_device_id members[MAX_DEVICES] = {0};
    cl.GetContextInfo(context, CL_CONTEXT_DEVICES, sizeof members, (void *)members, NULL);
    for (size_t i = 0; i < LENGTH(members); i++)
        if (members[i] == wanted)
            return true;
    return false;
}

static ferry_status describe_twin(const device *self, void *context, device *twin) {
    TRY(require_driver(self));
    twin->info.is_gpu = self->info.is_gpu;
    return is_context_of(context, own_part(self)->id)
               ? opencl_describe(own_part(self)->id, twin)
               : fail(FERRY_ERROR_ARGUMENT,
                      "the native context has no device that the program can see");
}

static ferry_status create_context(device *self) {
    cl_context offered = self->offered_context;
    if (offered && is_context_of(offered, own_part(self)->id)) {
        own_part(self)->context = offered;
        return opencl_status(cl.RetainContext(offered), "clRetainContext");
    }
    cl_int error;
    own_part(self)->context = cl.CreateContext(NULL, 1, &own_part(self)->id, NULL, NULL, &error);
    return opencl_status(error, "clCreateContext");
}

// PoCL 7.1's usual way to compile barriers crashes on some kernels. It also adds barriers to loops
// that have none, even while a work-item holds a lock. Only the environment can change that.
static bool configure_pocl(void) {
    return setenv("POCL_WORK_GROUP_METHOD", "cbs", false) == 0 &&
           setenv("POCL_FORCE_PARALLEL_OUTER_LOOP", "0", false) == 0;
}

// PoCL's threads have the default stack, of which a quarter is left for its own use.
static size_t pocl_stack_bytes(void) {
    pthread_attr_t defaults;
    size_t bytes = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return bytes / 4 * 3;
}

// A driver may refuse an empty list of shared virtual memory, so one allocation is never freed.
static ferry_status open_device(device *self) {
    TRY(require_driver(self));
    if (own_part(self)->is_pocl && !configure_pocl())
        return out_of_host_memory();
    own_part(self)->stack_bytes = own_part(self)->is_pocl ? pocl_stack_bytes() : SIZE_MAX;
    TRY(create_context(self));
    void *kept;
    return own_part(self)->svm_flags ? svm_allocate(own_part(self), MEMORY_DEVICE, 1, &kept)
                                     : FERRY_OK;
}

static ferry_status allocate(device *self, memory_kind kind, size_t bytes, void **memory) {
    TRY(require_driver(self));
    opencl_device *own = own_part(self);
    if (own->svm_flags)
        return svm_allocate(own, kind, bytes, memory);
    static const cl_mem_properties_intel large[] = {MEM_FLAGS_INTEL, ALLOW_UNRESTRICTED_SIZE, 0};
    const cl_mem_properties_intel *properties =
        own->is_intel_gpu && bytes > own->max_allocation_bytes ? large : NULL;
    cl_int error;
    if (kind == MEMORY_PINNED)
        *memory = own->HostMemAllocINTEL(own->context, properties, bytes, 0, &error);
    else
        *memory = (kind == MEMORY_SHARED ? own->SharedMemAllocINTEL : own->DeviceMemAllocINTEL)(
            own->context, own->id, properties, bytes, 0, &error);
    return opencl_status(error == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : error,
                         "the driver's allocator");
}

static void release(device *self, memory_kind kind, void *memory, size_t bytes) {
    (void)kind, (void)bytes;
    if (has_driver(self) && own_part(self)->svm_flags)
        svm_release(self, memory);
    else if (has_driver(self))
        own_part(self)->MemBlockingFreeINTEL(own_part(self)->context, memory);
}

static ferry_status create_program(const opencl_device *own, const image *compiled,
                                   spirv_kernel *kernel) {
    cl_int error;
    span binary = compiled->machine_code, code = compiled->code;
    if (binary.size)
        kernel->program = cl.CreateProgramWithBinary(own->context, 1, &own->id, &binary.size,
                                                     &binary.data, NULL, &error);
    else
        kernel->program = cl.CreateProgramWithIL(own->context, code.data, code.size, &error);
    return opencl_status(error,
                         binary.size ? "clCreateProgramWithBinary" : "clCreateProgramWithIL");
}

static ferry_status build(const device *self, const image *compiled, spirv_kernel *kernel) {
    const opencl_device *own = own_part(self);
    TRY(create_program(own, compiled, kernel));
    char options[128];
    snprintf(options, sizeof options, "-cl-std=CL3.0%s%s",
             own->divides_exactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
             own->is_intel_gpu ? LARGE_BUFFERS_OPTION : "");
    ferry_status status = CALL(BuildProgram, kernel->program, 1, &own->id, options, NULL, NULL);
    if (status != FERRY_OK) {
        size_t bytes = 0;
        cl.GetProgramBuildInfo(kernel->program, own->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
        char *log = calloc(bytes + 1, 1);
        if (log)
            cl.GetProgramBuildInfo(kernel->program, own->id, CL_PROGRAM_BUILD_LOG, bytes, log,
                                   NULL);
        spirv_explain_build(compiled, log);
        return status;
    }
    cl_int error;
    kernel->native = cl.CreateKernel(kernel->program, compiled->entry, &error);
    TRY(opencl_status(error, "clCreateKernel"));
    // The kernel's pointers lie inside the argument buffer, where the driver does not see them.
    static const cl_kernel_exec_info kinds[] = {CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL,
                                                CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL,
                                                CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL};
    for (size_t i = 0; i < LENGTH(kinds) && !own->svm_flags; i++)
        TRY(CALL(SetKernelExecInfo, kernel->native, kinds[i], sizeof(cl_bool),
                 &(cl_bool){CL_TRUE}));
    return FERRY_OK;
}

// The program's context has one device, so both answers are arrays of one element.
static ferry_status read_machine_code(device *self, void *loaded, size_t *bytes, uint8_t *code) {
    TRY(require_driver(self));
    cl_program program = ((spirv_kernel *)loaded)->program;
    return code
               ? CALL(GetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof code, (void *)&code,
                      NULL)
               : CALL(GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof *bytes, bytes, NULL);
}

// This need not wait, since the driver retains the objects that its queues still use.
static void destroy_kernel(device *self, const spirv_kernel *kernel) {
    (void)self;
    if (kernel->native)
        cl.ReleaseKernel(kernel->native);
    if (kernel->program)
        cl.ReleaseProgram(kernel->program);
}

// The new stream takes over one reference to the driver's queue.
static ferry_status add_stream(device *self, cl_command_queue native, void **created) {
    spirv_stream *stream = *created = malloc(sizeof *stream);
    if (!stream) {
        cl.ReleaseCommandQueue(native);
        return out_of_host_memory();
    }
    *stream = (spirv_stream){self, .native = native};
    spirv_add_stream(stream);
    return FERRY_OK;
}

static ferry_status create_stream(device *self, void **created) {
    TRY(require_driver(self));
    cl_int error;
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_command_queue native = cl.CreateCommandQueueWithProperties(
        own_part(self)->context, own_part(self)->id, properties, &error);
    TRY(opencl_status(error, "clCreateCommandQueueWithProperties"));
    return add_stream(self, native, created);
}

// Without profiling, the queue's events have no times, and so its kernels are not specialized.
static ferry_status wrap_stream(device *self, void *native, void **created) {
    TRY(require_driver(self));
    void *context;
    cl_command_queue_properties flags;
    TRY(CALL(GetCommandQueueInfo, native, CL_QUEUE_CONTEXT, sizeof context, (void *)&context,
             NULL));
    TRY(CALL(GetCommandQueueInfo, native, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    if (context != own_part(self)->context ||
        flags & ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE)
        return fail(FERRY_ERROR_ARGUMENT, "the queue must be in order, and be of the context of %s",
                    self->id);
    TRY(CALL(RetainCommandQueue, native));
    return add_stream(self, native, created);
}

static void *native_handle(const device *self, void *handle, ferry_native which) {
    const spirv_stream *stream = handle;
    const opencl_device *own = own_part(self);
    return (void *[]){own->id, own->context, stream ? stream->native : NULL}[which];
}

static void *native_program(void *module) {
    return ((spirv_kernel *)module)->program;
}

static void exempt_from_drain(void *stream, bool is_exempt) {
    (is_exempt ? spirv_remove_stream : spirv_add_stream)(stream);
}

// Only sub-devices have a count, and Ferry makes none.
static void retain_native(void *handle, unsigned kind) {
    if (kind == FERRY_NATIVE_CONTEXT)
        cl.RetainContext(handle);
    else if (kind == FERRY_NATIVE_STREAM)
        cl.RetainCommandQueue(handle);
    else if (kind == NATIVE_EVENT)
        cl.RetainEvent(handle);
}

static void destroy_stream(void *handle) {
    spirv_stream *stream = handle;
    if (!has_driver(stream->device))
        return;
    spirv_remove_stream(stream);
    cl.ReleaseCommandQueue(stream->native);
    free(stream);
}

// OpenCL does not promise to start a command until its queue is flushed.
static ferry_status enqueue_kernel(const spirv_stream *stream, const spirv_launch *plan) {
    for (cl_uint i = 0; i < plan->count; i++) {
        const void *value = plan->arguments[i].value;
        TRY(plan->arguments[i].is_pointer
                ? CL_CALL(*own_part(stream->device), SetKernelArgMemPointerINTEL, plan->native, i,
                          *(void *const *)value)
                : CALL(SetKernelArg, plan->native, i, plan->arguments[i].bytes, value));
    }
    size_t group[3], range[3];
    for (int d = 0; d < 3; d++) {
        group[d] = plan->group_size[d];
        range[d] = group[d] * plan->groups[d];
    }
    TRY(CALL(EnqueueNDRangeKernel, stream->native, plan->native, 3, NULL, range, group, 0, NULL,
             NULL));
    return CALL(Flush, stream->native);
}

// PoCL keeps the private variables of a whole group on one stack, and does not check that they fit.
static ferry_status check_stack(const opencl_device *own, const spirv_launch *plan) {
    uint32_t items = plan->group_size[0] * plan->group_size[1] * plan->group_size[2];
    if (items * plan->kernel->item_bytes <= own->stack_bytes)
        return FERRY_OK;
    return fail(FERRY_ERROR_ARGUMENT,
                "its groups of %u work-items have %zu KiB of private variables, but PoCL has room "
                "for %zu KiB\n  Use smaller groups, or give 'ulimit -s' a higher number.",
                items, (size_t)(items * plan->kernel->item_bytes >> 10), own->stack_bytes >> 10);
}

static ferry_status enqueue(void *handle, const spirv_launch *plan) {
    const spirv_stream *stream = handle;
    opencl_device *own = own_part(stream->device);
    TRY(check_stack(own, plan));
    if (!own->svm_flags)
        return enqueue_kernel(stream, plan);
    ferry_status status = svm_begin_launch(own, plan->kernel);
    if (status == FERRY_OK)
        status = enqueue_kernel(stream, plan);
    svm_end_launch(own);
    return status;
}

static ferry_status copy(void *handle, void *to, const void *from, size_t bytes) {
    const spirv_stream *stream = handle;
    TRY(require_driver(stream->device));
    TRY(CL_CALL(*own_part(stream->device), EnqueueMemcpyINTEL, stream->native, CL_FALSE, to, from,
                bytes, 0, NULL, NULL));
    return CALL(Flush, stream->native);
}

static ferry_status fill(void *handle, void *to, span pattern, size_t bytes) {
    const spirv_stream *stream = handle;
    TRY(require_driver(stream->device));
    TRY(CL_CALL(*own_part(stream->device), EnqueueMemFillINTEL, stream->native, to, pattern.data,
                pattern.size, bytes, 0, NULL, NULL));
    return CALL(Flush, stream->native);
}

static ferry_status wait_stream(void *handle) {
    const spirv_stream *stream = handle;
    TRY(require_driver(stream->device));
    return CALL(Finish, stream->native);
}

static ferry_status record_event(void *handle, void **event) {
    const spirv_stream *stream = handle;
    TRY(require_driver(stream->device));
    TRY(CALL(EnqueueMarkerWithWaitList, stream->native, 0, NULL, (cl_event *)event));
    ferry_status status = CALL(Flush, stream->native);
    if (status != FERRY_OK)
        cl.ReleaseEvent(*event);
    return status;
}

static ferry_status await_event(void *handle, void *event) {
    const spirv_stream *stream = handle;
    TRY(require_driver(stream->device));
    return CALL(EnqueueBarrierWithWaitList, stream->native, 1, &(cl_event){event}, NULL);
}

// A negative state is an error.
static bool has_passed(device *self, void *event) {
    cl_int state;
    return !has_driver(self) ||
           cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL) !=
               CL_SUCCESS ||
           state <= CL_COMPLETE;
}

static ferry_status wait_event(device *self, void *event) {
    TRY(require_driver(self));
    return CALL(WaitForEvents, 1, &(cl_event){event});
}

static ferry_status time_events(device *self, void *start, void *stop, double *seconds) {
    TRY(require_driver(self));
    cl_ulong first, last;
    TRY(CALL(GetEventProfilingInfo, start, CL_PROFILING_COMMAND_END, sizeof first, &first, NULL));
    TRY(CALL(GetEventProfilingInfo, stop, CL_PROFILING_COMMAND_END, sizeof last, &last, NULL));
    *seconds = 1e-9 * (double)(int64_t)(last - first);
    return FERRY_OK;
}

static void destroy_event(device *self, void *event) {
    if (has_driver(self))
        cl.ReleaseEvent(event);
}

static ferry_status create_gate(device *self, void **gate) {
    cl_int error;
    *gate = cl.CreateUserEvent(own_part(self)->context, &error);
    return opencl_status(error, "clCreateUserEvent");
}

static ferry_status open_gate(device *self, void *gate) {
    TRY(require_driver(self));
    return CALL(SetUserEventStatus, gate, CL_COMPLETE);
}

const back_end opencl_back_end = {
    .info = &opencl_back_end_info,
    .vendor = &(const spirv_vendor){build, destroy_kernel, enqueue, create_gate, open_gate},
    .has_isolated_devices = true,
    .aligns_less = true,
    .has_short_patterns = true,
    .discover = opencl_discover,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .load = spirv_load,
    .read_machine_code = read_machine_code,
    .unload = spirv_unload,
    .create_stream = create_stream,
    .destroy_stream = destroy_stream,
    .wrap_stream = wrap_stream,
    .native_handle = native_handle,
    .retain_native = retain_native,
    .native_program = native_program,
    .describe_twin = describe_twin,
    .read_property = opencl_read_property,
    .launch = spirv_launch_kernel,
    .copy = copy,
    .fill = fill,
    .wait = wait_stream,
    .drain = spirv_drain,
    .exempt_from_drain = exempt_from_drain,
    .record_event = record_event,
    .await_event = await_event,
    .has_passed = has_passed,
    .wait_event = wait_event,
    .time_events = time_events,
    .destroy_event = destroy_event,
    .extras = &spirv_extras,
};
