// Declares what the device library is built on. A vendor defines the primitives in one file under
// primitives/, and the compiler supplies the rest.
#ifndef FERRY_DEVICE_COMMON_PRIMITIVES_H
#define FERRY_DEVICE_COMMON_PRIMITIVES_H

#include "format/item_state.h"
#include "format/launch.h"

#include <ferry/group.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))

// Each group has its own copy of local memory, which CUDA calls shared memory.
#define LOCAL __attribute__((address_space(3)))
#define LOCAL_VARIABLE LOCAL __attribute__((loader_uninitialized))

// A mask has a bit for each lane of a sub-group. Each vendor has MASK_BITS of 32, 64 or 128.
typedef unsigned _BitInt(MASK_BITS) lane_mask;

// From the compiler

__attribute__((const)) const launch_header *__ferry_header(void);

// Returns the work-item's private, zeroed storage, which the optimizer promotes to registers.
__attribute__((const)) void *__ferry_item_state(void);

// This is the group size, or zero if the image works for any size.
extern const uint32_t __ferry_known_group[3];

// No group has more work-items than this in this image.
extern const uint32_t __ferry_group_limit;

// No launch has more groups than this. It is zero if no limit is known.
extern const uint32_t __ferry_most_groups[3];

// The launch has swapped this dimension with the first. Only global ids and sizes undo that.
extern const uint32_t __ferry_fastest_dimension;

// With thread coarsening, a GPU thread runs a tile of work-items, which the functions tell apart.
extern const uint32_t __ferry_items_per_thread, __ferry_rows_per_thread;
__attribute__((const)) uint32_t __ferry_item_in_thread(void);
__attribute__((const)) uint32_t __ferry_row_in_thread(void);

// Unless these are zeros, they count the threads of the hardware's groups, which then differ from
// the program's. The vendor's ids and the header's group counts are the hardware's.
extern const uint32_t __ferry_regrouped[3];

// This is the chosen sub-group width, for a vendor that has several.
extern const uint32_t __ferry_lane_count;

// This is true on `check`.
extern const bool __ferry_heap_is_hooked;

// Returns one of two areas in local memory, aligned to 16 bytes. `bytes` must fold to a constant.
LOCAL void *__ferry_exchange(uint64_t bytes, uint32_t which);

// From the vendor

uint32_t __ferry_local_id(unsigned dimension);
uint32_t __ferry_local_size(unsigned dimension);
uint32_t __ferry_group_id(unsigned dimension);
LOCAL void *__ferry_launch_local_memory(void);

void __ferry_barrier(void);

// Returns the sub-group width. Lanes are numbered like work-items, with dimension 0 fastest.
uint32_t __ferry_lanes(void);

// All of `members` must make each of these calls, and no other lane.
void __ferry_sync_lanes(lane_mask members);
lane_mask __ferry_ballot(lane_mask members, bool predicate);

// Returns the value of lane `operand`, or of the caller's lane minus, plus or XOR `operand`, as
// `how` says (FERRY_SHUFFLE_ to FERRY_FLIP_). A lane outside `members` gives an arbitrary value.
uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand);

// This is optional. It reduces over the members, or returns false if no instruction does that.
bool __ferry_reduce_lanes(lane_mask members, uint32_t *value, ferry_operation operation,
                          bool is_signed);

// This is optional. It adds the 32-bit integer or float of the lane `distance` before, unless the
// two lanes are in different segments of `span` lanes.
bool __ferry_add_earlier_lane(lane_mask members, uint32_t *value, bool is_float, uint32_t distance,
                              uint32_t span);

// Returns a subset of the lanes in this call that includes the caller. All in it get the same mask.
lane_mask __ferry_active_lanes(void);

// This is optional. It ends a region's thread if another has faulted, where nothing else would.
void __ferry_end_if_faulted(void);

// This is optional. It keeps any later wait for other lanes after the store that frees a lock.
void __ferry_finish_unlock(void);

// These are optional, and do what <ferry/async_calls.h> says. The first may decline with false.
bool __ferry_start_copy(void *to, const void *from, uint32_t bytes, uint32_t filled);
void __ferry_commit_copies(void);
void __ferry_await_copies(uint32_t pending);

