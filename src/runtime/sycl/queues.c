// SYCL's queues, and what a submission must follow.
#include "runtime/memory.h"
#include "runtime/sycl/sycl.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_SCRATCH_BYTES = 64 << 10 };

static ferry_status start_clock(ferry_sycl_queue *queue) {
    queue->epoch = ferry_event_record(queue->channel->stream);
    TRY(queue->epoch ? ferry_event_wait(queue->epoch) : channel_finish(queue->channel));
    queue->epoch_seconds = seconds_now();
    return FERRY_OK;
}

ferry_sycl_queue *ferry_sycl_queue_open(const ferry_device *chosen, unsigned flags) {
    channel *taken;
    if (channel_take(device_of(chosen), &taken) != FERRY_OK)
        return NULL;
    ferry_sycl_queue *queue = malloc(sizeof *queue);
    if (!queue) {
        channel_give_back(taken);
        return fail(NULL, "the host is out of memory");
    }
    *queue = (ferry_sycl_queue){.references = 1, .channel = taken, .flags = flags};
    if (!(flags & FERRY_SYCL_PROFILING) || start_clock(queue) == FERRY_OK)
        return queue;
    sycl_queue_release(queue);
    return NULL; // NOLINT(clang-analyzer-unix.Malloc): that was the only reference
}

void sycl_queue_release(ferry_sycl_queue *queue) {
    if (--queue->references)
        return;
    ferry_event_free(queue->epoch);
    channel_give_back(queue->channel);
    free(queue);
}

void ferry_sycl_queue_close(ferry_sycl_queue *queue) {
    queue->channel->is_closed = true;
    task_release(queue->last);
    task_release(queue->barrier);
    task_list_clear(&queue->open);
    sycl_queue_release(queue);
}

bool ferry_sycl_queue_is_empty(ferry_sycl_queue *queue) {
    lock(LOCK_TASKS);
    bool is_settled = queue->unsettled == 0;
    unlock(LOCK_TASKS);
    channel *own = queue->channel;
    if (!is_settled || own->finished == own->issued)
        return is_settled;
    // A recorded event may take a moment to pass even an idle stream, so the last task's is kept.
    lock(LOCK_TASKS);
    task *last = queue->last ? task_retain(queue->last) : NULL;
    unlock(LOCK_TASKS);
    bool is_last = last && last->state == TASK_ISSUED && last->sequence == own->issued;
    ferry_event *now = is_last ? NULL : ferry_event_record(own->stream);
    bool is_empty = is_last ? channel_has_finished(last) : ferry_event_done(now);
    ferry_event_free(now);
    task_release(last);
    return is_empty;
}

// A driver that is gone, at exit or after fork(), is no failure of the queue's work.
ferry_status ferry_sycl_queue_poll(ferry_sycl_queue *queue) {
    ferry_status status =
        ferry_sycl_queue_is_empty(queue) ? channel_finish(queue->channel) : FERRY_OK;
    return status == FERRY_ERROR_NO_DEVICE ? FERRY_OK : status;
}

// Tasks may still have the old memory, so it stays. Doubling bounds that.
static ferry_status grow_scratch(channel *own, size_t bytes) {
    void *memory;
    bytes = larger(larger(bytes, 2 * own->scratch_bytes), MIN_SCRATCH_BYTES);
    TRY(memory_allocate(own->stream->device, MEMORY_DEVICE, bytes, &memory));
    TRY(channel_clear_scratch(own, memory));
    own->scratch = memory;
    own->scratch_bytes = bytes;
    return FERRY_OK;
}

void *ferry_sycl_scratch(ferry_sycl_queue *queue, size_t bytes) {
    channel *own = queue->channel;
    pthread_mutex_lock(&own->issuing);
    bool has_room = bytes <= own->scratch_bytes || grow_scratch(own, bytes) == FERRY_OK;
    void *scratch = has_room ? own->scratch : NULL;
    pthread_mutex_unlock(&own->issuing);
    return scratch;
}

void *ferry_sycl_variable(ferry_sycl_queue *queue, const void *on_host) {
    void *address = NULL;
    variables_find(queue->channel->stream->device, on_host, &address);
    return address;
}

// Submitting

