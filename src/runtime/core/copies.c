// Copies and fills on a queue. A driver stages pageable memory through pinned buffers with a single
// thread, whose memcpy() is several times as slow as the bus. So a large copy gets several threads,
// each with its own buffer and stream.
#include "runtime/base/threads.h"
#include "runtime/core/memory.h"
#include "runtime/core/profile.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 2 << 20,
    CHUNKS_PER_WORKER = 2, // at least
    MIN_WORKERS = 2,
    MAX_WORKERS = 8,
};

// Creating a staging buffer takes longer than a copy, so it is kept for reuse.
typedef struct staging_buffer {
    ferry_queue *queue;
    void *buffer;
    struct staging_buffer *next;
} staging_buffer;

static _Atomic unsigned busy_workers;

typedef struct staged_copy {
    device *target;
    uint8_t *to;
    const uint8_t *from;
    size_t bytes;
    bool is_upload;
    _Atomic size_t taken; // the bytes that workers have claimed
    _Atomic ferry_status status;
    char message[MESSAGE_BYTES];
} staged_copy;

static ferry_status take_buffer(device *target, staging_buffer **taken) {
    lock(LOCK_STAGING);
    staging_buffer *found = *taken = LIST_POP(target->idle_staging, next);
    unlock(LOCK_STAGING);
    if (found)
        return FERRY_OK;
    found = calloc(1, sizeof *found);
    if (!found)
        return out_of_host_memory();
    ferry_status status = queue_open(target, NULL, &found->queue);
    if (status == FERRY_OK)
        status = memory_allocate(target, MEMORY_PINNED, CHUNK_BYTES, &found->buffer);
    if (status == FERRY_OK) {
        *taken = found;
        return FERRY_OK;
    }
    if (found->queue)
        queue_destroy(found->queue);
    free(found);
    return status;
}

static ferry_status move_chunks(staged_copy *transfer, const staging_buffer *via) {
    for (size_t at; (at = atomic_fetch_add(&transfer->taken, CHUNK_BYTES)) < transfer->bytes;) {
        size_t bytes = smaller(CHUNK_BYTES, transfer->bytes - at);
        if (transfer->is_upload)
            memcpy(via->buffer, transfer->from + at, bytes);
        TRY(DRIVER_CALL(transfer->target, copy, via->queue->stream,
                        transfer->is_upload ? transfer->to + at : via->buffer,
                        transfer->is_upload ? via->buffer : transfer->from + at, bytes));
        TRY(DRIVER_CALL(transfer->target, wait, via->queue->stream));
        if (!transfer->is_upload)
            memcpy(transfer->to + at, via->buffer, bytes);
    }
    return FERRY_OK;
}

static void *work(void *context) {
    staged_copy *transfer = context;
    staging_buffer *via;
    ferry_status status = take_buffer(transfer->target, &via), none = FERRY_OK;
    if (status == FERRY_OK) {
        status = move_chunks(transfer, via);
        lock(LOCK_STAGING);
        LIST_PUSH(transfer->target->idle_staging, via, next);
        unlock(LOCK_STAGING);
    }
    if (status != FERRY_OK && atomic_compare_exchange_strong(&transfer->status, &none, status))
        snprintf(transfer->message, sizeof transfer->message, "%s", last_error());
    return NULL;
}

static void *help(void *transfer) {
    thread_unbind();
    return work(transfer);
}

// The caller is one of the workers.
static ferry_status copy_staged(staged_copy *transfer, unsigned workers) {
    pthread_t helpers[MAX_WORKERS];
    unsigned started = 0;
    while (started + 1 < workers && thread_start(help, transfer, 0, &helpers[started]) == 0)
        started++;
    busy_workers += workers;
    work(transfer);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    busy_workers -= workers;
    return transfer->status == FERRY_OK ? FERRY_OK
                                        : fail(transfer->status, "%s", transfer->message);
}

// Copies that run at the same time share the processors.
static unsigned workers_for(size_t bytes) {
    unsigned processors = threads_processor_count();
    unsigned idle = processors - (unsigned)smaller(processors, busy_workers);
    return (unsigned)smaller(smaller(idle, MAX_WORKERS), bytes / CHUNK_BYTES / CHUNKS_PER_WORKER);
}

