// What the device library stands on. A vendor defines the primitives in one file under primitives/;
// the compiler supplies the rest.
#ifndef FERRY_DEVICE_PRIMITIVES_H
#define FERRY_DEVICE_PRIMITIVES_H

#include "device/item_state.h"
#include "format/launch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Local memory: one for each group.
#define LOCAL __attribute__((address_space(3)))
#define LOCAL_VARIABLE LOCAL __attribute__((loader_uninitialized))

// From the compiler

__attribute__((const)) const launch_header *__ferry_header(void);

// Private, zeroed storage of the work-item, which optimizes into registers.
__attribute__((const)) void *__ferry_item_state(void);

// Zero where the image is for any size.
extern const uint32_t __ferry_known_group[3];

// From the vendor

uint32_t __ferry_local_id(unsigned dimension);
uint32_t __ferry_local_size(unsigned dimension);
uint32_t __ferry_group_id(unsigned dimension);
LOCAL void *__ferry_launch_local_memory(void);

void __ferry_barrier(void);

// The width of a sub-group: a power of two.
uint32_t __ferry_lanes(void);

// The value of the lane `distance` further on. The whole sub-group must call it.
uint32_t __ferry_shuffle_down(uint32_t value, uint32_t distance);

// One slot for each sub-group of the largest group.
extern LOCAL uint64_t __ferry_exchange[];

// The primitives, sharpened by what the compiler knows

static inline uint32_t local_size(unsigned dimension) {
    uint32_t known = __ferry_known_group[dimension];
    return known ? known : __ferry_local_size(dimension);
}

static inline uint32_t local_id(unsigned dimension) {
    return __ferry_known_group[dimension] == 1 ? 0 : __ferry_local_id(dimension);
}

static inline void group_barrier(void) {
    if (__ferry_known_group[0] * __ferry_known_group[1] * __ferry_known_group[2] != 1)
        __ferry_barrier();
}

#endif
