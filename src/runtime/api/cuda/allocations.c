#include "runtime/api/cuda/allocations.h"

#include "runtime/devices/common/driver_calls.h"
#include "support/system.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEFERRED = 256,         // with more, cudaFreeAsync() waits for the oldest
    MAX_CLEARED_BYTES = 2 << 20 // the system clears larger allocations itself, as a rule
};

// LOCK_CUDA guards this.
static struct {
    void *tree; // by address
    size_t device_bytes[MAX_DEVICES];
    allocation *deferred; // freed in a stream, newest first
    _Atomic size_t deferred_count;
} known;

static int compare_allocations(const void *left, const void *right) {
    const allocation *a = left, *b = right;
    if ((uintptr_t)a->start + a->bytes <= (uintptr_t)b->start)
        return -1;
    return (uintptr_t)b->start + b->bytes <= (uintptr_t)a->start;
}

static allocation *find(const void *start, size_t bytes) {
    allocation key = {(uint8_t *)(uintptr_t)start, .bytes = bytes};
    allocation **found = (allocation **)tfind(&key, &known.tree, compare_allocations);
    return found ? *found : NULL;
}

static void count_use(const allocation *used, int64_t sign) {
    uint64_t change = (uint64_t)sign * used->bytes;
    if (used->kind == MEMORY_DEVICE)
        known.device_bytes[used->owner->ordinal] += change;
    if (!used->pool)
        return;
    uint64_t *values = used->pool->values, now = values[cudaMemPoolAttrUsedMemCurrent] += change;
    values[cudaMemPoolAttrReservedMemCurrent] = now;
    values[cudaMemPoolAttrUsedMemHigh] = larger(values[cudaMemPoolAttrUsedMemHigh], now);
    values[cudaMemPoolAttrReservedMemHigh] = larger(values[cudaMemPoolAttrReservedMemHigh], now);
}

static void forget(allocation *gone) {
    tdelete(gone, &known.tree, compare_allocations);
    count_use(gone, -1);
    if (gone->pool && gone->pool->is_destroyed &&
        !gone->pool->values[cudaMemPoolAttrUsedMemCurrent])
        free(gone->pool);
}

static void destroy(allocation *unused) {
    device *target = unused->owner->device;
    if (!unused->is_registered)
        memory_free(target, unused->start);
    else if (unused->owner->extras->unpin)
        DRIVER_DO(target, extras->unpin, target, unused->start);
    free(unused);
}

// Memory that was freed in a stream

static bool is_unused(const allocation *freed) {
    return freed->freed_in->finished >= freed->freed_after ||
           freed->freed_in->owner->waits_ended > freed->freed_at_wait;
}

static allocation *take_deferred(allocation **link) {
    known.deferred_count -= *link != NULL;
    return LIST_POP(*link, next);
}

void allocations_collect(void) {
    allocation *unused = NULL;
    if (!known.deferred_count)
        return;
    lock(LOCK_CUDA);
    for (allocation **link = &known.deferred; *link;) {
        allocation *taken = is_unused(*link) ? take_deferred(link) : NULL;
        if (taken)
            LIST_PUSH(unused, taken, next);
        else
            link = &(*link)->next;
    }
    unlock(LOCK_CUDA);
    while (unused)
        destroy(LIST_POP(unused, next));
}

// A device that tracks memory must see each allocation.
static allocation *reuse(const allocation *wanted, const stream *place) {
    if (!place || wanted->owner->device->back_end->tracks_memory)
        return NULL;
    lock(LOCK_CUDA);
    allocation **link = &known.deferred;
    while (*link && ((*link)->owner != wanted->owner || (*link)->bytes < wanted->bytes ||
                     (*link)->bytes / 2 > wanted->bytes || (*link)->kind != wanted->kind ||
                     ((*link)->freed_in != place && !is_unused(*link))))
        link = &(*link)->next;
    allocation *found = take_deferred(link);
    unlock(LOCK_CUDA);
    return found;
}

