// Gives a SYCL program the driver's own objects, and lets queues work with the program's.
#include "runtime/api/sycl/scheduler.h"
#include "runtime/devices/common/driver_calls.h"

static void retain(device *owner, void *handle, unsigned kind) {
    if (owner->back_end->retain_native)
        DRIVER_DO(owner, retain_native, handle, kind);
}

ferry_status ferry_sycl_native(const ferry_device *chosen, ferry_sycl_queue *queue,
                               ferry_native which, bool is_retained, void **handle) {
    TRY(device_native_handle(device_of(chosen), queue ? queue->stream->core : NULL, which, handle));
    if (queue)
        queue->is_exposed = true;
    if (is_retained)
        retain(device_of(chosen), *handle, which);
    return FERRY_OK;
}

// The first context that a device gets before it is opened becomes its own.
static ferry_status find_device_in(device *listed, void *context, device **found) {
    listed->offered_context = context;
    void *own;
    ferry_status status = device_native_handle(listed, NULL, FERRY_NATIVE_CONTEXT, &own);
    listed->offered_context = NULL;
    *found = listed;
    if (status != FERRY_OK || own == context)
        return status;
    TRY(registry_twin(listed, context, found));
    return device_open(*found);
}

const ferry_device *ferry_sycl_device_in(const ferry_device *chosen, void *context) {
    device *found;
    return find_device_in(device_of(chosen), context, &found) == FERRY_OK ? &found->info : NULL;
}

const ferry_device *ferry_sycl_listed_device(const ferry_device *chosen) {
    return device_of(chosen)->twin_of ? &device_of(chosen)->twin_of->info : chosen;
}

// A task that has already ended needs an event too.
ferry_status ferry_sycl_native_event(task *given, void **event) {
    if (given->queue->awaited_count == 1) {
        *event = given->queue->first_awaited;
        retain(given->place, *event, NATIVE_EVENT);
        return FERRY_OK;
    }
    task_await_start(given);
    stream_force_end(given);
    ferry_event *end = given->end;
    if (!end)
        return fail(FERRY_ERROR_DRIVER, "the command has no event, since its queue failed");
    retain(end->device, end->native, NATIVE_EVENT);
    *event = end->native;
    return FERRY_OK;
}

ferry_status ferry_sycl_queue_await(ferry_sycl_queue *queue, void *event) {
    ferry_queue *core = queue->stream->core;
    queue->is_exposed = true;
    TRY(DRIVER_CALL(core->device, await_event, core->stream, event));
    if (queue->awaited_count++ == 0) {
        queue->first_awaited = event;
        stream_exempt_from_drain(queue->stream, true);
        retain(core->device, event, NATIVE_EVENT);
    }
    return FERRY_OK;
}

// Adopted streams
//
// The queue's sycl_stream sets its own core queue aside, and takes it back when the queue closes.
// So nothing touches the program's stream after that, although buffers and events remember the
// queue.

// Scratch memory is never freed, so it stays with the sycl_stream.
static void switch_core(sycl_stream *own, ferry_queue *next) {
    next->scratch = own->core->scratch;
    next->scratch_bytes = own->core->scratch_bytes;
    own->spare = own->core;
    own->core = next;
}

ferry_status ferry_sycl_queue_adopt(ferry_sycl_queue *queue, void *stream) {
    sycl_stream *own = queue->stream;
    ferry_queue *wrapped;
    TRY(queue_open(own->core->device, &stream, &wrapped));
    pthread_mutex_lock(&own->issuing);
    // The scratch memory may still be waiting to be cleared.
    stream_drain(own);
    switch_core(own, wrapped);
    pthread_mutex_unlock(&own->issuing);
    return FERRY_OK;
}

static void add_dependents(task_fifo *held, const task *blocker) {
    for (size_t i = 0; i < blocker->dependents.count; i++) {
        task *next = blocker->dependents.items[i];
        if (!next->next_ready && next != held->last)
            LIST_APPEND(held->first, held->last, next, next_ready);
    }
}

// Counts the queue's tasks that cannot start until the calling thread has ended a host accessor or
// its host task. Those are in no list of ready tasks, so `next_ready` is free to link them here.
static size_t count_held_back(const ferry_sycl_queue *queue) {
    task_fifo held = {0};
    for (task *next = task_graph.oldest; next; next = next->newer)
        if (task_is_callers(next))
            add_dependents(&held, next);
    for (task *next = held.first; next; next = next->next_ready)
        add_dependents(&held, next);
    size_t count = 0;
    for (task *next; (next = LIST_POP(held.first, next_ready)); next->next_ready = NULL)
        count += next->queue == queue;
    return count;
}

// What the caller holds back goes into Ferry's own stream later.
static void await_all_that_can_start(const ferry_sycl_queue *queue) {
    scheduler_prepare_to_wait();
    const task *own = running_host_task;
    size_t own_calls = own && own->queue == queue,
           own_waiting = own_calls && own->state == TASK_WAITING;
    lock(LOCK_TASKS);
    while (queue->calls > own_calls || queue->waiting_tasks > own_waiting + count_held_back(queue))
        wait_unlocked(&task_graph.changed, LOCK_TASKS);
    unlock(LOCK_TASKS);
}

void stream_end_adoption(ferry_sycl_queue *queue) {
    sycl_stream *own = queue->stream;
    if (!own->spare)
        return;
    await_all_that_can_start(queue);
    pthread_mutex_lock(&own->issuing);
    queue_keep(own->spare, stream_finish(own));
    switch_core(own, own->spare);
    pthread_mutex_unlock(&own->issuing);
}
