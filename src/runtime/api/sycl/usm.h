// Unified shared memory, and its way back to the device once the program has freed it.
#ifndef FERRY_RUNTIME_API_SYCL_USM_H
#define FERRY_RUNTIME_API_SYCL_USM_H

#include "runtime/api/sycl/streams.h"
#include "runtime/core/memory.h"

// The core keeps this record with a block of its memory. LOCK_SYCL_POOLS keeps it alive, and guards
// `is_freed`, which means that the program has freed it but the core does not have it back yet.
typedef struct allocation {
    uint8_t *start;
    size_t bytes;
    device *owner;
    const ferry_device *chosen; // the owner or one of its sub-devices
    memory_kind kind;
    bool is_freed;

    // The commands with serial numbers in (allocated_at, freed_at] may use it.
    uint64_t allocated_at, freed_at;

    // These track the progress of those commands: first one that still waits on the host, and then
    // a stream that has yet to reach `sequence`.
    task *blocker;
    bool are_issued;
    sycl_stream *busy;
    uint64_t sequence;

    struct allocation *next;
} allocation;

// deferred_free.c

void deferred_free(allocation *freed);

// Returns some of the deferred and spare memory to the device, without waiting for commands.
void deferred_collect(const device *owner);

// Returns a freed allocation that no command uses and that can serve as the wanted one, or NULL.
allocation *deferred_reuse(const allocation *wanted, size_t alignment);

// Waits a while if much of the device's memory is freed but still in use.
void deferred_throttle(const device *owner);

// Waits, but not for ever, until more of the device's memory is back. Returns whether it is.
bool deferred_reclaim(const device *owner);

// usm.c

// Frees a buffer's memory on a device, once the commands so far have ended unless it `is_unused`.
void usm_release(void *memory, bool is_unused);

#endif
