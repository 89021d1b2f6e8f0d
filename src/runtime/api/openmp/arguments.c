// Turns a region's items into its kernel's arguments.
#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"
#include "runtime/core/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const mapping *find_target(const construct *self, item next) {
    if (next.is_constant)
        return find_constant(self, next);
    return next.bytes ? find_range(self, next.begin, next.bytes) : find_pointee(self, next.begin);
}

void *maps_translate(const construct *self, uint32_t index) {
    item next = item_at(self, index);
    if (next.type & MAP_LITERAL && next.type & MAP_PARAMETER)
        return (void *)next.base;
    const mapping *found = find_target(self, next);
    return found ? mapping_translate(found, object_base(next)) : (void *)object_base(next);
}

// The kernel's first parameter has no item.
uint64_t maps_pointer_parameters(const construct *self) {
    uint64_t pointers = 0, bit = self->thread->env->device->shares_memory ? 0 : 2;
    for (uint32_t i = 0; i < self->items.count && bit; i++) {
        if (self->items.types[i] & MAP_PARAMETER) {
            pointers |= self->items.types[i] & MAP_LITERAL ? 0 : bit;
            bit <<= 1;
        }
    }
    return pointers & (pointers - 1) ? pointers : 0;
}

// A pointer without a mapping may point anywhere, and two associated ranges may share memory.
bool maps_are_separate(const construct *self) {
    const mapping *owners[CHAR_BIT * sizeof(uint64_t)];
    size_t count = 0;
    for (uint32_t i = 0; i < self->items.count && count < LENGTH(owners); i++) {
        item next = item_at(self, i);
        if ((next.type & (MAP_PARAMETER | MAP_LITERAL | MAP_PRIVATE)) != MAP_PARAMETER ||
            !next.begin)
            continue;
        const mapping *found = find_target(self, next);
        if (!found || found->kind == MAPPING_ASSOCIATED)
            return false;
        for (size_t other = 0; other < count; other++)
            if (owners[other] == found)
                return false;
        owners[count++] = found;
    }
    return true;
}

uint64_t maps_mapped_parameters(const construct *self) {
    uint64_t mapped = 0, bit = 2;
    for (uint32_t i = 0; i < self->items.count && bit; i++) {
        item next = item_at(self, i);
        if (!(next.type & MAP_PARAMETER))
            continue;
        const mapping *found = next.type & MAP_LITERAL ? NULL : find_target(self, next);
        if (found ? found->kind != MAPPING_ASSOCIATED : !next.base)
            mapped |= bit;
        bit <<= 1;
    }
    return mapped;
}

// Further items name the pointers and references that a lambda has captured.
static void translate_captures(const construct *self, item lambda, uint8_t *copy) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        if (next.type & MAP_POINTER_AND_OBJECT && next.base - lambda.begin < lambda.bytes) {
            void *translated = maps_translate(self, i);
            memcpy(copy + (next.base - lambda.begin), (const void *)&translated, sizeof translated);
        }
    }
}

void *maps_privatize(construct *self, uint32_t index) {
    item next = item_at(self, index);
    void *on_device;
    if (memory_allocate(self->thread->env->device, MEMORY_DEVICE, next.bytes, &on_device) !=
        FERRY_OK)
        refuse_item(self, index, next, last_error());
    if (!(next.type & MAP_TO))
        return on_device;
    uint8_t *staged = stage_bytes(self, next.bytes),
            *copy = staged ? staged : host_memory(next.bytes);
    memcpy(copy, (const void *)next.begin, next.bytes);
    translate_captures(self, next, copy);
    thread_copy(self->thread, on_device, copy, next.bytes);
    if (!staged) {
        thread_wait(self->thread);
        free(copy);
    }
    return on_device;
}
