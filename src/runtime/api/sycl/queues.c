// SYCL's queues, and what a submission depends on.
#include "runtime/api/sycl/buffers.h"
#include "runtime/api/sycl/scheduler.h"
#include "runtime/api/sycl/usm.h"

#include <stdlib.h>
#include <string.h>

static ferry_status start_clock(ferry_sycl_queue *queue) {
    queue->epoch = event_record(queue->stream->core);
    TRY(queue->epoch ? event_wait(queue->epoch) : stream_finish(queue->stream));
    queue->epoch_seconds = seconds_now();
    return FERRY_OK;
}

ferry_sycl_queue *ferry_sycl_queue_open(const ferry_device *chosen, unsigned flags) {
    ferry_sycl_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return fail(NULL, "the host is out of memory");
    *queue =
        (ferry_sycl_queue){.references = 1,
                           .flags = flags,
                           .most_units = ferry_sycl_part_of(chosen) ? chosen->compute_units : 0};
    if (stream_take(device_of(chosen), queue) != FERRY_OK) {
        free(queue);
        return NULL;
    }
    if (!(flags & FERRY_SYCL_PROFILING) || start_clock(queue) == FERRY_OK)
        return queue;
    stream_give_back(queue);
    return NULL;
}

void ferry_sycl_queue_close(ferry_sycl_queue *queue) {
    if (queue->timer)
        ferry_sycl_queue_close(queue->timer);
    ferry_sycl_queue_follow(queue, NULL);
    stream_end_adoption(queue);
    task_release(queue->last);
    task_release(queue->barrier);
    task_list_clear(&queue->open);
    stream_give_back(queue);
}

// A new event may take a moment to pass even an idle stream, so the last task's own is preferred.
bool ferry_sycl_queue_is_empty(ferry_sycl_queue *queue) {
    scheduler_prepare_to_wait();
    sycl_stream *own = queue->stream;
    lock(LOCK_TASKS);
    bool has_none_waiting = queue->waiting_tasks == 0;
    task *last = has_none_waiting && queue->last ? task_retain(queue->last) : NULL;
    unlock(LOCK_TASKS);
    bool is_last = last && last->state == TASK_ISSUED && last->sequence == own->issued;
    bool is_empty = is_last ? stream_has_finished(last)
                            : has_none_waiting && stream_has_reached(own, own->issued);
    task_release(last);
    return is_empty;
}

// Submits an empty task that follows the queue's external event, if it has one.
static ferry_status follow_external(ferry_sycl_queue *queue) {
    if (!queue->external)
        return FERRY_OK;
    task *made;
    TRY(ferry_sycl_submit(queue, &(ferry_sycl_work){.action = FERRY_SYCL_BARRIER}, &made));
    ferry_sycl_task_release(made);
    return FERRY_OK;
}

ferry_status ferry_sycl_queue_wait(ferry_sycl_queue *queue) {
    TRY(follow_external(queue));
    queue_await_start(queue);
    stream_drain(queue->stream);
    deferred_collect(queue->stream->core->device);
    return queue->stream->core->error ? stream_finish(queue->stream) : FERRY_OK;
}

// The queue's own reference keeps the task alive while its last event lets go of another.
task *ferry_sycl_last_task(ferry_sycl_queue *queue) {
    follow_external(queue);
    lock(LOCK_TASKS);
    task *last = queue->last;
    if (last && last->event_references++ == 0)
        task_retain(last);
    unlock(LOCK_TASKS);
    return last;
}

// A driver that is gone, at exit or after fork(), is no failure of the queue's work.
ferry_status ferry_sycl_queue_poll(ferry_sycl_queue *queue) {
    ferry_status status =
        ferry_sycl_queue_is_empty(queue) ? stream_finish(queue->stream) : FERRY_OK;
    return status == FERRY_ERROR_NO_DEVICE ? FERRY_OK : status;
}

void *ferry_sycl_scratch(ferry_sycl_queue *queue, size_t bytes) {
    sycl_stream *own = queue->stream;
    pthread_mutex_lock(&own->issuing);
    void *scratch = queue_reserve_scratch(own->core, bytes) == FERRY_OK ? own->core->scratch : NULL;
    pthread_mutex_unlock(&own->issuing);
    return scratch;
}

void *ferry_sycl_variable(ferry_sycl_queue *queue, const void *on_host) {
    void *address = NULL;
    variables_find(queue->stream->core->device, on_host, &address);
    return address;
}

// Submitting

