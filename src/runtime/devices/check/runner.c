// One thread's part in a launch: decides which groups are resident, and acts on what their fibers
// do.
#include "runtime/devices/check/queues.h"
#include "runtime/devices/check/shadow.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    // Groups start in a random order within windows of this many. Programs that wait for an earlier
    // group rely on GPUs to start them roughly in order.
    WINDOW = 16,
    // A runner claims up to a window at once, since neighboring groups share blocks of the shadow.
    CLAIMS_PER_RUNNER = 8,
    // A few groups run together. More join while those seem to wait for them.
    FIRST_RESIDENTS = 2,
    MAX_RESIDENT_GROUPS = 1024,
    MAX_RESIDENT_ITEMS = 32768,
    FIRST_TURN_LIMIT = 256, // yields of each work-item before more groups join
    PAUSE_MICROSECONDS = 1000,
};

// Each stride is a prime above the size of a window, and so visits all its groups.
static uint64_t group_at(const checked_launch *launch, uint64_t position) {
    static const uint64_t strides[] = {17, 19, 23, 29, 31, 37, 41, 43};
    uint64_t place = position % WINDOW, first = position - place, key[] = {checker.seed, first};
    digest random = digest_of(SPAN_OF(key));
    return first + (place * strides[random.high % LENGTH(strides)] + random.low % WINDOW) %
                       smaller(launch->group_count - first, WINDOW);
}

// Returns whether the runner has a group that is yet to start.
static bool claim_groups(runner *self) {
    checked_launch *launch = self->launch;
    uint64_t all = launch->group_count;
    if (self->next_group == self->end_group && launch->claimed < all) {
        uint64_t share = all / self->fibers.work->units / CLAIMS_PER_RUNNER,
                 count = share < WINDOW ? larger(share, 1) : WINDOW;
        self->next_group = smaller(atomic_fetch_add(&launch->claimed, count), all);
        self->end_group = smaller(self->next_group + count, all);
    }
    return self->next_group < self->end_group;
}

static void start_group(runner *self, fiber_group *group) {
    checked_launch *launch = self->launch;
    resident *members = group->context;
    fibers_start_group(&self->fibers, group, group_at(launch, self->next_group++));
    members->first_id = (uint32_t)(group->number << launch->index_bits);
    members->last_barrier = next_time(self);
    for (size_t i = 0; i < self->local_count; i++)
        members->locals[i].since = self->now;
    for (uint32_t i = 0; launch->publications && i < self->fibers.group_items; i++)
        members->items[i].clocks = (sync_clocks){0};
    for (uint32_t i = 0; i < self->fibers.group_items; i++)
        members->items[i].pending.first = members->items[i].pending.end;
    watch_progress(&self->progress);
}

// No limit holds back groups that are claimed already, since no other runner can start them.
static bool can_add_group(runner *self) {
    uint64_t running = self->launch->running;
    return self->next_group < self->end_group ||
           (running < MAX_RESIDENT_GROUPS &&
            (running + 1) * self->fibers.group_items <= MAX_RESIDENT_ITEMS && claim_groups(self));
}

static ferry_status add_groups(runner *self, size_t count) {
    fiber_scheduler *fibers = &self->fibers;
    for (; count > 0 && can_add_group(self); count--) {
        fiber_group *group = fibers_add_group(fibers, NULL);
        resident *members =
            group ? calloc(1, sizeof *members + fibers->group_items * sizeof *members->items)
                  : NULL;
        if (members)
            group->context = members;
        if (!members || !regions_add_locals(self, group))
            return out_of_host_memory();
        self->running++;
        self->launch->running++;
        start_group(self, group);
    }
    return FERRY_OK;
}

static ferry_status break_cycles(runner *self) {
    if (can_add_group(self))
        return add_groups(self, self->fibers.group_count);
    if (watch_finds_deadlock(&self->progress))
        return report_deadlock(self);
    usleep(PAUSE_MICROSECONDS);
    return FERRY_OK;
}

