// Barriers, ballots, shuffles and reductions among fibers. Each completes when all members reach
// the same site. On `cpu`, as on a GPU, that leaves out those that have returned. The lanes of a
// warp also leave those out on `check`, and need only reach an operation of the same kind.
#include "runtime/devices/cpu/fibers.h"

#include <ferry/group.h>

// On `check` a shuffle from an inactive lane gives this, so that code which relies on the value
// fails visibly. On `cpu` it gives zero, as it does in a vector.
static const uint32_t arbitrary_value = 0xdeadbeef;

static bool waits_with(const fiber *other, const fiber *waiting) {
    const fiber_item *own = &waiting->item;
    bool is_alike = own->meets_as_warps && own->reason != YIELD_BARRIER
                        ? other->item.reason == own->reason
                        : other->item.where == own->where;
    return other->state == FIBER_WAITING && is_alike && other->item.members == own->members;
}

static bool excuses_finished(const fiber *waiting) {
    return waiting->scheduler->excuses_finished || waiting->item.meets_as_warps;
}

static bool is_missing(const fiber *other, const fiber *waiting) {
    return !waits_with(other, waiting) &&
           !(other->state == FIBER_FINISHED && excuses_finished(waiting));
}

const fiber *collective_missing(const fiber *waiting) {
    if (waiting->item.reason == YIELD_BARRIER) {
        for (uint32_t i = 0; i < waiting->scheduler->group_items; i++)
            if (is_missing(&waiting->group->fibers[i], waiting))
                return &waiting->group->fibers[i];
        return NULL;
    }
    const fiber *lanes = sub_group_lanes(waiting);
    each_lane(lane, waiting->item.members)
        if (is_missing(&lanes[lane], waiting))
            return &lanes[lane];
    return NULL;
}

static void resume(fiber *waiting) {
    fibers_wake(waiting, FIBER_READY);
    waiting->sub_group->running++;
    waiting->group->waiting--;
}

static void open_barrier(fiber_group *group) {
    uint32_t items = group->fibers->scheduler->group_items;
    group->at_barrier = 0;
    for (uint32_t i = 0; i < items; i++)
        if (group->fibers[i].state == FIBER_WAITING)
            resume(&group->fibers[i]);
}

static bool try_barrier(const fiber *waiting) {
    fiber_group *group = waiting->group;
    if (group->at_barrier < group->live || collective_missing(waiting))
        return false;
    open_barrier(group);
    return true;
}

// Flipping the sign bit orders signed integers as unsigned ones.
static uint32_t combine(uint32_t a, uint32_t b, uint32_t how) {
    uint32_t sign = how & REDUCE_SIGNED ? 1U << 31 : 0;
    bool is_less = (a ^ sign) < (b ^ sign);
    const uint32_t results[] = {[FERRY_ADD] = a + b,
                                [FERRY_MIN] = is_less ? a : b,
                                [FERRY_MAX] = is_less ? b : a,
                                [FERRY_AND] = a & b,
                                [FERRY_OR] = a | b,
                                [FERRY_XOR] = a ^ b};
    return results[smaller(how & ~(uint32_t)REDUCE_SIGNED, FERRY_XOR)];
}

static uint32_t reduce(const fiber *lanes, lane_bits members) {
    const fiber_item *first = &lanes[__builtin_ctzg(members)].item;
    uint32_t total = first->value;
    each_lane(lane, members & (members - 1))
        total = combine(total, lanes[lane].item.value, first->source);
    return total;
}

static void answer(fiber *lanes, lane_bits members, yield_reason reason) {
    uint32_t values[MAX_LANES];
    uint32_t otherwise = reason == YIELD_REDUCE               ? reduce(lanes, members)
                         : lanes->scheduler->excuses_finished ? 0
                                                              : arbitrary_value;
    lane_bits votes = 0;
    each_lane(lane, members) {
        values[lane] = lanes[lane].item.value;
        votes |= (lane_bits)(values[lane] != 0) << lane;
    }
    lanes->sub_group->waiting &= ~members;
    each_lane(lane, members) {
        fiber_item *item = &lanes[lane].item;
        if (reason == YIELD_BALLOT)
            item->members = votes;
        else if (reason == YIELD_SHUFFLE && item->source < MAX_LANES && members >> item->source & 1)
            item->value = values[item->source];
        else
            item->value = otherwise;
        resume(&lanes[lane]);
    }
}

