// Puts tasks into streams, and waits for them there.
//
// An event costs about as much as a launch, so a task gets one only when something needs it.
#include "runtime/copies.h"
#include "runtime/memory.h"
#include "runtime/sycl/sycl.h"

#include <stdio.h>
#include <stdlib.h>

// It only grows, so reading needs no lock.
static channel *_Atomic channels;

// Until a closed queue's tasks are known to be over, the buffers that they read keep its channel.
static void finish_closed(const device *owner) {
    enum { MAX_CLOSED = 16 };
    unsigned count = 0;
    for (channel *next = channels; next; next = next->next)
        if (next->is_closed && next->stream->device == owner && next->finished < next->issued &&
            ++count > MAX_CLOSED)
            queue_keep(next->stream, channel_finish(next));
}

// Nobody is left to hear of the last queue's failure, and the next must not inherit it.
static void start_afresh(channel *reused) {
    if ((reused->finished < reused->issued || reused->stream->error) &&
        channel_finish(reused) != FERRY_OK)
        fprintf(stderr, "ferry: on a queue that is gone: %s\n", ferry_last_error());
}

ferry_status channel_take(device *owner, channel **taken) {
    lock(LOCK_CHANNELS);
    channel *found = channels;
    while (found && (found->is_taken || found->stream->device != owner || owner->is_inherited))
        found = found->next;
    if (found)
        found->is_taken = true;
    unlock(LOCK_CHANNELS);
    *taken = found;
    if (found) {
        start_afresh(found);
        return FERRY_OK;
    }
    if (!owner->is_inherited)
        finish_closed(owner);
    ferry_queue *stream;
    TRY(queue_create(owner, &stream));
    found = *taken = malloc(sizeof *found);
    if (!found) {
        queue_destroy(stream);
        return out_of_host_memory();
    }
    lock(LOCK_CHANNELS);
    *found = (channel){stream, PTHREAD_MUTEX_INITIALIZER, .is_taken = true, .next = channels};
    channels = found;
    unlock(LOCK_CHANNELS);
    return FERRY_OK;
}

void channel_give_back(channel *unused) {
    lock(LOCK_CHANNELS);
    unused->is_closed = unused->is_taken = false;
    unlock(LOCK_CHANNELS);
}

static void note_finished(channel *busy, uint64_t sequence) {
    uint64_t known = busy->finished;
    while (known < sequence && !atomic_compare_exchange_weak(&busy->finished, &known, sequence))
        ;
}

ferry_status channel_finish(channel *busy) {
    uint64_t issued = busy->issued;
    ferry_status status = ferry_wait(busy->stream);
    if (status != FERRY_OK)
        busy->has_failed = true;
    note_finished(busy, issued);
    return status;
}

void channels_finish(const device *owner) {
    for (channel *next = channels; next; next = next->next)
        if (next->finished < next->issued && devices_are_peers(next->stream->device, owner))
            queue_keep(next->stream, channel_finish(next));
}

// Copies

// Rows that touch become one.
static ferry_sycl_box joined(ferry_sycl_box box) {
    if (box.rows == 1)
        box = (ferry_sycl_box){box.start, box.row_bytes, box.planes, 1, box.plane_pitch, 0};
    if (box.plane_pitch == box.rows * box.row_pitch)
        box =
            (ferry_sycl_box){box.start, box.row_bytes, box.rows * box.planes, 1, box.row_pitch, 0};
    if (box.row_pitch == box.row_bytes)
        box = (ferry_sycl_box){box.start, box.row_bytes * box.rows, box.planes,
                               1,         box.plane_pitch,          0};
    return box;
}

typedef struct position {
    uint8_t *address;
    size_t left_in_row, rows_left, pitch;
} position;

static position position_in(const ferry_sycl_box *box, size_t offset) {
    size_t column = offset % box->row_bytes, row = offset / box->row_bytes % box->rows,
           plane = offset / box->row_bytes / box->rows;
    return (position){(uint8_t *)box->start + plane * box->plane_pitch + row * box->row_pitch +
                          column,
                      box->row_bytes - column, column ? 1 : box->rows - row, box->row_pitch};
}

// A row that is longer than the other side's serves as several.
static size_t rows_of_length(position *side, size_t row_bytes) {
    if (side->left_in_row == row_bytes)
        return side->rows_left;
    side->pitch = row_bytes;
    return side->left_in_row / row_bytes;
}

