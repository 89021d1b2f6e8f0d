// Implements parallel regions, and the constructs that select or synchronize their threads.
#include "device/openmp/thread.h"

// The compiler calls this first in each kernel that reaches any OpenMP code.
void __ferry_omp_begin_team(void) {
    self()->count = 1;
}

// An assignment would be one memcpy(), and the members that no code names would stay on the stack.
static inline void copy_thread(thread *to, const thread *from) {
    const task_settings *own = &from->settings;
    *to = (thread){from->number,
                   from->count,
                   from->outer_number,
                   from->outer_count,
                   from->level,
                   from->is_coroutine,
                   from->team_has_last,
                   from->is_short,
                   from->distribute_last,
                   from->next,
                   from->left,
                   from->chunk,
                   from->ordered_current,
                   from->ordered_offset,
                   from->ordered_total,
                   {own->allocator, own->threads, own->schedule, own->chunk, own->default_device,
                    own->is_dynamic, own->is_serial, own->is_explicit, own->is_final}};
}

// The compiler calls a parallel region between these two. The first returns whether this work-item
// is one of the region's threads.
bool __ferry_omp_enter_region(thread *outer, int32_t condition, int32_t wanted) {
    thread *me = self();
    copy_thread(outer, me);
    bool outermost = me->level++ == 0;
    me->number = outermost && !is_single_thread_mode() ? local_id(0) : 0;
    me->count = 1;
    me->settings.is_explicit = me->settings.is_final = false;
    if (outermost && condition && !me->settings.is_serial)
        me->count = wanted <= 0                      ? default_threads(team_size())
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

void __ferry_omp_leave_region(const thread *outer) {
    copy_thread(self(), outer);
}

// Tests whether the hardware's barrier would wait for work-items that are not in the region.
bool __ferry_omp_region_is_partial(void) {
    return in_active_region() && self()->count < team_size();
}

// The group library calls this. Kernels that are not OpenMP's pass, as single-thread mode.
void __ferry_require_whole_group(void) {
    if (is_single_thread_mode() || (self()->count == local_size(0) && !self()->is_coroutine))
        return;
    *(volatile uint32_t *)__ferry_header()->stop_reason = STOP_PARTIAL_GROUP;
    __ferry_system_fence(__ATOMIC_SEQ_CST);
    __builtin_trap();
}

// Where two teams share a block and their number is odd, the last block has only one.
bool __ferry_team_exists(void) {
    return team_number() < team_count();
}

bool __ferry_omp_is_main_thread(void) {
    return local_id(0) == 0;
}

void __ferry_omp_barrier(void) {
    if (in_active_region())
        region_barrier();
}

void __ferry_omp_flush(void) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

int32_t __ferry_omp_masked(int32_t filter) {
    return self()->number == (uint32_t)filter;
}

int32_t __ferry_omp_single(void) {
    return self()->number == 0;
}

// In `copyprivate`, a thread of an inactive region must not write to the team's staging memory.
bool __ferry_omp_gives_copy(int32_t ran_single) {
    return ran_single && in_active_region();
}