static bool try_lanes(const fiber *waiting) {
    const fiber_sub_group *own = waiting->sub_group;
    lane_bits members = waiting->item.members & ~(excuses_finished(waiting) ? own->finished : 0);
    // A work-item that uses another's group object is not among the members, and stays waiting.
    if ((own->waiting & members) != members || !(members & lane_bit(waiting)) ||
        collective_missing(waiting))
        return false;
    answer(sub_group_lanes(waiting), members, waiting->item.reason);
    return true;
}

static bool wait_for_members(fiber *arrived) {
    arrived->state = FIBER_WAITING;
    arrived->group->waiting++;
    if (arrived->item.reason == YIELD_BARRIER) {
        arrived->group->at_barrier++;
        return try_barrier(arrived);
    }
    arrived->sub_group->waiting |= lane_bit(arrived);
    return try_lanes(arrived);
}

bool collective_join(fiber *arrived) {
    yield_reason reason = arrived->item.reason;
    if (reason == YIELD_TURN || reason == YIELD_SPIN || reason == YIELD_GATHER) {
        fibers_wake(arrived, reason == YIELD_GATHER ? FIBER_GATHERING : FIBER_READY);
        steps_note_turn(arrived);
        return false;
    }
    bool is_step = reason == YIELD_STEP || reason == YIELD_POLL || reason == YIELD_WROTE ||
                   reason == YIELD_ACTIVE;
    arrived->sub_group->running--;
    if (is_step) {
        arrived->state = FIBER_STEPPING;
        arrived->sub_group->stepping |= lane_bit(arrived);
    }
    bool is_last = !is_step && wait_for_members(arrived);
    steps_advance(arrived);
    return is_last;
}

static void note_meeting(const fiber *member) {
    if (member->scheduler->after_late_meeting)
        member->scheduler->after_late_meeting(member);
}

static void stop_waiting_for(const fiber *finished) {
    const fiber *lanes = sub_group_lanes(finished), *other = finished->group->fibers;
    each_lane(lane, finished->sub_group->waiting)
        if (lanes[lane].state == FIBER_WAITING && try_lanes(&lanes[lane]))
            note_meeting(&lanes[lane]);
    if (!finished->group->live || finished->group->at_barrier < finished->group->live)
        return;
    while (other->state != FIBER_WAITING)
        other++;
    if (try_barrier(other))
        note_meeting(other);
}

void collective_leave(fiber *finished) {
    finished->state = FIBER_FINISHED;
    finished->group->live--;
    finished->sub_group->running--;
    finished->sub_group->finished |= lane_bit(finished);
    stop_waiting_for(finished);
    steps_advance(finished);
}

static void answer_those_present(const fiber *waiting) {
    fiber *lanes = sub_group_lanes(waiting);
    lane_bits present = 0;
    each_lane(lane, waiting->sub_group->waiting)
        present |= (lane_bits)waits_with(&lanes[lane], waiting) << lane;
    answer(lanes, present, waiting->item.reason);
}

void collective_release(fiber_group *group) {
    if (group->at_barrier == group->waiting) {
        open_barrier(group);
        return;
    }
    for (uint32_t i = 0; i < group->fibers->scheduler->group_items; i++)
        if (group->fibers[i].sub_group->waiting & lane_bit(&group->fibers[i]))
            answer_those_present(&group->fibers[i]);
}

void collective_gather(fiber *first) {
    fiber *lanes = sub_group_lanes(first);
    uint64_t count = smaller(first->scheduler->lanes, first->scheduler->group_items - lanes->index);
    lane_bits members = 0;
    for (uint32_t i = 0; i < count; i++)
        if (lanes[i].state == FIBER_GATHERING && lanes[i].item.where == first->item.where)
            members |= (lane_bits)1 << i;
    each_lane(lane, members) {
        lanes[lane].item.members = members;
        lanes[lane].state = FIBER_READY;
    }
}
