// The threads that run host tasks. Each ready task gets one, since tasks may wait for each other.
#include "runtime/sycl/sycl.h"
#include "runtime/threads.h"

#include <stdlib.h>

enum { MAX_WORKERS = 64 };

// Under LOCK_TASKS.
static struct pool {
    task *first, *last;
    size_t waiting, running, threads;
    pthread_cond_t has_work, is_idle;
} pool = {.has_work = PTHREAD_COND_INITIALIZER, .is_idle = PTHREAD_COND_INITIALIZER};

static _Thread_local bool is_worker;
static _Thread_local task *running;

void ferry_sycl_call_is_done(void) {
    task *done = running;
    if (!done)
        return;
    running = NULL;
    done->seconds[2] = seconds_now();
    task_finish_on_host(done);
}

static void call(task *ready) {
    for (size_t i = 0; i < ready->awaited.count; i++) {
        task *earlier = ready->awaited.items[i];
        if (earlier->state != TASK_ISSUED)
            continue;
        ferry_sycl_queue *told = ready->queue ? ready->queue : earlier->queue;
        queue_keep(told->channel->stream, channel_wait_for(earlier));
    }
    ready->has_begun = true;
    ready->seconds[1] = seconds_now();
    task *outer = running;
    task_begin_call(running = ready);
    ready->call(ready->context);
    ferry_sycl_call_is_done();
    task_end_call(ready);
    running = outer;
}

// With the lock held, which it lets go of for each call.
static void run_waiting_tasks(void) {
    for (task *next; (next = pool.first);) {
        pool.first = next->next_ready;
        pool.waiting--;
        pool.running++;
        unlock(LOCK_TASKS);
        call(next);
        lock(LOCK_TASKS);
        pool.running--;
    }
    pthread_cond_broadcast(&pool.is_idle);
}

static void *work(void *unused) {
    is_worker = true;
    lock(LOCK_TASKS);
    for (;;) {
        run_waiting_tasks();
        wait_unlocked(&pool.has_work, LOCK_TASKS);
    }
    return unused;
}

// A program may end without waiting, and its destructors would pull the ground from under a task.
static void finish_at_exit(void) {
    lock(LOCK_TASKS);
    while (!is_worker && (pool.waiting || pool.running))
        wait_unlocked(&pool.is_idle, LOCK_TASKS);
    unlock(LOCK_TASKS);
}

static void forget_threads(void) {
    pool = (struct pool){.has_work = PTHREAD_COND_INITIALIZER, .is_idle = PTHREAD_COND_INITIALIZER};
}

static void watch_process(void) {
    atexit(finish_at_exit);
    pthread_atfork(NULL, NULL, forget_threads);
}

void workers_run(task *ready) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_process);
    lock(LOCK_TASKS);
    ready->next_ready = NULL;
    *(pool.first ? &pool.last->next_ready : &pool.first) = ready;
    pool.last = ready;
    if (++pool.waiting + pool.running > pool.threads && pool.threads < MAX_WORKERS)
        pool.threads += thread_start(work, NULL, 0, NULL) == 0;
    if (!pool.threads)
        run_waiting_tasks();
    pthread_cond_signal(&pool.has_work);
    unlock(LOCK_TASKS);
}
