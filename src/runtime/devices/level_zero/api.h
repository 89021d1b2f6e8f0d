// Declares the part of Level Zero 1.0 that Ferry uses, so that building needs none of its headers.
// The names are those of the specification. All its enumerations and flags have 32 bits.
#ifndef FERRY_RUNTIME_DEVICES_LEVEL_ZERO_API_H
#define FERRY_RUNTIME_DEVICES_LEVEL_ZERO_API_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t ze_result_t, ze_event_pool_flags_t;
typedef void *ze_driver_handle_t, *ze_device_handle_t, *ze_context_handle_t, *ze_module_handle_t,
    *ze_module_build_log_handle_t, *ze_kernel_handle_t, *ze_command_list_handle_t,
    *ze_event_pool_handle_t, *ze_event_handle_t;

enum {
    ZE_RESULT_SUCCESS = 0,
    ZE_RESULT_NOT_READY = 1,
    ZE_RESULT_ERROR_DEVICE_LOST = 0x70000001,
    ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY = 0x70000002,
    ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY = 0x70000003,
    ZE_RESULT_ERROR_MODULE_BUILD_FAILURE = 0x70000004,
    ZE_RESULT_ERROR_UNINITIALIZED = 0x78000001,
    ZE_RESULT_ERROR_UNSUPPORTED_FEATURE = 0x78000003,
    ZE_RESULT_ERROR_INVALID_ARGUMENT = 0x78000004,
    ZE_RESULT_ERROR_UNSUPPORTED_SIZE = 0x78000009,

    ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES = 0x1,
    ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES = 0x3,
    ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES = 0x4,
    ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES = 0x5,
    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES = 0x6,
    ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES = 0x7,
    ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES = 0x8,
    ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES = 0x9,
    ZE_STRUCTURE_TYPE_CONTEXT_DESC = 0xd,
    ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC = 0xe,
    ZE_STRUCTURE_TYPE_EVENT_POOL_DESC = 0x10,
    ZE_STRUCTURE_TYPE_EVENT_DESC = 0x11,
    ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC = 0x15,
    ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC = 0x16,
    ZE_STRUCTURE_TYPE_MODULE_DESC = 0x1b,
    ZE_STRUCTURE_TYPE_KERNEL_DESC = 0x1d,
    ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC = 0x20001,

    ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE = 1,
    ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS = 2,
    ZE_DEVICE_MODULE_FLAG_FP16 = 1,
    ZE_DEVICE_MODULE_FLAG_FP64 = 2,
    ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS = 4,
    ZE_DEVICE_PROPERTY_FLAG_ECC = 4,
    ZE_DEVICE_TYPE_GPU = 1,
    ZE_DEVICE_TYPE_CPU = 2,
    ZE_EVENT_POOL_FLAG_HOST_VISIBLE = 1,
    ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP = 4,
    ZE_EVENT_SCOPE_FLAG_HOST = 4,
    ZE_INIT_FLAG_GPU_ONLY = 1,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST = 1,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE = 2,
    ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED = 4,
    ZE_MEMORY_ACCESS_CAP_FLAG_RW = 1,
    ZE_MODULE_FORMAT_IL_SPIRV = 0,
    ZE_MODULE_FORMAT_NATIVE = 1,
    ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE = 1,

    ZE_MAX_DEVICE_NAME = 256,
    ZE_SUBGROUPSIZE_COUNT = 8,
};

typedef struct {
    uint8_t id[16];
} ze_native_kernel_uuid_t;

typedef struct {
    uint32_t groupCountX, groupCountY, groupCountZ;
} ze_group_count_t;

typedef struct {
    struct {
        uint64_t kernelStart, kernelEnd;
    } global, context;
} ze_kernel_timestamp_result_t;

// Each of these structs starts with its type, and a link to an extension's struct.
#define CHAINED(name, ...) \
    typedef struct {       \
        uint32_t stype;    \
        const void *pNext; \
        __VA_ARGS__;       \
    } ze_##name##_t

// NOLINTBEGIN(clang-analyzer-optin.performance.Padding): the layouts are Level Zero's
// clang-format off
CHAINED(driver_properties, uint8_t uuid[16]; uint32_t driverVersion);
CHAINED(device_properties,
        uint32_t type, vendorId, deviceId, flags, subdeviceId, coreClockRate;
        uint64_t maxMemAllocSize;
        uint32_t maxHardwareContexts, maxCommandQueuePriority, numThreadsPerEU, physicalEUSimdWidth;
        uint32_t numEUsPerSubslice, numSubslicesPerSlice, numSlices;
        uint64_t timerResolution;
        uint32_t timestampValidBits, kernelTimestampValidBits;
        uint8_t uuid[16];
        char name[ZE_MAX_DEVICE_NAME]);
CHAINED(device_compute_properties,
        uint32_t maxTotalGroupSize, maxGroupSizeX, maxGroupSizeY, maxGroupSizeZ;
        uint32_t maxGroupCountX, maxGroupCountY, maxGroupCountZ, maxSharedLocalMemory;
        uint32_t numSubGroupSizes, subGroupSizes[ZE_SUBGROUPSIZE_COUNT]);
CHAINED(device_module_properties,
        uint32_t spirvVersionSupported, flags, fp16flags, fp32flags, fp64flags;
        uint32_t maxArgumentsSize, printfBufferSize;
        ze_native_kernel_uuid_t nativeKernelSupported);
CHAINED(device_memory_properties,
        uint32_t flags, maxClockRate, maxBusWidth;
        uint64_t totalSize;
        char name[ZE_MAX_DEVICE_NAME]);