// Allocating

// New memory of a GPU happens to be zero, and programs rely on that without knowing it.
static cudaError_t allocate(allocation *wanted) {
    device *target = wanted->owner->device;
    void **memory = (void **)&wanted->start;
    allocations_collect();
    ferry_status status = memory_allocate(target, wanted->kind, wanted->bytes, memory);
    if (status == FERRY_ERROR_MEMORY && known.deferred_count) {
        CUDA_TRY(context_wait(wanted->owner));
        allocations_collect();
        status = memory_allocate(target, wanted->kind, wanted->bytes, memory);
    }
    if (status == FERRY_OK && target->back_end->info->is_host && wanted->bytes <= MAX_CLEARED_BYTES)
        memset(*memory, 0, wanted->bytes);
    return context_result(wanted->owner, status);
}

static cudaError_t pin(allocation *wanted) {
    device *target = wanted->owner->device;
    lock(LOCK_CUDA);
    const allocation *other = find(wanted->start, wanted->bytes);
    bool is_taken = other && other->is_registered;
    unlock(LOCK_CUDA);
    if (is_taken)
        return refuse(cudaErrorHostMemoryAlreadyRegistered, "the range overlaps a registered one");
    REQUIRE(!other && !memory_locate(wanted->start).owner);
    if (target->info.features & FERRY_FEATURE_HOST_MEMORY)
        wanted->on_device = wanted->start;
    return wanted->owner->extras->pin
               ? context_result(wanted->owner,
                                DRIVER_CALL(target, extras->pin, target, wanted->start,
                                            wanted->bytes, &wanted->on_device))
               : cudaSuccess;
}

// Another language's API may have freed memory that is still listed here.
static bool remember(allocation *made) {
    lock(LOCK_CUDA);
    for (allocation *stale; (stale = find(made->start, made->bytes)); free(stale))
        forget(stale);
    bool is_added = tsearch(made, &known.tree, compare_allocations);
    if (is_added)
        count_use(made, 1);
    unlock(LOCK_CUDA);
    return is_added;
}

cudaError_t allocation_create(allocation wanted, stream *place, allocation **made) {
    allocation *own = reuse(&wanted, place);
    if (own) {
        wanted.start = own->start;
        wanted.bytes = own->bytes;
    } else {
        if (!(own = malloc(sizeof *own)))
            return lack_memory();
        cudaError_t error = wanted.is_registered ? pin(&wanted) : allocate(&wanted);
        if (error) {
            free(own);
            return error;
        }
    }
    *(*made = own) = wanted;
    if (remember(own))
        return cudaSuccess;
    destroy(own);
    return lack_memory();
}

allocation allocation_at(const void *address) {
    lock(LOCK_CUDA);
    const allocation *found = find(address, 1);
    allocation copy = found ? *found : (allocation){0};
    unlock(LOCK_CUDA);
    return copy;
}

size_t allocations_bytes(const context *owner) {
    lock(LOCK_CUDA);
    size_t bytes = known.device_bytes[owner->ordinal];
    unlock(LOCK_CUDA);
    return bytes;
}

// Freeing

// Kernels of every device can reach the host's memory.
static cudaError_t wait_for_users(const allocation *freed) {
    if (freed->kind == MEMORY_DEVICE)
        return context_wait(freed->owner);
    int count;
    cudaError_t error = contexts_count(&count);
    for (int i = 0; i < count; i++) {
        context *next;
        cudaError_t waited = context_at(i, &next) ? cudaSuccess : context_wait(next);
        error = error ? error : waited;
    }
    return error;
}

