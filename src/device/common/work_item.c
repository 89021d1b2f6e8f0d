// Implements the functions of <ferry/kernel.h>.
#include "device/common/primitives.h"

#include <ferry/kernel.h>

size_t ferry_local_id(unsigned dimension) {
    return dimension < 3 ? local_id(dimension) : 0;
}

size_t ferry_local_size(unsigned dimension) {
    return dimension < 3 ? local_size(dimension) : 1;
}

// A large launch may be split. Vendors that split dimension 0 add its offset in their primitive.
size_t ferry_group_id(unsigned dimension) {
    if (dimension == 0)
        return group_id(0);
    if (dimension < 3)
        return group_id(dimension) + __ferry_header()->first_group[dimension];
    return 0;
}

size_t ferry_group_count(unsigned dimension) {
    return dimension < 3 ? group_count(dimension) : 1;
}

static inline size_t global_id(unsigned axis) {
    return ferry_group_id(axis) * ferry_local_size(axis) + ferry_local_id(axis);
}

size_t ferry_global_id(unsigned dimension) {
    return global_id(axis_of(dimension, __ferry_fastest_dimension));
}

size_t ferry_global_size(unsigned dimension) {
    return dimension < 3 ? __ferry_header()->size[axis_of(dimension, __ferry_fastest_dimension)]
                         : 1;
}

void ferry_barrier(void) {
    group_barrier();
}

// The compiler has already read the argument, so nothing is left to do at run time.
void ferry_require_subgroup_size(unsigned lanes) {}

void *ferry_local_memory(void) {
    return (void *)__ferry_launch_local_memory();
}

// Returns false for the work-items that only pad a last group. A group whose size is 1 in some
// dimension cannot exceed the range in that dimension.
bool __ferry_in_range(void) {
    bool inside = true;
#pragma unroll
    for (unsigned d = 0; d < 3; d++) {
        uint32_t covered = __ferry_regrouped[0] ? __ferry_regrouped[d] * items_in_thread(d)
                                                : __ferry_known_group[d];
        inside &= covered == 1 || global_id(d) < __ferry_header()->size[d];
    }
    return inside;
}
