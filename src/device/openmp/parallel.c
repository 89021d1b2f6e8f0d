// Kernels, parallel regions, and the constructs that pick or join their threads.
#include "device/openmp/thread.h"

// -1 sends the work-item into the user's code.
int32_t __kmpc_target_init(const void *configuration, void *launch) {
    self()->count = 1;
    return -1;
}

void __kmpc_target_deinit(void) {}

// The compiler turns __kmpc_parallel_60() into a call of the region between these two. Returns
// whether this work-item is one of the region's threads. `wanted` is -1 without `num_threads`.
bool __ferry_parallel_begin(thread *outer, int32_t condition, int32_t wanted) {
    thread *me = self();
    *outer = *me;
    bool outermost = me->level++ == 0;
    me->number = outermost && !team_is_item() ? local_id(0) : 0;
    me->count = 1;
    me->settings.is_explicit = me->settings.is_final = false;
    if (outermost && condition && !me->settings.is_serial)
        me->count = wanted <= 0                      ? default_threads()
                    : (uint32_t)wanted < team_size() ? (uint32_t)wanted
                                                     : team_size();
    if (outermost) {
        me->outer_number = me->number;
        me->outer_count = me->count;
    } else {
        me->distribute_last = NULL;
        me->is_short = false;
    }
    if (me->distribute_last)
        *me->distribute_last = false;
    return me->number < me->count;
}

void __ferry_parallel_end(const thread *outer) {
    *self() = *outer;
}

// Whether the hardware's barrier would wait for work-items that are not in the region.
bool __ferry_region_is_partial(void) {
    return has_company() && self()->count < team_size();
}

// For the group library. The team's form is that of single work-items in other kernels too.
void __ferry_require_whole_group(void) {
    if (team_is_item() || (self()->count == local_size(0) && !self()->takes_turns))
        return;
    *(volatile uint32_t *)__ferry_header()->stop_reason = STOP_PARTIAL_GROUP;
    __ferry_system_fence(__ATOMIC_SEQ_CST);
    __builtin_trap();
}

// With an odd number of teams, the last pair has only one.
bool __ferry_team_exists(void) {
    return team_number() < team_count();
}

bool __ferry_is_first_item(void) {
    return local_id(0) == 0;
}

// Clang hands the result back to the runtime, which has no use for it.
int32_t __kmpc_global_thread_num(source_location *where) {
    return 0;
}

int32_t __kmpc_get_hardware_num_threads_in_block(void) {
    return (int32_t)team_size();
}

void __kmpc_barrier(source_location *where, int32_t id) {
    if (has_company())
        region_barrier();
}

int32_t __kmpc_cancel_barrier(source_location *where, int32_t id) {
    __kmpc_barrier(where, id);
    return false;
}

void __kmpc_flush(source_location *where) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

int32_t __kmpc_masked(source_location *where, int32_t id, int32_t filter) {
    return self()->number == (uint32_t)filter;
}

int32_t __kmpc_master(source_location *where, int32_t id) {
    return self()->number == 0;
}

int32_t __kmpc_single(source_location *where, int32_t id) {
    return self()->number == 0;
}

// For `copyprivate`. A thread on its own must leave the team's staging memory alone.
bool __ferry_gives_copy(int32_t ran_single) {
    return ran_single && has_company();
}

void __kmpc_end_masked(source_location *where, int32_t id) {}
void __kmpc_end_master(source_location *where, int32_t id) {}
void __kmpc_end_single(source_location *where, int32_t id) {}
