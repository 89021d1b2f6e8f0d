// The devices that a SYCL program sees.
#include "runtime/sycl/selector.h"
#include "runtime/sycl/sycl.h"

enum { SETTING_BYTES = 1024 };

bool ferry_sycl_devices_are_named(void) {
    char storage[SETTING_BYTES];
    return setting("FERRY_DEVICE", storage, sizeof storage) != NULL;
}

static ferry_status list_candidates(device *found[MAX_DEVICES], unsigned *count) {
    if (ferry_sycl_devices_are_named())
        return devices_select(NULL, found, count);
    *count = (unsigned)ferry_device_count();
    for (unsigned i = 0; i < *count; i++)
        found[i] = device_of(ferry_device_at(i));
    return FERRY_OK;
}

static ferry_status list_visible(const ferry_device **visible) {
    device *found[MAX_DEVICES];
    unsigned count;
    TRY(list_candidates(found, &count));
    char storage[SETTING_BYTES];
    const char *selector = setting("ONEAPI_DEVICE_SELECTOR", storage, sizeof storage);
    for (unsigned i = 0; i < count; i++) {
        bool accepts;
        const char *problem = selector_accepts(selector ? selector : "", found[i]->id,
                                               found[i]->info.is_gpu, &accepts);
        if (problem)
            return fail(FERRY_ERROR_ARGUMENT, "ONEAPI_DEVICE_SELECTOR is '%s', but %s", selector,
                        problem);
        if (accepts)
            *visible++ = &found[i]->info;
    }
    *visible = NULL;
    return FERRY_OK;
}

const ferry_device *const *ferry_sycl_devices(void) {
    static _Thread_local const ferry_device *visible[MAX_DEVICES + 1];
    return list_visible(visible) == FERRY_OK ? visible : NULL;
}

const ferry_device *ferry_sycl_default_device(void) {
    char storage[SETTING_BYTES];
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
        if ((*next)->is_gpu || device_of(*next)->back_end == &cpu_back_end)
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
