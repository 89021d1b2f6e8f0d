// Defines the state of an OpenMP thread, and its position in the launch in each execution mode.
#ifndef FERRY_DEVICE_OPENMP_THREAD_H
#define FERRY_DEVICE_OPENMP_THREAD_H

#include "device/common/primitives.h"
#include "format/openmp_markers.h"

// This is a value of omp_sched_t, whose sign bit is the monotonic modifier.
enum { KIND_STATIC = 1 };

// A task inherits these control variables, and may change its copy. Zero stands for each default.
typedef struct task_settings {
    uintptr_t allocator;
    uint32_t threads;
    int32_t schedule, chunk, default_device;
    bool is_dynamic, is_serial, is_explicit, is_final;
} task_settings;

typedef struct thread {
    // These describe the innermost parallel region, and the outermost, which alone can be active.
    uint32_t number, count;
    uint32_t outer_number, outer_count;
    uint32_t level;
    bool is_coroutine;

    // A `distribute` passes these to the worksharing loop that is combined with it.
    bool team_has_last;
    bool is_short; // the loop deals out single iterations, and its counter cannot overflow
    int32_t *distribute_last;

    // These track a loop with a dynamic schedule.
    uint64_t next, left, chunk;

    // Iterations are numbered consecutively across a region's `ordered` loops. These are the
    // thread's current number, the current loop's offset, and the total so far.
    uint64_t ordered_current, ordered_offset, ordered_total;

    task_settings settings;
} thread;

_Static_assert(sizeof(thread) <= LIBC_STATE_OFFSET, "a thread must fit its work-item's state");

extern const execution_mode __ferry_execution_mode;

// The compiler defines this. Outside a region that is a coroutine, it does nothing.
void __ferry_omp_suspend(suspend_reason reason);

static inline bool is_single_thread_mode(void) {
    return __ferry_execution_mode == MODE_SINGLE_THREAD;
}

static inline thread *self(void) {
    return __ferry_item_state();
}

static inline uint32_t team_size(void) {
    return is_single_thread_mode() ? 1 : local_size(0);
}

static inline uint32_t team_number(void) {
    uint32_t group = group_id(0);
    return is_single_thread_mode() ? group * local_size(0) + local_id(0) : group;
}

static inline uint32_t team_count(void) {
    uint32_t groups = group_count(0);
    return is_single_thread_mode() ? groups * local_size(0) : groups;
}

// Returns the number of threads for a parallel region without a `num_threads` clause.
static inline uint32_t default_threads(uint32_t limit) {
    uint32_t wanted = self()->settings.threads;
    return wanted && wanted < limit ? wanted : limit;
}

// A region is active if it has more than one thread. This tests the innermost one.
static inline bool in_active_region(void) {
    return !is_single_thread_mode() && self()->count > 1;
}

// Waits for the threads of the innermost region, which must be active.
static inline void region_barrier(void) {
    if (self()->is_coroutine)
        __ferry_omp_suspend(SUSPEND_AT_BARRIER);
    else
        group_barrier();
}

// A spin loop calls this between polls, so that the thread which it waits for can run.
static inline void yield_while_polling(void) {
    if (!is_single_thread_mode())
        __ferry_omp_suspend(SUSPEND_POLLING);
}

#endif