static ferry_status order_meeting(const fiber *member) {
    if (member->item.reason == YIELD_BARRIER)
        order_barrier(member->group);
    return member->item.reason == YIELD_SYNC ? order_lanes(member) : FERRY_OK;
}

static void order_late_meeting(const fiber *member) {
    if (order_meeting(member) != FERRY_OK)
        runner_of(member)->acting.status = FERRY_ERROR_MEMORY;
}

static ferry_status after_yield(runner *self, fiber *last) {
    const fiber_scheduler *fibers = &self->fibers;
    if (collective_join(last))
        TRY(order_meeting(last));
    if (watch_turn(self))
        return break_cycles(self);
    if (++self->turns_since_finish < self->turn_limit * fibers->group_count * fibers->group_items)
        return FERRY_OK;
    self->turn_limit *= 2;
    return add_groups(self, fibers->group_count);
}

static void after_finish(runner *self, fiber_group *group) {
    self->turns_since_finish = self->skips_since_finish = 0;
    watch_progress(&self->progress);
    if (group->live)
        return;
    if (claim_groups(self)) {
        start_group(self, group);
    } else {
        self->running--;
        self->launch->running--;
    }
}

// The members that are there go on, as if all had met at a barrier.
static ferry_status free_stuck_group(runner *self, fiber_group *group) {
    report_divergent_collective(self, group);
    collective_release(group);
    order_barrier(group);
    return self->acting.status;
}

// A launch of few groups spreads them over all its runners.
static ferry_status run_groups(void *context) {
    runner *self = context;
    const checked_launch *launch = self->launch;
    claim_groups(self);
    TRY(add_groups(self, smaller(launch->group_count / self->fibers.work->units, FIRST_RESIDENTS)));
    while (self->running && !atomic_load_explicit(&launch->has_ended, memory_order_relaxed)) {
        TRY(fibers_run(&self->fibers));
        TRY(self->acting.status);
        if (self->acting.held_count)
            shadow_let_go(&self->acting);
        fiber *last = self->fibers.current;
        if (last->state == FIBER_FINISHED)
            after_finish(self, last->group);
        else
            TRY(after_yield(self, last));
        if (is_stuck(last->group))
            TRY(free_stuck_group(self, last->group));
    }
    return FERRY_OK;
}

static void remove_groups(const runner *self) {
    for (fiber_group *group = self->fibers.groups; group; group = group->next) {
        resident *members = group->context;
        if (!members)
            continue;
        regions_remove_locals(self, group);
        for (uint32_t i = 0; i < self->fibers.group_items; i++) {
            free(members->items[i].arrays);
            free(members->items[i].pending.copies);
        }
        free(members->lane_syncs);
        free(members);
    }
}

static ferry_status run_watched(runner *self, const command *work) {
    watch_begin();
    ferry_status status = command_try(work, run_groups, self);
    shadow_let_go(&self->acting);
    watch_end(&self->progress);
    if (status == FERRY_ERROR_FAULT && self->acting.status == FERRY_OK)
        report_running_item(self);
    return status;
}

ferry_status runner_run(checked_launch *launch, const command *work, uint64_t unit) {
    runner self = {.launch = launch,
                   .targets = calloc(launch->image->site_count + 1, sizeof(site_target)),
                   .index_bits = launch->index_bits,
                   .local_count = launch->image->local_count + 1,
                   .turn_limit = FIRST_TURN_LIMIT};
    queues_begin(&self.acting, work, &launch->has_ended);
    ferry_status status = fibers_begin(&self.fibers, work, checker.seed + (unit << 32));
    self.fibers.after_late_meeting = order_late_meeting;
    if (status == FERRY_OK)
        status = self.targets ? run_watched(&self, work) : out_of_host_memory();
    if (status != FERRY_OK)
        launch->has_ended = true;
    remove_groups(&self);
    fibers_end(&self.fibers);
    free(self.targets);
    return status;
}
