// Lets a region work on the program's own arrays, where it cannot tell them from copies.
#include "runtime/api/openmp/items.h"
#include "runtime/api/openmp/motion.h"
#include "runtime/core/memory.h"

// A GPU that reaches all of the host's memory is still faster with a copy of ordinary pages.
static bool is_near(const construct *self, item next) {
    const device *target = self->thread->env->device;
    if (!target->info.is_gpu && reaches_all_memory(target))
        return true;
    memory_range found = memory_locate((const void *)next.begin);
    if (found.owner != target || found.kind == MEMORY_PINNED)
        return false;
    queue_prefetch_once(self->thread->queue, &found);
    return true;
}

// An item that overlaps another may hold a pointer that is to be attached, or be an alias.
void choose_in_place(construct *self) {
    for (uint32_t i = 0; i < smaller(self->items.count, MAX_ITEMS_IN_PLACE); i++) {
        if (!(self->items.types[i] & MAP_IN_PLACE))
            continue;
        item next = item_at(self, i);
        if (!is_counted(next) || !next.bytes || find_range(self, next.begin, next.bytes) ||
            (next.type & MAP_POINTER_AND_OBJECT && find_range(self, next.base, sizeof(void *))) ||
            overlaps_another(self, i) || !is_near(self, next))
            continue;
        await_copies_to(self->thread, next.begin, next.bytes);
        self->in_place[i / WORD_BITS] |= UINT64_C(1) << i % WORD_BITS;
    }
}