static ferry_status copy_box(ferry_queue *stream, ferry_sycl_box to, ferry_sycl_box from) {
    size_t bytes = from.row_bytes * from.rows * from.planes;
    LOG("copy %zu bytes from %p to %p on %s", bytes, from.start, to.start, stream->device->id);
    to = joined(to);
    from = joined(from);
    for (size_t done = 0; done < bytes;) {
        position target = position_in(&to, done), source = position_in(&from, done);
        size_t length = smaller(target.left_in_row, source.left_in_row),
               rows = smaller(rows_of_length(&target, length), rows_of_length(&source, length));
        TRY(queue_copy_rows(stream, &(row_copy){target.address, source.address, length, rows,
                                                target.pitch, source.pitch}));
        done += length * rows;
    }
    return FERRY_OK;
}

static bool is_ordinary(const void *memory) {
    device *owner;
    memory_kind kind;
    return memory_locate(memory, 0, &owner, &kind) == FERRY_OK && !owner;
}

// A GPU's driver is done with ordinary memory when the call returns, and programs rely on that.
static ferry_status copy(ferry_queue *stream, const task *work) {
    TRY(copy_box(stream, work->to, work->from));
    bool waits = !stream->back_end->is_pageable &&
                 (is_ordinary(work->to.start) || is_ordinary(work->from.start));
    return waits ? queue_finish(stream) : FERRY_OK;
}

static ferry_status perform(ferry_queue *stream, task *work) {
    if (work->action == FERRY_SYCL_LAUNCH && work->plan.code)
        return launch_groups(stream, work->plan.code, (launch_block *)work->bytes, work->plan.group,
                             work->plan.local_bytes);
    if (work->action == FERRY_SYCL_COPY)
        return copy(stream, work);
    if (work->action == FERRY_SYCL_FILL && work->to.row_bytes)
        return queue_fill(stream, work->to.start, (span){work->bytes, work->byte_count},
                          work->to.row_bytes);
    return FERRY_OK;
}

ferry_status channel_clear_scratch(channel *own, void *scratch) {
    return queue_fill(own->stream, scratch, (span){(const uint8_t *)"", 1}, sizeof(uint64_t));
}

// Issuing

static void mark_now(channel *busy, task *issued) {
    issued->end_sequence = busy->issued;
    issued->end = ferry_event_record(busy->stream);
}

void channel_mark(task *issued) {
    channel *busy = issued->queue->channel;
    if (issued->end || task_is_finished(issued))
        return;
    pthread_mutex_lock(&busy->issuing);
    if (!issued->end)
        mark_now(busy, issued);
    pthread_mutex_unlock(&busy->issuing);
}

static ferry_status await_others(channel *own, const task *ready) {
    for (size_t i = 0; i < ready->awaited.count; i++) {
        task *earlier = ready->awaited.items[i];
        if (task_is_finished(earlier) || earlier->queue->channel == own)
            continue;
        channel_mark(earlier);
        TRY(earlier->end ? ferry_queue_after(own->stream, earlier->end)
                         : channel_wait_for(earlier));
    }
    return FERRY_OK;
}

void channel_issue(task *ready) {
    channel *own = ready->queue->channel;
    bool is_timed = ready->queue->flags & FERRY_SYCL_PROFILING;
    queue_keep(own->stream, await_others(own, ready));
    pthread_mutex_lock(&own->issuing);
    if (is_timed)
        ready->start = ferry_event_record(own->stream);
    // A fault that has not been noticed yet would have the device skip the copy. A driver that
    // knows pageable memory never goes on after one.
    if (ready->keeps_coherence && !own->stream->back_end->is_pageable)
        queue_finish(own->stream);
    // A kernel that has stopped halfway may have left its count there.
    if (own->has_failed && !own->stream->error && atomic_exchange(&own->has_failed, false) &&
        own->scratch)
        queue_keep(own->stream, channel_clear_scratch(own, own->scratch));
    if (!own->stream->error || ready->keeps_coherence)
        queue_keep(own->stream, perform(own->stream, ready));
    ready->sequence = ++own->issued;
    if (is_timed)
        mark_now(own, ready);
    pthread_mutex_unlock(&own->issuing);
}

// Only a wait for the whole stream prints the kernels' output, and explains a failure.
ferry_status channel_wait_for(task *issued) {
    channel *busy = issued->queue->channel;
    if (task_is_finished(issued) && !busy->stream->error && !busy->stream->services)
        return FERRY_OK;
    if (!issued->end || busy->stream->error || busy->stream->services ||
        ferry_event_wait(issued->end) != FERRY_OK)
        return channel_finish(busy);
    note_finished(busy, issued->end_sequence);
    return FERRY_OK;
}

bool channel_has_finished(task *issued) {
    channel_mark(issued);
    return task_is_finished(issued) || ferry_event_done(issued->end);
}
