// Defines Moore Threads' primitives. The vote and shuffle instructions cover only 32 lanes, so a
// warp of 128 goes through local memory instead.
#include "device/primitives/defaults.h"

#define INTRINSIC(name) __asm__("llvm.musa." name)
#define REGISTERS(name, id)                                                             \
    __attribute__((const)) uint32_t name##_x(void) INTRINSIC("read.ptx.sreg." id ".x"); \
    __attribute__((const)) uint32_t name##_y(void) INTRINSIC("read.ptx.sreg." id ".y"); \
    __attribute__((const)) uint32_t name##_z(void) INTRINSIC("read.ptx.sreg." id ".z"); \
    uint32_t name(unsigned dimension) {                                                 \
        return dimension == 0 ? name##_x() : dimension == 1 ? name##_y() : name##_z();  \
    }

// WHOLE_NARROW_WARP is the shuffle's third operand, for segments of 32 lanes.
enum { NARROW_WARP = 32, WHOLE_NARROW_WARP = (128 - NARROW_WARP) << 7 | (NARROW_WARP - 1) };

REGISTERS(__ferry_local_id, "tid")
REGISTERS(__ferry_local_size, "ntid")
REGISTERS(__ferry_block_id, "ctaid")
void block_sync(void) INTRINSIC("barrier0");
void warp_sync(void) INTRINSIC("syncwarp");
uint32_t vote(bool predicate) INTRINSIC("vote.ballot.sync");
uint32_t shuffle(uint32_t value, uint32_t lane, uint32_t segments,
                 __attribute__((address_space(5))) void *unused) INTRINSIC("shfl.idx.sync.i32");
uint64_t cycles(void) INTRINSIC("read.ptx.sreg.clock64");

static volatile LOCAL_VARIABLE uint32_t offers[MAX_GROUP_SIZE]; // what each lane publishes
static volatile LOCAL_VARIABLE uint32_t tallies[MAX_GROUP_SIZE / NARROW_WARP]; // a bit for each

uint32_t __ferry_group_id(unsigned dimension) {
    return __ferry_block_id(dimension) + groups_before(dimension);
}

void __ferry_barrier(void) {
    block_sync();
}

void __ferry_sync_lanes(lane_mask members) {
    warp_sync();
}

// Only the lanes that make the call count, so each of them clears the whole tally.
static inline lane_mask tally(bool predicate) {
    uint32_t lane = item_number() % __ferry_lane_count, count = __ferry_lane_count / NARROW_WARP;
    volatile LOCAL uint32_t *words = &tallies[(item_number() - lane) / NARROW_WARP];
    warp_sync();
    for (uint32_t i = 0; i < count; i++)
        words[i] = 0;
    warp_sync();
    __scoped_atomic_fetch_or(&words[lane / NARROW_WARP], (uint32_t)predicate << lane % NARROW_WARP,
                             __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    warp_sync();
    if (count == 1)
        return words[0];
    uint64_t low = (uint64_t)words[1] << 32 | words[0], high = (uint64_t)words[3] << 32 | words[2];
    return (lane_mask)high << 64 | low;
}

lane_mask __ferry_ballot(lane_mask members, bool predicate) {
    return (__ferry_lane_count == NARROW_WARP ? vote(predicate) : tally(predicate)) & members;
}

uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand) {
    if (__ferry_lane_count == NARROW_WARP)
        return shuffle(value, source_lane(how, operand), WHOLE_NARROW_WARP, 0);
    offers[item_number()] = value;
    warp_sync();
    value = offers[item_number() - item_number() % __ferry_lane_count + source_lane(how, operand)];
    warp_sync();
    return value;
}

// No instruction is known that gives the active lanes.
lane_mask __ferry_active_lanes(void) {
    return tally(true);
}

// The cycle counter does not run at a constant rate.
uint64_t __ferry_nanoseconds(void) {
    return __absent_clock();
}

uint64_t __ferry_ticks(void) {
    return cycles();
}
