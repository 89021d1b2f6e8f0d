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
    me->count = outermost && condition ? team_size() : 1;
    if (wanted > 0 && (uint32_t)wanted < me->count)
        me->count = (uint32_t)wanted;
    me->active_level += me->count > 1;
    if (!outermost) {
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

// For the group library. The team's form is that of single work-items in other kernels too.
void __ferry_require_whole_group(void) {
    if (!team_is_item())
        require_whole_group();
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
    if (region_is_group())
        group_barrier();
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

void __kmpc_end_masked(source_location *where, int32_t id) {}
void __kmpc_end_master(source_location *where, int32_t id) {}
void __kmpc_end_single(source_location *where, int32_t id) {}

// Threads have no places to be bound to.
void __kmpc_push_proc_bind(source_location *where, int32_t id, int32_t policy) {}
