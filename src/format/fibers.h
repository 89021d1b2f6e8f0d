// The interface between libferry and an image whose work-items are fibers, as on `check`, and on
// `cpu` where neither loops nor vectors will do. Both sides come from one build, so this may
// change.
#ifndef FERRY_FORMAT_FIBERS_H
#define FERRY_FORMAT_FIBERS_H

#include "format/launch.h"

#include <stdbool.h>

enum { MAX_LANES = 128 };

typedef __uint128_t lane_bits;

typedef enum yield_reason {
    YIELD_TURN,    // it only lets other fibers run
    YIELD_BARRIER, // a work-group barrier
    YIELD_SYNC,    // a sub-group barrier; this and the next three involve the lanes in `members`
    YIELD_BALLOT,
    YIELD_SHUFFLE,
    YIELD_REDUCE, // of integers; `source` is a ferry_operation, with REDUCE_SIGNED if they are
                  // signed
    YIELD_GATHER, // it forms an opportunistic group
    YIELD_STEP,   // it waits until no lane of its sub-group is at an earlier position
    YIELD_POLL,   // the same, before a volatile load in a spin loop
    YIELD_WROTE,  // the same, after a volatile store or a fence
    YIELD_SPIN,   // it has polled an atomic for a while, so no lane may wait for it to catch up
    YIELD_ACTIVE, // a step, after which it asks which lanes have taken that together
} yield_reason;

enum { REDUCE_SIGNED = 1 << 8, POLLS_PER_YIELD = 16 };

// Private arrays of this size leave the stack, if they need no larger alignment.
enum { LARGE_ARRAY_BYTES = 1024, ARRAY_ALIGNMENT = 256 };

// The bits of a site's `access`.
enum {
    ACCESS_READS = 1 << 0,
    ACCESS_WRITES = 1 << 1,
    ACCESS_ATOMIC = 1 << 2, // or volatile
    ACCESS_ACQUIRES = 1 << 3,
    ACCESS_RELEASES = 1 << 4,
    ACCESS_GROUP_SCOPE = 1 << 5,
    ACCESS_MAY_BE_PADDING = 1 << 6, // a read that is part of copying a struct
    ACCESS_IGNORES_VALUE = 1 << 7,  // a read whose value does not matter, as in setting a bit-field
    ACCESS_ALIGNMENT_SHIFT = 12, // the bits from here on are those that its address must not have
};

// A site's `argument` is the offset of its base pointer in the argument buffer, or one of these.
enum { ANY_POINTER = -1, NO_ALLOCATION = -2 };

// A site is a memory access or a yield in the code. An image for `check` has an array of them.
typedef struct site {
    const char *place;     // "heat.c:17, called from heat.c:41", or NULL
    const char *functions; // one line for each function that it lies in, from the innermost on
    uint32_t number;
    uint16_t access;
    int16_t argument;
} site;

typedef struct fiber_place {
    uint32_t id[3], size[3];
    uint8_t *local_memory;
} fiber_place;

// A work-item fills in its request here before it yields, and finds the answer here afterwards.
typedef struct fiber_item {
    lane_bits members; // also receives the result of YIELD_BALLOT, YIELD_GATHER and steps
    const fiber_place *group;
    const site *where;
    uint8_t *arrays; // on `cpu`: the memory of its large private arrays
    uint32_t local_id[3];
    yield_reason reason;
    uint32_t value, source;   // the value is replaced by that of the source lane
    uint32_t polls, spins;    // these count, so that it yields only at some
    uint32_t depth, position; // at a step: the calls that it is in, and its place in the innermost
    bool meets_as_warps;      // see ferry_meet_as_warps_()
} fiber_item;

typedef void fiber_entry(const launch_header *header, fiber_item *item);

// An image that has `items_per_fiber` is a cpu_entry whose loops run on fibers. It calls this hook
// with the number of polls that it has made, and the number after which it wants to yield.
#define HOOK_POLL HOOK_PREFIX "poll"

// The fibers that run one group of such an image share this. It is zero at the group's start.
typedef struct group_progress {
    uint32_t fibers; // how many are in the running loop nest, or are about to join it
    uint32_t nest,
        region;        // the numbers of that nest, and of the code between barriers that it runs
    uint32_t next;     // the first work-item or sub-group that no fiber has taken
    uint32_t any, all; // the OR and the AND of the work-items' results
} group_progress;

// Every cpu_entry gets its groups as the start of this.
typedef struct cpu_part {
    cpu_groups groups;
    group_progress *progress; // only for an image that has `items_per_fiber`
} cpu_part;

// On `check`, local variable i lies at (i + 1) * LOCAL_SPACING, and the launch's dynamic local
// memory takes the next position.
enum { LOCAL_SPACING = 4 << 20 };

// This many unused bytes lie on each side of an image's constants and variables.
enum { OBJECT_MARGIN = 2048 };

typedef struct checked_object {
    const char *name;
    uint8_t *start; // NULL for a local variable
    uint64_t bytes, is_constant;
} checked_object;

typedef struct check_description {
    site *sites;
    uint64_t site_count;
    const checked_object *objects;
    uint64_t object_count;
    const checked_object *locals;
    uint64_t local_count;
} check_description;

#endif
