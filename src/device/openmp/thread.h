// The state of an OpenMP thread.
#ifndef FERRY_DEVICE_OPENMP_THREAD_H
#define FERRY_DEVICE_OPENMP_THREAD_H

#include "device/primitives.h"

typedef struct source_location source_location;

typedef struct thread {
    // Of the innermost parallel region.
    uint32_t number, count;
    uint32_t level, active_level;

    // From a `distribute` to the worksharing loop that is combined with it.
    int32_t *distribute_last;
    bool team_has_last;
    bool is_short; // the loop deals out single iterations, and its counter cannot overflow

    // Of a loop with a dynamic schedule.
    uint64_t next, left, chunk;
} thread;

_Static_assert(sizeof(thread) <= LIBC_STATE_OFFSET, "a thread must fit its work-item's state");

extern const team_form __ferry_team_form;

static inline bool team_is_item(void) {
    return __ferry_team_form == TEAM_IS_ITEM;
}

static inline thread *self(void) {
    return __ferry_item_state();
}

static inline uint32_t team_size(void) {
    return team_is_item() ? 1 : local_size(0);
}

static inline uint32_t team_number(void) {
    uint32_t group = __ferry_group_id(0);
    return team_is_item() ? group * local_size(0) + local_id(0) : group;
}

static inline uint32_t team_count(void) {
    uint32_t groups = __ferry_header()->groups[0];
    return team_is_item() ? groups * local_size(0) : groups;
}

// Only a whole group can meet.
static inline void require_whole_group(void) {
    if (self()->count != local_size(0)) {
        *(volatile uint32_t *)__ferry_header()->stop_reason = STOP_PARTIAL_BARRIER;
        __ferry_system_fence(__ATOMIC_SEQ_CST);
        __builtin_trap();
    }
}

// Whether the innermost region has threads that must wait for each other.
static inline bool region_is_group(void) {
    if (team_is_item() || self()->count == 1)
        return false;
    require_whole_group();
    return true;
}

#endif
