// The host is one timeline, since its threads may synchronize in ways that Ferry cannot see. What
// any of them has waited for precedes all that is submitted later.
//
// Kernels can also synchronize through atomics, with each other and with the host. A command whose
// signal another queue may have seen is *settled*, and from then on counts as ordered with all.
// Both rules can hide a race, but neither invents one.
#include "runtime/devices/check/queues.h"

#include "runtime/base/lifecycle.h"

#include <stdio.h>

// An older command counts as ordered with all.
enum { HISTORY = 8192 };

typedef struct past_command {
    uint32_t serial, timeline, horizon;
    vector_clock before;
    command_origin origin;
} past_command;

// LOCK_CHECK guards this.
static struct {
    uint32_t latest;
    atomic_uint streams;
    _Atomic uint64_t host_version;
    unsigned users[TIMELINES];
    vector_clock host, settled, timelines[TIMELINES];
    past_command commands[HISTORY];
} history;

void queues_join(vector_clock *known, const vector_clock *other) {
    for (unsigned i = 0; i < TIMELINES; i++)
        known->serials[i] = (uint32_t)larger(known->serials[i], other->serials[i]);
}

static bool covers(const vector_clock *known, const past_command *any) {
    return known->serials[any->timeline] >= any->serial;
}

static const past_command *find_command(uint32_t serial) {
    const past_command *found = &history.commands[serial % HISTORY];
    return found->serial == serial ? found : NULL;
}

unsigned queues_open(void) {
    unsigned timeline = 0;
    lock(LOCK_CHECK);
    for (unsigned i = 0; i < TIMELINES; i++)
        timeline = history.users[i] < history.users[timeline] ? i : timeline;
    history.users[timeline]++;
    history.streams++;
    unlock(LOCK_CHECK);
    return timeline;
}

void queues_close(unsigned timeline) {
    lock(LOCK_CHECK);
    history.users[timeline]--;
    history.streams--;
    unlock(LOCK_CHECK);
}

bool queues_are_open_together(void) {
    return history.streams > 1;
}

static uint32_t horizon_of(const vector_clock *known) {
    uint32_t horizon = history.latest;
    for (unsigned i = 0; i < TIMELINES; i++)
        if (known->serials[i] < history.timelines[i].serials[i])
            horizon = (uint32_t)smaller(horizon, known->serials[i]);
    return horizon;
}

uint32_t queues_submit(unsigned timeline, const char *name, const check_description *image) {
    lock(LOCK_CHECK);
    vector_clock *own = &history.timelines[timeline];
    queues_join(own, &history.host);
    uint32_t horizon = horizon_of(own), serial = ++history.latest;
    past_command *added = &history.commands[serial % HISTORY];
    *added = (past_command){serial, timeline, horizon, *own, {.image = image}};
    snprintf(added->origin.name, sizeof added->origin.name, "%s", name);
    own->serials[timeline] = serial;
    unlock(LOCK_CHECK);
    return serial;
}

vector_clock queues_clock(unsigned timeline) {
    lock(LOCK_CHECK);
    vector_clock now = history.timelines[timeline];
    unlock(LOCK_CHECK);
    return now;
}

void queues_await(unsigned timeline, const vector_clock *event) {
    lock(LOCK_CHECK);
    queues_join(&history.timelines[timeline], event);
    unlock(LOCK_CHECK);
}

bool queues_add_command(uint32_t serial, vector_clock *known) {
    lock(LOCK_CHECK);
    const past_command *found = serial ? find_command(serial) : NULL;
    if (found) {
        queues_join(known, &found->before);
        known->serials[found->timeline] = (uint32_t)larger(known->serials[found->timeline], serial);
    }
    unlock(LOCK_CHECK);
    return found != NULL;
}

bool queues_is_covered(unsigned timeline, const vector_clock *known) {
    lock(LOCK_CHECK);
    bool is_covered = history.timelines[timeline].serials[timeline] <=
                      larger(known->serials[timeline], history.host.serials[timeline]);
    unlock(LOCK_CHECK);
    return is_covered;
}

