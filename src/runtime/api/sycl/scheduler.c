#include "runtime/api/sycl/scheduler.h"

#include "runtime/api/sycl/buffers.h"

// With only one queue, its stream already orders all users of a buffer.
bool task_needs_event(const task *issued) {
    return issued->event_references || issued->keeps_coherence ||
           (issued->uses_buffers && queues_are_several());
}

static void unblock(task *blocked, task_fifo *ready) {
    if (--blocked->blockers)
        return;
    task_retain(blocked);
    LIST_APPEND(ready->first, ready->last, blocked, next_ready);
}

static void release_dependents(task *started, task_state state, task_fifo *ready) {
    lock(LOCK_TASKS);
    task_list dependencies = started->dependencies, dependents = started->dependents;
    started->dependencies = started->dependents = (task_list){0};
    task_stop_waiting(started, state);
    for (size_t i = 0; i < dependents.count; i++)
        unblock(dependents.items[i], ready);
    unlock(LOCK_TASKS);
    wake_all(&task_graph.changed);
    task_list_clear(&dependencies);
    task_list_clear(&dependents);
}

// `is_late` is false while the task is being submitted. The next submission then gives it an event
// if it needs one.
static void issue(task *next, bool is_late, task_fifo *ready) {
    if (next->queue)
        stream_issue(next);
    if (next->queue && (is_late || next->keeps_coherence) && task_needs_event(next))
        stream_record_end(next);
    release_dependents(next, next->queue ? TASK_ISSUED : TASK_DONE, ready);
    task_release(next);
}

static void run_on_worker(task *ready);
static void call(task *ready);

// Each dependency gets its event now, or waiting for it would mean waiting for later tasks too.
static void pass_to_worker(task *ready) {
    bool awaits_device = false;
    for (size_t i = 0; i < ready->dependencies.count; i++) {
        if (task_is_finished(ready->dependencies.items[i]))
            continue;
        stream_record_end(ready->dependencies.items[i]);
        awaits_device = true;
    }
    thread_pool_submit(ready, awaits_device, run_on_worker);
}

// This loops instead of recursing, since one host task may have held up a long chain. Only a task's
// own submitter may block on the device for it, so other such tasks go to a worker.
static void run(task_fifo *ready, const task *own) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the list holds a reference
    for (task *next; (next = LIST_POP(ready->first, next_ready));) {
        if (next->action == FERRY_SYCL_CALL ||
            (next != own && next->queue && stream_may_block(next)))
            pass_to_worker(next);
        else if (next->action == FERRY_SYCL_NATIVE)
            call(next);
        else
            issue(next, next != own, ready);
    }
}

void task_start(task *prepared) {
    task_fifo ready = {0};
    lock(LOCK_TASKS);
    unblock(prepared, &ready);
    unlock(LOCK_TASKS);
    run(&ready, prepared);
}

void task_list_start(task_list *list) {
    for (size_t i = 0; i < list->count; i++)
        task_start(list->items[i]);
    task_list_clear(list);
}

// Host tasks, and native commands, which go on in their stream once they have returned

// The task goes on until what it has captured is destroyed. Otherwise the program could drop its
// own copy of a buffer first, and read the host's data while this thread writes it back.
void ferry_sycl_call_is_done(void) {
    if (!running_host_task || running_host_task->phase != CALLING)
        return;
    running_host_task->phase = DESTROYING_CAPTURES;
    running_host_task->seconds[2] = seconds_now();
    mutexes_unlock(running_host_task->mutexes);
}

void scheduler_prepare_to_wait(void) {
    if (!running_host_task || running_host_task->phase != DESTROYING_CAPTURES)
        return;
    running_host_task->phase = RETURNED;
    task_fifo ready = {0};
    if (running_host_task->action == FERRY_SYCL_NATIVE)
        issue(task_retain(running_host_task), true, &ready);
    else
        release_dependents(running_host_task, TASK_DONE, &ready);
    run(&ready, NULL);
}

// A wait for the queue also covers what a host task does after it has finished.
static void count_call(const task *called, int change) {
    lock(LOCK_TASKS);
    if (called->queue)
        called->queue->calls += (size_t)change;
    unlock(LOCK_TASKS);
}

// Where no thread can be started, one host task may run within another.
static void call(task *ready) {
    if (ready->action == FERRY_SYCL_NATIVE)
        stream_begin_native(ready);
    mutexes_lock(ready->mutexes);
    ready->phase = CALLING;
    ready->seconds[1] = seconds_now();
    task *outer = running_host_task;
    running_host_task = ready;
    count_call(ready, 1);
    thread_pool_call(ready);
    ferry_sycl_call_is_done();
    scheduler_prepare_to_wait();
    count_call(ready, -1);
    wake_all(&task_graph.changed);
    running_host_task = outer;
    task_release(ready);
}

static void run_on_worker(task *ready) {
    if (ready->action != FERRY_SYCL_CALL && ready->action != FERRY_SYCL_NATIVE) {
        task_fifo freed = {0};
        issue(ready, true, &freed);
        run(&freed, NULL);
        return;
    }
    for (size_t i = 0; ready->action == FERRY_SYCL_CALL && i < ready->dependencies.count; i++)
        if (ready->dependencies.items[i]->state == TASK_ISSUED)
            stream_await(ready->dependencies.items[i], ready->queue);
    call(ready);
}

void task_await_start(const task *any) {
    if (any->state != TASK_WAITING)
        return;
    scheduler_prepare_to_wait();
    lock(LOCK_TASKS);
    while (any->state == TASK_WAITING)
        wait_unlocked(&task_graph.changed, LOCK_TASKS);
    unlock(LOCK_TASKS);
}

// A capture's destructor may wait for the queue, so the caller's own host task is not counted.
void queue_await_start(const ferry_sycl_queue *queue) {
    scheduler_prepare_to_wait();
    const task *own = running_host_task;
    lock(LOCK_TASKS);
    while (queue->waiting_tasks || queue->calls > (own && own->queue == queue))
        wait_unlocked(&task_graph.changed, LOCK_TASKS);
    unlock(LOCK_TASKS);
}

// Entry points

void ferry_sycl_task_retain(task *given) {
    given->event_references++;
}

void ferry_sycl_task_release(task *given) {
    if (--given->event_references == 0)
        task_release(given);
}

ferry_status ferry_sycl_task_wait(task *given) {
    task_await_start(given);
    return given->queue ? stream_wait_for(given) : FERRY_OK;
}

int ferry_sycl_task_progress(task *given) {
    task_state state = given->state;
    if (state == TASK_WAITING)
        return given->phase != NOT_CALLED;
    return state == TASK_DONE || stream_has_finished(given) ? 2 : 1;
}

// Drivers give times as floats, so the end is computed as the start plus the short duration.
ferry_status ferry_sycl_task_time(task *given, int moment, uint64_t *time) {
    if (moment)
        TRY(ferry_sycl_task_wait(given));
    double seconds = given->seconds[moment], length = 0;
    if (moment && given->state == TASK_ISSUED) {
        if (!given->start || !given->end)
            return fail(FERRY_ERROR_ARGUMENT, "the command has no times, since its queue failed");
        TRY(event_seconds(given->queue->epoch, given->start, &seconds));
        if (moment == 2)
            TRY(event_seconds(given->start, given->end, &length));
        seconds += given->queue->epoch_seconds;
        seconds = (seconds > given->seconds[0] ? seconds : given->seconds[0]) + length;
    }
    *time = (uint64_t)(1e9 * seconds);
    return FERRY_OK;
}
