// The `check` device runs kernels on fibers, and follows each access that they make.
//
// The threads of a launch each have a runner, with groups of its own. They meet in the shadow of
// global memory, which has a lock for each block. A thread that holds one may take LOCK_CHECK,
// which guards the tables of regions, commands and findings.
#ifndef FERRY_RUNTIME_DEVICES_CHECK_CHECK_H
#define FERRY_RUNTIME_DEVICES_CHECK_CHECK_H

#include "format/services.h"
#include "runtime/devices/check/suppressions.h"
#include "runtime/devices/cpu/fibers.h"

#include <stdatomic.h>

enum { SITE_BITS = 23, TIME_SHIFT = SITE_BITS + 1, BLOCK_BITS = 12, BLOCK_BYTES = 1 << BLOCK_BITS };

// A queue's copies and fills have this in place of a site's number.
enum { NO_SITE = (1 << SITE_BITS) - 1 };

// A stamp records one access.
typedef struct access_stamp {
    uint64_t time_and_site; // the bit between the two tells whether it is atomic
    uint32_t item_id;       // the group's number, with the local index in the low `index_bits` bits
    uint32_t serial;        // numbers the commands of all queues, from 1 on
} access_stamp;

// These are the times of the latest releases through one atomic variable.
typedef struct releases {
    uint64_t to_device, to_group, group;
} releases;

// A block of a region has 2^splits cells, which are as large as the accesses so far allow.
typedef struct shadow_block {
    _Alignas(64) _Atomic uint64_t owner; // the actor that has locked it
    atomic_uint version;                 // counts how often it was unlocked
    unsigned splits;
    uint32_t last_writer, last_reader; // the highest serial numbers in its cells
    bool has_releases;
    atomic_bool is_contended;
} shadow_block;

typedef enum region_kind {
    REGION_ALLOCATION,
    REGION_FREED,
    REGION_VARIABLE,
    REGION_LOCAL,
    // Work-items cannot race on the rest.
    REGION_CONSTANT,
    REGION_STACK,
} region_kind;

// A region is a memory object that a kernel may try to access.
typedef struct region {
    uint8_t *start;
    size_t bytes, redzone; // nothing else lies within the redzone on either side
    region_kind kind;
    atomic_uint generation; // changes when it is freed
    bool is_from_heap;      // a kernel's malloc() has allocated it
    bool is_host_visible;
    atomic_bool may_be_unwritten; // if not, `written` is out of date
    uint64_t since;               // in local memory, older stamps are another group's

    // As in a binary heap, the halves of cell i are 2i and 2i + 1. Those of one byte start at
    // `first_leaf`. Each block uses one level, so most of these arrays is never touched.
    size_t first_leaf;
    shadow_block *blocks;
    access_stamp *writes, (*reads)[2];
    releases *released;
    uint8_t *written; // only for memory that the host cannot write
    atomic_size_t written_prefix;

    _Atomic uint64_t signal; // the latest atomic write to it, for queues.c
    const char *name;
    struct region *next;
} region;

// These logical times record what a work-item has synchronized with through atomics and fences.
typedef struct sync_clocks {
    uint64_t acquired;
    uint64_t observed;  // what an acquiring fence would make `acquired`
    uint64_t fenced[2]; // what a relaxed store releases to the device, and to the group
} sync_clocks;

// This detects that a work-item repeats the same states.
typedef struct cycle {
    uint64_t epoch, stack, arrays; // the last two are hashes
    uint32_t steps, window;
    bool is_closed;
} cycle;

// An asynchronous copy into local memory, for which its work-item has yet to wait.
typedef struct pending_copy {
    void *to;
    const void *from;
    uint32_t bytes, filled, batch;
} pending_copy;

typedef struct copy_queue {
    pending_copy *copies;
    size_t first, end, room;
    uint32_t batches; // how many it has committed
} copy_queue;

typedef struct resident_item {
    copy_queue pending;
    sync_clocks clocks;
    cycle cycling;
    uint8_t *arrays; // its large private arrays
} resident_item;

// The checker keeps this for each resident fiber_group.
typedef struct resident {
    uint32_t first_id;
    uint64_t last_barrier;
    uint64_t *lane_syncs; // for each work-item, the time of its last sync with each lane
    region *locals;
    resident_item items[];
} resident;

