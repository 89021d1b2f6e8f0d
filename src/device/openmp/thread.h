// The state of an OpenMP thread.
//
// A team is either a group, whose work-items all run the team's own code and are its threads, or,
// if __ferry_team_per_item is set, a single work-item.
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
    bool spread; // the team got the whole range, so the loop strides over all teams' threads

    // Of a loop with a dynamic schedule.
    uint64_t next, left, chunk;
} thread;

_Static_assert(sizeof(thread) <= ITEM_STATE_BYTES, "a thread must fit its work-item's state");

extern const bool __ferry_team_per_item;

static inline thread *self(void) {
    return __ferry_item_state();
}

static inline uint32_t team_size(void) {
    return __ferry_team_per_item ? 1 : local_size(0);
}

static inline uint32_t team_number(void) {
    uint32_t group = __ferry_group_id(0);
    return __ferry_team_per_item ? group * local_size(0) + local_id(0) : group;
}

static inline uint32_t team_count(void) {
    uint32_t groups = __ferry_header()->groups[0];
    return __ferry_team_per_item ? groups * local_size(0) : groups;
}

// Whether the innermost region has threads that must wait for each other. Only a whole group can,
// and the host sizes the group by the region, so anything else stops the kernel.
static inline bool region_is_group(void) {
    if (__ferry_team_per_item || self()->count == 1)
        return false;
    if (self()->count != local_size(0))
        __builtin_trap();
    return true;
}

#endif
