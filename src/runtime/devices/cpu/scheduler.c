#include "runtime/devices/cpu/scheduler.h"
#include "runtime/base/lifecycle.h"
#include "runtime/base/processor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Times are in the units of processor_ticks().
enum {
    // After its own share, a thread lets the others finish theirs before it steals. Stealing moves
    // cache lines, and most of the time they are about to finish.
    GRACE_TICKS = 5000,
    // A thread spins before it sleeps, since waking it takes tens of microseconds. Once it is no
    // longer eager, it offers its processor to other threads after each round.
    ROUND_TICKS = 20000,
    EAGER_TICKS = 2 * ROUND_TICKS,
    SPIN_TICKS = 128 * ROUND_TICKS,
};

thread_pool pool;

// Spinning and sleeping

static bool spin_briefly(watch which, uint64_t ticks) {
    for (uint64_t start = processor_ticks(); !has_changed(which); processor_pause())
        if (processor_ticks() - start > ticks)
            return false;
    return true;
}

// Returns whether another thread has taken the processor meanwhile.
static bool give_way(void) {
    uint64_t start = processor_ticks();
    sched_yield();
    return processor_ticks() - start > ROUND_TICKS / 2;
}

// A thread that shares its processor, as with one of libomp's, yields without delay.
bool spin_for_change(watch often, watch seldom) {
    static _Thread_local bool is_crowded;
    uint64_t start = processor_ticks(), spent = 0;
    for (; spent < SPIN_TICKS; spent = processor_ticks() - start) {
        if (spin_briefly(often, is_crowded ? 0 : ROUND_TICKS) || has_changed(seldom))
            return true;
        if (is_crowded || spent >= EAGER_TICKS)
            is_crowded = give_way();
    }
    return false;
}

void sleep_in(dormitory *room, double deadline) {
    room->is_occupied = true;
    if (isinf(deadline))
        wait_unlocked(&room->alarm, LOCK_SCHEDULER);
    else
        wait_unlocked_until(&room->alarm, LOCK_SCHEDULER, deadline);
}

static void wake(dormitory *room) {
    if (room->is_occupied)
        wake_all(&room->alarm);
    room->is_occupied = false;
}

// The lock orders the writers, and a plain store does not stall for the readers' caches.
static uint64_t count_up(_Atomic uint64_t *counter) {
    uint64_t next = atomic_load_explicit(counter, memory_order_relaxed) + 1;
    atomic_store_explicit(counter, next, memory_order_release);
    return next;
}

void wait_for_change(double deadline) {
    watch changes = start_watching(&pool.changes);
    unlock(LOCK_SCHEDULER);
    spin_for_change(changes, start_watching(NULL));
    lock(LOCK_SCHEDULER);
    while (!has_changed(changes) && seconds_now() < deadline)
        sleep_in(&pool.waiting, deadline);
}

// Moving the streams on

static command *oldest(cpu_stream *stream) {
    return &stream->first->work;
}

static void finish_oldest(cpu_stream *stream) {
    queued_command *done = LIST_POP(stream->first, next);
    LIST_PUSH(stream->unused, done, next);
    stream->is_moving = backlog(stream) >= USUAL_COMMANDS || (stream->is_moving && stream->first);
    stream->is_stuck = false;
    stream->finished++;
}

void cpu_event_release(cpu_event *event) {
    if (--event->references == 0)
        free(event);
}

static void set_fault(cpu_stream *stream, ferry_status status, const char *message) {
    if (stream->fault == FERRY_OK) {
        snprintf(stream->message, sizeof stream->message, "%s", message);
        stream->fault = status;
    }
}

static void start_command(cpu_stream *stream) {
    job_start(&stream->job, oldest(stream), pool.turns + 1, pool.threads);
    stream->is_started = true;
    cpu_stream *sole = pool.active == stream && !stream->next ? stream : NULL;
    if (pool.sole != sole)
        pool.sole = sole;
    count_up(&pool.turns);
    if (!sole || oldest(stream)->units > 1) {
        count_up(&pool.announcements);
        wake(&pool.helpers);
    }
    wake(&pool.scout);
    wake(&pool.monitor);
}

