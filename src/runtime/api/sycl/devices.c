// The devices that a SYCL program sees, and what it is told of them.
#include "runtime/api/sycl/selector.h"
#include "runtime/core/device.h"

bool ferry_sycl_devices_are_named(void) {
    return has_setting("FERRY_DEVICE");
}

static ferry_status list_visible(const ferry_device **visible) {
    device *found[MAX_DEVICES];
    unsigned count;
    if (ferry_sycl_devices_are_named())
        TRY(devices_select(NULL, found, &count));
    else
        count = devices_list(found);
    char storage[SELECTOR_BYTES];
    const char *selector = setting("ONEAPI_DEVICE_SELECTOR", storage, sizeof storage);
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        bool accepts;
        const char *problem = selector_accepts(selector ? selector : "", found[i]->id,
                                               found[i]->info.is_gpu, &accepts);
        if (problem)
            return fail(FERRY_ERROR_ARGUMENT, "ONEAPI_DEVICE_SELECTOR is '%s', but %s", selector,
                        problem);
        if (accepts)
            found[kept++] = found[i];
    }
    if (!ferry_sycl_devices_are_named())
        ranks_take_share(found, &kept);
    for (unsigned i = 0; i < kept; i++)
        *visible++ = &found[i]->info;
    *visible = NULL;
    return FERRY_OK;
}

const ferry_device *const *ferry_sycl_devices(void) {
    static _Thread_local const ferry_device *visible[MAX_DEVICES + 1];
    return list_visible(visible) == FERRY_OK ? visible : NULL;
}

const ferry_device *ferry_sycl_default_device(void) {
    char storage[SELECTOR_BYTES];
    const char *selector = setting("ONEAPI_DEVICE_SELECTOR", storage, sizeof storage);
    if (!selector) {
        device *found[MAX_DEVICES];
        unsigned count;
        return devices_select(NULL, found, &count) == FERRY_OK ? &found[0]->info : NULL;
    }
    const ferry_device *const *visible = ferry_sycl_devices();
    if (!visible)
        return NULL;
    // Ferry's own `cpu` comes last.
    for (const ferry_device *const *next = visible; *next; next++)
        if ((*next)->is_gpu || device_of(*next)->back_end->info->is_host)
            return *next;
    return *visible ? *visible
                    : fail(NULL,
                           "ONEAPI_DEVICE_SELECTOR is '%s', which leaves no device\n"
                           "  `ferry devices` lists them, and 'native_cpu:*' is Ferry's `cpu`.",
                           selector);
}

size_t ferry_sycl_group_depth(const ferry_device *chosen) {
    return smaller(device_of(chosen)->max_group_depth, chosen->max_group_size);
}

const ferry_sycl_platform *ferry_sycl_platform_of(const ferry_device *chosen) {
    return &device_of(chosen)->back_end->info->sycl;
}

static uint64_t bit_if(bool holds, unsigned aspect) {
    return (uint64_t)holds << aspect;
}

uint64_t ferry_sycl_aspects(const ferry_device *chosen) {
    bool is_host = device_of(chosen)->back_end->info->is_host,
         has_atomic64 = chosen->features & FERRY_FEATURE_ATOMIC64,
         describes_memory = device_of(chosen)->describes_memory;
    return (bit_if(true, FERRY_SYCL_ON_ALL + FERRY_SYCL_ON_ALL_COUNT) -
            bit_if(true, FERRY_SYCL_ON_ALL)) |
           bit_if(true, chosen->is_gpu ? FERRY_SYCL_GPU : FERRY_SYCL_CPU) |
           bit_if(device_of(chosen)->target_info->is_instrumented, FERRY_SYCL_EMULATED) |
           bit_if(chosen->features & FERRY_FEATURE_HALF, FERRY_SYCL_FP16) |
           bit_if(chosen->features & FERRY_FEATURE_DOUBLE, FERRY_SYCL_FP64) |
           bit_if(has_atomic64, FERRY_SYCL_ATOMIC64) |
           bit_if(has_atomic64, FERRY_SYCL_BASE_ATOMIC64) |
           bit_if(has_atomic64, FERRY_SYCL_EXTENDED_ATOMIC64) |
           bit_if(describes_memory, FERRY_SYCL_HAS_FREE_MEMORY) |
           bit_if(describes_memory, FERRY_SYCL_HAS_MEMORY_CLOCK) |
           bit_if(describes_memory, FERRY_SYCL_HAS_BUS_WIDTH) |
           bit_if(is_host, FERRY_SYCL_ATOMIC_HOST) | bit_if(is_host, FERRY_SYCL_ATOMIC_SHARED) |
           bit_if(chosen->features & FERRY_FEATURE_HOST_MEMORY, FERRY_SYCL_SYSTEM_MEMORY);
}

static uint64_t count_group_registers(device *target) {
    enum { MAX_REGISTERS_PER_BLOCK = 12 }; // a cudaDeviceAttr
    const back_end_extras *extras = extras_of(target);
    int count;
    return extras->read_attribute && extras->read_attribute(target, MAX_REGISTERS_PER_BLOCK, &count)
               ? (uint64_t)count
               : 0;
}

uint64_t ferry_sycl_device_property(const ferry_device *chosen, ferry_sycl_property which) {
    static const device_property properties[] = {
        [FERRY_SYCL_CLOCK_MEGAHERTZ] = PROPERTY_CLOCK_MEGAHERTZ,
        [FERRY_SYCL_CACHE_BYTES] = PROPERTY_CACHE_BYTES,
        [FERRY_SYCL_CORRECTS_ERRORS] = PROPERTY_CORRECTS_ERRORS,
        [FERRY_SYCL_MEMORY_MEGAHERTZ] = PROPERTY_MEMORY_MEGAHERTZ,
        [FERRY_SYCL_BUS_BITS] = PROPERTY_BUS_BITS,
        [FERRY_SYCL_FREE_BYTES] = PROPERTY_FREE_BYTES,
        [FERRY_SYCL_VENDOR_ID] = PROPERTY_VENDOR_ID,
    };
    if (which == FERRY_SYCL_GROUP_REGISTERS)
        return count_group_registers(device_of(chosen));
    if (which == FERRY_SYCL_VENDOR_ID && ferry_sycl_platform_of(chosen)->vendor_id)
        return ferry_sycl_platform_of(chosen)->vendor_id;
    return which < LENGTH(properties) ? device_read_property(device_of(chosen), properties[which])
                                      : 0;
}

bool ferry_sycl_can_access_peer(const ferry_device *chosen, const ferry_device *peer,
                                bool with_atomics) {
    return device_can_access(device_of(chosen), device_of(peer), with_atomics);
}

ferry_status ferry_sycl_set_peer_access(const ferry_device *chosen, const ferry_device *peer,
                                        bool is_enabled) {
    return device_set_access(device_of(chosen), device_of(peer), is_enabled);
}
