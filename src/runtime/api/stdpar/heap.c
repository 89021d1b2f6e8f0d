// The heap of a program that is built with -stdpar, in memory that its GPU reaches. Large objects
// come from the core's pool, and small ones from slabs, which are never returned.
#include "format/stdpar_abi.h"
#include "runtime/api/stdpar/blocks.h"
#include "runtime/api/stdpar/device.h"
#include "runtime/api/stdpar/inheritance.h"
#include "runtime/core/memory.h"
#include "runtime/devices/common/driver_calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Slots have sizes that are powers of two, and each slab of a size is twice as large as the last.
enum { MIN_SLOT = 16, SLOT_SIZES = 11, FIRST_SLAB = 32 << 10, LARGEST_SLAB = 2 << 20 };

typedef struct slots {
    void *freed; // each free slot starts with a pointer to the next
    uint8_t *fresh;
    size_t fresh_bytes, slab_bytes;
} slots;

static struct {
    _Atomic bool is_decided, sees_frees, serves_new;
    device *_Atomic owner; // NULL if the heap is not used
    _Atomic size_t bytes;
    slots sizes[SLOT_SIZES]; // under LOCK_HEAP
} heap;

// A driver that is written in C++ may run the program's own instances of templates.
static _Thread_local bool is_in_driver;

// The heap needs libferry-heap to come before all other allocators in the loader's order.
static bool sees_frees(void) {
    void (*volatile release)(void *) = free;
    release(NULL);
    return heap.sees_frees;
}

// A replaced `operator delete` need not call free(), and a replaced `operator new` must be called.
static bool has_standard_new(void) {
    static const char *const operators[] = {
        "_Znwm",  "_Znam",   "_ZnwmSt11align_val_t",  "_ZdlPv",
        "_ZdaPv", "_ZdlPvm", "_ZdlPvSt11align_val_t", "_ZdaPvm"};
    for (size_t i = 0; i < LENGTH(operators); i++) {
        Dl_info found;
        if (!dladdr(dlsym(RTLD_DEFAULT, operators[i]), &found) ||
            !strstr(found.dli_fname, "libstdc++"))
            return false;
    }
    return true;
}

static const char *find_objection(device *target) {
    if (!sees_frees())
        return "the program was not linked with -stdpar, or has an allocator of its own";
    if (device_open(target) != FERRY_OK)
        return last_error();
    if (target->locks_shared_memory)
        return "the host could not use it while a kernel runs";
    return NULL;
}

// Several threads may do this at once, and come to the same result.
static void decide(void) {
    int old_error = errno;
    is_in_driver = true;
    device *target = stdpar_device();
    bool is_wanted = target && (target->info.is_gpu || !reaches_all_memory(target));
    const char *objection = is_wanted ? find_objection(target) : "";
    if (!objection) {
        heap.serves_new = has_standard_new();
        heap.owner = target;
    } else if (*objection) {
        LOG("the heap is not in memory that %s shares: %s", target->id, objection);
    }
    heap.is_decided = true;
    is_in_driver = false;
    errno = old_error;
}

static bool is_usable(void) {
    if (is_in_driver || driver_is_calling())
        return false;
    if (!heap.is_decided)
        decide();
    return heap.owner && !stdpar_is_lost(heap.owner);
}

// A slab is listed for all its addresses, and an object only at its start.
static bool list_block(heap_block *block, heap_block *answer) {
    return blocks_assign(block->start, block->slot_bytes ? block->bytes : 1, answer);
}

static void release_block(heap_block *block) {
    if (block->start)
        list_block(block, NULL);
    inheritance_remove(block);
    is_in_driver = true;
    memory_free(heap.owner, block->start);
    is_in_driver = false;
    heap.bytes -= block->bytes;
    free(block);
}

// A GPU may hang if it is given more managed memory than it has, so the heap stops short of that.
static uint8_t *add_block(size_t bytes, size_t alignment, size_t slot_bytes) {
    size_t most = heap.owner->info.memory_bytes / 4 * 3;
    heap_block *block = bytes <= most ? malloc(sizeof *block) : NULL;
    void *start = NULL;
    if (!block)
        return NULL;
    size_t unit = heap.owner->back_end->is_built_in ? 1 : PAGE_BYTES;
    is_in_driver = true;
    if ((heap.bytes += bytes) <= most)
        memory_allocate_aligned(heap.owner, MEMORY_SHARED, round_up(bytes, unit),
                                larger(alignment, unit), &start);
    is_in_driver = false;
    *block = (heap_block){start, bytes, .slot_bytes = slot_bytes};
    if (!start || !list_block(block, block)) {
        release_block(block);
        return NULL;
    }
    if (unit == PAGE_BYTES)
        inheritance_add(block);
    if (!slot_bytes)
        memory_set_awaits_prefetch(start, true);
    return start;
}

static slots *slots_of(size_t slot_bytes) {
    return &heap.sizes[__builtin_ctzl(slot_bytes / MIN_SLOT)];
}

