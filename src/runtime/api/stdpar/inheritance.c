// The parent copies the heap to ordinary pages, and the child moves those to the heap's addresses.
#include "runtime/api/stdpar/inheritance.h"

#include "runtime/api/stdpar/device.h"
#include "runtime/base/lifecycle.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

// LOCK_HEAP guards this, and fork() holds that.
static struct {
    heap_block *first;
    size_t bytes;
    uint8_t *copy; // of all blocks in their order, or NULL
} estate;

static size_t span_of(const heap_block *block) {
    return round_up(block->bytes, PAGE_BYTES);
}

void inheritance_add(heap_block *block) {
    lock(LOCK_HEAP);
    if (estate.first)
        estate.first->link = &block->next;
    block->link = &estate.first;
    LIST_PUSH(estate.first, block, next);
    estate.bytes += span_of(block);
    unlock(LOCK_HEAP);
}

void inheritance_remove(heap_block *block) {
    lock(LOCK_HEAP);
    if (block->link) {
        if ((*block->link = block->next))
            block->next->link = block->link;
        estate.bytes -= span_of(block);
    }
    unlock(LOCK_HEAP);
}

// A child's own heap is ordinary memory already.
static void copy_heap(void) {
    if (!estate.first || stdpar_is_lost(stdpar_device()))
        return;
    uint8_t *next =
        mmap(NULL, estate.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED) {
        LOG("the child of this fork() gets no copy of the heap: %s", strerror(errno));
        return;
    }
    estate.copy = next;
    for (const heap_block *block = estate.first; block; next += span_of(block), block = block->next)
        memcpy(next, block->start, block->bytes);
}
LIFECYCLE_HOOK(LAST_BEFORE_FORK, copy_heap);

static void drop_copy(void) {
    if (estate.copy)
        munmap(estate.copy, estate.bytes);
    estate.copy = NULL;
}
LIFECYCLE_HOOK(FIRST_IN_PARENT, drop_copy);

static void move_copy(void) {
    uint8_t *next = estate.copy;
    for (const heap_block *block = estate.first; next && block;
         next += span_of(block), block = block->next)
        mremap(next, span_of(block), span_of(block), MREMAP_MAYMOVE | MREMAP_FIXED, block->start);
    estate.copy = NULL;
}
LIFECYCLE_HOOK(FIRST_IN_CHILD, move_copy);
