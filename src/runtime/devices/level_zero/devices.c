// Finds Level Zero's devices, and describes its errors.
#include "runtime/devices/level_zero/level_zero.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 16 }; // the limit on drivers, kinds of memory, caches and queue groups

level_zero_driver ze;

ferry_status level_zero_status(ze_result_t result, const char *function) {
#define ERROR(name, status)                                      \
    {                                                            \
        "ZE_RESULT_ERROR_" #name, ZE_RESULT_ERROR_##name, status \
    }
    static const spirv_error errors[] = {
        ERROR(OUT_OF_HOST_MEMORY, FERRY_ERROR_MEMORY),
        ERROR(OUT_OF_DEVICE_MEMORY, FERRY_ERROR_MEMORY),
        ERROR(UNSUPPORTED_SIZE, FERRY_ERROR_MEMORY),
        ERROR(DEVICE_LOST, FERRY_ERROR_FAULT),
        ERROR(MODULE_BUILD_FAILURE, FERRY_ERROR_COMPILE),
        ERROR(UNINITIALIZED, FERRY_ERROR_NO_DEVICE),
        ERROR(INVALID_ARGUMENT, FERRY_ERROR_DRIVER),
        ERROR(UNSUPPORTED_FEATURE, FERRY_ERROR_DRIVER),
    };
    return spirv_status(errors, LENGTH(errors), (int32_t)result, function);
}

static ferry_status describe_memory(level_zero_device *own, ferry_device *info) {
    ze_device_memory_properties_t kinds[MOST];
    ze_device_memory_access_properties_t access = {
        .stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES};
    uint32_t count = MOST;
    for (uint32_t i = 0; i < count; i++)
        kinds[i] =
            (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    TRY(ZE_CALL(DeviceGetMemoryProperties, own->handle, &count, kinds));
    TRY(ZE_CALL(DeviceGetMemoryAccessProperties, own->handle, &access));
    for (uint32_t i = 0; i < count; i++)
        info->memory_bytes += kinds[i].totalSize;
    info->features |= access.sharedSystemAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_RW
                          ? FERRY_FEATURE_HOST_MEMORY
                          : 0U;
    return FERRY_OK;
}

static ferry_status find_queue_group(level_zero_device *own, const char *name) {
    ze_command_queue_group_properties_t groups[MOST];
    uint32_t count = MOST;
    for (uint32_t i = 0; i < count; i++)
        groups[i] = (ze_command_queue_group_properties_t){
            .stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    TRY(ZE_CALL(DeviceGetCommandQueueGroupProperties, own->handle, &count, groups));
    for (own->queue_group = 0; own->queue_group < count; own->queue_group++)
        if (groups[own->queue_group].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE)
            return FERRY_OK;
    return fail(FERRY_ERROR_NO_DEVICE, "%s has no queue for kernels", name);
}

static ferry_status identify(const level_zero_device *own, const ze_device_properties_t *general,
                             const ze_native_kernel_uuid_t *native_format, device *found) {
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    TRY(ZE_CALL(DriverGetProperties, own->driver, &driver));
    digest identity = {driver.driverVersion, (uint64_t)general->vendorId << 32 | general->deviceId};
    identity = digest_chain(identity, SPAN_OF(driver.uuid));
    found->driver_identity = digest_chain(identity, SPAN_OF(*native_format));
    return FERRY_OK;
}

// With the first version of its structure, the timer's resolution is in nanoseconds.
static ferry_status describe(level_zero_device *own, device *found) {
    ze_device_properties_t general = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                      .type = ZE_DEVICE_TYPE_CPU};
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    ze_device_module_properties_t code = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    TRY(ZE_CALL(DeviceGetProperties, own->handle, &general));
    snprintf(found->name, sizeof found->name, "%.*s", (int)sizeof found->name - 1, general.name);
    if (general.type != ZE_DEVICE_TYPE_GPU)
        return fail(FERRY_ERROR_NO_DEVICE, "%s is no GPU", found->name);
    TRY(ZE_CALL(DeviceGetComputeProperties, own->handle, &compute));
    TRY(ZE_CALL(DeviceGetModuleProperties, own->handle, &code));
    if (!code.spirvVersionSupported)
        return fail(FERRY_ERROR_NO_DEVICE, "%s does not take SPIR-V", found->name);
    own->max_allocation_bytes = general.maxMemAllocSize;
    own->tick_nanoseconds = general.timerResolution;
    own->timestamp_bits = general.kernelTimestampValidBits;
    found->info = (ferry_device){
        .is_gpu = true,
        .local_memory_bytes = compute.maxSharedLocalMemory,
        .max_group_size = compute.maxTotalGroupSize,
        .compute_units = general.numSlices * general.numSubslicesPerSlice,
        .features =
            (code.flags & ZE_DEVICE_MODULE_FLAG_FP64 ? FERRY_FEATURE_DOUBLE : 0U) |
            (code.flags & ZE_DEVICE_MODULE_FLAG_FP16 ? FERRY_FEATURE_HALF : 0U) |
            (code.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS ? FERRY_FEATURE_ATOMIC64 : 0U)};
    for (uint32_t i = 0; i < smaller(compute.numSubGroupSizes, ZE_SUBGROUPSIZE_COUNT); i++)
        found->info.subgroup_sizes |= compute.subGroupSizes[i];
    found->max_group_depth = compute.maxGroupSizeZ;
    const uint32_t counts[] = {compute.maxGroupCountX, compute.maxGroupCountY,
                               compute.maxGroupCountZ};
    for (int d = 0; d < 3; d++)
        found->max_groups[d] = (uint32_t)smaller(counts[d], UINT32_MAX / MAX_GROUP_SIZE);
    TRY(identify(own, &general, &code.nativeKernelSupported, found));
    TRY(describe_memory(own, &found->info));
    TRY(find_queue_group(own, found->name));
    spirv_describe(found, "spirv");
    return FERRY_OK;
}

static uint64_t largest_cache(const level_zero_device *own) {
    ze_device_cache_properties_t caches[MOST];
    uint32_t count = MOST;
    for (uint32_t i = 0; i < count; i++)
        caches[i] =
            (ze_device_cache_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES};
    uint64_t bytes = 0;
    if (ze.DeviceGetCacheProperties(own->handle, &count, caches) == ZE_RESULT_SUCCESS)
        for (uint32_t i = 0; i < count; i++)
            bytes = larger(bytes, caches[i].cacheSize);
    return bytes;
}

uint64_t level_zero_read_property(device *self, device_property which) {
    const level_zero_device *own = self->context;
    if (which == PROPERTY_CACHE_BYTES)
        return largest_cache(own);
    ze_device_properties_t general = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES,
                                      .type = ZE_DEVICE_TYPE_GPU};
    if (ze.DeviceGetProperties(own->handle, &general) != ZE_RESULT_SUCCESS)
        return 0;
    if (which == PROPERTY_CORRECTS_ERRORS)
        return (general.flags & ZE_DEVICE_PROPERTY_FLAG_ECC) != 0;
    return which == PROPERTY_CLOCK_MEGAHERTZ ? general.coreClockRate : 0;
}