static void push_slot(slots *size, void *slot) {
    *(void **)slot = size->freed;
    size->freed = slot;
}

// This lets go of the lock meanwhile, so another thread may have added a slab too.
static bool add_slab(slots *size, size_t slot_bytes) {
    size_t bytes = smaller(larger(2 * size->slab_bytes, FIRST_SLAB), LARGEST_SLAB);
    unlock(LOCK_HEAP);
    uint8_t *slab = add_block(bytes, 0, slot_bytes);
    lock(LOCK_HEAP);
    if (!slab)
        return false;
    while (size->fresh_bytes)
        push_slot(size, size->fresh + (size->fresh_bytes -= slot_bytes));
    *size = (slots){size->freed, slab, bytes, bytes};
    return true;
}

static void *take_slot(size_t slot_bytes) {
    slots *size = slots_of(slot_bytes);
    lock(LOCK_HEAP);
    void *slot = size->freed;
    if (slot) {
        size->freed = *(void **)slot;
    } else if (size->fresh_bytes || add_slab(size, slot_bytes)) {
        slot = size->fresh;
        size->fresh += slot_bytes;
        size->fresh_bytes -= slot_bytes;
    }
    unlock(LOCK_HEAP);
    return slot;
}

// `check` knows the bounds only of whole blocks, so it gets slabs only for the smallest objects.
EXPORT void *ferry_heap_allocate_(size_t bytes, size_t alignment) {
    if (alignment & (alignment - 1) || !is_usable())
        return NULL;
    size_t largest =
        heap.owner->target_info->is_instrumented ? 4 * MIN_SLOT : MIN_SLOT << (SLOT_SIZES - 1);
    size_t needed = larger(larger(bytes, alignment), MIN_SLOT);
    if (needed > largest || alignment > MEMORY_ALIGNMENT)
        return add_block(larger(bytes, 1), alignment, 0);
    return take_slot((size_t)2 << (63 - __builtin_clzl(needed - 1)));
}

EXPORT void *ferry_heap_new_(size_t bytes, size_t alignment) {
    return is_usable() && heap.serves_new ? ferry_heap_allocate_(bytes, alignment) : NULL;
}

static void *allocate_anywhere(size_t bytes) {
    void *memory = ferry_heap_allocate_(bytes, 0);
    return memory ? memory : malloc(larger(bytes, 1));
}

EXPORT void ferry_heap_install_(void *(**allocator)(size_t bytes)) {
    if (allocator)
        *allocator = allocate_anywhere;
}

// Another allocator's object may lie just behind a small block.
static heap_block *block_of(const void *memory) {
    heap_block *block = blocks_find(memory);
    return block && (uintptr_t)memory - (uintptr_t)block->start < block->bytes ? block : NULL;
}

EXPORT size_t ferry_heap_size_(const void *memory) {
    const heap_block *block = block_of(memory);
    return !block ? 0 : block->slot_bytes ? block->slot_bytes : block->bytes;
}

EXPORT bool ferry_heap_free_(void *memory) {
    if (!memory && !heap.sees_frees)
        heap.sees_frees = true;
    heap_block *block = block_of(memory);
    if (!block || stdpar_is_lost(heap.owner))
        return block != NULL;
    int old_error = errno;
    if (block->slot_bytes) {
        lock(LOCK_HEAP);
        push_slot(slots_of(block->slot_bytes), memory);
        unlock(LOCK_HEAP);
    } else {
        release_block(block);
    }
    errno = old_error;
    return true;
}

EXPORT void *ferry_heap_calloc_(size_t count, size_t size) {
    size_t bytes;
    void *memory =
        __builtin_mul_overflow(count, size, &bytes) ? NULL : ferry_heap_allocate_(bytes, 0);
    return memory ? memset(memory, 0, bytes) : calloc(count, size);
}

EXPORT int ferry_heap_posix_memalign_(void **memory, size_t alignment, size_t bytes) {
    void *found = alignment >= sizeof(void *) ? ferry_heap_allocate_(bytes, alignment) : NULL;
    if (!found)
        return posix_memalign(memory, alignment, bytes);
    *memory = found;
    return 0;
}

// A block that grows gets room to spare, so that growing it in small steps takes linear time.
EXPORT void *ferry_heap_realloc_(void *memory, size_t bytes) {
    size_t old_bytes = ferry_heap_size_(memory);
    if (memory && !old_bytes)
        return realloc(memory, bytes);
    if (memory && bytes <= old_bytes && bytes > old_bytes / 2)
        return memory;
    if (memory && !bytes) {
        ferry_heap_free_(memory);
        return NULL;
    }
    size_t room = bytes > old_bytes ? larger(bytes, old_bytes + old_bytes / 2) : bytes;
    void *moved = ferry_heap_allocate_(room, 0);
    moved = moved ? moved : malloc(larger(bytes, 1));
    if (moved && memory) {
        memcpy(moved, memory, smaller(bytes, old_bytes));
        ferry_heap_free_(memory);
    }
    return moved;
}
