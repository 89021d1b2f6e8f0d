// Implements warps of 32 lanes. A wider sub-group holds several, each of which sees only its own.
#include "device/groups/group.h"
#include "device/libc/libc.h"

#include <cuda/detail/library.h>

enum { WARP_SIZE = 32, LAST_LANE = WARP_SIZE - 1, SEGMENT_SHIFT = 8 };

unsigned ferry_op_lane_(void) {
    return item_number() % WARP_SIZE;
}

INLINE uint32_t warp_start(void) {
    return own_lane() / WARP_SIZE * WARP_SIZE;
}

// A mask may name lanes beyond the end of the group.
INLINE lane_mask lanes_of(uint32_t members) {
    ferry_meet_as_warps_();
    return (lane_mask)members << warp_start() & sub_group().lanes;
}

unsigned ferry_warp_active_(void) {
    return (uint32_t)(__ferry_active_lanes() >> warp_start());
}

// This is what the calls of one warp have gone on without, since the latest barrier.
typedef struct misses {
    uint32_t missed;      // the lanes that a mask has named in vain
    uint32_t ahead, kind; // the lanes and the kind of the latest call that missed a further lane
} misses;

static LOCAL_VARIABLE misses warp_misses[MAX_GROUP_SIZE / WARP_SIZE];

INLINE volatile LOCAL misses *own_misses(void) {
    return &warp_misses[item_number() / WARP_SIZE];
}

// Where lanes run in step, passes/split_warps.c calls this at the start of a kernel and after each
// barrier, and the next before each operation with a mask.
void __ferry_start_meetings(void) {
    own_misses()->missed = 0;
}

// A lane that is absent has usually returned or is about to, which no hardware tells. But it should
// have met a lane that went on without it if it later misses that lane in turn, or names it in a
// call of the same kind.
void __ferry_check_meeting(unsigned members, unsigned kind) {
    volatile LOCAL misses *warp = own_misses();
    uint32_t active = ferry_warp_active_(), missed = warp->missed,
             absent = (uint32_t)(lanes_of(members) >> warp_start()) & ~active;
    if (missed >> ferry_op_lane_() & 1 && warp->ahead & (warp->kind == kind ? members : absent))
        __ferry_stop("the lanes of a warp function's mask reach it on different sides of a branch",
                     "this device runs them in step, so move the call out of the branch", "", 0);
    if (!(absent & ~missed))
        return;
    warp->ahead = active;
    warp->kind = kind;
    __scoped_atomic_fetch_or(&warp->missed, absent, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

void ferry_warp_sync_(unsigned members) {
    __ferry_sync_lanes(lanes_of(members));
}

unsigned ferry_warp_ballot_(unsigned members, int predicate) {
    return (uint32_t)(__ferry_ballot(lanes_of(members), predicate) >> warp_start()) & members;
}

// Only those who vote count, since some members may have returned.
int ferry_warp_vote_(unsigned members, int predicate, int how) {
    if (how == FERRY_VOTE_ANY_)
        return ferry_warp_ballot_(members, predicate) != 0;
    bool all_agree = ferry_warp_ballot_(members, !predicate) == 0;
    return how == FERRY_VOTE_ALL_ ? all_agree
                                  : all_agree | (ferry_warp_ballot_(members, predicate) == 0);
}

INLINE int wanted_lane(int how, uint32_t operand, uint32_t bounds) {
    int lane = (int)ferry_op_lane_(), other = (int)(operand & LAST_LANE),
        segment = (int)(bounds >> SEGMENT_SHIFT & LAST_LANE);
    return how == FERRY_FROM_BELOW_     ? lane - other
           : how == FERRY_FROM_ABOVE_   ? lane + other
           : how == FERRY_FROM_FLIPPED_ ? lane ^ other
                                        : (lane & segment) | (other & ~segment);
}

int ferry_op_has_source_(int how, unsigned operand, unsigned bounds) {
    uint32_t segment = bounds >> SEGMENT_SHIFT & LAST_LANE;
    int limit = (int)((ferry_op_lane_() & segment) | (bounds & LAST_LANE & ~segment)),
        wanted = wanted_lane(how, operand, bounds);
    return how == FERRY_FROM_BELOW_ ? wanted >= limit : wanted <= limit;
}

unsigned ferry_warp_shuffle_(unsigned members, unsigned value, int how, unsigned operand,
                             unsigned bounds) {
    uint32_t source = ferry_op_has_source_(how, operand, bounds)
                          ? (uint32_t)wanted_lane(how, operand, bounds)
                          : ferry_op_lane_();
    return __ferry_shuffle(lanes_of(members), value, FERRY_SHUFFLE_, warp_start() + source);
}

INLINE uint32_t value_of(uint32_t members, uint32_t value, uint32_t lane) {
    return ferry_warp_shuffle_(members, value, FERRY_FROM_LANE_, lane, LAST_LANE);
}

// Each round finds the lanes that have the value of the first one that is left.
unsigned ferry_warp_match_32_(unsigned members, unsigned value) {
    uint32_t found = 0;
#pragma nounroll
    for (uint32_t left = ferry_warp_ballot_(members, true); left;) {
        bool is_equal = value == value_of(members, value, (uint32_t)__builtin_ctz(left));
        uint32_t equal = ferry_warp_ballot_(members, is_equal);
        found = is_equal ? equal : found;
        left &= ~equal;
    }
    return found;
}

unsigned ferry_warp_match_64_(unsigned members, unsigned long long value) {
    return ferry_warp_match_32_(members, (uint32_t)value) &
           ferry_warp_match_32_(members, (uint32_t)(value >> 32));
}

INLINE uint32_t combine(uint32_t a, uint32_t b, int operation, bool is_signed) {
    bool is_less = is_signed ? (int32_t)a < (int32_t)b : a < b;
    return operation == FERRY_ADD                ? a + b
           : operation == FERRY_AND              ? a & b
           : operation == FERRY_OR               ? a | b
           : operation == FERRY_XOR              ? a ^ b
           : is_less == (operation == FERRY_MIN) ? a
                                                 : b;
}

unsigned ferry_warp_reduce_(unsigned members, unsigned value, int operation, int is_signed) {
    if (__ferry_reduce_lanes(lanes_of(members), &value, (ferry_operation)operation, is_signed))
        return value;
    uint32_t left = ferry_warp_ballot_(members, true);
    if (left == UINT32_MAX) {
#pragma unroll
        for (uint32_t distance = 1; distance < WARP_SIZE; distance *= 2)
            value = combine(value, value_of(members, value, ferry_op_lane_() ^ distance), operation,
                            is_signed);
        return value;
    }
    uint32_t total = value_of(members, value, (uint32_t)__builtin_ctz(left));
#pragma nounroll
    while (left &= left - 1)
        total = combine(total, value_of(members, value, (uint32_t)__builtin_ctz(left)), operation,
                        is_signed);
    return total;
}
