#include "runtime/api/stdpar/blocks.h"

#include <stdatomic.h>
#include <stdlib.h>

// A radix tree covers the addresses of a process, in steps of MEMORY_ALIGNMENT. It never shrinks.
enum { LEVELS = 3, LEVEL_BITS = 13, FAN_OUT = 1 << LEVEL_BITS };

typedef void *_Atomic entry;

static entry root[FAN_OUT];

static void *add_node(entry *place) {
    void *added = calloc(FAN_OUT, sizeof(entry)), *found = NULL;
    if (atomic_compare_exchange_strong(place, &found, added))
        return added;
    free(added);
    return found;
}

static entry *find_entry(uintptr_t address, bool creates) {
    uintptr_t index = address / MEMORY_ALIGNMENT;
    entry *node = index >> LEVELS * LEVEL_BITS ? NULL : root;
    for (int level = LEVELS - 1; node && level > 0; level--) {
        entry *place = &node[(index >> level * LEVEL_BITS) % FAN_OUT];
        node = *place || !creates ? *place : add_node(place);
    }
    return node ? &node[index % FAN_OUT] : NULL;
}

bool blocks_assign(const void *start, size_t bytes, heap_block *block) {
    for (size_t offset = 0; offset < bytes; offset += MEMORY_ALIGNMENT)
        if (!find_entry((uintptr_t)start + offset, true))
            return false;
    for (size_t offset = 0; offset < bytes; offset += MEMORY_ALIGNMENT)
        *find_entry((uintptr_t)start + offset, false) = block;
    return true;
}

heap_block *blocks_find(const void *address) {
    entry *found = find_entry((uintptr_t)address, false);
    return found ? *found : NULL;
}
