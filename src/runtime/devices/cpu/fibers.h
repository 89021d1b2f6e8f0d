// Runs work-items as fibers, in a seeded random order.
//
// All fibers of a scheduler share one stack, and the part in use is copied aside when another
// needs it. So a waiting work-item costs a few hundred bytes, and one that never waits costs none.
#ifndef FERRY_RUNTIME_DEVICES_CPU_FIBERS_H
#define FERRY_RUNTIME_DEVICES_CPU_FIBERS_H

#include "format/fibers.h"
#include "runtime/devices/cpu/command.h"

enum { FIBER_STACK_BYTES = 8 << 20 };

typedef enum fiber_state {
    FIBER_NEW,
    FIBER_READY,
    FIBER_GATHERING, // ready, and open to join an opportunistic group
    FIBER_WAITING,
    FIBER_STEPPING, // it waits for the lanes that are behind it, but never for long
    FIBER_FINISHED,
} fiber_state;

typedef struct fiber {
    fiber_item item;
    struct fiber_group *group;
    struct fiber_sub_group *sub_group;
    struct fiber_scheduler *scheduler;
    uint32_t index; // in its group
    fiber_state state;
    uint8_t *stack_pointer, *saved;
    size_t saved_room;
    uint32_t most_polls; // in its turn, if it runs loops
} fiber;

typedef struct fiber_sub_group {
    lane_bits waiting;  // at an operation among lanes
    lane_bits stepping; // in FIBER_STEPPING
    lane_bits finished;
    uint32_t running;    // the number of lanes that are new or ready
    uint32_t idle_polls; // the polls that stepping lanes have waited for since the last write
    uint32_t impatience; // grows while stepping lanes wait for others that seem to spin
} fiber_sub_group;

// This holds one work-group at a time.
typedef struct fiber_group {
    fiber_place place;
    uint64_t number;
    uint32_t live, waiting, at_barrier;
    group_progress progress; // if its fibers run loops
    fiber_sub_group *sub_groups;
    struct fiber_group *next; // the scheduler's next group
    void *context;            // the caller's
    fiber fibers[];
} fiber_group;

typedef struct fiber_scheduler {
    const command *work;
    fiber_entry *entry;
    uint32_t group_items, lanes; // the first counts fibers, which may each run several work-items
    uint64_t random;
    fiber *current, *on_stack;
    bool is_round_robin;   // run in order of waking, which keeps lanes together, not at random
    bool excuses_finished; // barriers and group operations do not wait for finished work-items
    fiber **ready;         // a ring, in round-robin order
    size_t first_ready, ready_count, ready_room, group_count;
    fiber_group *groups;
    uint8_t *stack;
    uint8_t *own_stack_pointer; // the thread's own, saved while a fiber runs

    // If set, this learns of each barrier or group operation that a work-item's end completes.
    void (*after_late_meeting)(const fiber *member);
} fiber_scheduler;

// fibers.c

ferry_status fibers_begin(fiber_scheduler *self, const command *work, uint64_t seed);
void fibers_end(fiber_scheduler *self);

// Returns a number from 0 to bound - 1.
static inline uint32_t fibers_random(fiber_scheduler *self, uint32_t bound) {
    self->random = self->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((self->random >> 32) * bound >> 32);
}

// Returns NULL if memory runs out.
fiber_group *fibers_add_group(fiber_scheduler *self, uint8_t *local_memory);

// The first only gives the group its place in the launch. The second also starts all its fibers.
void fibers_place_group(const fiber_scheduler *self, fiber_group *group, uint64_t number);
void fibers_start_group(fiber_scheduler *self, fiber_group *group, uint64_t number);

static inline void fibers_wake(fiber *waiting, fiber_state state) {
    fiber_scheduler *self = waiting->scheduler;
    size_t place = self->first_ready + self->ready_count++;
    self->ready[self->is_round_robin && place >= self->ready_room ? place - self->ready_room
                                                                  : place] = waiting;
    waiting->state = state;
}

// In round-robin order, the fiber runs before all that are ready.
static inline void fibers_wake_first(fiber *waiting) {
    fiber_scheduler *self = waiting->scheduler;
    if (!self->is_round_robin) {
        fibers_wake(waiting, FIBER_READY);
        return;
    }
    self->first_ready = (self->first_ready ? self->first_ready : self->ready_room) - 1;
    self->ready[self->first_ready] = waiting;
    self->ready_count++;
    waiting->state = FIBER_READY;
}

// Runs ready fibers, at the longest until one yields or its group has none left to run. The fiber
// that ran last is then `current`.
ferry_status fibers_run(fiber_scheduler *self);

// Returns the saved registers and the stack of the fiber that has just yielded.
span fibers_current_state(const fiber_scheduler *self);

// Images call this as __ferry_hook_yield(), with the running fiber.
void fiber_yield(void *item);

// residents.c

// A thread of the `cpu` device runs groups with this, until the launch has none left to start.
ferry_status residents_run(const command *work, uint64_t first, uint64_t count);

// Images call this as HOOK_POLL.
void residents_poll(uint32_t polls, uint32_t polls_per_turn);

// steps.c

// Wakes the stepping lanes of the member's sub-group that are furthest behind, if it is their turn.
void steps_advance(const fiber *member);

// Notes that a lane has yielded with this reason, without waiting for anything.
void steps_note_turn(const fiber *member);

// collectives.c

// Handles the request of a fiber that has yielded. Returns whether it was the last to arrive at a
// barrier or a group operation.
bool collective_join(fiber *arrived);

// Wakes the fibers that have waited only for this one, which has just finished.
void collective_leave(fiber *finished);

// In a stuck group, completes the operations among lanes with the members that are there. If there
// are none, it wakes all that wait at any barrier.
void collective_release(fiber_group *group);

// Completes the opportunistic group of a fiber in FIBER_GATHERING, before that fiber resumes.
void collective_gather(fiber *first);

static inline bool is_stuck(const fiber_group *group) {
    return group->live && group->waiting == group->live;
}

// Returns a member of the waiting fiber's group that has not reached the same site, or NULL.
const fiber *collective_missing(const fiber *waiting);

#define each_lane(name, lanes)                                                  \
    for (lane_bits name##_rest = (lanes), (name) = 0;                           \
         name##_rest && ((name) = (unsigned)__builtin_ctzg(name##_rest), true); \
         name##_rest &= name##_rest - 1)

static inline lane_bits lane_bit(const fiber *member) {
    return (lane_bits)1 << (member->index % member->scheduler->lanes);
}

static inline fiber *sub_group_lanes(const fiber *member) {
    return &member->group->fibers[member->index - member->index % member->scheduler->lanes];
}

#endif
