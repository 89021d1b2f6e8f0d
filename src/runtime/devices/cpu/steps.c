// Keeps the fibers of a sub-group in step, at the places that compiler/passes/lockstep.c has
// chosen.
//
// When no lane can run, those at the earliest place go on together, so lanes that have parted meet
// again. But those may be spinning on a lane that is ahead of them, which then gets a turn too.
#include "runtime/devices/cpu/fibers.h"

// Lanes count as spinning after a few polls with no write in between, or after many polls, or after
// a great many turns in a loop that the compiler has not taken for a spin loop.
enum { MAX_IDLE_POLLS = 64, MAX_POLLS = 4096, PATIENCE = 1 << 20 };

// A lane that is inside a call is behind all that have returned from it.
static uint64_t place_of(const fiber *stepping) {
    return (uint64_t)~stepping->item.depth << 32 | stepping->item.position;
}

static lane_bits furthest_behind(const fiber *lanes) {
    lane_bits found = 0;
    uint64_t earliest = UINT64_MAX;
    each_lane(lane, lanes->sub_group->stepping) {
        uint64_t place = place_of(&lanes[lane]);
        if (place <= earliest)
            found = (place == earliest ? found : 0) | (lane_bits)1 << lane;
        earliest = smaller(earliest, place);
    }
    return found;
}

// Wakes the lanes that are furthest behind, and returns the kind of their step. They run at
// once, since they may hold a lock on which the rest of the group would spin.
static yield_reason wake_earliest(fiber *lanes) {
    fiber_sub_group *own = lanes->sub_group;
    lane_bits woken = furthest_behind(lanes);
    own->stepping &= ~woken;
    own->running += (uint32_t)__builtin_popcountg(woken);
    for (lane_bits rest = woken; rest;) {
        int last = MAX_LANES - 1 - __builtin_clzg(rest);
        lanes[last].item.members = woken;
        fibers_wake_first(&lanes[last]);
        rest ^= (lane_bits)1 << last;
    }
    return lanes[__builtin_ctzg(woken)].item.reason;
}

// Lanes that have been found to spin let the others go on at each poll, until all meet again.
static void lose_patience(fiber *lanes, uint32_t amount) {
    fiber_sub_group *own = lanes->sub_group;
    own->impatience += amount;
    if (own->impatience < PATIENCE)
        return;
    own->impatience = 0;
    while (own->stepping && wake_earliest(lanes) == YIELD_POLL)
        ;
}

void steps_advance(const fiber *member) {
    fiber_sub_group *own = member->sub_group;
    if (own->running || !own->stepping)
        return;
    yield_reason step = wake_earliest(sub_group_lanes(member));
    if (!own->stepping)
        own->impatience = own->idle_polls = 0;
    else if (step == YIELD_WROTE)
        own->idle_polls = 0;
    else if (step == YIELD_POLL)
        lose_patience(sub_group_lanes(member),
                      ++own->idle_polls < MAX_IDLE_POLLS ? PATIENCE / MAX_POLLS : PATIENCE);
}

void steps_note_turn(const fiber *member) {
    if (member->sub_group->stepping)
        lose_patience(sub_group_lanes(member), member->item.reason == YIELD_SPIN ? PATIENCE : 1);
}