// Memory of the C API has no record, and this makes one. SYCL keeps track of its own.
static cudaError_t adopt(void *memory, bool is_host, allocation **taken) {
    memory_range range = memory_locate(memory);
    context *owner = context_of(range.owner);
    if (!owner || range.start != (uintptr_t)memory || range.is_foreign || range.record ||
        is_host != (range.kind == MEMORY_PINNED))
        return refuse(cudaErrorInvalidValue, "%p is not the start of such an allocation", memory);
    lock(LOCK_CUDA);
    const allocation *freed = known.deferred;
    while (freed && freed->start != memory)
        freed = freed->next;
    unlock(LOCK_CUDA);
    if (freed)
        return refuse(cudaErrorInvalidValue, "%p is already free", memory);
    if (!(*taken = malloc(sizeof **taken)))
        return lack_memory();
    **taken = (allocation){memory, range.bytes, owner, .kind = range.kind};
    return cudaSuccess;
}

// This gives NULL if a graph still holds the memory.
static cudaError_t take(void *memory, bool is_host, bool is_registered, allocation **taken) {
    lock(LOCK_CUDA);
    allocation *found = find(memory, 1);
    bool fits = found && found->start == memory && found->is_registered == is_registered &&
                is_host == (found->kind == MEMORY_PINNED);
    *taken = fits && !found->graph_references ? found : NULL;
    if (fits)
        found->is_freed = true;
    if (*taken)
        forget(found);
    unlock(LOCK_CUDA);
    if (!fits && is_registered)
        return refuse(found ? cudaErrorInvalidValue : cudaErrorHostMemoryNotRegistered,
                      "no registered range starts at %p", memory);
    return fits ? cudaSuccess : adopt(memory, is_host, taken);
}

cudaError_t allocation_free(void *memory, bool is_host, bool is_registered) {
    allocation *taken;
    CUDA_TRY(take(memory, is_host, is_registered, &taken));
    if (!taken)
        return cudaSuccess;
    cudaError_t error = wait_for_users(taken);
    destroy(taken);
    allocations_collect();
    return error;
}

static stream *defer(allocation *freed) {
    lock(LOCK_CUDA);
    LIST_PUSH(known.deferred, freed, next);
    const allocation *oldest = ++known.deferred_count > MAX_DEFERRED ? freed : NULL;
    while (oldest && oldest->next)
        oldest = oldest->next;
    stream *laggard = oldest ? oldest->freed_in : NULL;
    unlock(LOCK_CUDA);
    return laggard;
}

cudaError_t allocation_free_after(void *memory, stream *place) {
    allocation *taken;
    CUDA_TRY(stream_begin(place));
    CUDA_TRY(take(memory, false, false, &taken));
    if (!taken)
        return cudaSuccess;
    (void)stream_end(place, FERRY_OK);
    taken->freed_in = place;
    taken->freed_after = place->submitted;
    taken->freed_at_wait = place->owner->waits_begun;
    stream *laggard = defer(taken);
    cudaError_t error = laggard ? stream_wait(laggard) : cudaSuccess;
    if (laggard)
        allocations_collect();
    return error;
}

void allocation_hold(allocation *held) {
    held->graph_references++;
}

void allocation_release(allocation *held) {
    lock(LOCK_CUDA);
    bool is_last = !--held->graph_references && held->is_freed;
    if (is_last)
        forget(held);
    unlock(LOCK_CUDA);
    if (!is_last)
        return;
    (void)wait_for_users(held);
    destroy(held);
}

typedef struct sweep {
    const context *owner;
    allocation *found;
} sweep;

static void note_owned(void *item, void *state) {
    allocation *next = item;
    sweep *own = state;
    if (next->owner != own->owner)
        return;
    next->is_freed = true;
    if (!next->graph_references)
        LIST_PUSH(own->found, next, next);
}

void allocations_clear(const context *owner) {
    sweep all = {owner, NULL};
    lock(LOCK_CUDA);
    tree_visit(known.tree, note_owned, &all);
    for (allocation *next = all.found; next; next = next->next)
        forget(next);
    unlock(LOCK_CUDA);
    while (all.found)
        destroy(LIST_POP(all.found, next));
    allocations_collect();
}
