// Runs the groups of a launch on `cpu` whose work-items are fibers, or whose loops run on fibers.
//
// Groups start in order, as on a GPU. A thread begins with one resident group, and admits more
// while those that it has only poll, since they may be waiting for a group that is yet to start.
// Likewise, a group of loops begins with one fiber, and gets another whenever one yields.
#include "runtime/devices/cpu/fibers.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    // More groups join after so many turns of each ready fiber in which none has finished. That
    // grows each time, so a wait for the host or another thread admits few.
    FIRST_PATIENCE = 16,
    MAX_RESIDENT_GROUPS = 8192,
    // Where one work-item waits the next ones probably do too, so they soon let the rest start.
    FIRST_TURN_POLLS = 64,
};

// A thread that fails sets the count of started groups to this, so that no other waits for it.
static const uint64_t launch_has_failed = UINT64_MAX / 2;

typedef struct residents {
    fiber_scheduler fibers;
    _Atomic uint64_t *started;
    uint64_t all_groups, running, idle_turns, patience;
    bool runs_loops, has_divergent_barrier;
} residents;

static _Thread_local residents *own;

void residents_poll(uint32_t polls, uint32_t polls_per_turn) {
    fiber *running = own->fibers.current;
    fiber_item *item = &running->item;
    item->polls += polls;
    if (item->polls < smaller(polls_per_turn, running->most_polls))
        return;
    item->polls = 0;
    running->most_polls = UINT32_MAX;
    item->reason = YIELD_TURN;
    fiber_yield(item);
}

static void run_loops(const launch_header *header, fiber_item *item) {
    const fiber *running = (const fiber *)item;
    const cpu_module *module = own->fibers.work->kernel.module;
    const uint32_t *size = item->group->size;
    cpu_part part = {{running->group->number, 1, {size[0], size[1], size[2]}},
                     &running->group->progress};
    item->polls = 0;
    if (((cpu_entry *)module->entry)(header, &part.groups,
                                     item->group->local_memory - module->traits.item_bytes) !=
        CPU_FINISHED)
        own->has_divergent_barrier = true;
}

// If no fiber is free, there are new ones for all the work-items that are left.
static void add_fiber(const residents *self, fiber_group *group, uint32_t most_polls) {
    fiber *added = group->fibers, *end = added + self->fibers.group_items;
    while (added < end && added->state != FIBER_FINISHED)
        added++;
    if (added == end)
        return;
    added->most_polls = most_polls;
    group->live++;
    group->progress.fibers++;
    fibers_wake_first(added);
    added->state = FIBER_NEW;
}

static void start_next(residents *self, fiber_group *group) {
    uint64_t number = atomic_fetch_add(self->started, 1);
    if (number >= self->all_groups)
        return;
    self->running++;
    if (!self->runs_loops) {
        fibers_start_group(&self->fibers, group, number);
        return;
    }
    fibers_place_group(&self->fibers, group, number);
    group->progress = (group_progress){0};
    add_fiber(self, group, UINT32_MAX);
}

static fiber_group *add_group(residents *self, uint8_t *workspace) {
    const image_traits *traits = &self->fibers.work->kernel.module->traits;
    size_t stride = traits->item_bytes / traits->group.limit / ARRAY_ALIGNMENT * ARRAY_ALIGNMENT;
    fiber_group *group = fibers_add_group(&self->fibers, workspace + traits->item_bytes);
    if (!group)
        return NULL;
    for (uint32_t i = 0; i < self->fibers.group_items; i++)
        group->fibers[i].item.arrays = workspace + i * stride;
    start_next(self, group);
    return group;
}

static ferry_status admit_more(residents *self) {
    size_t wanted = smaller(2 * self->fibers.group_count, MAX_RESIDENT_GROUPS),
           bytes = command_workspace_bytes(self->fibers.work, self->fibers.work->kernel.module);
    self->idle_turns = 0;
    self->patience += self->patience / 2;
    while (self->fibers.group_count < wanted && *self->started < self->all_groups) {
        uint8_t *workspace = aligned_alloc(WORKSPACE_ALIGNMENT, bytes);
        fiber_group *group = workspace ? add_group(self, workspace) : NULL;
        if (!group) {
            free(workspace);
            return out_of_host_memory();
        }
        group->context = workspace;
    }
    return FERRY_OK;
}

static ferry_status after_yield(residents *self, fiber *last) {
    yield_reason reason = last->item.reason;
    collective_join(last);
    if (self->runs_loops && last->group->progress.next < self->fibers.group_items)
        add_fiber(self, last->group, FIRST_TURN_POLLS);
    if (++self->idle_turns < self->patience * self->fibers.ready_count ||
        (reason != YIELD_TURN && reason != YIELD_SPIN))
        return FERRY_OK;
    if (*self->started >= launch_has_failed)
        self->running = 0;
    return *self->started < self->all_groups ? admit_more(self) : FERRY_OK;
}

// A fiber that runs loops also ends at barriers, which a group may pass again and again as it
// waits.
static ferry_status after_finish(residents *self, fiber_group *group) {
    if (!group->live || !group->progress.region)
        self->idle_turns = 0;
    if (self->has_divergent_barrier)
        return command_divergent_barrier(self->fibers.work);
    if (!group->live) {
        self->running--;
        start_next(self, group);
    }
    return FERRY_OK;
}

static ferry_status run_all(void *context) {
    residents *self = context;
    uint8_t *workspace;
    TRY(command_workspace(self->fibers.work, self->fibers.work->kernel.module, &workspace));
    if (!add_group(self, workspace))
        return out_of_host_memory();
    while (self->running) {
        TRY(fibers_run(&self->fibers));
        fiber *last = self->fibers.current;
        TRY(last->state == FIBER_FINISHED ? after_finish(self, last->group)
                                          : after_yield(self, last));
        if (is_stuck(last->group))
            return fail(FERRY_ERROR_FAULT,
                        "%s faulted: only some members of a group reached a barrier or a group "
                        "operation",
                        self->fibers.work->kernel.name);
    }
    return FERRY_OK;
}

ferry_status residents_run(const command *work, uint64_t first, uint64_t count) {
    (void)first, (void)count;
    const uint32_t *groups = work->args.header.groups;
    residents self = {.started = work->started,
                      .all_groups = (uint64_t)groups[0] * groups[1] * groups[2],
                      .patience = FIRST_PATIENCE,
                      .runs_loops = work->kernel.module->traits.items_per_fiber};
    if (*self.started >= self.all_groups)
        return FERRY_OK;
    ferry_status status = fibers_begin(&self.fibers, work, 0);
    self.fibers.is_round_robin = self.fibers.excuses_finished = true;
    if (self.runs_loops)
        self.fibers.entry = run_loops;
    own = &self;
    status = status == FERRY_OK ? command_try(work, run_all, &self) : status;
    own = NULL;
    if (status != FERRY_OK)
        *self.started = launch_has_failed;
    for (const fiber_group *group = self.fibers.groups; group; group = group->next)
        free(group->context);
    fibers_end(&self.fibers);
    return status;
}
