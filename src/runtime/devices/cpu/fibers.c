#include "runtime/devices/cpu/fibers.h"

#include "runtime/base/processor.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { GUARD_BYTES = 64 << 10 };

// One stack is kept between launches, which saves short launches the page faults of a new one.
static uint8_t *_Atomic spare_stack;

static uint8_t *take_stack(void) {
    uint8_t *stack = atomic_exchange(&spare_stack, NULL);
    if (stack)
        return stack;
    stack = mmap(NULL, GUARD_BYTES + FIBER_STACK_BYTES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    return stack + GUARD_BYTES;
}

ferry_status fibers_begin(fiber_scheduler *self, const command *work, uint64_t seed) {
    const uint32_t *size = work->kernel.group_size;
    uint64_t each = larger(work->kernel.module->traits.items_per_fiber, 1);
    *self = (fiber_scheduler){.work = work,
                              .entry = (fiber_entry *)work->kernel.module->entry,
                              .group_items =
                                  (uint32_t)divide_up((uint64_t)size[0] * size[1] * size[2], each),
                              .lanes = work->kernel.module->traits.lanes,
                              .random = digest_of(SPAN_OF(seed)).low,
                              .stack = take_stack()};
    return self->stack ? FERRY_OK : out_of_host_memory();
}

void fibers_end(fiber_scheduler *self) {
    for (fiber_group *group = self->groups, *next; group; group = next) {
        next = group->next;
        for (uint32_t i = 0; i < self->group_items; i++)
            free(group->fibers[i].saved);
        free(group->sub_groups);
        free(group);
    }
    free((void *)self->ready);
    uint8_t *stack = self->stack ? atomic_exchange(&spare_stack, self->stack) : NULL;
    if (stack)
        munmap(stack - GUARD_BYTES, GUARD_BYTES + FIBER_STACK_BYTES);
}

// What has wrapped around the ring's old end moves behind it, for which doubling leaves room.
static bool make_room(fiber_scheduler *self, size_t fibers) {
    if (fibers <= self->ready_room)
        return true;
    size_t room = larger(fibers, 2 * self->ready_room);
    fiber **ready = (fiber **)reallocarray((void *)self->ready, room, sizeof(fiber *));
    if (!ready)
        return false;
    memcpy((void *)(ready + self->ready_room), (void *)ready, self->first_ready * sizeof(fiber *));
    self->ready = ready;
    self->ready_room = room;
    return true;
}

fiber_group *fibers_add_group(fiber_scheduler *self, uint8_t *local_memory) {
    uint32_t items = self->group_items;
    fiber_group *group = calloc(1, sizeof *group + items * sizeof(fiber));
    fiber_sub_group *sub_groups = calloc(divide_up(items, self->lanes), sizeof *sub_groups);
    if (!group || !sub_groups || !make_room(self, (self->group_count + 1) * items)) {
        free(group);
        free(sub_groups);
        return NULL;
    }
    const uint32_t *size = self->work->kernel.group_size;
    group->place = (fiber_place){.size = {size[0], size[1], size[2]}, .local_memory = local_memory};
    group->sub_groups = sub_groups;
    group->next = self->groups;
    for (uint32_t i = 0; i < items; i++)
        group->fibers[i] = (fiber){
            .item = {.group = &group->place,
                     .local_id = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}},
            .group = group,
            .sub_group = &sub_groups[i / self->lanes],
            .scheduler = self,
            .index = i,
            .state = FIBER_FINISHED,
        };
    self->group_count++;
    return self->groups = group;
}

void fibers_place_group(const fiber_scheduler *self, fiber_group *group, uint64_t number) {
    const uint32_t *groups = self->work->args.header.groups;
    group->number = number;
    group->place.id[0] = (uint32_t)(number % groups[0]);
    group->place.id[1] = (uint32_t)(number / groups[0] % groups[1]);
    group->place.id[2] = (uint32_t)(number / groups[0] / groups[1]);
}

void fibers_start_group(fiber_scheduler *self, fiber_group *group, uint64_t number) {
    fibers_place_group(self, group, number);
    group->live = self->group_items;
    for (uint32_t first = 0; first < self->group_items; first += self->lanes)
        *group->fibers[first].sub_group =
            (fiber_sub_group){.running = (uint32_t)smaller(self->lanes, self->group_items - first)};
    for (uint32_t i = 0; i < self->group_items; i++)
        fibers_wake(&group->fibers[i], FIBER_NEW);
}

static inline fiber **pick(fiber_scheduler *self) {
    return &self->ready[self->is_round_robin ? self->first_ready
                                             : fibers_random(self, (uint32_t)self->ready_count)];
}

static inline void take(fiber_scheduler *self, fiber **picked) {
    self->current = *picked;
    self->ready_count--;
    if (!self->is_round_robin)
        *picked = self->ready[self->ready_count];
    else if (++self->first_ready == self->ready_room)
        self->first_ready = 0;
}

// A fiber that finishes hands the stack straight to a new one.
static void run_new_fibers(void *scheduler) {
    fiber_scheduler *self = scheduler;
    for (;;) {
        fiber *running = self->current;
        running->state = FIBER_READY;
        self->entry(&self->work->args.header, &running->item);
        collective_leave(running);
        if (running->group->live == running->group->waiting)
            break;
        fiber **next = pick(self);
        if ((*next)->state != FIBER_NEW)
            break;
        take(self, next);
    }
    fiber_yield(self->current);
}

void fiber_yield(void *item) {
    fiber *running = item;
    processor_switch_stacks(&running->stack_pointer, running->scheduler->own_stack_pointer);
}

static span stack_of(const fiber_scheduler *self, const fiber *yielded) {
    return (span){yielded->stack_pointer,
                  (size_t)(self->stack + FIBER_STACK_BYTES - yielded->stack_pointer)};
}

span fibers_current_state(const fiber_scheduler *self) {
    return stack_of(self, self->current);
}

static ferry_status save_stack(const fiber_scheduler *self, fiber *yielded) {
    span used = stack_of(self, yielded);
    if (used.size > yielded->saved_room) {
        free(yielded->saved);
        yielded->saved = malloc(used.size);
        yielded->saved_room = yielded->saved ? used.size : 0;
    }
    if (!yielded->saved)
        return out_of_host_memory();
    memcpy(yielded->saved, used.data, used.size);
    return FERRY_OK;
}

ferry_status fibers_run(fiber_scheduler *self) {
    take(self, pick(self));
    fiber *next = self->current;
    if (self->on_stack && self->on_stack != next)
        TRY(save_stack(self, self->on_stack));
    if (next->state == FIBER_GATHERING)
        collective_gather(next);
    if (next->state == FIBER_NEW) {
        processor_start_on_stack(&self->own_stack_pointer, self->stack + FIBER_STACK_BYTES,
                                 run_new_fibers, self);
    } else {
        if (self->on_stack != next)
            memcpy(next->stack_pointer, next->saved, stack_of(self, next).size);
        processor_switch_stacks(&self->own_stack_pointer, next->stack_pointer);
    }
    self->on_stack = self->current->state == FIBER_FINISHED ? NULL : self->current;
    return FERRY_OK;
}
