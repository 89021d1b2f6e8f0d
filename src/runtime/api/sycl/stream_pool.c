// Hands the streams of closed queues on to new ones, since a stream takes long to create.
//
// A closed queue keeps its stream until its work has ended, and its failure has been reported or
// has nobody left to ask for it. Its tasks may live on, in events and buffers.
#include "runtime/api/sycl/streams.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_BACKLOG = 32, // with more busy closed queues, a new queue first waits briefly
    TRIES = 4,          // how many closed queues each new one examines
};

static const double short_wait_seconds = 0.1;

// LOCK_SYCL_POOLS guards this.
typedef struct pool {
    sycl_stream *idle;
    ferry_sycl_queue *first_closed, *last_closed; // each with a reference
    _Atomic size_t closed_count, extra_backlog;
    ferry_sycl_queue *transfer_queue; // under LOCK_TASKS
} pool;

static struct {
    pool pools[MAX_DEVICES];
    sycl_stream *_Atomic first;
    _Atomic size_t open_queues;
    backoff exit_wait; // shared by all runs of the hook
} streams;

sycl_stream *streams_first(void) {
    return streams.first;
}

bool queues_are_several(void) {
    return streams.open_queues > 1;
}

// Closed queues

static void add_closed(pool *own, ferry_sycl_queue *closed) {
    lock(LOCK_SYCL_POOLS);
    LIST_APPEND(own->first_closed, own->last_closed, closed, next_closed);
    own->closed_count++;
    unlock(LOCK_SYCL_POOLS);
}

static ferry_sycl_queue *take_closed(pool *own) {
    lock(LOCK_SYCL_POOLS);
    ferry_sycl_queue *closed = LIST_POP(own->first_closed, next_closed);
    own->closed_count -= closed != NULL;
    unlock(LOCK_SYCL_POOLS);
    return closed;
}

void stream_give_back(ferry_sycl_queue *closed) {
    closed->is_closed = true;
    streams.open_queues--;
    add_closed(&streams.pools[closed->stream->core->device->index], closed);
}

void stream_exempt_from_drain(sycl_stream *own, bool is_exempt) {
    const ferry_queue *core = own->core;
    if (core->back_end->exempt_from_drain)
        core->back_end->exempt_from_drain(core->stream, is_exempt);
}

// Lost output has been reported, and a driver that is gone is no failure of the work.
static void print_failure(sycl_stream *ended) {
    ferry_status status = stream_finish(ended);
    if (status != FERRY_OK && status != FERRY_ERROR_OUTPUT && status != FERRY_ERROR_NO_DEVICE)
        fprintf(stderr, "ferry: on a queue that is gone: %s\n", last_error());
}

static bool retire(ferry_sycl_queue *closed, bool is_exiting) {
    sycl_stream *own = closed->stream;
    if (!stream_has_reached(own, own->issued))
        return false;
    if (own->core->libc && own->reported < own->finished)
        stream_drain(own);
    if (own->core->error && (closed->references == 1 || is_exiting))
        print_failure(own);
    lock(LOCK_TASKS);
    bool is_unused = !closed->waiting_tasks && !closed->calls && !closed->waiters &&
                     own->finished == own->issued && !own->core->error;
    if (is_unused)
        own->owner = NULL;
    unlock(LOCK_TASKS);
    return is_unused;
}

// Visits the queues round-robin, so that one which never ends delays no other.
static void retire_some(pool *own, size_t tries, bool is_exiting) {
    for (ferry_sycl_queue *closed; tries-- && (closed = take_closed(own));) {
        if (!retire(closed, is_exiting)) {
            add_closed(own, closed);
            continue;
        }
        if (closed->awaited_count)
            stream_exempt_from_drain(closed->stream, false);
        if (closed->stream->spare)
            queue_destroy(closed->stream->spare);
        closed->stream->spare = NULL;
        lock(LOCK_SYCL_POOLS);
        closed->stream->next_idle = own->idle;
        own->idle = closed->stream;
        unlock(LOCK_SYCL_POOLS);
        sycl_queue_release(closed);
    }
}

// Exit and fork

// No failure goes unreported, but nothing waits long for work whose result nobody wants.
static void report_at_exit(void) {
    streams.exit_wait.seconds = short_wait_seconds;
    for (pool *own = streams.pools; own < streams.pools + MAX_DEVICES; own++)
        do
            retire_some(own, own->closed_count, true);
        while (own->closed_count && backoff_wait(&streams.exit_wait));
}
LIFECYCLE_HOOK(EXIT_QUEUES, report_at_exit);

// The parent reports on its own closed queues, and a driver's streams are of no use to the child.
static void reset_in_child(void) {
    for (pool *own = streams.pools; own < streams.pools + MAX_DEVICES; own++)
        *own = (pool){0};
    for (sycl_stream *next = streams.first; next; next = next->next) {
        next->issuing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        if (next->owner) {
            next->owner->calls = running_host_task && running_host_task->queue == next->owner;
            next->owner->waiters = 0;
        }
    }
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, reset_in_child);

// New queues

static ferry_status create_stream(device *target, sycl_stream **created) {
    ferry_queue *core;
    TRY(queue_open(target, NULL, &core));
    sycl_stream *made = *created = malloc(sizeof *made);
    if (!made) {
        queue_destroy(core);
        return out_of_host_memory();
    }
    lock(LOCK_SYCL_POOLS);
    *made = (sycl_stream){core, .issuing = PTHREAD_MUTEX_INITIALIZER, .next = streams.first};
    streams.first = made;
    unlock(LOCK_SYCL_POOLS);
    return FERRY_OK;
}

static sycl_stream *take_idle(pool *own) {
    lock(LOCK_SYCL_POOLS);
    sycl_stream *found = LIST_POP(own->idle, next_idle);
    unlock(LOCK_SYCL_POOLS);
    return found;
}

// A program may open queues faster than the device ends their work. But that work may also be
// waiting for the new queue, so each wait that times out doubles the backlog that is allowed.
static sycl_stream *find_unused(pool *own) {
    for (backoff left = {.seconds = short_wait_seconds};;) {
        retire_some(own, smaller(own->closed_count, TRIES), false);
        sycl_stream *found = take_idle(own);
        if (found || own->closed_count < USUAL_BACKLOG + own->extra_backlog)
            return found;
        if (!backoff_wait(&left))
            own->extra_backlog += own->closed_count;
    }
}

ferry_status stream_take(device *target, ferry_sycl_queue *queue) {
    queue->stream = find_unused(&streams.pools[target->index]);
    if (!queue->stream)
        TRY(create_stream(target, &queue->stream));
    lock(LOCK_TASKS);
    queue->stream->owner = queue;
    unlock(LOCK_TASKS);
    streams.open_queues++;
    return FERRY_OK;
}

// The transfer queue copies only the results of finished tasks, so nothing can block it.
ferry_sycl_queue *queue_for_transfer(ferry_sycl_queue *queue) {
    if (queue->stream->owner == queue)
        return queue;
    device *target = queue->stream->core->device;
    pool *own = &streams.pools[target->index];
    if (own->transfer_queue)
        return own->transfer_queue;
    ferry_sycl_queue *made = calloc(1, sizeof *made);
    if (!made || create_stream(target, &made->stream) != FERRY_OK) {
        free(made);
        return made ? NULL : fail(NULL, "the host is out of memory");
    }
    made->references = 1;
    return own->transfer_queue = made->stream->owner = made;
}
