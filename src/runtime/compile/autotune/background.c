// The threads that build candidates and collect their timings, so that no launch waits for that.
// Each works on one kernel at a time, so several hot kernels compile together.
#include "runtime/base/lifecycle.h"
#include "runtime/base/list.h"
#include "runtime/base/threads.h"
#include "runtime/compile/autotune/autotune.h"
#include "runtime/compile/autotune/tuner.h"
#include "runtime/compile/jit/dispatcher.h"

#include <stdatomic.h>
#include <time.h>

enum { MAX_THREADS = 4 };

// A kernel is looked at ever more seldom after its latest launch, and in the end not at all.
static const double shortest_poll = 2e-3, longest_poll = 0.25, poll_share = 0.125, patience = 10;

static const double storing_interval = 0.25, longest_wait_for_sample = 1;

// The program's use of the cores is measured over at least the first time, and at most the second.
static const double shortest_window = 0.01, longest_window = 0.5;

static struct {
    autotuner *due;
    condition_variable has_work, is_done;
    pthread_rwlock_t in_driver;
    char **environment; // a copy, since a single-threaded program may change it at any time
    unsigned threads, busy;
    atomic_bool is_stopped;
    struct {
        double start, used_before, free_cores;
    } window;
} background = {.in_driver = PTHREAD_RWLOCK_INITIALIZER};

bool background_is_stopped(void) {
    return background.is_stopped;
}

// A thread may use a driver only while it holds `in_driver`. This takes it, or fails during exit.
static bool enter_driver(void) {
    pthread_rwlock_rdlock(&background.in_driver);
    if (!background.is_stopped)
        return true;
    pthread_rwlock_unlock(&background.in_driver);
    return false;
}

static ferry_status load_unless_exiting(const variant *like, const jit_image *compiled,
                                        variant **loaded) {
    if (!like->device->back_end->is_built_in && !compiled->image.machine_code.size &&
        settings()->mode != AUTOTUNE_WAITS)
        await_constructors();
    if (!enter_driver())
        return fail(FERRY_ERROR_NO_DEVICE, "the process is ending");
    ferry_status status = variant_load(like, compiled, loaded);
    pthread_rwlock_unlock(&background.in_driver);
    return status;
}

bool autotune_detach(const program *closed) {
    lock(LOCK_AUTOTUNE);
    bool is_free = !background.busy && (!background.is_stopped || !background.threads);
    for (const autotuner *next = background.due; next && is_free; next = next->next_due)
        if (next->general.source->program == closed)
            LIST_REMOVE(background.due, next, next_due);
    unlock(LOCK_AUTOTUNE);
    return is_free;
}

static double processor_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec + dispatcher_busy_seconds();
}

// Each other busy thread may be about to take one more core for a compile.
static double count_free_cores(void) {
    double now = seconds_now(), elapsed = now - background.window.start;
    if (elapsed >= shortest_window) {
        double used = processor_seconds(), cores = (used - background.window.used_before) / elapsed;
        background.window.free_cores =
            elapsed > longest_window ? 0 : threads_processor_count() - cores;
        background.window.start = now;
        background.window.used_before = used;
    }
    return background.window.free_cores - (background.busy - 1);
}

static bool has_changed(const autotuner *own) {
    for (const specialization *next = own->specializations; next; next = next->next)
        if (next->order.has_changed)
            return true;
    return own->seen.launches >= 2 * own->seen.recorded && is_left_undone(own);
}

static void save_results(autotuner *own, double interval) {
    lock(LOCK_AUTOTUNE);
    collect_samples(own);
    bool is_due = has_changed(own) && seconds_now() >= own->stored + interval;
    unlock(LOCK_AUTOTUNE);
    if (is_due)
        store_records(own);
}

static void schedule_at(autotuner *own, double when) {
    if (background.is_stopped || (own->due > 0 && own->due <= when))
        return;
    if (own->due <= 0) {
        LIST_PUSH(background.due, own, next_due);
    }
    own->due = when;
    wake_one(&background.has_work);
}