// Finishes the oldest command if it needs no thread. Otherwise it starts it, or leaves it waiting.
static bool finish_at_once(cpu_stream *stream) {
    command *work = oldest(stream);
    if (work->kind == PASS_EVENT) {
        *work->event = (cpu_event){work->event->references, NULL, stream->fault, seconds_now()};
    } else if (work->kind == AWAIT_EVENT) {
        if (work->event->stream)
            return false;
        if (work->event->fault != FERRY_OK)
            set_fault(stream, work->event->fault,
                      "work on another queue, which this one waited for, failed");
    } else {
        if (!stream->is_started && stream->fault == FERRY_OK)
            start_command(stream);
        return !stream->is_started;
    }
    cpu_event_release(work->event);
    return true;
}

void advance_streams(void) {
    for (bool moved = true; moved;) {
        moved = false;
        for (cpu_stream **link = &pool.active; *link;) {
            cpu_stream *stream = *link;
            for (; stream->finished < stream->submitted && finish_at_once(stream); moved = true)
                finish_oldest(stream);
            if (stream->finished == stream->submitted)
                *link = stream->next;
            else
                link = &stream->next;
        }
    }
    count_up(&pool.changes);
    wake(&pool.waiting);
}

void end_command(cpu_stream *stream) {
    if (stream->job.fault != FERRY_OK)
        set_fault(stream, stream->job.fault, stream->job.message);
    stream->is_started = false;
    finish_oldest(stream);
    advance_streams();
}

// Working on a command

bool needs_help(const cpu_stream *stream) {
    return stream->is_started && job_has_unclaimed(&stream->job, stream->job.latest);
}

// Only the leader polls the shares, so that the workers write to no line but their own.
static bool poll_shares(const job *shared, ticket held, uint64_t ticks) {
    for (uint64_t start = processor_ticks();
         job_is_running(shared, held) && !job_is_done(shared, held); processor_pause())
        if (processor_ticks() - start > ticks)
            return false;
    return true;
}

// A worker learns that the command has ended from the announcement of the next, if one comes soon.
static bool ends_within_grace(const job *shared, ticket held, unsigned own, watch next) {
    if (own == LEADER)
        return poll_shares(shared, held, GRACE_TICKS);
    if (held.shares > 1)
        spin_briefly(next, GRACE_TICKS);
    return atomic_load(&shared->latest).turn != held.turn || !job_is_running(shared, held);
}

// Each thread looks at all shares after its last chunk, so the last of them finds the job done.
bool work_on(job *shared, ticket held, unsigned own) {
    watch next = start_watching(&pool.announcements);
    if (own < held.shares)
        job_run_share(shared, held, own);
    if (!ends_within_grace(shared, held, own, next)) {
        for (unsigned i = 1; i <= held.shares; i++)
            job_run_share(shared, held, (own + i) % held.shares);
        if (own == LEADER)
            poll_shares(shared, held, EAGER_TICKS);
    } else if (own != LEADER) {
        return false;
    }
    return job_end(shared, held);
}

void lead_command(cpu_stream *stream) {
    ticket held = stream->job.latest;
    unlock(LOCK_SCHEDULER);
    bool has_ended = work_on(&stream->job, held, LEADER);
    lock(LOCK_SCHEDULER);
    if (has_ended)
        end_command(stream);
}

// The child has no workers, and what they were doing is half done.
static void reset_in_child(void) {
    pool.workers = pool.waiters = 0;
    pool.has_monitor = false;
    pool.waiting = pool.scout = pool.helpers = pool.monitor = (dormitory){0};
    for (cpu_stream *stream = pool.active; stream; stream = stream->next) {
        set_fault(stream, FERRY_ERROR_FAULT, "the process forked while this queue still had work");
        stream->is_started = false;
        stream->job.latest = (ticket){0};
    }
    advance_streams();
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, reset_in_child);
