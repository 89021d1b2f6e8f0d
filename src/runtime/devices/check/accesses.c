// The hooks that run before each access. compiler/targets/check/accesses.c adds the calls.
//
// A hook returns the address to use, so an invalid access reads zeros and changes nothing.
#include "runtime/devices/check/queues.h"
#include "runtime/devices/check/shadow.h"

#include <string.h>

enum {
    MEAN_TURN_LENGTH = 4096, // the mean number of accesses between two yields
    MAX_SKIPS = 1 << 24,     // a loop that has left its array may never find what it looks for
};

static inline size_t offset_in(const site_target *target, const uint8_t *address) {
    return (uintptr_t)address - (uintptr_t)target->start;
}

static inline bool fits(const site_target *target, const uint8_t *address, size_t bytes) {
    size_t offset = offset_in(target, address);
    return offset < target->bytes && bytes <= target->bytes - offset;
}

static inline memory_access access_to(const site_target *target, const fiber *item,
                                      const site *where, const uint8_t *address, size_t bytes) {
    return (memory_access){
        &runner_of(item)->acting, item, where, target->object, offset_in(target, address), bytes,
        target->is_read_only,     {0}};
}

static bool may_write(const checked_launch *launch, const region *object) {
    for (size_t i = 0; i < launch->written_count; i++)
        if (launch->written[i] == object)
            return true;
    return launch->may_write_anywhere || object->kind != REGION_ALLOCATION;
}

static void count_skip(const fiber *item) {
    runner *self = runner_of(item);
    if (self->acting.status != FERRY_OK)
        runner_abandon(item, self->acting.status);
    if (++self->skips_since_finish > MAX_SKIPS)
        runner_abandon(item, fail(FERRY_ERROR_FAULT, "%s was stopped after %d invalid accesses",
                                  self->acting.name, MAX_SKIPS));
}

// Finds the site's new target. Returns how many bytes at the start of the access are valid.
static size_t locate_anew(const fiber *item, const site *where, uint8_t *address, size_t bytes) {
    const checked_launch *launch = runner_of(item)->launch;
    site_target *target = &runner_of(item)->targets[where->number];
    *target = regions_find_for(item, address);
    region *object = target->object;
    bool writes = where->access & ACCESS_WRITES;
    if (!object || object->kind == REGION_FREED || (object->kind == REGION_CONSTANT && writes)) {
        target->bytes = 0;
    } else if (object->blocks) {
        unwritten_review(object);
        target->is_read_only = !writes && !may_write(launch, object);
        target->has_shadow = !target->is_read_only || launch->shadows_all_reads;
    }
    if (fits(target, address, bytes))
        return bytes;
    memory_access own = access_to(target, item, where, address, bytes);
    report_invalid_access(&own, address);
    count_skip(item);
    return fits(target, address, 1) ? target->bytes - own.offset : 0;
}

static inline const site_target *target_of(const fiber *item, const site *where) {
    return &runner_of(item)->targets[where->number];
}

static inline bool is_current(const site_target *target, const uint8_t *address, size_t bytes) {
    return fits(target, address, bytes) &&
           atomic_load_explicit(&target->object->generation, memory_order_relaxed) ==
               target->generation;
}

static inline bool is_aligned(const site *where, const uint8_t *address) {
    return !((uintptr_t)address & where->access >> ACCESS_ALIGNMENT_SHIFT);
}

// A private or constant array may be less aligned here than a GPU's compiler makes it.
static size_t refuse_misaligned(const fiber *item, const site *where, const uint8_t *address,
                                size_t bytes) {
    memory_access own = access_to(target_of(item, where), item, where, address, bytes);
    if (own.object->kind == REGION_STACK || own.object->kind == REGION_CONSTANT)
        return bytes;
    report_misaligned(&own);
    count_skip(item);
    return 0;
}

static inline size_t locate(const fiber *item, const site *where, uint8_t *address, size_t bytes) {
    size_t valid = is_current(target_of(item, where), address, bytes)
                       ? bytes
                       : locate_anew(item, where, address, bytes);
    return valid < bytes || is_aligned(where, address)
               ? valid
               : refuse_misaligned(item, where, address, bytes);
}