static void schedule_again(autotuner *own) {
    double now = seconds_now(), quiet = now - own->launched, delay = poll_share * quiet;
    delay = delay < shortest_poll ? shortest_poll : delay < longest_poll ? delay : longest_poll;
    if (own->samples_ended < own->samples_begun || (quiet < patience && may_need_code(own)))
        schedule_at(own, now + delay);
    else if (has_changed(own))
        schedule_at(own, own->stored + storing_interval);
}

static autotuner *wait_for_work(void) {
    for (;;) {
        autotuner *first = NULL;
        for (autotuner *next = background.due; next; next = next->next_due)
            first = !next->is_busy && (!first || next->due < first->due) ? next : first;
        if (first && first->due <= seconds_now())
            return first;
        wait_unlocked_until(&background.has_work, LOCK_AUTOTUNE,
                            first ? first->due : seconds_now() + 3600);
    }
}

static void *work(void *unused);

static void add_thread(void) {
    if (!background.environment)
        background.environment = environment_copy();
    if (background.environment && thread_start(work, NULL, 0, NULL) == 0)
        background.threads++;
}

// Before a thread may begin to compile, it makes sure that another attends to the other kernels.
static void attend_to(autotuner *own) {
    if (!enter_driver())
        return;
    save_results(own, storing_interval);
    pthread_rwlock_unlock(&background.in_driver);
    lock(LOCK_AUTOTUNE);
    double free_cores = count_free_cores();
    bool may_need = own->is_providing = may_need_code(own);
    if (may_need && background.busy == background.threads &&
        background.threads < smaller(threads_processor_count(), MAX_THREADS))
        add_thread();
    unlock(LOCK_AUTOTUNE);
    if (may_need)
        provide_code(own, free_cores, load_unless_exiting);
}

static void *work(void *unused) {
    environment_adopt(background.environment);
    variant_make_loads_optional();
    lock(LOCK_AUTOTUNE);
    for (;;) {
        autotuner *own = wait_for_work();
        LIST_REMOVE(background.due, own, next_due);
        own->due = 0;
        own->is_busy = true;
        background.busy++;
        if (background.due)
            wake_one(&background.has_work);
        unlock(LOCK_AUTOTUNE);
        attend_to(own);
        lock(LOCK_AUTOTUNE);
        own->is_busy = own->is_providing = false;
        background.busy--;
        schedule_again(own);
        wake_all(&background.is_done);
    }
    return unused;
}

void schedule(autotuner *own, bool at_once) {
    if (!background.threads && !background.is_stopped)
        add_thread();
    own->launched = seconds_now();
    schedule_at(own, own->launched + (at_once ? 0 : shortest_poll));
}

// A launch may be stuck behind something that the program has yet to do, so that wait is bounded.
static bool is_behind(const autotuner *own) {
    const sample *oldest = &own->samples[own->samples_ended % MAX_SAMPLES];
    return own->samples_begun - own->samples_ended > ROUND_LAUNCHES &&
           seconds_now() < oldest->submitted + longest_wait_for_sample;
}

void wait_for_background(autotuner *own) {
    if (device_may_be_polling(own->general.device))
        return;
    lock(LOCK_AUTOTUNE);
    while (background.threads && !background.is_stopped && (own->is_busy || own->due > 0) &&
           (may_need_code(own) || is_behind(own)))
        wait_unlocked_until(&background.is_done, LOCK_AUTOTUNE, seconds_now() + shortest_poll);
    unlock(LOCK_AUTOTUNE);
}

// This runs before the driver shuts down, and saves the measurements so far for the next run.
static void stop(void) {
    if (atomic_exchange(&background.is_stopped, true))
        return;
    pthread_rwlock_wrlock(&background.in_driver);
    pthread_rwlock_unlock(&background.in_driver);
    lock(LOCK_AUTOTUNE);
    autotuner *due = background.due;
    background.due = NULL;
    unlock(LOCK_AUTOTUNE);
    for (; due; due = due->next_due)
        save_results(due, 0);
}
LIFECYCLE_HOOK(EXIT_COMPILING, stop);

static void forget_threads(void) {
    background.is_stopped = true;
    background.threads = background.busy = 0;
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_threads);
