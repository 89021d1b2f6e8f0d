// Lets long commands of an out-of-order queue run side by side, on further streams called *lanes*.
//
// Many programs omit dependencies that SYCL requires, and work because their commands happen to run
// in order. So two commands overlap only if neither depends on the other, and neither writes memory
// that the other may use. The result is then that of running them in order.
//
// The queue's own stream waits for each command on a lane at once, and the lanes wait for all else
// that it holds. So nothing outside this file needs to know of lanes.
#include "runtime/api/sycl/streams.h"
#include "runtime/compile/autotune/autotune.h"
#include "runtime/core/memory.h"

#include <stdlib.h>
#include <strings.h>

// Kernels that leave most of the device idle take all the lanes in turn.
enum { LANE_LARGE_KERNELS, LANE_UPLOADS, LANE_DOWNLOADS, LANES = 6, ANY_LANE = LANES };

enum {
    MAX_RANGES = 12,
    WINDOW = 32,        // after so many commands, all lanes wait for each other
    LONGEST_CHAIN = 16, // after so many commands without a chance to overlap, the lanes rest
    SKIPPED_TASKS = 64, // so many are not examined then, or after a short kernel
    LARGE_ITEMS_PER_UNIT = 512,
    LONG_KERNEL_ITEMS = 4 << 20, // whatever the kernel's other launches have taken
    SHORTEST_COPY_BYTES = 512 << 10,
};

// A shorter kernel loses more to the events than it can gain.
static const double shortest_kernel_seconds = 20e-6;

// The last is for tests. It overlaps commands of any length, also on `check`.
typedef enum overlap_mode { OVERLAP_OFF, OVERLAP_ON, OVERLAP_EAGER } overlap_mode;

typedef struct used_range {
    uintptr_t start, end;
    bool is_written;
} used_range;

typedef struct footprint {
    uint64_t sequence;
    unsigned lane, count;
    used_range ranges[MAX_RANGES];
} footprint;

struct overlap {
    ferry_queue *lanes[LANES];
    ferry_event *ends[LANES]; // each follows its lane's latest command
    ferry_event *fork;        // precedes the window
    unsigned forked;          // a bit for each lane that has waited for that

    // The commands since the fork or, while the lanes rest, only the previous one.
    footprint window[WINDOW];
    unsigned count;

    bool uses_lanes;
    unsigned chain, turn, skips;
};

static overlap_mode chosen_mode;

static void read_mode(void) {
    char storage[16];
    const char *value = setting("FERRY_OVERLAP", storage, sizeof storage);
    chosen_mode = value && is_negative(value)                ? OVERLAP_OFF
                  : value && strcasecmp(value, "eager") == 0 ? OVERLAP_EAGER
                                                             : OVERLAP_ON;
}

static overlap_mode mode(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_mode);
    return chosen_mode;
}

bool overlap_applies_to(const device *target) {
    return mode() == OVERLAP_EAGER ||
           (mode() == OVERLAP_ON && target->info.is_gpu && target->back_end->is_pageable);
}

// Footprints

// A kernel may use all of an allocation into which it gets a pointer. Memory that SYCL has not
// allocated, such as the scratch memory, may be in use by other work than tasks.
static bool add_allocation(footprint *used, const void *pointer, bool is_written) {
    if (!pointer)
        return true;
    memory_range found = memory_locate(pointer);
    if (!found.record || (uintptr_t)pointer - found.start >= found.bytes ||
        used->count == MAX_RANGES)
        return false;
    used->ranges[used->count++] = (used_range){found.start, found.start + found.bytes, is_written};
    return true;
}

static bool describe_launch(overlap *own, const task *work, footprint *used) {
    const variant *code = work->plan.code;
    const argument_buffer *args = (const argument_buffer *)work->bytes;
    const uint64_t *size = args->header.size, written = code->traits.written_words;
    bool is_long =
        mode() == OVERLAP_EAGER || size[0] * size[1] * size[2] >= LONG_KERNEL_ITEMS ||
        autotune_may_be_long(code->autotuner, args, work->plan.group, shortest_kernel_seconds);
    if (!is_long)
        own->skips = SKIPPED_TASKS;
    if (own->skips || !code->traits.has_known_accesses)
        return false;
    for (uint64_t words = code->traits.read_words | written; words; words &= words - 1)
        if (!add_allocation(used, args->pointers[__builtin_ctzll(words)], words & -words & written))
            return false;
    bool is_large = size[0] * size[1] * size[2] >=
                    (uint64_t)code->device->info.compute_units * LARGE_ITEMS_PER_UNIT;
    used->lane = is_large ? LANE_LARGE_KERNELS : ANY_LANE;
    return true;
}

static bool describe_copy(const task *work, footprint *used) {
    size_t bytes = work->from.row_bytes;
    if ((bytes < SHORTEST_COPY_BYTES && mode() != OVERLAP_EAGER) || work->to.row_bytes < bytes ||
        work->from.rows * work->from.planes != 1)
        return false;
    memory_range to = memory_locate(work->to.start), from = memory_locate(work->from.start);
    uintptr_t target = (uintptr_t)work->to.start, source = (uintptr_t)work->from.start;
    *used = (footprint){used->sequence,
                        to.kind == MEMORY_PINNED ? LANE_DOWNLOADS : LANE_UPLOADS,
                        2,
                        {{target, target + bytes, true}, {source, source + bytes, false}}};
    return to.owner && from.owner && !to.is_foreign && !from.is_foreign;
}

