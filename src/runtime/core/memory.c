#include "runtime/core/memory.h"

#include "runtime/devices/common/driver_calls.h"

#include <search.h>
#include <stdlib.h>

// Each power of two has four size classes, and sizes from LARGE on are rounded up to whole huge
// pages. Each class has a free list, and all large blocks share the last one.
enum { STEPS = 4, LARGE = 64 << 20, HUGE_PAGE = 2 << 20, SIZE_CLASSES = 80 };

// The pool keeps at most 1/DEVICE_SHARE of device memory, and a constant amount of the other kinds.
enum { DEVICE_SHARE = 16, MAX_KEPT_HOST_BYTES = 256 << 20 };

enum { KEPT_ANSWERS = 32 };

typedef struct block {
    uint8_t *start;
    size_t skipped;   // leading bytes that are skipped for a larger alignment
    void *allocation; // the driver's pointer, perhaps less aligned; NULL for foreign memory
    size_t bytes, capacity;
    device *owner;
    memory_kind kind;
    bool is_advised, awaits_prefetch;
    void *record;
    struct block *next;
} block;

typedef struct pool {
    block *free[SIZE_CLASSES];
    size_t free_bytes;
} pool;

// LOCK_MEMORY guards this.
static struct {
    pool pools[MAX_DEVICES][MEMORY_KINDS];
    void *live; // a search tree of the blocks in use, by address
    size_t foreign_count;
    _Atomic uint64_t changes; // to the blocks in use; it is read without the lock
} blocks;

// The result of memory_locate() for a span of addresses.
typedef struct answer {
    uintptr_t start;
    size_t bytes;
    memory_range range;
} answer;

// Each thread remembers its latest answers until a block changes, so that launches take no lock.
static _Thread_local struct {
    uint64_t changes;
    size_t count; // it goes on when the oldest are replaced
    answer answers[KEPT_ANSWERS];
} recent;