static void *redirect(const fiber *item, size_t bytes) {
    runner *self = runner_of(item);
    if (bytes > SINK_BYTES)
        runner_abandon(item, fail(FERRY_ERROR_FAULT, "%s cannot go on after an invalid access",
                                  self->acting.name));
    return memset(self->sink, 0, bytes);
}

static void check_poll(fiber *item, const site *where) {
    item->item.reason = YIELD_TURN;
    item->item.where = where;
    fiber_yield(item);
}

// A work-item that only loads and stores must let others run too.
static inline void count_access(fiber *item, const site *where) {
    runner *self = runner_of(item);
    if (__builtin_expect(self->turn_length-- == 0, 0)) {
        self->turn_length = fibers_random(&self->fibers, 2 * MEAN_TURN_LENGTH);
        check_poll(item, where);
    }
}

static inline bool may_be_unwritten(const region *object, size_t offset) {
    return object->may_be_unwritten && !object->written[offset];
}

static inline void note_read(const site_target *target, const memory_access *own) {
    if (target->has_shadow)
        shadow_read(own);
    if (own->object->kind == REGION_LOCAL || may_be_unwritten(own->object, own->offset))
        unwritten_check_read(own);
}

static inline void note_write(const memory_access *own) {
    shadow_write(own);
    if (own->object->may_be_unwritten)
        unwritten_note_write(own->object, own->offset, own->bytes);
}

// Loads and stores

__attribute__((noinline)) static void *check_any_read(fiber *item, const site *where,
                                                      uint8_t *address, size_t bytes) {
    count_access(item, where);
    if (locate(item, where, address, bytes) < bytes)
        return redirect(item, bytes);
    const site_target *target = target_of(item, where);
    memory_access own = access_to(target, item, where, address, bytes);
    note_read(target, &own);
    return address;
}

__attribute__((noinline)) static void *
check_any_write(fiber *item, const site *where, uint8_t *address, size_t bytes, uint64_t value) {
    count_access(item, where);
    if (locate(item, where, address, bytes) < bytes)
        return redirect(item, bytes);
    const site_target *target = target_of(item, where);
    watchdog *progress = &runner_of(item)->progress;
    if (!target->has_shadow)
        return address;
    if (progress->is_on && memcmp(address, &value, bytes) != 0)
        watch_progress(progress);
    memory_access own = access_to(target, item, where, address, bytes);
    own.value = SPAN_OF(value);
    note_write(&own);
    return address;
}

// Returns the local variable that holds the access, or NULL.
static inline const region *local_at(const fiber *item, const uint8_t *address, size_t bytes) {
    size_t place = (uintptr_t)address - (uintptr_t)item->group->place.local_memory,
           index = place / LOCAL_SPACING - 1;
    if (index >= runner_of(item)->local_count)
        return NULL;
    const region *local = &resident_of(item)->locals[index];
    return place % LOCAL_SPACING + bytes <= local->bytes ? local : NULL;
}

static inline bool reads_as_usual(const fiber *item, const site *where, const uint8_t *address,
                                  size_t bytes) {
    const site_target *target = target_of(item, where);
    if (!target->has_shadow)
        return is_current(target, address, bytes) &&
               !may_be_unwritten(target->object, offset_in(target, address));
    const region *local = local_at(item, address, bytes);
    return local && shadow_read_local(item, where, local, (size_t)(address - local->start), bytes);
}

static inline bool writes_as_usual(const fiber *item, const site *where, const uint8_t *address,
                                   size_t bytes) {
    const site_target *target = target_of(item, where);
    const region *local = local_at(item, address, bytes);
    size_t offset = offset_in(target, address);
    if (local)
        return shadow_write_local(item, where, local, (size_t)(address - local->start), bytes);
    if (!is_current(target, address, bytes) || !target->has_shadow ||
        !shadow_write_global(item, where, target->object, offset, bytes))
        return false;
    if (target->object->may_be_unwritten)
        unwritten_note_write(target->object, offset, bytes);
    return true;
}

