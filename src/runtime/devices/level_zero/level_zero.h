// The Level Zero functions that Ferry uses, and the state of one of its devices.
#ifndef FERRY_RUNTIME_DEVICES_LEVEL_ZERO_LEVEL_ZERO_H
#define FERRY_RUNTIME_DEVICES_LEVEL_ZERO_LEVEL_ZERO_H

#include "runtime/devices/level_zero/api.h"
#include "runtime/devices/spirv/kernels.h"

// Level Zero 1.0 has all of these.
// clang-format off
#define LEVEL_ZERO_FUNCTIONS(X)                                                                   \
    X(Init) X(DriverGet) X(DeviceGet) X(DeviceGetProperties) X(DeviceGetComputeProperties)        \
    X(DeviceGetModuleProperties) X(DeviceGetMemoryProperties) X(DeviceGetMemoryAccessProperties)  \
    X(DeviceGetCommandQueueGroupProperties) X(ContextCreate)                                      \
    X(MemAllocDevice) X(MemAllocHost) X(MemAllocShared) X(MemFree)                                \
    X(ModuleCreate) X(ModuleDestroy) X(ModuleBuildLogGetString) X(ModuleBuildLogDestroy)          \
    X(KernelCreate) X(KernelDestroy) X(KernelSetIndirectAccess) X(KernelSetArgumentValue)         \
    X(KernelSetGroupSize) X(CommandListCreateImmediate) X(CommandListDestroy)                     \
    X(CommandListAppendLaunchKernel) X(CommandListAppendMemoryCopy)                               \
    X(CommandListAppendMemoryFill) X(CommandListAppendBarrier)                                    \
    X(EventPoolCreate) X(EventPoolDestroy) X(EventCreate) X(EventDestroy) X(EventHostReset)       \
    X(EventHostSynchronize) X(EventQueryStatus) X(EventQueryKernelTimestamp)                      \
    X(DriverGetProperties) X(ModuleGetNativeBinary) X(DeviceGetCacheProperties) X(EventHostSignal)
// clang-format on

typedef struct level_zero_driver {
#define DECLARE(name) __typeof__(ze##name) *name; // NOLINT(bugprone-macro-parentheses)
    LEVEL_ZERO_FUNCTIONS(DECLARE)
#undef DECLARE
} level_zero_driver;

typedef struct level_zero_device {
    spirv_streams streams;
    ze_driver_handle_t driver;
    ze_device_handle_t handle;
    ze_context_handle_t context; // set when the device is opened
    uint32_t queue_group;        // the queue group that runs kernels
    uint64_t max_allocation_bytes;
    uint64_t tick_nanoseconds;
    uint32_t timestamp_bits;
} level_zero_device;

extern level_zero_driver ze;

// devices.c

ferry_status level_zero_status(ze_result_t result, const char *function);
#define ZE_CALL(name, ...) level_zero_status(ze.name(__VA_ARGS__), "ze" #name)

ferry_status level_zero_discover(const back_end *self);
uint64_t level_zero_read_property(device *self, device_property which);

#endif
