// The threads that run host tasks.
//
// Tasks may wait for each other, so each ready one must get a thread in the end. The first few get
// one at once. Beyond those, threads are added only while no waiting task starts.
#include "runtime/api/sycl/scheduler.h"
#include "runtime/base/threads.h"

#include <stdio.h>
#include <unistd.h>

enum { USUAL_WORKERS = 64, STALL_MICROSECONDS = 50000 };

// A worker beyond the usual number ends after so long without a task.
static const double idle_seconds = 1;

// The wait at exit samples this often, ends after this much idleness, and has this overall limit.
static const double sample_seconds = 0.02, exit_idle_seconds = 3, exit_limit_seconds = 60;

// LOCK_TASKS guards this.
static struct pool {
    // Tasks that must first wait for a device have a list of their own, and the two alternate.
    task_fifo fifos[2];
    size_t taken; // counts the tasks that have started
    size_t waiting, running, threads;
    _Atomic size_t calling; // of the running, those that no longer wait for a device
    void (*_Atomic run)(task *ready);
    bool is_watched;
    condition_variable has_work, is_idle;
} pool;

static _Thread_local bool is_worker;

void thread_pool_call(task *ready) {
    pool.calling++;
    if (ready->is_interop && ready->place->back_end->call_in_context)
        ready->place->back_end->call_in_context(ready->place, ready->call, ready->context);
    else
        ready->call(ready->context);
    pool.calling--;
}

// The caller holds the lock, which is released while each task runs.
static void run_waiting_tasks(void) {
    while (pool.waiting) {
        size_t turn = pool.taken++ % 2;
        task_fifo *fifo = &pool.fifos[pool.fifos[turn].first ? turn : !turn];
        task *next = LIST_POP(fifo->first, next_ready);
        pool.waiting--;
        pool.running++;
        unlock(LOCK_TASKS);
        pool.run(next);
        lock(LOCK_TASKS);
        pool.running--;
    }
    wake_all(&pool.is_idle);
}

static void *work(void *unused) {
    is_worker = true;
    lock(LOCK_TASKS);
    do {
        run_waiting_tasks();
        if (pool.threads > USUAL_WORKERS)
            wait_unlocked_until(&pool.has_work, LOCK_TASKS, seconds_now() + idle_seconds);
        else
            wait_unlocked(&pool.has_work, LOCK_TASKS);
    } while (pool.waiting || pool.threads <= USUAL_WORKERS);
    pool.threads--;
    unlock(LOCK_TASKS);
    return unused;
}

static bool lacks_workers(void) {
    return pool.waiting + pool.running > pool.threads;
}

static void add_workers(size_t most) {
    for (; most && lacks_workers() && thread_start(work, NULL, 0, NULL) == 0; most--)
        pool.threads++;
}

// More threads are of little use while all wait for a device.
static void *watch_for_stalls(void *unused) {
    lock(LOCK_TASKS);
    while (lacks_workers()) {
        size_t taken = pool.taken;
        unlock(LOCK_TASKS);
        usleep(STALL_MICROSECONDS);
        lock(LOCK_TASKS);
        if (pool.taken == taken)
            add_workers(smaller(pool.calling + 1, USUAL_WORKERS));
    }
    pool.is_watched = false;
    unlock(LOCK_TASKS);
    return unused;
}

// A host task that calls exit() cannot wait for itself.
static bool has_pending_tasks(void) {
    return !is_worker && (pool.waiting || pool.running);
}

// Waits for one sample, and returns the new count of idle samples. A task that starts resets it. A
// polling task is seen running now and then, so that lowers the count only by one.
static int count_idleness(int idle) {
    size_t taken = pool.taken;
    wait_unlocked_until(&pool.is_idle, LOCK_TASKS, seconds_now() + sample_seconds);
    unlock(LOCK_TASKS);
    idle += threads_are_asleep() ? 1 : -(idle > 0);
    lock(LOCK_TASKS);
    return pool.taken == taken ? idle : 0;
}

// A task may use static objects, so their destructors should wait for it. But it may also be
// waiting for such a destructor, which cannot be detected. Such a task usually sleeps or polls, so
// idleness ends the wait early.
static void await_working_tasks(void) {
    double end = seconds_now() + exit_limit_seconds;
    lock(LOCK_TASKS);
    for (int idle = 0;
         has_pending_tasks() && idle * sample_seconds < exit_idle_seconds && seconds_now() < end;)
        idle = count_idleness(idle);
    bool gives_up = has_pending_tasks();
    unlock(LOCK_TASKS);
    if (gives_up)
        fprintf(stderr, "ferry: the program is exiting, and a host task has not ended: its static "
                        "objects are destroyed now\n  End host tasks before main() returns.\n");
}
LIFECYCLE_HOOK(EXIT_HOST_TASKS, await_working_tasks);

static void await_all_tasks(void) {
    lock(LOCK_TASKS);
    while (has_pending_tasks())
        wait_unlocked(&pool.is_idle, LOCK_TASKS);
    unlock(LOCK_TASKS);
}
LIFECYCLE_HOOK(EXIT_LAST, await_all_tasks);

static void reset_in_child(void) {
    pool = (struct pool){.running = running_host_task != NULL,
                         .threads = is_worker,
                         .calling = running_host_task != NULL};
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, reset_in_child);

void thread_pool_submit(task *ready, bool awaits_device, void (*run)(task *ready)) {
    lifecycle_host_task_started();
    task_fifo *fifo = &pool.fifos[awaits_device];
    lock(LOCK_TASKS);
    LIST_APPEND(fifo->first, fifo->last, ready, next_ready);
    pool.waiting++;
    pool.run = run;
    add_workers(pool.threads < USUAL_WORKERS);
    if (!pool.threads)
        run_waiting_tasks();
    if (lacks_workers() && !pool.is_watched)
        pool.is_watched = thread_start(watch_for_stalls, NULL, 0, NULL) == 0;
    wake_one(&pool.has_work);
    unlock(LOCK_TASKS);
}