// Nearly all time is spent in these two.

static void *check_read(fiber *item, const site *where, uint8_t *address, size_t bytes) {
    runner *self = runner_of(item);
    if (!self->turn_length || !is_aligned(where, address) ||
        !reads_as_usual(item, where, address, bytes))
        return check_any_read(item, where, address, bytes);
    self->turn_length--;
    return address;
}

static void *check_write(fiber *item, const site *where, uint8_t *address, size_t bytes,
                         uint64_t value) {
    runner *self = runner_of(item);
    if (!self->turn_length || self->progress.is_on || !is_aligned(where, address) ||
        !writes_as_usual(item, where, address, bytes))
        return check_any_write(item, where, address, bytes, value);
    self->turn_length--;
    return address;
}

static void *check_overrun(const fiber *item, const site *where, size_t offset, size_t bytes,
                           size_t size) {
    memory_access own = {&runner_of(item)->acting, item, where, .offset = offset, .bytes = bytes};
    report_overrun(&own, size);
    count_skip(item);
    return redirect(item, smaller(bytes, SINK_BYTES));
}

// Copies and fills, which the hooks make themselves, as far as they are valid

// A site without an access is on memory that the compiler has checked.
static memory_access locate_range(const fiber *item, const site *where, uint8_t *address,
                                  size_t bytes) {
    size_t valid = where->access && bytes ? locate(item, where, address, bytes) : bytes;
    memory_access own = access_to(target_of(item, where), item, where, address, valid);
    own.object = where->access && valid && own.object->blocks ? own.object : NULL;
    return own;
}

static void check_fill(fiber *item, const site *where, uint8_t *to, size_t bytes, uint64_t value) {
    count_access(item, where);
    memory_access write = locate_range(item, where, to, bytes);
    watchdog *progress = &runner_of(item)->progress;
    write.value = (span){(const uint8_t *)&value, 1};
    if (write.object && progress->is_on &&
        (*to != *write.value.data || memcmp(to, to + 1, write.bytes - 1) != 0))
        watch_progress(progress);
    if (write.object)
        note_write(&write);
    if (write.bytes)
        memset(to, *write.value.data, write.bytes);
}

// The site after `where` describes the read.
static void check_copy(fiber *item, const site *where, uint8_t *to, size_t bytes, uint8_t *from) {
    count_access(item, where);
    memory_access read = locate_range(item, where + 1, from, bytes),
                  write = locate_range(item, where, to, bytes);
    watchdog *progress = &runner_of(item)->progress;
    size_t copied = smaller(read.bytes, write.bytes);
    bool is_whole = copied == bytes, are_apart = from + copied <= to || to + copied <= from;
    bool has_state = is_whole && read.object && write.object && unwritten_copy(&write, &read);
    if (read.object && !has_state)
        note_read(target_of(item, where + 1), &read);
    else if (read.object && target_of(item, where + 1)->has_shadow)
        shadow_read(&read);
    write.value = (span){from, is_whole && are_apart ? copied : 0};
    if (write.object && progress->is_on && copied && memcmp(to, from, copied) != 0)
        watch_progress(progress);
    if (write.object)
        (has_state ? shadow_write : note_write)(&write);
    if (copied)
        memmove(to, from, copied);
    if (write.bytes > copied)
        memset(to + copied, 0, write.bytes - copied);
}

// Atomics

static void note_atomic(const site_target *target, const memory_access *own) {
    uint32_t access = own->where->access;
    const releases *variable = access & ACCESS_READS ? shadow_releases(own, false) : NULL;
    if (variable)
        order_observe(own->item, own->where, variable);
    if (!(access & ACCESS_WRITES)) {
        note_read(target, own);
        return;
    }
    if (access & ACCESS_READS)
        unwritten_check_read(own);
    note_write(own);
    if (order_would_publish(own->item, own->where))
        order_publish(own->item, own->where, shadow_releases(own, true));
}

