#include "runtime/api/sycl/usm.h"

#include <stdlib.h>

static const memory_kind kinds[] = {
    [FERRY_SYCL_HOST] = MEMORY_PINNED,
    [FERRY_SYCL_DEVICE] = MEMORY_DEVICE,
    [FERRY_SYCL_SHARED] = MEMORY_SHARED,
};

static ferry_status create(const allocation *wanted, size_t alignment, allocation **made) {
    *made = malloc(sizeof **made);
    if (!*made)
        return out_of_host_memory();
    **made = *wanted;
    ferry_status status = memory_allocate_aligned(wanted->owner, wanted->kind, wanted->bytes,
                                                  alignment, (void **)&(*made)->start);
    if (status != FERRY_OK)
        free(*made);
    return status;
}

static ferry_status allocate(allocation *wanted, size_t alignment) {
    uint64_t serial = task_graph.latest_serial;
    allocation *made = deferred_reuse(wanted, alignment);
    if (!made)
        TRY(create(wanted, alignment, &made));
    wanted->start = made->start;
    lock(LOCK_SYCL_POOLS);
    made->chosen = wanted->chosen;
    made->allocated_at = serial;
    made->is_freed = false;
    memory_set_record(made->start, made);
    unlock(LOCK_SYCL_POOLS);
    return FERRY_OK;
}

void *ferry_sycl_allocate(const ferry_device *chosen, ferry_sycl_memory kind, size_t bytes,
                          size_t alignment) {
    if (kind >= LENGTH(kinds) || alignment & (alignment - 1))
        return fail(NULL, "memory is of the host, the device or both, aligned to a power of two");
    allocation wanted = {
        .bytes = bytes, .owner = device_of(chosen), .chosen = chosen, .kind = kinds[kind]};
    if (device_open(wanted.owner) != FERRY_OK)
        return NULL;
    deferred_throttle(wanted.owner);
    ferry_status status;
    do
        status = allocate(&wanted, alignment);
    while (status == FERRY_ERROR_MEMORY && bytes <= chosen->memory_bytes &&
           deferred_reclaim(wanted.owner));
    return status == FERRY_OK ? wanted.start : NULL;
}

// Returns NULL unless a live allocation starts there.
static allocation *mark_freed(const void *memory) {
    lock(LOCK_SYCL_POOLS);
    allocation *found = memory_locate(memory).record;
    bool is_live = found && !found->is_freed && found->start == memory;
    if (is_live)
        found->is_freed = true;
    unlock(LOCK_SYCL_POOLS);
    return is_live ? found : NULL;
}

// Finds nothing in freed memory, or in the padding behind an allocation.
static memory_range locate_live(const void *memory) {
    lock(LOCK_SYCL_POOLS);
    memory_range found = memory_locate(memory);
    bool is_freed = found.record && ((const allocation *)found.record)->is_freed;
    unlock(LOCK_SYCL_POOLS);
    return is_freed || (uintptr_t)memory - found.start > found.bytes ? (memory_range){0} : found;
}

void usm_release(void *memory, bool is_unused) {
    allocation *freed = mark_freed(memory);
    if (!freed)
        return;
    freed->freed_at = is_unused ? freed->allocated_at : task_graph.latest_serial;
    deferred_free(freed);
}

// SYCL leaves it to the program to wait for the commands that use the memory. But GPUs' drivers
// wait, so programs omit the wait and then read those commands' other results.
static void wait_for_users(const allocation *freed) {
    for (sycl_stream *next = streams_first(); next; next = next->next)
        if (pointer_uses_overlap(next, freed->start, freed->bytes))
            stream_finishes_soon(next);
}

// Nothing is known of the memory of ferry_alloc() and related functions, so any command may use it.
static ferry_status free_foreign(device *owner, void *memory) {
    for (sycl_stream *next = streams_first(); next; next = next->next)
        if (next->finished < next->issued && devices_are_peers(next->core->device, owner))
            stream_drain(next);
    return memory_free(owner, memory);
}

ferry_status ferry_sycl_free(void *memory) {
    memory_range found = locate_live(memory);
    if (found.owner && !found.record)
        return free_foreign(found.owner, memory);
    allocation *freed = mark_freed(memory);
    if (!freed)
        return fail(FERRY_ERROR_ARGUMENT,
                    "cannot free %p: it is not the start of unified shared memory, or is already "
                    "free",
                    memory);
    freed->freed_at = task_graph.latest_serial;
    wait_for_users(freed);
    deferred_free(freed);
    return FERRY_OK;
}

ferry_sycl_memory ferry_sycl_locate(const void *memory, const ferry_device **owner) {
    memory_range found = locate_live(memory);
    if (!found.owner)
        return FERRY_SYCL_UNKNOWN;
    *owner = found.record ? ((const allocation *)found.record)->chosen : &found.owner->info;
    return found.kind == MEMORY_PINNED   ? FERRY_SYCL_HOST
           : found.kind == MEMORY_DEVICE ? FERRY_SYCL_DEVICE
                                         : FERRY_SYCL_SHARED;
}