CHAINED(device_memory_access_properties,
        uint32_t hostAllocCapabilities, deviceAllocCapabilities;
        uint32_t sharedSingleDeviceAllocCapabilities, sharedCrossDeviceAllocCapabilities;
        uint32_t sharedSystemAllocCapabilities);
CHAINED(device_cache_properties, uint32_t flags; size_t cacheSize);
CHAINED(command_queue_group_properties,
        uint32_t flags; size_t maxMemoryFillPatternSize; uint32_t numQueues);
CHAINED(context_desc, uint32_t flags);
CHAINED(command_queue_desc, uint32_t ordinal, index, flags, mode, priority);
CHAINED(device_mem_alloc_desc, uint32_t flags, ordinal);
CHAINED(host_mem_alloc_desc, uint32_t flags);
CHAINED(relaxed_allocation_limits_exp_desc, uint32_t flags);
CHAINED(event_pool_desc, uint32_t flags, count);
CHAINED(event_desc, uint32_t index, signal, wait);
CHAINED(kernel_desc, uint32_t flags; const char *pKernelName);
CHAINED(module_desc,
        uint32_t format;
        size_t inputSize;
        const uint8_t *pInputModule;
        const char *pBuildFlags;
        const void *pConstants);
// clang-format on
// NOLINTEND(clang-analyzer-optin.performance.Padding)
#undef CHAINED

// A command ends with the event that it signals, and those that it waits for.
#define EVENTS void *signaled, uint32_t count, void **awaited

ze_result_t zeInit(uint32_t flags);
ze_result_t zeDriverGet(uint32_t *count, void **drivers);
ze_result_t zeDriverGetProperties(void *driver, ze_driver_properties_t *answer);
ze_result_t zeDeviceGet(void *driver, uint32_t *count, void **devices);
ze_result_t zeDeviceGetProperties(void *device, ze_device_properties_t *answer);
ze_result_t zeDeviceGetComputeProperties(void *device, ze_device_compute_properties_t *answer);
ze_result_t zeDeviceGetModuleProperties(void *device, ze_device_module_properties_t *answer);
ze_result_t zeDeviceGetMemoryProperties(void *device, uint32_t *count,
                                        ze_device_memory_properties_t *answers);
ze_result_t zeDeviceGetMemoryAccessProperties(void *device,
                                              ze_device_memory_access_properties_t *answer);
ze_result_t zeDeviceGetCacheProperties(void *device, uint32_t *count,
                                       ze_device_cache_properties_t *answers);
ze_result_t zeDeviceGetCommandQueueGroupProperties(void *device, uint32_t *count,
                                                   ze_command_queue_group_properties_t *answers);
ze_result_t zeContextCreate(void *driver, const ze_context_desc_t *wanted, void **context);

ze_result_t zeMemAllocDevice(void *context, const ze_device_mem_alloc_desc_t *wanted, size_t bytes,
                             size_t alignment, void *device, void **memory);
ze_result_t zeMemAllocHost(void *context, const ze_host_mem_alloc_desc_t *wanted, size_t bytes,
                           size_t alignment, void **memory);
ze_result_t zeMemAllocShared(void *context, const ze_device_mem_alloc_desc_t *on_device,
                             const ze_host_mem_alloc_desc_t *on_host, size_t bytes,
                             size_t alignment, void *device, void **memory);
ze_result_t zeMemFree(void *context, void *memory);

ze_result_t zeModuleCreate(void *context, void *device, const ze_module_desc_t *wanted,
                           void **module, void **log);
ze_result_t zeModuleGetNativeBinary(void *module, size_t *bytes, uint8_t *code);
ze_result_t zeModuleDestroy(void *module);
ze_result_t zeModuleBuildLogGetString(void *log, size_t *bytes, char *text);
ze_result_t zeModuleBuildLogDestroy(void *log);
ze_result_t zeKernelCreate(void *module, const ze_kernel_desc_t *wanted, void **kernel);
ze_result_t zeKernelSetIndirectAccess(void *kernel, uint32_t flags);
ze_result_t zeKernelSetArgumentValue(void *kernel, uint32_t index, size_t bytes, const void *value);
ze_result_t zeKernelSetGroupSize(void *kernel, uint32_t x, uint32_t y, uint32_t z);
ze_result_t zeKernelDestroy(void *kernel);

ze_result_t zeCommandListCreateImmediate(void *context, void *device,
                                         const ze_command_queue_desc_t *wanted, void **list);
ze_result_t zeCommandListAppendLaunchKernel(void *list, void *kernel,
                                            const ze_group_count_t *groups, EVENTS);
ze_result_t zeCommandListAppendMemoryCopy(void *list, void *to, const void *from, size_t bytes,
                                          EVENTS);
ze_result_t zeCommandListAppendMemoryFill(void *list, void *to, const void *pattern,
                                          size_t pattern_bytes, size_t bytes, EVENTS);
ze_result_t zeCommandListAppendBarrier(void *list, EVENTS);
ze_result_t zeCommandListDestroy(void *list);
#undef EVENTS

ze_result_t zeEventPoolCreate(void *context, const ze_event_pool_desc_t *wanted, uint32_t count,
                              void **devices, void **pool);
ze_result_t zeEventPoolDestroy(void *pool);
ze_result_t zeEventCreate(void *pool, const ze_event_desc_t *wanted, void **event);
ze_result_t zeEventHostReset(void *event);
ze_result_t zeEventHostSignal(void *event);
ze_result_t zeEventHostSynchronize(void *event, uint64_t nanoseconds);
ze_result_t zeEventQueryStatus(void *event);
ze_result_t zeEventQueryKernelTimestamp(void *event, ze_kernel_timestamp_result_t *answer);
ze_result_t zeEventDestroy(void *event);

#endif
