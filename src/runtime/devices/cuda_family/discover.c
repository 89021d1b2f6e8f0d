// Starts a driver that has CUDA's interface, lists its devices, and describes its errors.
#include "runtime/devices/cuda_family/family.h"

bool cuda_is_fault(const family_vendor *vendor, int error) {
    return error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT ||
           error == CUDA_ERROR_ASSERT ||
           (error >= CUDA_ERROR_HARDWARE_STACK_ERROR && error <= CUDA_ERROR_LAUNCH_FAILED) ||
           (error >= vendor->first_own_fault && error <= vendor->last_own_fault);
}

ferry_status cuda_status(const family_vendor *vendor, int error, const char *function) {
    if (error == CUDA_SUCCESS)
        return FERRY_OK;
    if (error == CUDA_ERROR_DEINITIALIZED)
        return fail(FERRY_ERROR_NO_DEVICE,
                    "the %s driver has shut down, since the process is exiting", vendor->title);
    const char *name = NULL, *text = NULL;
    vendor->api.GetErrorName(error, &name);
    vendor->api.GetErrorString(error, &text);
    name = name ? name : "an unknown error";
    text = text ? text : "no description";
    if (cuda_is_fault(vendor, error))
        return fail(FERRY_ERROR_FAULT,
                    "a kernel faulted: %s (%s). %s lets this process use the GPU no more", text,
                    name, vendor->title);
    return fail(error == CUDA_ERROR_OUT_OF_MEMORY ? FERRY_ERROR_MEMORY : FERRY_ERROR_DRIVER,
                "%s (%s from %s%s)", text, name, vendor->prefix, function);
}

static bool lacks_extras(const cuda_driver *api) {
#define LACKS(name, suffix, parameters) !api->name ||
    return CUDA_EXTRA_FUNCTIONS(LACKS) false;
#undef LACKS
}

static ferry_status describe(const family_vendor *vendor, int ordinal, device *found) {
    int values[ASK_COUNT];
    TRY(CUDA_CALL(vendor, DeviceGet, &found->ordinal, ordinal));
    TRY(CUDA_CALL(vendor, DeviceGetName, found->name, sizeof found->name, found->ordinal));
    TRY(CUDA_CALL(vendor, DeviceTotalMem, &found->info.memory_bytes, found->ordinal));
    for (int i = 0; i < ASK_COUNT; i++)
        TRY(CUDA_CALL(vendor, DeviceGetAttribute, &values[i], vendor->attributes[i],
                      found->ordinal));
    int is_concurrent = true;
    if (vendor->has_cuda_attributes)
        TRY(CUDA_CALL(vendor, DeviceGetAttribute, &is_concurrent,
                      CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, found->ordinal));
    found->locks_shared_memory = !is_concurrent;
    found->info.is_gpu = true;
    found->info.local_memory_bytes = (size_t)values[ASK_SHARED];
    found->info.max_group_size = smaller((size_t)values[ASK_THREADS], MAX_GROUP_SIZE);
    found->info.compute_units = (unsigned)values[ASK_UNITS];
    found->info.features = GPU_FEATURES | (values[ASK_PAGEABLE] ? FERRY_FEATURE_HOST_MEMORY : 0U);
    found->describes_memory = vendor->api.MemGetInfo != NULL;
    found->lacks_extras = lacks_extras(&vendor->api);
    found->max_group_depth = (uint32_t)values[ASK_DEPTH];
    for (int d = 0; d < 3; d++)
        found->max_groups[d] = (uint32_t)values[ASK_GRID + d];
    TRY(vendor->describe(values, found));
    const processor_info *processor = processor_named(found->target);
    if (!processor)
        return fail(FERRY_ERROR_NO_DEVICE, "%s is %s, and Ferry compiles for %s", found->name,
                    found->target, vendor->target->help);
    found->info.subgroup_sizes = processor->lane_choices;
    found->info.subgroup_size =
        vendor->target->has_fixed_lanes ? processor->lanes : (unsigned)values[ASK_WARP];
    return FERRY_OK;
}

ferry_status cuda_discover(const back_end *owner) {
    const family_vendor *vendor = owner->vendor;
    int count = 0;
    TRY(vendor->load_api());
    TRY(CUDA_CALL(vendor, Init, 0));
    TRY(CUDA_CALL(vendor, DeviceGetCount, &count));
    for (int ordinal = 0; ordinal < count; ordinal++) {
        device found = {0};
        add_device(owner, &found, describe(vendor, ordinal, &found));
    }
    return count ? FERRY_OK : fail(FERRY_ERROR_NO_DEVICE, "the driver sees no GPU");
}
