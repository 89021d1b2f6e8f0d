#include "runtime/devices/cpu/job.h"

#include "runtime/base/processor.h"

#include <stdio.h>

enum {
    MAX_CHUNKS = 32,
    // A thread claims as many chunks as it expects to run in this many ticks, which is a few
    // microseconds. The first chunks may be the cheap ones, so a claim is at most so many times as
    // large as the last.
    CLAIM_TICKS = 8000,
    MAX_GROWTH = 8,
};

void job_start(job *self, const command *work, uint64_t turn, unsigned threads) {
    uint64_t units = larger(work->units, 1), shares = smaller(units, larger(threads, 1));
    // With one chunk, a pool of one thread never runs two units at once.
    ticket next = {turn, shares, threads == 1 ? 1 : smaller(divide_up(units, shares), MAX_CHUNKS)};
    self->work = work;
    atomic_store_explicit(&self->fault, FERRY_OK, memory_order_relaxed);
    atomic_store_explicit(&self->running, next.turn, memory_order_relaxed);
    atomic_store_explicit(&self->latest, next, memory_order_release);
}

static share_state in_turn(share_state state, ticket held) {
    return state.turn == held.turn ? state : (share_state){.turn = held.turn};
}

static share_state state_of(const job *self, ticket held, unsigned index) {
    return in_turn(self->shares[index].state, held);
}

// Returns how many chunks it has claimed, from `*first` on. If the job goes on to another command
// after the ticket has been checked, this share has changed too, and the exchange fails.
static unsigned claim(job *self, ticket held, share *part, unsigned most, unsigned *first) {
    for (share_state seen = part->state;;) {
        share_state next = in_turn(seen, held);
        *first = next.claimed;
        unsigned count = (unsigned)smaller(most, held.chunks - *first);
        if (!count || atomic_load(&self->latest).turn != held.turn)
            return 0;
        next.claimed += count;
        if (atomic_compare_exchange_weak(&part->state, &seen, next))
            return count;
    }
}

static void mark_done(share *part, unsigned count) {
    share_state seen = part->state, next;
    do {
        next = seen;
        next.done += count;
    } while (!atomic_compare_exchange_weak(&part->state, &seen, next));
}

// Returns where a part starts when `total` is divided evenly, with the larger parts first.
static uint64_t start_of(uint64_t part, uint64_t parts, uint64_t total) {
    return part * (total / parts) + smaller(part, total % parts);
}

// An OpenMP region's threads read this while they wait for a lock.
static void end_waits_for_locks(const command *work) {
    uint32_t *reason = work->kind == RUN_KERNEL ? work->args.header.stop_reason : NULL;
    if (reason)
        __atomic_compare_exchange_n(reason, &(uint32_t){STOP_NONE}, STOP_FAULTED, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void run_chunks(job *self, ticket held, unsigned index, unsigned first, unsigned count) {
    uint64_t base = start_of(index, held.shares, self->work->units),
             units = start_of(index + 1, held.shares, self->work->units) - base,
             start = start_of(first, held.chunks, units),
             end = start_of(first + count, held.chunks, units);
    if (start == end || self->fault != FERRY_OK)
        return;
    ferry_status status = command_run(self->work, base + start, end - start), none = FERRY_OK;
    if (status != FERRY_OK && atomic_compare_exchange_strong(&self->fault, &none, status)) {
        snprintf(self->message, sizeof self->message, "%s", last_error());
        end_waits_for_locks(self->work);
    }
}

void job_run_share(job *self, ticket held, unsigned index) {
    share *part = &self->shares[index];
    unsigned done = 0, first;
    for (unsigned count = 1; (count = claim(self, held, part, count, &first));) {
        uint64_t start = processor_ticks();
        run_chunks(self, held, index, first, count);
        done += count;
        if (first + count == held.chunks)
            break;
        uint64_t ticks = larger(processor_ticks() - start, CLAIM_TICKS / MAX_GROWTH);
        count = (unsigned)larger((uint64_t)count * CLAIM_TICKS / ticks, 1);
    }
    if (done)
        mark_done(part, done);
}

bool job_is_untouched(const job *self, ticket held, unsigned index) {
    return state_of(self, held, index).claimed == 0;
}

bool job_has_unclaimed(const job *self, ticket held) {
    for (unsigned i = 0; i < held.shares; i++)
        if (state_of(self, held, i).claimed < held.chunks)
            return true;
    return false;
}

bool job_is_running(const job *self, ticket held) {
    return held.shares && self->running == held.turn;
}

bool job_is_done(const job *self, ticket held) {
    for (unsigned i = 0; i < held.shares; i++)
        if (state_of(self, held, i).done < held.chunks)
            return false;
    return true;
}

bool job_end(job *self, ticket held) {
    uint64_t turn = held.turn;
    return job_is_done(self, held) && atomic_compare_exchange_strong(&self->running, &turn, 0);
}