static ferry_status check_box(const ferry_sycl_box *box) {
    device *owner;
    memory_kind kind;
    if (!box->row_bytes || !box->rows || !box->planes)
        return FERRY_OK;
    if (!box->start)
        return fail(FERRY_ERROR_ARGUMENT, "a copy or a fill was given a null pointer");
    return memory_locate(box->start,
                         (box->planes - 1) * box->plane_pitch + (box->rows - 1) * box->row_pitch +
                             box->row_bytes,
                         &owner, &kind);
}

// All that can be wrong with the work shows here, before the graph changes.
static ferry_status describe(task *made, const ferry_sycl_work *work) {
    made->to = work->to;
    made->from = work->from;
    made->call = work->call;
    made->context = work->context;
    made->byte_count = work->byte_count;
    if (work->action == FERRY_SYCL_LAUNCH) {
        memcpy(made->bytes + sizeof(launch_header), work->bytes, work->byte_count);
        return sycl_kernel_plan(made->queue->channel->stream->device, work,
                                (launch_header *)made->bytes, &made->plan);
    }
    if (work->byte_count)
        memcpy(made->bytes, work->bytes, work->byte_count);
    TRY(check_box(&work->to));
    return check_box(&work->from);
}

static bool follow_queue(ferry_sycl_queue *queue, task *made) {
    if (queue->flags & FERRY_SYCL_IN_ORDER)
        return task_follow(made, queue->last);
    bool is_linked = task_follow(made, queue->barrier);
    if (made->action != FERRY_SYCL_BARRIER)
        return is_linked && task_list_add_covering(&queue->open, made);
    for (size_t i = 0; i < queue->open.count; i++)
        is_linked &= task_follow(made, queue->open.items[i]);
    task_list_clear(&queue->open);
    task_release(queue->barrier);
    queue->barrier = task_retain(made);
    return is_linked;
}

static ferry_status link_task(task *made, const ferry_sycl_work *work, task_list *copies) {
    bool is_linked = follow_queue(made->queue, made);
    for (size_t i = 0; i < work->after_count; i++)
        is_linked &= task_follow(made, work->after[i]);
    return is_linked ? buffers_order(made, work->accesses, work->access_count, copies)
                     : out_of_host_memory();
}

static void start_all(task_list *copies) {
    for (size_t i = 0; i < copies->count; i++)
        task_start(copies->items[i]);
    task_list_clear(copies);
}

ferry_status ferry_sycl_submit(ferry_sycl_queue *queue, const ferry_sycl_work *work,
                               task **submitted) {
    task *made = task_create(queue, work->action, sizeof(launch_header) + work->byte_count);
    ferry_status status = made ? describe(made, work) : out_of_host_memory();
    if (status != FERRY_OK) {
        task_release(made);
        return status;
    }
    task_list copies = {0};
    lock(LOCK_TASKS);
    status = link_task(made, work, &copies);
    task *previous = queue->last;
    queue->last = task_retain(made);
    queue->unsettled++;
    // Others may already follow it, so it stays in the graph.
    if (status != FERRY_OK)
        made->action = FERRY_SYCL_NOTHING;
    unlock(LOCK_TASKS);

    // A wait for the previous task must not have to wait for this one too.
    if (previous && previous->watchers && previous->state == TASK_ISSUED)
        channel_mark(previous);
    task_release(previous);
    made->watchers = 1;
    start_all(&copies);
    task_start(made);
    if (status == FERRY_OK)
        *submitted = made;
    else
        ferry_sycl_task_release(made);
    return status;
}

// A thread's own holds would never end while it waits.
ferry_status ferry_sycl_begin_access(const ferry_sycl_access *wanted, task **hold) {
    task *made = *hold = task_create(NULL, FERRY_SYCL_NOTHING, 0);
    if (!made)
        return out_of_host_memory();
    made->holder = pthread_self();
    task_list copies = {0};
    lock(LOCK_TASKS);
    ferry_status status = buffers_order(made, wanted, 1, &copies);
    unlock(LOCK_TASKS);
    start_all(&copies);
    for (size_t i = 0; i < made->awaited.count; i++) {
        task *earlier = made->awaited.items[i];
        if (earlier->queue || !pthread_equal(earlier->holder, made->holder)) {
            ferry_status waited = ferry_sycl_task_wait(earlier);
            status = status == FERRY_OK ? waited : status;
        }
    }
    return status;
}

void ferry_sycl_end_access(task *hold) {
    task_start(hold);
    task_release(hold);
}