// The watchdog observes a runner on which nothing has finished for a while.
typedef struct watchdog {
    uint64_t quiet_turns, cycling_turns, epoch;
    bool is_on, is_stuck;
    double on_since, awaited_since;
} watchdog;

enum { MAX_WRITTEN_REGIONS = 64 };

// The runners of a launch share this.
typedef struct checked_launch {
    uint32_t serial;
    const check_description *image;
    uint64_t group_count, unfinished_units;
    unsigned index_bits, runners;
    atomic_bool has_ended, has_warned;
    struct publication **publications; // for each group, once any work-item has released

    // Reads need no shadow if the launch writes only elsewhere, and there is no other queue.
    bool shadows_all_reads, may_write_anywhere;
    const region *written[MAX_WRITTEN_REGIONS];
    size_t written_count;

    _Atomic uint64_t claimed, running; // counts of groups
    struct checked_launch *next;
} checked_launch;

enum { MAX_HELD_BLOCKS = 64, REMEMBERED = 64 };

// An actor is one thread's part in a kernel, a copy or a fill.
typedef struct actor {
    const char *name;
    uint32_t serial;
    uint32_t horizon; // all commands up to this one are ordered before it
    ferry_status status;
    atomic_bool *has_ended; // all actors of the command share it
    uint64_t id;
    size_t held_count;
    shadow_block *held[MAX_HELD_BLOCKS];

    // The rest spares it LOCK_CHECK.
    uint64_t told_host, heard, heard_host;
    struct relation {
        uint32_t serial;
        bool is_ordered;
    } relations[REMEMBERED];
    uint64_t reported[REMEMBERED];
} actor;

// This is the region of a site's latest access.
typedef struct site_target {
    uint8_t *start;
    size_t bytes;
    region *object;
    unsigned generation;
    bool has_shadow, is_read_only;
} site_target;

enum { SINK_BYTES = 4096 };

typedef struct runner {
    fiber_scheduler fibers; // first, for runner_of()
    checked_launch *launch;
    site_target *targets;
    uint64_t now;         // the logical time of its latest barrier, release or start of a group
    uint32_t turn_length; // the accesses until the running fiber must yield
    unsigned index_bits;
    size_t local_count; // the launch's dynamic local memory is one more variable after the image's
    watchdog progress;
    actor acting;
    uint64_t next_group, end_group, running; // it has claimed the groups between the first two
    uint64_t turns_since_finish, turn_limit, skips_since_finish;
    size_t array_bytes;
    region unshared; // the latest object without a shadow that is in no table

    // An atomic operation is under way.
    site_target atomic;
    __uint128_t value_before;

    _Alignas(64) uint8_t sink[SINK_BYTES]; // an invalid access goes here instead
} runner;

typedef struct memory_access {
    actor *by;
    const fiber *item; // NULL for a queue's copy or fill
    const site *where;
    region *object;
    size_t offset, bytes;
    bool is_read_only; // no work-item of its launch writes the object
    span value;        // what a write stores, perhaps repeated; empty if that is unknown
} memory_access;

// Only the time changes once the device is open.
extern struct checker {
    struct {
        _Alignas(64) _Atomic uint64_t now; // the logical time
    };
    const device *device;
    uint64_t seed;
    bool halts, allows_same_value;
    uint64_t forked_at; // an actor's id is a time, and earlier actors hold no lock in this process
} checker;

static inline runner *runner_of(const fiber *member) {
    return (runner *)member->scheduler;
}

static inline resident *resident_of(const fiber *member) {
    return member->group->context;
}

static inline uint32_t id_of(const fiber *member) {
    return resident_of(member)->first_id + member->index;
}

static inline uint64_t time_of(access_stamp access) {
    return access.time_and_site >> TIME_SHIFT;
}

static inline uint32_t site_of(access_stamp access) {
    return access.time_and_site & NO_SITE;
}

static inline uint64_t next_time(runner *self) {
    return self->now = ++checker.now;
}

// launch.c: each unit of a launch is one runner.

uint64_t check_units(uint64_t groups, uint64_t group_items);
kernel_runner check_run;

