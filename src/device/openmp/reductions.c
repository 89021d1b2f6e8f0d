// Implements reductions over the threads of a team, and over all teams.
//
// Partial results always combine in the same order, so launches of one shape always round alike.
#include "device/groups/group.h"
#include "device/openmp/thread.h"

// With this as the distance, work-item i fetches from the first lane of the i-th run of lanes.
enum { FROM_LEADERS = 0 };

// Idle work-items take no part, so they could not keep track of which exchange area is next.
static inline uint64_t fetch_in_coroutine(uint32_t distance, uint64_t value) {
    LOCAL uint64_t *slots = __ferry_exchange(sizeof value * __ferry_group_limit, 0);
    uint32_t number = self()->number;
    slots[number] = value;
    region_barrier();
    if (number + distance < self()->count)
        value = slots[number + distance];
    region_barrier();
    return value;
}

extern const uint32_t __ferry_lacks_shuffles;

// A run is the largest power of two of lanes that divides a sub-group, or 1 without shuffles.
static inline uint32_t run_of_lanes(void) {
    return __ferry_lacks_shuffles ? 1 : __ferry_lanes() & -__ferry_lanes();
}

// Fetches the value of the work-item `distance` later in the group, so clang's code need not know
// the sub-group width. At distances beyond a run, only each run's first lane has a partial result.
static inline uint64_t fetch_from(uint32_t distance, uint64_t value, size_t bytes) {
    if (self()->is_coroutine)
        return fetch_in_coroutine(distance, value);
    uint32_t run = run_of_lanes(), item = local_id(0);
    if (distance != FROM_LEADERS && distance < run) {
        uint64_t moved = value; // keeps `value` out of memory
        shuffle_lanes(sub_group().lanes, &moved, bytes, FERRY_DOWN_, distance);
        return moved;
    }
    uint64_t *slots = (void *)next_exchange(sizeof value * ((__ferry_group_limit + run - 1) / run));
    if (item % run == 0)
        slots[item / run] = value;
    group_barrier();
    if (distance == FROM_LEADERS)
        return item * run < local_size(0) ? slots[item] : value;
    return item % run == 0 && item + distance < local_size(0) ? slots[(item + distance) / run]
                                                              : value;
}

int64_t __ferry_omp_shuffle_i64(int64_t value, int16_t distance) {
    return (int64_t)fetch_from((uint32_t)distance, (uint64_t)value, sizeof value);
}

int32_t __ferry_omp_shuffle_i32(int32_t value, int16_t distance) {
    return (int32_t)fetch_from((uint32_t)distance, (uint32_t)value, sizeof value);
}

static inline void combine_at(uint32_t distance, void **list, uint32_t count,
                              shuffle_function *shuffle) {
    uint32_t item = local_id(0);
    bool combines = (item & (2 * distance - 1)) == 0 && item + distance < count;
    shuffle(list, combines ? 0 : 1, (int16_t)distance, SHUFFLE_COMBINE);
}

// Leaves the result of the group's first `count` work-items in its first. All must call it.
static inline void reduce_group(void **list, uint32_t count, shuffle_function *shuffle) {
#pragma nounroll
    for (uint32_t distance = 1; distance < count; distance *= 2)
        combine_at(distance, list, count, shuffle);
}

static inline void reduce_unrolled(void **list, uint32_t count, uint32_t span,
                                   shuffle_function *shuffle) {
#pragma unroll
    for (uint32_t distance = 1; distance < MAX_GROUP_SIZE; distance *= 2)
        if (distance < span)
            combine_at(distance, list, count, shuffle);
}

// This reduces the whole group. Generic mode may do so every few iterations, so it pays to unroll,
// and to gather the results of all runs in the first run, at the cost of one barrier.
static inline void reduce_often(void **list, shuffle_function *shuffle) {
    uint32_t size = local_size(0), run = run_of_lanes(), runs = (size + run - 1) / run;
    bool gathers = runs > 2 && runs <= run;
    reduce_unrolled(list, size, gathers ? run : size, shuffle);
    if (gathers) {
        shuffle(list, 0, FROM_LEADERS, SHUFFLE_REPLACE);
        reduce_unrolled(list, runs, runs, shuffle);
    }
}

int32_t __ferry_omp_reduce_threads(void **list, shuffle_function *shuffle) {
    if (in_active_region() && !self()->is_coroutine && __ferry_execution_mode == MODE_GENERIC)
        reduce_often(list, shuffle);
    else if (in_active_region())
        reduce_group(list, self()->is_coroutine ? self()->count : local_size(0), shuffle);
    return self()->number == 0;
}

// Stores the group's result, and tells whether it was the last to do so.
static inline bool arrive(void *records, void **list, record_function *store) {
    const launch_header *header = __ferry_header();
    store(records, (int32_t)__ferry_group_id(0), list);
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    uint32_t before = __atomic_fetch_add(&header->scratch->arrived, 1, __ATOMIC_RELAXED);
    if (before != header->groups[0] - 1)
        return false;
    header->scratch->arrived = 0;
    __atomic_thread_fence(__ATOMIC_ACQ_REL);
    return true;
}

// If this is not 0, it is the size of a record, and one work-item combines those of all the others.
// A CPU runs them one after the other anyway, and compiles a loop for each barrier.
extern const uint32_t __ferry_serial_record_bytes;

enum { RECORD_ALIGNMENT = 64 };

static inline void combine_records(void *records, uint32_t count, void **list,
                                   record_function *load, record_function *combine) {
    load(records, 0, list);
#pragma nounroll
    for (uint32_t i = 1; i < count; i++)
        combine(records, (int32_t)i, list);
}

static inline bool reduce_serially(void **list, record_function *store, record_function *load,
                                   record_function *combine) {
    size_t bytes = (size_t)__ferry_serial_record_bytes * __ferry_group_limit;
    void *own = __builtin_align_up(next_exchange(bytes + RECORD_ALIGNMENT), RECORD_ALIGNMENT),
         *all = __ferry_header()->scratch->records;
    store(own, (int32_t)local_id(0), list);
    group_barrier();
    if (local_id(0) != 0)
        return false;
    combine_records(own, local_size(0), list, load, combine);
    if (!arrive(all, list, store))
        return false;
    combine_records(all, __ferry_header()->groups[0], list, load, combine);
    return true;
}

// No group waits for another: the last to arrive combines the results of all. In generic mode this
// is usually serial code, which acts as one thread. Otherwise every work-item has copies, and takes
// part.
int32_t __ferry_omp_reduce_teams(uint64_t bytes, void **list, shuffle_function *shuffle,
                                 record_function *store, record_function *load,
                                 record_function *combine) {
    static LOCAL_VARIABLE bool is_last;
    if (__ferry_serial_record_bytes)
        return reduce_serially(list, store, load, combine);
    void *records = __ferry_header()->scratch->records;
    bool is_serial = __ferry_execution_mode == MODE_GENERIC && !self()->level;
    uint32_t item = is_serial ? 0 : local_id(0), size = is_serial ? 1 : local_size(0);
    uint32_t groups = __ferry_header()->groups[0];
    reduce_group(list, size, shuffle);
    if (item == 0)
        is_last = arrive(records, list, store);
    if (!is_serial)
        group_barrier();
    if (!is_last)
        return 0;
    if (item < groups)
        load(records, (int32_t)item, list);
    for (uint32_t group = item + size; group < groups; group += size)
        combine(records, (int32_t)group, list);
    reduce_group(list, groups < size ? groups : size, shuffle);
    return item == 0;
}
