// A sub-device is a copy of its device's description with fewer compute units. It shares all else
// with that device, and its kernels use at most so many threads at once.
#include "runtime/core/device.h"

#include <stdlib.h>
#include <sycl/detail/runtime.h>

typedef struct sub_device {
    ferry_device info;
    ferry_sycl_part part;
    struct sub_device *next;
} sub_device;

// LOCK_SYCL_POOLS guards this list. Equal parts are one sub-device, since none is ever freed.
static sub_device *sub_devices;

unsigned ferry_sycl_max_sub_devices(const ferry_device *chosen) {
    bool can_divide = device_of(chosen)->back_end->info->is_host && chosen->compute_units > 1;
    return can_divide ? chosen->compute_units : 0;
}

static bool are_equal(const ferry_sycl_part *a, const ferry_sycl_part *b) {
    return a->parent == b->parent && a->first_unit == b->first_unit && a->units == b->units &&
           a->is_by_counts == b->is_by_counts;
}

const ferry_device *ferry_sycl_sub_device(const ferry_sycl_part *wanted) {
    lock(LOCK_SYCL_POOLS);
    sub_device *found = sub_devices;
    while (found && !are_equal(&found->part, wanted))
        found = found->next;
    if (!found && (found = malloc(sizeof *found))) {
        *found = (sub_device){*wanted->parent, *wanted, sub_devices};
        found->info.compute_units = wanted->units;
        sub_devices = found;
    }
    unlock(LOCK_SYCL_POOLS);
    return found ? &found->info : fail(NULL, "the host is out of memory");
}

const ferry_sycl_part *ferry_sycl_part_of(const ferry_device *chosen) {
    return chosen == &device_of(chosen)->info ? NULL : &((const sub_device *)chosen)->part;
}
