// The table of the heap's blocks. Every free() of the process looks into it, so it has no lock.
#ifndef FERRY_RUNTIME_API_STDPAR_BLOCKS_H
#define FERRY_RUNTIME_API_STDPAR_BLOCKS_H

#include "runtime/core/device.h"

// A block is one allocation of shared memory. It holds one object, or is a slab of small ones.
typedef struct heap_block {
    uint8_t *start;
    size_t bytes;
    size_t slot_bytes;               // 0 unless it is a slab
    struct heap_block *next, **link; // in the list of all, under LOCK_HEAP
} heap_block;

// Makes `block`, which may be NULL, the answer for a range that starts at a multiple of
// MEMORY_ALIGNMENT. If this fails, it has changed no answer.
bool blocks_assign(const void *start, size_t bytes, heap_block *block);

heap_block *blocks_find(const void *address);

#endif