static bool is_global(const region *object) {
    return object->is_host_visible || (object->blocks && object->kind != REGION_LOCAL);
}

// `expected` is NULL except for a compare-exchange, whose next site describes its failure.
static void *begin_atomic(const fiber *item, const site *where, uint8_t *address, size_t bytes,
                          const uint64_t *expected) {
    runner *self = runner_of(item);
    self->atomic.object = NULL;
    if (locate(item, where, address, bytes) < bytes)
        return redirect(item, bytes);
    const site_target *target = target_of(item, where);
    memory_access own = access_to(target, item, where, address, bytes);
    own.bytes = smaller(bytes, BLOCK_BYTES - own.offset % BLOCK_BYTES);
    if (target->has_shadow)
        shadow_hold(&own);
    own.where += expected && memcmp(address, expected, smaller(bytes, sizeof *expected)) != 0;
    if (target->has_shadow)
        note_atomic(target, &own);
    else
        unwritten_check_read(&own);
    if (own.bytes < bytes && own.where->access & ACCESS_WRITES)
        unwritten_note_write(own.object, own.offset, bytes);
    if (own.where->access & ACCESS_WRITES && is_global(own.object))
        queues_signal(own.by, own.object, order_would_publish(item, own.where));
    bool is_watched = self->progress.is_on && own.where->access & ACCESS_WRITES;
    self->atomic = (site_target){address, is_watched ? smaller(bytes, sizeof(__uint128_t)) : 0,
                                 .object = own.object};
    if (is_watched)
        memcpy(&self->value_before, address, self->atomic.bytes);
    return address;
}

static void *check_atomic(const fiber *item, const site *where, uint8_t *address, size_t bytes) {
    return begin_atomic(item, where, address, bytes, NULL);
}

static void *check_exchange(const fiber *item, const site *where, uint8_t *address, size_t bytes,
                            uint64_t expected) {
    return begin_atomic(item, where, address, bytes, &expected);
}

static void check_atomic_end(const fiber *item, const site *where) {
    runner *self = runner_of(item);
    const site_target *done = &self->atomic;
    if (!done->object)
        return;
    if (done->bytes && memcmp(done->start, &self->value_before, done->bytes) != 0)
        watch_progress(&self->progress);
    shadow_let_go(&self->acting);
    if (where->access & ACCESS_READS && is_global(done->object))
        queues_listen(&self->acting, done->object);
}

const loader_hook check_hooks[] = {
    {HOOK_YIELD, (hook_function *)fiber_yield},
    {HOOK_CHECK_POLL, (hook_function *)check_poll},
    {HOOK_CHECK_READ, (hook_function *)check_read},
    {HOOK_CHECK_WRITE, (hook_function *)check_write},
    {HOOK_CHECK_COPY, (hook_function *)check_copy},
    {HOOK_CHECK_FILL, (hook_function *)check_fill},
    {HOOK_CHECK_ATOMIC, (hook_function *)check_atomic},
    {HOOK_CHECK_EXCHANGE, (hook_function *)check_exchange},
    {HOOK_CHECK_ATOMIC_END, (hook_function *)check_atomic_end},
    {HOOK_CHECK_FENCE, (hook_function *)order_fence},
    {HOOK_CHECK_OVERRUN, (hook_function *)check_overrun},
    {HOOK_CHECK_PRIVATE, (hook_function *)private_arrays},
    {HOOK_ALLOCATE, (hook_function *)heap_allocate},
    {HOOK_RELEASE, (hook_function *)heap_release},
    {HOOK_RESERVE, (hook_function *)output_reserve},
    {HOOK_PUT, (hook_function *)output_put},
    {HOOK_PREFIX "misuse", (hook_function *)report_misuse},
    {HOOK_PREFIX "start_copy", (hook_function *)copies_start},
    {HOOK_PREFIX "commit_copies", (hook_function *)copies_commit},
    {HOOK_PREFIX "finish_copy", (hook_function *)copies_finish},
    {NULL, NULL},
};