static ferry_status copy_row(ferry_queue *queue, void *to, const void *from, size_t bytes) {
    const back_end *driver = queue->back_end;
    bool is_large = bytes >= (size_t)MIN_WORKERS * CHUNKS_PER_WORKER * CHUNK_BYTES;
    unsigned workers = driver->is_pageable && is_large ? workers_for(bytes) : 0;
    bool is_upload = workers >= MIN_WORKERS && driver->is_pageable(queue->device, from);
    if (workers < MIN_WORKERS || is_upload == driver->is_pageable(queue->device, to))
        return DRIVER_CALL(queue->device, copy, queue->stream, to, from, bytes);
    TRY(queue_finish(queue));
    staged_copy transfer = {
        .target = queue->device, .to = to, .from = from, .bytes = bytes, .is_upload = is_upload};
    return copy_staged(&transfer, workers);
}

static ferry_status copy_rows(ferry_queue *queue, const row_copy *work) {
    bool is_done = false;
    if (queue->back_end->copy_rows && work->rows > 1)
        TRY(DRIVER_CALL(queue->device, copy_rows, queue->stream, work, &is_done));
    for (size_t i = 0; !is_done && i < work->rows; i++)
        TRY(copy_row(queue, work->to + i * work->to_pitch, work->from + i * work->from_pitch,
                     work->row_bytes));
    return FERRY_OK;
}

ferry_status queue_copy_rows(ferry_queue *queue, const row_copy *work) {
    timed_work *timed = profile_begin_copy(queue, work);
    return profile_end(timed, copy_rows(queue, work));
}

ferry_status queue_copy(ferry_queue *queue, void *to, const void *from, size_t bytes) {
    return queue_copy_rows(queue, &(row_copy){to, from, bytes, 1, bytes, bytes});
}

// A pattern that is too long for the driver is written once, and then doubled.
static ferry_status fill(ferry_queue *queue, void *to, span pattern, size_t bytes) {
    enum { WORD = sizeof(uint32_t) };
    const back_end *driver = queue->back_end;
    if (pattern.size <= WORD || !driver->has_short_patterns)
        return DRIVER_CALL(queue->device, fill, queue->stream, to, pattern, bytes);
    if (memcmp(pattern.data, pattern.data + WORD, pattern.size - WORD) == 0)
        return DRIVER_CALL(queue->device, fill, queue->stream, to, (span){pattern.data, WORD},
                           bytes);
    for (size_t i = 0; i < pattern.size; i += WORD)
        TRY(DRIVER_CALL(queue->device, fill, queue->stream, (uint8_t *)to + i,
                        (span){pattern.data + i, WORD}, WORD));
    for (size_t done = pattern.size; done < bytes; done *= 2)
        TRY(DRIVER_CALL(queue->device, copy, queue->stream, (uint8_t *)to + done, to,
                        smaller(done, bytes - done)));
    return FERRY_OK;
}

ferry_status queue_fill(ferry_queue *queue, void *to, span pattern, size_t bytes) {
    timed_work *timed = profile_begin(queue, PROFILE_FILL, "", bytes);
    return profile_end(timed, fill(queue, to, pattern, bytes));
}

void queue_hint(ferry_queue *queue, hinted_range range) {
    memory_range found = memory_locate(range.start);
    size_t offset = (uintptr_t)range.start - found.start;
    if (!queue->back_end->hint || !found.owner || found.kind != MEMORY_SHARED ||
        !devices_are_peers(found.owner, queue->device) || offset >= found.bytes || !range.bytes)
        return;
    range.bytes = smaller(range.bytes, found.bytes - offset);
    if (range.hint != HINT_PREFETCH)
        memory_mark_advised(range.start);
    DRIVER_DO(queue->device, hint, queue->stream, &range);
}

void queue_prefetch_once(ferry_queue *queue, const memory_range *range) {
    if (!range->awaits_prefetch)
        return;
    memory_set_awaits_prefetch((const void *)range->start, false);
    queue_hint(queue,
               (hinted_range){(const void *)range->start, range->bytes, HINT_PREFETCH, false});
}