static ferry_status add_devices(const back_end *self, ze_driver_handle_t driver, unsigned *seen) {
    ze_device_handle_t handles[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    TRY(ZE_CALL(DeviceGet, driver, &count, handles));
    for (uint32_t i = 0; i < count; i++, ++*seen) {
        level_zero_device *own = malloc(sizeof *own);
        if (!own)
            return out_of_host_memory();
        *own = (level_zero_device){
            .streams.lock = PTHREAD_MUTEX_INITIALIZER, .driver = driver, .handle = handles[i]};
        device found = {.context = own};
        if (!add_device(self, &found, describe(own, &found)))
            free(own);
    }
    return FERRY_OK;
}

ferry_status level_zero_discover(const back_end *self) {
#define ENTRY(name) {"ze" #name, offsetof(level_zero_driver, name), false},
    static const entry_point entries[] = {LEVEL_ZERO_FUNCTIONS(ENTRY)};
#undef ENTRY
    TRY(load_driver("Level Zero loader", (const char *const[]){"libze_loader.so.1", NULL}, entries,
                    LENGTH(entries), &ze));
    ferry_status status = ZE_CALL(Init, ZE_INIT_FLAG_GPU_ONLY);
    if (status == FERRY_ERROR_NO_DEVICE)
        return fail(status, "the loader finds no driver with a GPU");
    TRY(status);
    ze_driver_handle_t drivers[MOST];
    uint32_t count = MOST, seen = 0;
    TRY(ZE_CALL(DriverGet, &count, drivers));
    for (uint32_t i = 0; i < count; i++)
        note_problem(self, add_devices(self, drivers[i], &seen));
    return seen ? FERRY_OK : fail(FERRY_ERROR_NO_DEVICE, "its drivers see no GPU");
}