// Every error in the work is found here, before the graph changes.
static ferry_status describe(task *made, const ferry_sycl_work *work) {
    made->to = work->to;
    made->from = work->from;
    made->call = work->call;
    made->context = work->context;
    made->byte_count = work->byte_count;
    made->uses_buffers = work->access_count > 0;
    if (work->action == FERRY_SYCL_LAUNCH) {
        memcpy(made->bytes + sizeof(launch_header), work->bytes, work->byte_count);
        made->is_cooperative = work->groups == FERRY_SYCL_RESIDENT_GROUPS;
        made->follows_all |= made->is_cooperative;
        return sycl_kernel_plan(made->queue, work, (launch_header *)made->bytes, &made->plan);
    }
    if (work->byte_count)
        memcpy(made->bytes, work->bytes, work->byte_count);
    TRY(strided_check(&work->to));
    return strided_check(&work->from);
}

static bool depend_on_queue(ferry_sycl_queue *queue, task *made) {
    if (queue->flags & FERRY_SYCL_IN_ORDER)
        return task_depend_on(made, queue->last);
    bool is_linked = task_depend_on(made, queue->barrier);
    if (!task_is_barrier(made))
        return is_linked && task_list_add_pruning(&queue->open, made);
    bool follows_all = made->action == FERRY_SYCL_BARRIER;
    for (size_t i = 0; follows_all && i < queue->open.count; i++)
        is_linked &= task_depend_on(made, queue->open.items[i]);
    if (!is_linked)
        return false;
    if (follows_all)
        task_list_clear(&queue->open);
    task_release(queue->barrier);
    queue->barrier = task_retain(made);
    return true;
}

static ferry_status link_task(task *made, const ferry_sycl_work *work, task *external,
                              task_list *copies) {
    bool is_linked = depend_on_queue(made->queue, made) && task_depend_on(made, external);
    for (size_t i = 0; i < work->after_count; i++)
        is_linked &= task_depend_on(made, work->after[i]);
    return is_linked ? buffers_order(made, work->accesses, work->access_count, copies)
                     : out_of_host_memory();
}

static ferry_status prepare(ferry_sycl_queue *queue, const ferry_sycl_work *work, task **made) {
    *made = task_create(queue, work->action, sizeof(launch_header) + work->byte_count);
    if (!*made)
        return out_of_host_memory();
    TRY(describe(*made, work));
    TRY(buffers_reserve(*made, work->accesses, work->access_count));
    return mutexes_attach(made, work->accesses, work->access_count);
}

ferry_status ferry_sycl_submit(ferry_sycl_queue *queue, const ferry_sycl_work *work,
                               task **submitted) {
    task *made;
    ferry_status status = prepare(queue, work, &made);
    if (status != FERRY_OK) {
        task_release(made);
        return status;
    }
    made->event_references = 1;
    task_list copies = {0};
    lock(LOCK_TASKS);
    task_enter_graph(made);
    task *external = queue->external ? atomic_exchange(&queue->external, NULL) : NULL;
    status = link_task(made, work, external, &copies);
    // Others may already depend on a task that has failed, so it stays in the graph. But it may
    // lack dependencies, so it cannot stand for the queue's earlier tasks.
    task *previous = status == FERRY_OK ? queue->last : NULL;
    if (status == FERRY_OK)
        queue->last = task_retain(made);
    else
        made->action = FERRY_SYCL_NOTHING;
    unlock(LOCK_TASKS);

    // A wait for the previous task must not have to wait for this one too.
    if (previous && previous->state == TASK_ISSUED && task_needs_event(previous))
        stream_record_end(previous);
    task_release(previous);
    task_list_start(&copies);
    task_start(made);
    if (external)
        ferry_sycl_task_release(external);
    if (status == FERRY_OK)
        *submitted = made;
    else
        ferry_sycl_task_release(made);
    return status;
}

// External events and profiling tags

void ferry_sycl_queue_follow(ferry_sycl_queue *queue, task *earlier) {
    if (earlier)
        ferry_sycl_task_retain(earlier);
    task *replaced = atomic_exchange(&queue->external, earlier);
    if (replaced)
        ferry_sycl_task_release(replaced);
}

// With a second queue for the tags, the first one's commands need no events.
static ferry_sycl_queue *timer_of(ferry_sycl_queue *queue) {
    if (queue->timer)
        return queue->timer;
    ferry_sycl_queue *none = NULL,
                     *made = ferry_sycl_queue_open(&queue->stream->core->device->info,
                                                   FERRY_SYCL_IN_ORDER | FERRY_SYCL_PROFILING);
    if (made && !atomic_compare_exchange_strong(&queue->timer, &none, made))
        ferry_sycl_queue_close(made);
    return queue->timer;
}

task *ferry_sycl_queue_tag(ferry_sycl_queue *queue, task *reached) {
    ferry_sycl_queue *timer = timer_of(queue);
    ferry_sycl_work work = {
        .action = FERRY_SYCL_PARTIAL_BARRIER, .after = &reached, .after_count = 1};
    task *tag;
    return timer && ferry_sycl_submit(timer, &work, &tag) == FERRY_OK ? tag : NULL;
}