// runner.c

ferry_status runner_run(checked_launch *launch, const command *work, uint64_t unit);

// state.c

// A fiber ends its whole launch with these, and the first keeps the thread's last error.
_Noreturn void runner_abandon(const fiber *item, ferry_status status);
_Noreturn void runner_lacks_memory(const fiber *item);

// regions.c

// Removing an image is needed even if adding has failed.
ferry_status regions_add_image(const check_description *image);
void regions_remove_image(const check_description *image);

void *regions_allocate(size_t bytes, bool is_host_visible);
void regions_free(void *memory);
bool regions_add_host(void *memory, size_t bytes);
void regions_remove_host(void *memory);

// The caller of these three holds LOCK_CHECK. regions_find() returns the region whose bytes or
// redzone contain the address, or NULL.
region *regions_add_allocation(size_t bytes, bool is_host_visible);
void regions_retire(region *freed);
region *regions_find(const void *address);

// This also knows the work-item's own memory. The result's `object` is NULL if there is none.
site_target regions_find_for(const fiber *item, uint8_t *address);

// These manage a group's local memory. Removing is needed even if adding has failed.
bool regions_add_locals(const runner *self, fiber_group *group);
void regions_remove_locals(const runner *self, fiber_group *group);

// services.c: the hooks behind malloc(), printf() and large private arrays.

void *heap_allocate(size_t bytes, size_t heap_bytes);
size_t heap_release(void *start, bool only_measures);
uint64_t output_reserve(console *ring, uint64_t words);
void output_put(console *ring, uint64_t place, uint64_t word);
void *private_arrays(const fiber *item, size_t bytes);

// unwritten.c

// Ends the tracking of an object whose bytes have all been written by now.
void unwritten_review(region *object);

void unwritten_check_read(const memory_access *own);
void unwritten_note_write(region *object, size_t offset, size_t bytes);

// Gives the bytes that are written the state of those that are read, if both have a state.
bool unwritten_copy(const memory_access *write, const memory_access *read);

// copies.c: the hooks behind asynchronous copies.

void copies_start(const fiber *item, uint8_t *to, const void *from, uint32_t bytes,
                  uint32_t filled);
void copies_commit(const fiber *item);

// Takes out the oldest copy that is not among the latest `pending` batches, if there is one.
bool copies_finish(const fiber *item, uint32_t pending, void **to, const void **from,
                   uint32_t sizes[2]);

// happens_before.c: tells whether an access of a launch happens before what `item` does now.

bool happens_before(access_stamp access, const fiber *item);
void order_barrier(fiber_group *group);
ferry_status order_lanes(const fiber *last);
void order_fence(const fiber *item, const site *where);
void order_observe(const fiber *item, const site *where, const releases *variable);
void order_publish(const fiber *item, const site *where, releases *variable);
bool order_would_publish(const fiber *item, const site *where);
void order_end(checked_launch *launch);

// accesses.c

extern const loader_hook check_hooks[];

// deadlock.c

void watch_begin(void);
void watch_end(watchdog *self);
void watch_progress(watchdog *self);
bool watch_turn(runner *self); // returns whether all its runnable fibers are in cycles

// Call this when no more groups can join a runner whose fibers are in cycles.
bool watch_finds_deadlock(watchdog *self);

// findings.c

ferry_status findings_read_suppressions(void);

// Counts a finding, and returns whether to report it.
bool findings_admit(const finding *found);

// report.c. If the checker halts, a report sets the actor's status.

// The access lies outside its `object`, which is the nearest one or NULL.
void report_invalid_access(const memory_access *own, const uint8_t *address);
void report_misaligned(const memory_access *own);
void report_overrun(const memory_access *own, size_t size);
void report_race(const memory_access *own, size_t offset, access_stamp other);
void report_queue_race(const memory_access *own, size_t offset, access_stamp other, bool wrote);
void report_unwritten(const memory_access *own);
void report_misuse(const fiber *item, const site *where, const char *deed);
void report_divergent_collective(runner *self, const fiber_group *group);
ferry_status report_deadlock(runner *self);
void report_long_wait(const runner *self, double seconds);

// Adds the running work-item to the last error.
void report_running_item(const runner *self);

#endif
