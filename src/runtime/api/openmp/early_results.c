// Has a region's small results in pinned memory when its kernel ends, which saves a second wait.
#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"

#include <string.h>

enum { MAX_DIRECT_BYTES = 64 };

// A reduction variable that only this construct would map, and that one thread touches once, is not
// worth two copies. The kernel accesses it directly in pinned memory.
void choose_direct_results(construct *self) {
    uint64_t parameters = self->result_parameters;
    for (uint32_t i = 0; i < self->items.count && parameters; i++) {
        item next = item_at(self, i);
        if (!(next.type & MAP_PARAMETER))
            continue;
        parameters >>= 1;
        bool is_plain = (next.type & ~(uint64_t)(MAP_IMPLICIT | MAP_ALWAYS)) ==
                        (MAP_PARAMETER | MAP_TO | MAP_FROM);
        if (!(parameters & 1) || !is_plain || next.base != next.begin ||
            next.bytes > MAX_DIRECT_BYTES || self->early_count == MAX_EARLY_RESULTS ||
            find_range(self, next.begin, next.bytes) || !next.bytes || overlaps_another(self, i))
            continue;
        uint8_t *staged =
            memcpy(stage_bytes(self, next.bytes), (const void *)next.begin, next.bytes);
        self->early[self->early_count++] = (early_result){i, NULL, staged};
    }
}

void maps_deliver_direct(const construct *self) {
    for (const early_result *result = self->early; result < self->early + self->early_count;
         result++)
        if (!result->on_device)
            memcpy(self->items.begins[result->item], result->staged,
                   (size_t)self->items.sizes[result->item]);
}

// Another thread's region may be writing what is fetched early. That result is then dropped, but
// `check` would report a race.
void maps_choose_early(construct *self) {
    if (self->thread->env->device->target_info->is_instrumented)
        return;
    for (uint32_t i = 0; i < self->items.count && self->early_count < MAX_EARLY_RESULTS; i++) {
        item next = item_at(self, i);
        if (!is_counted(next) || !(next.type & MAP_FROM) || !next.bytes)
            continue;
        const mapping *found = find_range(self, next.begin, next.bytes);
        bool is_ours = found->created_by == self->number && !found->attachments &&
                       !found->is_read_only && mapping_holds(found, next.begin, next.bytes);
        uint8_t *staged = is_ours ? stage_bytes(self, next.bytes) : NULL;
        if (staged)
            self->early[self->early_count++] =
                (early_result){i, mapping_translate(found, next.begin), staged};
    }
}

void maps_fetch_early(const construct *self) {
    for (const early_result *result = self->early; result < self->early + self->early_count;
         result++)
        if (result->on_device)
            thread_copy(self->thread, result->staged, result->on_device,
                        item_at(self, result->item).bytes);
}

// An early result is still good if no other construct has used its mapping since.
void drop_stale_results(construct *self) {
    for (early_result *result = self->early; result < self->early + self->early_count; result++) {
        const mapping *found = find_range(self, (uintptr_t)self->items.begins[result->item], 1);
        if (result->on_device && (!found || found->counted_by != self->number))
            result->staged = NULL;
    }
}

bool take_early_result(const construct *self, uint32_t index, item next) {
    const early_result *result = find_early(self, index);
    if (!result || !result->staged)
        return false;
    LOG("copy %zu bytes at %p from %s", next.bytes, (void *)next.begin,
        self->thread->env->device->id);
    memcpy((void *)next.begin, result->staged, next.bytes);
    return true;
}
