// The OpenCL functions that Ferry uses, and the state of one of its devices.
#ifndef FERRY_RUNTIME_DEVICES_OPENCL_OPENCL_H
#define FERRY_RUNTIME_DEVICES_OPENCL_OPENCL_H

#include "runtime/devices/spirv/kernels.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

// clang-format off
#define OPENCL_FUNCTIONS(X)                                                                       \
    X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(GetExtensionFunctionAddressForPlatform)  \
    X(CreateContext) X(CreateCommandQueueWithProperties) X(ReleaseCommandQueue) X(Flush) X(Finish) \
    X(CreateProgramWithIL) X(BuildProgram) X(GetProgramBuildInfo) X(ReleaseProgram)               \
    X(CreateKernel) X(SetKernelArg) X(SetKernelExecInfo) X(EnqueueNDRangeKernel) X(ReleaseKernel) \
    X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList) X(WaitForEvents) X(GetEventInfo)   \
    X(GetEventProfilingInfo) X(ReleaseEvent) X(GetCommandQueueInfo) X(RetainCommandQueue)         \
    X(CreateProgramWithBinary) X(GetProgramInfo) X(RetainContext) X(RetainEvent) X(GetContextInfo) \
    X(CreateUserEvent) X(SetUserEventStatus) X(SVMAlloc) X(SVMFree) X(SetKernelArgSVMPointer) \
    X(EnqueueSVMMemcpy) X(EnqueueSVMMemFill)

// These belong to cl_intel_unified_shared_memory, and each platform has its own.
#define USM_FUNCTIONS(X)                                                                          \
    X(DeviceMemAllocINTEL) X(HostMemAllocINTEL) X(SharedMemAllocINTEL) X(MemBlockingFreeINTEL)    \
    X(SetKernelArgMemPointerINTEL) X(EnqueueMemcpyINTEL) X(EnqueueMemFillINTEL)
// clang-format on

#define DECLARE(name) __typeof__(cl##name) *name; // NOLINT(bugprone-macro-parentheses)

typedef struct opencl_driver {
    OPENCL_FUNCTIONS(DECLARE)
} opencl_driver;

typedef struct opencl_device {
    spirv_streams streams;
    cl_context context; // set when the device is opened
    cl_device_id id;
    cl_ulong max_allocation_bytes;
    bool is_intel_gpu, is_pocl;
    size_t stack_bytes;   // what PoCL has for the private variables of a group
    bool divides_exactly; // it supports correctly rounded division and square root

    // Without USM, the last three are the functions for shared virtual memory.
    USM_FUNCTIONS(DECLARE)
    cl_svm_mem_flags svm_flags; // for memory that the host accesses, or 0 if the device has USM
    pthread_rwlock_t svm_lock;
    buffer svm_pointers;  // all allocations
    uint64_t svm_changes; // counts the changes of that array
} opencl_device;

#undef DECLARE

extern opencl_driver cl;

// devices.c

ferry_status opencl_status(cl_int error, const char *function);
#define CL_CALL(table, name, ...) opencl_status((table).name(__VA_ARGS__), "cl" #name)

ferry_status opencl_discover(const back_end *self);

// The caller frees the device's `context`, even after a failure, unless it keeps the device.
ferry_status opencl_describe(cl_device_id id, device *found);

uint64_t opencl_read_property(device *self, device_property which);

// svm.c handles the memory of a device that lacks USM.

ferry_status svm_allocate(opencl_device *own, memory_kind kind, size_t bytes, void **memory);
void svm_release(device *self, void *memory);

// Tells the driver which memory the kernel may reach. None is freed until svm_end_launch(), which
// must follow even a failure.
ferry_status svm_begin_launch(opencl_device *own, spirv_kernel *kernel);
void svm_end_launch(opencl_device *own);

#endif