void queues_tell_host(const vector_clock *over) {
    lock(LOCK_CHECK);
    queues_join(&history.host, over);
    history.host_version++;
    unlock(LOCK_CHECK);
}

void queues_forget_image(const check_description *image) {
    lock(LOCK_CHECK);
    for (size_t i = 0; i < smaller(history.latest + 1, HISTORY); i++)
        if (history.commands[i].origin.image == image)
            history.commands[i].serial = 0;
    unlock(LOCK_CHECK);
}

void queues_begin(actor *self, const command *work, atomic_bool *has_ended) {
    uint32_t serial = work->args.header.serial;
    lock(LOCK_CHECK);
    const past_command *own = find_command(serial);
    *self = (actor){work->kernel.name, serial, own ? own->horizon : serial - 1,
                    .has_ended = has_ended, .id = ++checker.now};
    unlock(LOCK_CHECK);
}

bool queues_find_unordered(const actor *self, uint32_t serial, command_origin *other) {
    lock(LOCK_CHECK);
    const past_command *a = find_command(self->serial), *b = find_command(serial);
    bool is_unordered = a && b && !covers(&a->before, b) && !covers(&b->before, a) &&
                        !covers(&history.settled, a) && !covers(&history.settled, b);
    if (is_unordered)
        *other = b->origin;
    unlock(LOCK_CHECK);
    return is_unordered;
}

bool queues_seem_ordered(actor *self, uint32_t serial) {
    struct relation *known = &self->relations[serial % REMEMBERED];
    if (known->serial != serial) {
        known->serial = serial;
        known->is_ordered = !queues_find_unordered(self, serial, &(command_origin){0});
    }
    return known->is_ordered;
}

static void settle_all(void) {
    for (unsigned i = 0; i < TIMELINES; i++)
        queues_join(&history.settled, &history.timelines[i]);
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, settle_all);

// A signal is a command's serial number, doubled. If it is odd, the command has released its own
// accesses. Otherwise the signal only shows that the commands before it are over.
static void settle(uint64_t signal) {
    const past_command *sender = find_command((uint32_t)(signal / 2));
    if (!sender) {
        settle_all();
        return;
    }
    queues_join(&history.settled, &sender->before);
    if (signal % 2 && !covers(&history.settled, sender))
        history.settled.serials[sender->timeline] = sender->serial;
}

static bool may_be_news(const actor *self, uint64_t signal) {
    return signal / 2 > self->horizon && signal / 2 != self->serial;
}

static void hear(const actor *self, uint64_t signal) {
    const past_command *own = find_command(self->serial),
                       *sender = find_command((uint32_t)(signal / 2));
    if (may_be_news(self, signal) && (!own || !sender || !covers(&own->before, sender)))
        settle(signal);
}

// A region keeps only its latest signal, so the one that is replaced counts as seen.
void queues_signal(actor *self, region *object, bool releases) {
    uint64_t signal = (uint64_t)self->serial * 2 + releases,
             sent = object->is_host_visible ? self->told_host : object->signal;
    if (sent == signal || sent == (signal | 1))
        return;
    lock(LOCK_CHECK);
    if (object->is_host_visible) {
        settle(self->told_host = signal);
    } else if (object->signal != (signal | 1)) {
        hear(self, object->signal);
        object->signal = signal;
    }
    unlock(LOCK_CHECK);
}

void queues_listen(actor *self, const region *object) {
    uint64_t signal = object->signal;
    if (object->is_host_visible ? self->heard_host == history.host_version
                                : !may_be_news(self, signal) || signal == self->heard)
        return;
    lock(LOCK_CHECK);
    if (object->is_host_visible) {
        self->heard_host = history.host_version;
        queues_join(&history.settled, &history.host);
    } else {
        hear(self, self->heard = signal);
    }
    unlock(LOCK_CHECK);
}
