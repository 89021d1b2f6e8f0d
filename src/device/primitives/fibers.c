// Defines the primitives for devices that run each work-item as a fiber, which libferry schedules.
#include "format/fibers.h"
#include "device/primitives/host.h"

#include <cuda/detail/library.h>

// The compiler defines these. Each call of the second gets a record of its own source location.
__attribute__((const)) fiber_item *__ferry_item(void);
__attribute__((nomerge)) const site *__ferry_site(void);

// libferry defines these, and all but the first only on `check`.
__attribute__((nomerge)) void __ferry_hook_yield(void *item);
void __ferry_hook_misuse(void *item, const site *where, const char *deed);
void __ferry_hook_start_copy(void *item, void *to, const void *from, uint32_t bytes,
                             uint32_t filled);
void __ferry_hook_commit_copies(void *item);
bool __ferry_hook_finish_copy(void *item, uint32_t pending, void **to, const void **from,
                              uint32_t sizes[2]);

uint32_t __ferry_local_id(unsigned dimension) {
    return __ferry_item()->local_id[dimension];
}

uint32_t __ferry_local_size(unsigned dimension) {
    return __ferry_item()->group->size[dimension];
}

uint32_t __ferry_group_id(unsigned dimension) {
    return __ferry_item()->group->id[dimension];
}

uint32_t __ferry_lanes(void) {
    return __ferry_lane_count;
}

void ferry_meet_as_warps_(void) {
    __ferry_item()->meets_as_warps = true;
}

static inline fiber_item *synchronize(yield_reason reason, lane_mask members, uint32_t value) {
    fiber_item *self = __ferry_item();
    self->reason = reason;
    self->members = members;
    self->value = value;
    self->where = __ferry_site();
    __ferry_hook_yield(self);
    return self;
}

void __ferry_barrier(void) {
    synchronize(YIELD_BARRIER, 0, 0);
}

void __ferry_sync_lanes(lane_mask members) {
    synchronize(YIELD_SYNC, members, 0);
}

lane_mask __ferry_ballot(lane_mask members, bool predicate) {
    return synchronize(YIELD_BALLOT, members, predicate)->members;
}

// A GPU lets lanes that are in step join a shuffle although its mask leaves them out, and programs
// rely on that. `check` reports it.
static inline lane_mask with_unnamed_lanes(lane_mask members) {
    if (__ferry_heap_is_hooked || !__ferry_item()->meets_as_warps || members == UINT32_MAX)
        return members;
    bool is_named = members >> item_number() % __ferry_lane_count & 1;
    return members | __ferry_ballot(__ferry_active_lanes(), !is_named);
}

uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand) {
    members = with_unnamed_lanes(members);
    __ferry_item()->source = source_lane(how, operand, __ferry_lane_count);
    return synchronize(YIELD_SHUFFLE, members, value)->value;
}

bool __ferry_reduce_lanes(lane_mask members, uint32_t *value, ferry_operation operation,
                          bool is_signed) {
    if (operation == FERRY_MULTIPLY)
        return false;
    __ferry_item()->source = operation | (is_signed ? REDUCE_SIGNED : 0);
    *value = synchronize(YIELD_REDUCE, members, *value)->value;
    return true;
}

// A warp's active lanes are all that have taken the same path. An opportunistic group may have
// fewer.
lane_mask __ferry_active_lanes(void) {
    fiber_item *self = __ferry_item();
    if (self->reason != YIELD_ACTIVE)
        return synchronize(YIELD_GATHER, 0, 0)->members;
    self->reason = YIELD_STEP;
    return self->members;
}

void __ferry_report_misuse(const char *deed) {
    if (__ferry_heap_is_hooked)
        __ferry_hook_misuse(__ferry_item(), __ferry_site(), deed);
}

// `check` makes a copy both at its start and at the wait, and between the two it takes the
// destination for memory that nothing wrote.
bool __ferry_start_copy(void *to, const void *from, uint32_t bytes, uint32_t filled) {
    if (!__ferry_heap_is_hooked)
        return false;
    if (((uintptr_t)to | (filled ? (uintptr_t)from : 0)) % bytes) {
        __ferry_report_misuse("starts an asynchronous copy that is not aligned to its size");
        bytes = filled = 0;
    }
    copy_and_pad(to, from, bytes, filled);
    __ferry_hook_start_copy(__ferry_item(), to, from, bytes, filled);
    return true;
}

void __ferry_commit_copies(void) {
    if (__ferry_heap_is_hooked)
        __ferry_hook_commit_copies(__ferry_item());
}

void __ferry_await_copies(uint32_t pending) {
    void *to;
    const void *from;
    uint32_t sizes[2];
    while (__ferry_heap_is_hooked &&
           __ferry_hook_finish_copy(__ferry_item(), pending, &to, &from, sizes))
        copy_and_pad(to, from, sizes[0], sizes[1]);
}

// passes/lockstep.c adds the calls of these three. They take no site, and so need not be inlined.

void __ferry_step(yield_reason reason, uint32_t position) {
    fiber_item *self = __ferry_item();
    self->reason = reason;
    self->position = position;
    __ferry_hook_yield(self);
}

void __ferry_descend(int32_t calls) {
    __ferry_item()->depth += (uint32_t)calls;
}

void __ferry_spin(void) {
    if (++__ferry_item()->spins % POLLS_PER_YIELD == 0)
        __ferry_step(YIELD_SPIN, 0);
}
