// Decides whether one access happens before another.
//
// Barriers and the meetings of lanes are followed exactly. Vector clocks for atomics would grow
// with the launch, so two times stand in for them: an access precedes a work-item's present if its
// author has released since, and the work-item has acquired from a release that came later than it.
// That misses a race under two different locks, but no correct program fails it.
#include "runtime/devices/check/check.h"

#include <stdlib.h>

enum { TO_DEVICE, TO_GROUP };

// The times before which a group's accesses have been released. It outlives the group.
typedef struct publication {
    uint64_t all;     // to the device, from behind a barrier
    uint64_t relayed; // to the device, by a member that had acquired them within the group
    struct {
        uint64_t time : 63, reaches_device : 1;
    } items[];
} publication;

static knowledge *knowledge_of(const fiber *member) {
    return &resident_of(member)->items[member->index].knows;
}

static uint64_t *lane_syncs_of(const fiber *member) {
    uint64_t *all = resident_of(member)->lane_syncs;
    return all ? all + (size_t)member->index * member->crew->lanes : NULL;
}

bool order_precedes(stamp access) {
    const checked_launch *launch = checker.launch;
    const fiber *me = launch->workers.current;
    uint64_t time = time_of(access), group = (uint64_t)access.who >> launch->index_bits;
    uint32_t index = access.who & ((1U << launch->index_bits) - 1), lanes = launch->workers.lanes;
    bool is_own_group = group == me->group->number;
    if (is_own_group && time < resident_of(me)->last_barrier)
        return true;
    if (is_own_group && lane_syncs_of(me) && index / lanes == me->index / lanes &&
        time < lane_syncs_of(me)[index % lanes])
        return true;
    const publication *released = launch->publications ? launch->publications[group] : NULL;
    if (!released || time >= knowledge_of(me)->acquired)
        return false;
    return time < released->all ||
           (time < released->items[index].time &&
            (is_own_group || released->items[index].reaches_device || time < released->relayed));
}

static void learn(knowledge *known, const knowledge *other) {
    known->acquired = larger(known->acquired, other->acquired);
    known->observed = larger(known->observed, other->observed);
    known->fenced[TO_DEVICE] = larger(known->fenced[TO_DEVICE], other->fenced[TO_DEVICE]);
    known->fenced[TO_GROUP] = larger(known->fenced[TO_GROUP], other->fenced[TO_GROUP]);
}

void order_barrier(fiber_group *group) {
    resident *members = group->context;
    members->last_barrier = ++checker.now;
    if (!checker.launch->publications)
        return;
    knowledge joint = {0};
    for (uint32_t i = 0; i < checker.launch->workers.group_items; i++)
        learn(&joint, &members->items[i].knows);
    for (uint32_t i = 0; i < checker.launch->workers.group_items; i++)
        members->items[i].knows = joint;
}

void order_lanes(const fiber *last) {
    const crew *workers = last->crew;
    resident *group = resident_of(last);
    if (!group->lane_syncs)
        group->lane_syncs = calloc((size_t)workers->group_items * workers->lanes, sizeof(uint64_t));
    if (!group->lane_syncs) {
        checker.launch->status = out_of_host_memory();
        return;
    }
    const fiber *lanes = first_of_sub_group(last);
    uint64_t syncs[MAX_LANES] = {0};
    knowledge joint = {0};
    checker.now++;
    each_lane(lane, last->item.members) {
        for (uint32_t i = 0; i < workers->lanes; i++)
            syncs[i] = larger(syncs[i], lane_syncs_of(&lanes[lane])[i]);
        syncs[lane] = checker.now;
        learn(&joint, knowledge_of(&lanes[lane]));
    }
    each_lane(lane, last->item.members) {
        for (uint32_t i = 0; i < workers->lanes; i++)
            lane_syncs_of(&lanes[lane])[i] = syncs[i];
        *knowledge_of(&lanes[lane]) = joint;
    }
}

static publication *own_publication(void) {
    checked_launch *launch = checker.launch;
    if (!launch->publications)
        launch->publications = (publication **)calloc(launch->group_count, sizeof(publication *));
    if (!launch->publications)
        report_no_memory();
    publication **own = &launch->publications[launch->workers.current->group->number];
    if (!*own)
        *own = calloc(1, sizeof **own + launch->workers.group_items * sizeof *(*own)->items);
    if (!*own)
        report_no_memory();
    return *own;
}

// Releases all that precedes the running work-item's present, and returns the new time.
static uint64_t release(bool reaches_device) {
    const fiber *me = checker.launch->workers.current;
    publication *own = own_publication();
    const uint64_t *syncs = lane_syncs_of(me);
    uint32_t first = first_of_sub_group(me)->index;
    for (uint32_t i = first; syncs && i < smaller(first + me->crew->lanes, me->crew->group_items);
         i++) {
        own->items[i].time = larger(own->items[i].time, syncs[i - first]) & INT64_MAX;
        own->items[i].reaches_device |= reaches_device && syncs[i - first] >= checker.launch->since;
    }
    own->items[me->index].time = ++checker.now & INT64_MAX;
    own->items[me->index].reaches_device |= reaches_device;
    if (reaches_device) {
        own->all = resident_of(me)->last_barrier;
        own->relayed = larger(own->relayed, knowledge_of(me)->acquired);
    }
    return checker.now;
}

void order_fence(const site *where) {
    knowledge *known = knowledge_of(checker.launch->workers.current);
    bool reaches_device = !(where->access & ACCESS_GROUP_SCOPE);
    if (where->access & ACCESS_ACQUIRES)
        known->acquired = larger(known->acquired, known->observed);
    if (where->access & ACCESS_RELEASES) {
        known->fenced[TO_GROUP] = release(reaches_device);
        known->fenced[TO_DEVICE] = reaches_device ? checker.now : known->fenced[TO_DEVICE];
    }
}

void order_observe(const site *where, const releases *variable) {
    const fiber *me = checker.launch->workers.current;
    knowledge *known = knowledge_of(me);
    uint64_t time = larger(where->access & ACCESS_GROUP_SCOPE ? 0 : variable->to_device,
                           variable->group == me->group->number ? variable->to_group : 0);
    known->observed = larger(known->observed, time);
    if (where->access & ACCESS_ACQUIRES)
        known->acquired = larger(known->acquired, time);
}

bool order_would_publish(const site *where) {
    return where->access & ACCESS_RELEASES ||
           knowledge_of(checker.launch->workers.current)->fenced[TO_GROUP];
}

void order_publish(const site *where, releases *variable) {
    const fiber *me = checker.launch->workers.current;
    const uint64_t *fenced = knowledge_of(me)->fenced;
    bool reaches_device = !(where->access & ACCESS_GROUP_SCOPE);
    uint64_t own = where->access & ACCESS_RELEASES ? release(reaches_device) : 0;
    if (reaches_device)
        variable->to_device = larger(variable->to_device, larger(own, fenced[TO_DEVICE]));
    variable->to_group = larger(variable->to_group, larger(own, fenced[TO_GROUP]));
    variable->group = me->group->number;
}