static int compare_blocks(const void *left, const void *right) {
    const block *a = left, *b = right;
    if ((uintptr_t)a->start + a->capacity <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + b->capacity <= (uintptr_t)a->start;
}

// Returns a block that overlaps the range, or NULL.
static block *find_block(const void *start, size_t bytes) {
    block key = {.start = (uint8_t *)(uintptr_t)start, .capacity = bytes};
    block **found = (block **)tfind(&key, &blocks.live, compare_blocks);
    return found ? *found : NULL;
}

static void unlink_block(block *gone) {
    tdelete(gone, &blocks.live, compare_blocks);
    blocks.changes++;
    gone->awaits_prefetch = false;
    blocks.foreign_count -= !gone->allocation;
    free(gone->record);
    gone->record = NULL;
}

static size_t size_class(size_t bytes, size_t *capacity) {
    size_t index = 0, step = MEMORY_ALIGNMENT;
    for (*capacity = step; *capacity < bytes && *capacity < LARGE; index++) {
        if (*capacity == step * STEPS * 2)
            step *= 2;
        *capacity += step;
    }
    if (bytes <= *capacity)
        return index;
    *capacity = round_up(bytes, HUGE_PAGE);
    return SIZE_CLASSES - 1;
}

// Releases a list of blocks. No lock is held, since the driver may first wait for all kernels.
static void release(block *unused) {
    for (block *next; unused; unused = next) {
        next = unused->next;
        DRIVER_DO(unused->owner, release, unused->owner, unused->kind, unused->allocation,
                  unused->capacity);
        free(unused);
    }
}

// Returns the pool's blocks as a list. The caller holds the lock.
static block *empty_pool(pool *kept) {
    block *all = NULL;
    for (size_t i = 0; i < SIZE_CLASSES; i++) {
        while (kept->free[i]) {
            block *unused = LIST_POP(kept->free[i], next);
            LIST_PUSH(all, unused, next);
        }
    }
    kept->free_bytes = 0;
    return all;
}

// Returns whether the pool had any block to release.
static bool release_pool(const device *owner, memory_kind kind) {
    lock(LOCK_MEMORY);
    block *unused = empty_pool(&blocks.pools[owner->index][kind]);
    unlock(LOCK_MEMORY);
    bool has_any = unused != NULL;
    release(unused);
    return has_any;
}

// The caller holds the lock.
static block *take_kept(pool *kept, size_t bytes) {
    size_t capacity;
    block **link = &kept->free[size_class(bytes, &capacity)];
    while (*link && (*link)->capacity != capacity)
        link = &(*link)->next;
    block *found = LIST_POP(*link, next);
    if (found) {
        found->next = NULL;
        kept->free_bytes -= capacity;
    }
    return found;
}

static ferry_status ask_driver(device *owner, memory_kind kind, size_t bytes, block **result) {
    void *start;
    size_t capacity = larger(bytes, 1);
    bool is_exact = owner->back_end->tracks_memory;
    if (!is_exact)
        size_class(bytes, &capacity);
    size_t slack = owner->back_end->aligns_less ? MEMORY_ALIGNMENT : 0;
    // A gap after each block keeps a pointer to its end from looking like a pointer into the next.
    size_t asked = is_exact ? bytes : capacity + slack + MEMORY_ALIGNMENT;
    ferry_status status = DRIVER_CALL(owner, allocate, owner, kind, asked, &start);
    if (status == FERRY_ERROR_MEMORY && release_pool(owner, kind))
        status = DRIVER_CALL(owner, allocate, owner, kind, asked, &start);
    TRY(status);
    *result = malloc(sizeof **result);
    if (!*result) {
        DRIVER_DO(owner, release, owner, kind, start, capacity);
        return out_of_host_memory();
    }
    **result = (block){.start = (uint8_t *)round_up((uintptr_t)start, larger(slack, 1)),
                       .allocation = start,
                       .capacity = capacity,
                       .owner = owner,
                       .kind = kind};
    return FERRY_OK;
}

static ferry_status allocate(device *owner, memory_kind kind, size_t bytes, size_t slack,
                             void **memory) {
    lock(LOCK_MEMORY);
    block *found = take_kept(&blocks.pools[owner->index][kind], bytes + slack);
    if (!found) {
        unlock(LOCK_MEMORY);
        TRY(ask_driver(owner, kind, bytes + slack, &found));
        lock(LOCK_MEMORY);
    }
    found->skipped = slack ? -(uintptr_t)found->start % slack : 0;
    found->bytes = found->skipped + bytes;
    // Any foreign block at this address is stale: it was freed while it was still registered.
    for (block *stale; blocks.foreign_count &&
                       (stale = find_block(found->start, found->capacity)) && !stale->allocation;
         free(stale))
        unlink_block(stale);
    if (tsearch(found, &blocks.live, compare_blocks))
        *memory = found->start + found->skipped;
    blocks.changes++;
    unlock(LOCK_MEMORY);
    if (*memory)
        return FERRY_OK;
    release(found);
    return out_of_host_memory();
}

ferry_status memory_allocate_aligned(device *owner, memory_kind kind, size_t bytes,
                                     size_t alignment, void **memory) {
    static const char *const kinds[] = {"device", "pinned", "shared"};
    *memory = NULL;
    size_t slack = alignment > MEMORY_ALIGNMENT ? alignment : 0;
    ferry_status status = (bytes | slack) > PTRDIFF_MAX / 2
                              ? fail(FERRY_ERROR_MEMORY, "no machine has so much")
                              : allocate(owner, kind, bytes, slack, memory);
    if (status != FERRY_OK)
        set_error("cannot allocate %zu bytes of %s memory on %s: %s", bytes, kinds[kind], owner->id,
                  last_error());
    return status;
}

ferry_status memory_allocate(device *owner, memory_kind kind, size_t bytes, void **memory) {
    return memory_allocate_aligned(owner, kind, bytes, MEMORY_ALIGNMENT, memory);
}

// Adds the block to its pool, and returns a list of the blocks for which there is no room.
static block *keep(block *unused) {
    pool *kept = &blocks.pools[unused->owner->index][unused->kind];
    size_t limit = unused->kind == MEMORY_DEVICE ? unused->owner->info.memory_bytes / DEVICE_SHARE
                                                 : MAX_KEPT_HOST_BYTES;
    if (unused->capacity > limit || unused->is_advised || unused->owner->back_end->tracks_memory)
        return unused;
    block *surplus = kept->free_bytes + unused->capacity > limit ? empty_pool(kept) : NULL;
    size_t capacity;
    block **list = &kept->free[size_class(unused->capacity, &capacity)];
    LIST_PUSH(*list, unused, next);
    kept->free_bytes += capacity;
    return surplus;
}

// Unlinks and returns the block that starts at `memory`, or NULL. The caller holds the lock.
static block *take_live(const device *owner, const void *memory, bool is_foreign) {
    block *found = find_block(memory, 1);
    if (!found || found->start + found->skipped != memory || found->owner != owner ||
        is_foreign != !found->allocation)
        return NULL;
    unlink_block(found);
    return found;
}

ferry_status memory_free(device *owner, void *memory) {
    if (!memory)
        return FERRY_OK;
    lock(LOCK_MEMORY);
    block *found = take_live(owner, memory, false), *surplus = found ? keep(found) : NULL;
    unlock(LOCK_MEMORY);
    if (!found)
        return fail(FERRY_ERROR_ARGUMENT,
                    "cannot free %p: it was not allocated on %s, or is already free", memory,
                    owner->id);
    release(surplus);
    return FERRY_OK;
}

ferry_status memory_register(device *owner, void *memory, size_t bytes) {
    if (owner->back_end->tracks_memory)
        return fail(FERRY_ERROR_ARGUMENT, "%s can use only its own allocations", owner->id);
    if (!memory || !bytes || bytes > UINTPTR_MAX - (uintptr_t)memory)
        return fail(FERRY_ERROR_ARGUMENT, "%zu bytes at %p are no range of memory", bytes, memory);
    block *added = malloc(sizeof *added);
    if (!added)
        return out_of_host_memory();
    *added =
        (block){memory, .bytes = bytes, .capacity = bytes, .owner = owner, .kind = MEMORY_DEVICE};
    lock(LOCK_MEMORY);
    block **place = (block **)tsearch(added, &blocks.live, compare_blocks);
    bool is_added = place && *place == added;
    blocks.foreign_count += is_added;
    blocks.changes++;
    unlock(LOCK_MEMORY);
    if (is_added)
        return FERRY_OK;
    free(added);
    return place ? fail(FERRY_ERROR_ARGUMENT, "the range overlaps allocated or registered memory")
                 : out_of_host_memory();
}

ferry_status memory_unregister(device *owner, void *memory) {
    lock(LOCK_MEMORY);
    block *found = take_live(owner, memory, true);
    unlock(LOCK_MEMORY);
    if (!found)
        return fail(FERRY_ERROR_ARGUMENT, "no range that is registered on %s starts at %p",
                    owner->id, memory);
    free(found);
    return FERRY_OK;
}

void memory_set_record(const void *memory, void *record) {
    lock(LOCK_MEMORY);
    block *found = find_block(memory, 1);
    if (found)
        found->record = record;
    blocks.changes++;
    unlock(LOCK_MEMORY);
}

void memory_set_awaits_prefetch(const void *memory, bool awaits) {
    lock(LOCK_MEMORY);
    block *found = find_block(memory, 1);
    if (found)
        found->awaits_prefetch = awaits;
    blocks.changes++;
    unlock(LOCK_MEMORY);
}

void memory_mark_advised(const void *memory) {
    lock(LOCK_MEMORY);
    block *found = find_block(memory, 1);
    if (found)
        found->is_advised = true;
    unlock(LOCK_MEMORY);
}

void memory_trim(device *owner) {
    for (memory_kind kind = 0; kind < MEMORY_KINDS; kind++)
        release_pool(owner, kind);
}

static answer look_up(const void *address) {
    answer result = {(uintptr_t)address, .bytes = 1};
    lock(LOCK_MEMORY);
    const block *found = find_block(address, 1);
    if (found)
        result = (answer){(uintptr_t)found->start,
                          found->capacity,
                          {found->owner, found->kind, !found->allocation, found->awaits_prefetch,
                           (uintptr_t)found->start, found->bytes, found->record}};
    unlock(LOCK_MEMORY);
    return result;
}

memory_range memory_locate(const void *address) {
    uint64_t changes = blocks.changes;
    recent.count = recent.changes == changes ? recent.count : 0;
    recent.changes = changes;
    for (size_t i = 0; i < smaller(recent.count, KEPT_ANSWERS); i++)
        if ((uintptr_t)address - recent.answers[i].start < recent.answers[i].bytes)
            return recent.answers[i].range;
    return (recent.answers[recent.count++ % KEPT_ANSWERS] = look_up(address)).range;
}

// Foreign memory is not checked, since only a part of its allocation may be registered.
ferry_status memory_check_range(const void *start, size_t bytes) {
    if (!start)
        return fail(FERRY_ERROR_ARGUMENT, "the pointer is NULL");
    memory_range found = memory_locate(start);
    size_t offset = (uintptr_t)start - found.start;
    if (found.owner && !found.is_foreign && (offset > found.bytes || bytes > found.bytes - offset))
        return fail(FERRY_ERROR_ARGUMENT,
                    "%zu bytes at offset %zu run past the end of an allocation of %zu bytes", bytes,
                    offset, found.bytes);
    return FERRY_OK;
}
