// The device memory pool, and the table of all memory that belongs to a device. The pool exists
// because a driver's allocation takes far longer than a launch.
#ifndef FERRY_RUNTIME_CORE_MEMORY_H
#define FERRY_RUNTIME_CORE_MEMORY_H

#include "runtime/devices/common/back_end.h"

ferry_status memory_allocate(device *owner, memory_kind kind, size_t bytes, void **memory);

// The alignment is a power of two, or 0.
ferry_status memory_allocate_aligned(device *owner, memory_kind kind, size_t bytes,
                                     size_t alignment, void **memory);

// No work may still use the memory. NULL is ignored.
ferry_status memory_free(device *owner, void *memory);

// Registered foreign memory counts as the device's, but is never pooled or freed.
ferry_status memory_register(device *owner, void *memory, size_t bytes);
ferry_status memory_unregister(device *owner, void *memory);

// Attaches an API's own record to a live allocation. memory_free() passes the record to free().
void memory_set_record(const void *memory, void *record);

// Keeps a live allocation out of the pool, since its next user would inherit the driver's advice.
void memory_mark_advised(const void *memory);

// Says whether queue_prefetch_once() is to move a live allocation.
void memory_set_awaits_prefetch(const void *memory, bool awaits);

// Releases the free blocks that are kept for later.
void memory_trim(device *owner);

typedef struct memory_range {
    device *owner; // NULL for any other memory, such as the host's
    memory_kind kind;
    bool is_foreign, awaits_prefetch;
    uintptr_t start;
    size_t bytes;
    void *record;
} memory_range;

// Returns the allocation that contains the address. It takes a lock only if the thread has not
// asked about that allocation since any was made or freed.
memory_range memory_locate(const void *address);

// Fails for NULL, and if the range starts in one of Ferry's allocations and runs past its end.
ferry_status memory_check_range(const void *start, size_t bytes);

#endif