static bool describe(overlap *own, const task *work, footprint *used) {
    if (own->skips) {
        own->skips--;
        return false;
    }
    return work->action == FERRY_SYCL_COPY ? describe_copy(work, used)
                                           : work->plan.code && describe_launch(own, work, used);
}

static bool conflicts(const footprint *first, const footprint *second) {
    for (const used_range *a = first->ranges; a < first->ranges + first->count; a++)
        for (const used_range *b = second->ranges; b < second->ranges + second->count; b++)
            if ((a->is_written || b->is_written) && a->start < b->end && b->start < a->end)
                return true;
    return false;
}

static bool must_follow(const task *work, const footprint *used, const footprint *earlier) {
    for (unsigned i = 0; i < work->followed_count; i++)
        if (work->followed[i] == earlier->sequence)
            return true;
    return conflicts(used, earlier);
}

// Lanes

// A chain of dependent commands stays on the queue's own stream, where it needs no events.
static bool is_worth_a_lane(overlap *own, const task *work, const footprint *used) {
    const footprint *previous = own->count ? &own->window[own->count - 1] : NULL;
    bool could_overlap = previous && !must_follow(work, used, previous) &&
                         (used->lane == ANY_LANE || used->lane != previous->lane);
    own->chain = could_overlap ? 0 : own->chain + 1;
    if (own->chain > LONGEST_CHAIN && mode() != OVERLAP_EAGER)
        own->skips = SKIPPED_TASKS, own->chain = 0;
    if (!own->uses_lanes || own->skips || own->count == WINDOW)
        own->count = 0;
    return own->uses_lanes = (own->uses_lanes || could_overlap) && !own->skips;
}

static void fork_lanes(sycl_stream *stream) {
    overlap *own = stream->overlap;
    event_free(own->fork);
    own->fork = event_record(stream->core);
    own->forked = 0;
}

// Returns a bit for each lane with a command that this one must follow. A small kernel goes behind
// the latest of those.
static unsigned choose_lane(overlap *own, const task *work, footprint *used) {
    unsigned awaited = 0, lane = ANY_LANE;
    for (const footprint *earlier = own->window; earlier < own->window + own->count; earlier++) {
        if (must_follow(work, used, earlier)) {
            lane = earlier->lane;
            awaited |= 1U << lane;
        }
    }
    if (used->lane == ANY_LANE)
        used->lane = lane != ANY_LANE ? lane : LANES - 1 - own->turn++ % LANES;
    return awaited & ~(1U << used->lane);
}

static ferry_status prepare_lane(sycl_stream *stream, unsigned lane, unsigned awaited) {
    overlap *own = stream->overlap;
    if (!own->lanes[lane])
        TRY(queue_open(stream->core->device, NULL, &own->lanes[lane]));
    if (!(own->forked >> lane & 1))
        TRY(event_await(own->lanes[lane], own->fork));
    own->forked |= 1U << lane;
    for (; awaited; awaited &= awaited - 1)
        TRY(event_await(own->lanes[lane], own->ends[__builtin_ctz(awaited)]));
    return FERRY_OK;
}

// Whatever else has entered the queue's stream is no part of the window, and ends it.
static void drop_stale_window(sycl_stream *stream) {
    overlap *own = stream->overlap;
    uint64_t latest = own->count ? own->window[own->count - 1].sequence : 0;
    if (latest != stream->issued || latest <= stream->finished)
        own->count = 0;
}

// If a lane fails here, the command takes the queue's own stream.
ferry_queue *overlap_begin(sycl_stream *stream, const task *work) {
    if (!stream->overlap)
        stream->overlap = calloc(1, sizeof *stream->overlap);
    overlap *own = stream->overlap;
    footprint used;
    used.sequence = stream->issued + 1, used.count = 0;
    if (!own || !describe(own, work, &used))
        return stream->core;
    drop_stale_window(stream);
    if (!is_worth_a_lane(own, work, &used)) {
        own->window[own->count++] = used;
        return stream->core;
    }
    if (!own->count)
        fork_lanes(stream);
    unsigned awaited = choose_lane(own, work, &used);
    if (!own->fork || prepare_lane(stream, used.lane, awaited) != FERRY_OK)
        return stream->core;
    LOG("the next command overlaps others, on lane %u", used.lane);
    own->window[own->count++] = used;
    return own->lanes[used.lane];
}

void overlap_end(sycl_stream *stream) {
    overlap *own = stream->overlap;
    unsigned lane = own->window[own->count - 1].lane;
    event_free(own->ends[lane]);
    own->ends[lane] = event_record(own->lanes[lane]);
    if (own->ends[lane] && event_await(stream->core, own->ends[lane]) == FERRY_OK)
        return;
    queue_keep(stream->core, queue_wait(own->lanes[lane]));
    own->count = 0;
}
