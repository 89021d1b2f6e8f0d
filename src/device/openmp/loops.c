// Divides the iterations of `distribute` and static worksharing loops among teams and threads.
//
// All four types of counter are served in 64 unsigned bits; inlining narrows the arithmetic again.
#include "device/openmp/loops.h"

// This marker returns `upper`, and shows the compiler which bound the host's trip count must match.
__attribute__((const)) uint64_t __ferry_omp_loop_bound(uint64_t upper);

// Assigns chunks round robin. A taker is a team or a thread.
INLINE share chunk_share(uint64_t lower, uint64_t upper, uint64_t chunk, uint64_t taker,
                         uint64_t takers) {
    uint64_t first = lower + taker * chunk;
    return (share){first, first + chunk - 1, takers * chunk,
                   (upper - lower) / chunk % takers == taker};
}

// This does the same, unless the counter would overflow `limit`, the largest value of its type, as
// it steps past `upper`. Then fewer takers share the range, so that the stride is short enough.
INLINE share safe_chunk_share(uint64_t lower, uint64_t upper, uint64_t chunk, uint32_t taker,
                              uint32_t takers, uint64_t limit) {
    uint64_t total = upper - lower + 1;
    if (chunk > total && total > 0)
        chunk = total;
    if (limit > UINT32_MAX || upper + (takers + 1) * chunk <= limit)
        return chunk_share(lower, upper, chunk, taker, takers);
    uint64_t busy = (limit - upper) / chunk;
    busy = busy > 1 ? busy - 1 : 1;
    if (taker >= busy)
        return (share){upper + 1, upper, 1, false};
    return chunk_share(lower, upper, chunk, taker, busy);
}

// Gives each team one block, whose size the host has computed to save every thread a division.
// Teams start roughly in order, so memory is accessed as with one iteration for each thread.
//
// The host's copies of the loop's bounds may be out of date. Then no team does anything, and the
// host tries again.
INLINE share counted_share(uint64_t lower, uint64_t upper) {
    const launch_header *header = __ferry_header();
    uint32_t chunk = header->iterations_per_team;

    self()->is_short = true;
    if (__ferry_omp_loop_bound(upper) >= header->iterations || upper >= MAX_SHORT_LOOP) {
        if (group_id(0) == 0 && local_id(0) == 0)
            *header->stop_reason = STOP_MISCOUNTED;
        return (share){upper + 1, 0, 0, false};
    }
    uint64_t first = lower + (uint64_t)team_number() * chunk, last = first + chunk - 1;
    if (first > upper)
        return (share){upper + 1, 0, 0, false};
    return (share){first, last < upper ? last : upper, upper + 1 - first, last >= upper};
}

// A team of one thread walks through its block with vectors. So long blocks start at a multiple of
// 16 iterations, where those are aligned as the arrays are, and no two teams write to one line.
INLINE share aligned_share(uint64_t lower, uint64_t upper) {
    enum { LONG_BLOCK = 1024, RUN_BITS = 4 };
    int64_t total = (int64_t)(upper - lower + 1);
    unsigned shift = total / LONG_BLOCK >= team_count() ? RUN_BITS : 0;
    share runs = block_share(0, (upper - lower) >> shift, team_number(), team_count());
    uint64_t first = lower + (runs.lower << shift), end = lower + ((runs.upper + 1) << shift);
    return (share){first, runs.has_last ? upper : end - 1, upper + 1 - first, runs.has_last};
}

INLINE share divide_among_teams(loop_schedule schedule, uint64_t lower, uint64_t upper,
                                uint64_t chunk, uint64_t limit) {
    if (schedule == SCHEDULE_COUNTED)
        return counted_share(lower, upper);
    if (schedule == SCHEDULE_BLOCKS && __ferry_execution_mode == MODE_SINGLE_THREAD)
        return aligned_share(lower, upper);
    if (schedule == SCHEDULE_BLOCKS)
        return block_share(lower, upper, team_number(), team_count());
    return safe_chunk_share(lower, upper, chunk, team_number(), team_count(), limit);
}

INLINE share divide_among_threads(loop_schedule schedule, uint64_t lower, uint64_t upper,
                                  uint64_t chunk, uint64_t limit) {
    const thread *me = self();
    if (me->is_short) {
        // This lets the optimizer use 32 bits, which matters for the divisions of `collapse`.
        __builtin_assume(upper < MAX_SHORT_LOOP);
        return chunk_share(lower, upper, 1, me->number, me->count);
    }
    if (schedule == SCHEDULE_BLOCKS)
        return block_share(lower, upper, me->number, me->count);
    if (me->count == 1)
        return (share){lower, lower + chunk - 1, chunk, true};
    return safe_chunk_share(lower, upper, chunk, me->number, me->count, limit);
}

INLINE share begin_static(bool is_distribute, loop_schedule schedule, int32_t *last, uint64_t lower,
                          uint64_t upper, int64_t wanted_chunk, uint64_t limit) {
    wanted_chunk = schedule == SCHEDULE_DEFAULT ? (int32_t)team_size() : wanted_chunk;
    uint64_t chunk = wanted_chunk > 0 ? (uint64_t)wanted_chunk : 1;
    share mine;
    if (is_distribute) {
        mine = divide_among_teams(schedule, lower, upper, chunk, limit);
        self()->team_has_last = mine.has_last;
        self()->distribute_last = __ferry_execution_mode == MODE_SPMD ? last : NULL;
    } else {
        mine = divide_among_threads(schedule, lower, upper, chunk, limit);
        note_last_iteration(mine.has_last);
    }
    *last = mine.has_last;
    return mine;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define LOOP_FUNCTION(name, is_distribute, type, step_type, limit)                     \
    void __ferry_omp_static_##name(loop_schedule schedule, int32_t *last, type *lower, \
                                   type *upper, step_type *stride, step_type chunk) {  \
        share mine = begin_static(is_distribute, schedule, last, (uint64_t)*lower,     \
                                  (uint64_t)*upper, chunk, limit);                     \
        *lower = (type)mine.lower;                                                     \
        *upper = (type)mine.upper;                                                     \
        *stride = (step_type)mine.stride;                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define LOOP_FUNCTIONS(suffix, ...)                       \
    LOOP_FUNCTION(distribute_##suffix, true, __VA_ARGS__) \
    LOOP_FUNCTION(for_##suffix, false, __VA_ARGS__)

LOOP_FUNCTIONS(i32, int32_t, int32_t, INT32_MAX)
LOOP_FUNCTIONS(u32, uint32_t, int32_t, UINT32_MAX)
LOOP_FUNCTIONS(i64, int64_t, int64_t, INT64_MAX)
LOOP_FUNCTIONS(u64, uint64_t, int64_t, UINT64_MAX)

void __ferry_omp_end_distribute(void) {
    self()->distribute_last = NULL;
    self()->is_short = false;
}