// This is optional. On `check`, it reports that the kernel does what the text says.
void __ferry_report_misuse(const char *deed);

uint64_t __ferry_nanoseconds(void);

// Reads the device's finest counter, whose unit is unspecified.
uint64_t __ferry_ticks(void);

// These are the hardware's approximations, which exist only if the target says so.
float __ferry_approx_sin(float x);
float __ferry_approx_cos(float x);
float __ferry_approx_exp2(float x);
float __ferry_approx_log2(float x);

// fence.c defines these. They take a memory order such as __ATOMIC_RELEASE.

void __ferry_group_fence(int order);
void __ferry_system_fence(int order);

// These wrap the primitives, and use the sizes and bounds that the compiler knows.

static inline uint32_t local_size(unsigned dimension) {
    uint32_t known = __ferry_known_group[dimension];
    return known ? known : __ferry_local_size(dimension);
}

static inline uint32_t items_in_thread(unsigned dimension) {
    return dimension == 0 ? __ferry_items_per_thread : dimension == 1 ? __ferry_rows_per_thread : 1;
}

// Counts the threads that run one of the program's groups.
static inline uint32_t local_threads(unsigned dimension) {
    return local_size(dimension) / items_in_thread(dimension);
}

// Returns the thread's place in the whole launch. The compiler regroups only if it knows a bound.
static inline uint32_t regrouped_thread(unsigned dimension) {
    uint32_t size = __ferry_regrouped[dimension],
             end = __ferry_most_groups[dimension] * local_threads(dimension);
    uint32_t id = (end > size ? __ferry_group_id(dimension) * size : 0) +
                  (size > 1 ? __ferry_local_id(dimension) : 0);
    __builtin_assume(id < end);
    return id;
}

static inline uint32_t local_id(unsigned dimension) {
    if (__ferry_known_group[dimension] == 1)
        return 0;
    uint32_t id = __ferry_regrouped[0] ? regrouped_thread(dimension) % local_threads(dimension)
                                       : __ferry_local_id(dimension);
    if (items_in_thread(dimension) == 1)
        return id;
    id = id * items_in_thread(dimension) +
         (dimension == 0 ? __ferry_item_in_thread() : __ferry_row_in_thread());
    __builtin_assume(id < __ferry_known_group[dimension]);
    return id;
}

static inline uint32_t group_id(unsigned dimension) {
    uint32_t most = __ferry_most_groups[dimension];
    if (most == 1)
        return 0;
    if (__ferry_regrouped[0])
        return regrouped_thread(dimension) / local_threads(dimension);
    uint32_t id = __ferry_group_id(dimension);
    __builtin_assume(id <= most - 1);
    return id;
}

static inline uint32_t group_count(unsigned dimension) {
    if (!__ferry_regrouped[0])
        return __ferry_header()->groups[dimension];
    return ((uint32_t)__ferry_header()->size[dimension] - 1) / local_size(dimension) + 1;
}

static inline uint32_t group_items(void) {
    return local_size(0) * local_size(1) * local_size(2);
}

static inline uint32_t item_number(void) {
    uint32_t number = (local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0);
    __builtin_assume(number < __ferry_group_limit);
    return number;
}

// Does the work of __ferry_start_copy() at once.
INLINE void copy_and_pad(void *to, const void *from, uint32_t bytes, uint32_t filled) {
    if (filled == 16) {
        __builtin_memcpy(__builtin_assume_aligned(to, 16), __builtin_assume_aligned(from, 16), 16);
    } else if (filled == bytes) {
        __builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), bytes);
    } else {
#pragma nounroll
        for (uint32_t i = 0; i < bytes; i++)
            ((uint8_t *)to)[i] = i < filled ? ((const uint8_t *)from)[i] : 0;
    }
}

static inline void group_barrier(void) {
    if (__ferry_known_group[0] * __ferry_known_group[1] * __ferry_known_group[2] != 1)
        __ferry_barrier();
}

#endif
