// Defines the functions that passes/tangles.c calls to track which lanes took the same path.
// `entered` is a rewritten function's own variable for the lanes that called it together.
#include "device/groups/group.h"

_Static_assert(sizeof(lane_mask) <= MAX_MASK_BYTES, "the compiler must leave room for a mask");

void __ferry_tangle_enter(lane_mask *entered) {
    __ferry_require_whole_group();
    *entered = sub_group().lanes & ~own_state()->outside_tangle;
}

void __ferry_tangle_select(const lane_mask *entered, bool goes_next) {
    own_state()->outside_tangle = ~__ferry_ballot(*entered, goes_next);
}

bool __ferry_tangle_any(const lane_mask *entered, bool repeats) {
    return (__ferry_ballot(*entered, repeats) & *entered) != 0;
}

// The members keep their ranks, and no longer wait for lanes that have gone another way.
void __ferry_tangle_mask(group *members) {
    if (members->shape != WORK_GROUP)
        members->lanes &= ~own_state()->outside_tangle;
}

// The members get new ranks, so that their values combine without gaps. A whole sub-group keeps its
// shape, and with it the order in which they do.
void __ferry_tangle_narrow(group *members) {
    if (members->shape != WORK_GROUP && members->lanes & own_state()->outside_tangle)
        ferry_tangle_group_((ferry_group *)members);
}

void __ferry_tangle_leave(const lane_mask *entered) {
    own_state()->outside_tangle = ~*entered;
}
