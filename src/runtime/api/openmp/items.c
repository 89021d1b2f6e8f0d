#include "runtime/api/openmp/items.h"

#include "format/fortran_descriptor.h"
#include "runtime/api/openmp/sections.h"
#include "runtime/core/memory.h"

#include <stdio.h>
#include <string.h>

// Finds field number `index` of ";first;second;...", and returns its length.
static int field(const char *text, int index, const char **start) {
    for (int i = 0; i <= index && text; i++)
        text = (text = strchr(text, ';')) ? text + 1 : NULL;
    *start = text ? text : "";
    return (int)strcspn(*start, ";");
}

const char *name_item(const construct *self, uint32_t index, char text[NAME_BYTES]) {
    const map_list *items = &self->items;
    const char *name, *file, *line, *where = self->where ? self->where->text : NULL;
    int name_length = field(items->names ? items->names[index] : NULL, 0, &name);
    int file_length = field(where, 0, &file), line_length = field(where, 2, &line);
    bool is_known = name_length && !starts_with(name, "unknown;");
    snprintf(text, NAME_BYTES, "%s%.*s%s(%.*s:%.*s)", is_known ? "'" : "",
             is_known ? name_length : 0, name, is_known ? "' " : "", file_length, file, line_length,
             line);
    return text;
}

_Noreturn void refuse_item(const construct *self, uint32_t index, item next, const char *problem) {
    terminate("cannot map %s, %td bytes at %p, on %s: %s",
              name_item(self, index, (char[NAME_BYTES]){0}), (ptrdiff_t)next.bytes,
              (void *)next.begin, self->thread->env->device->id, problem);
}

const early_result *find_early(const construct *self, uint32_t index) {
    for (unsigned i = 0; i < self->early_count; i++)
        if (self->early[i].item == index)
            return &self->early[i];
    return NULL;
}

// Flang takes every array for contiguous. A region maps a strided one with its gaps, which it
// copies in so that it can copy them back. Between data constructs, the host might change them.
static item with_strides(const construct *self, uint32_t index, item next) {
    const fortran_descriptor *array = (const void *)next.base;
    if (next.type & MAP_WORDS)
        next.base = (uintptr_t)array->address;
    if (!next.bytes || array->version != FORTRAN_DESCRIPTOR_VERSION)
        return next;
    uintptr_t first;
    uint64_t bytes = fortran_span(array, &first),
             own = fortran_element_count(array) * array->element_bytes;
    if (!own || (bytes == own && first == (uintptr_t)array->address))
        return next;
    if (next.bytes != own || (!self->is_region && bytes != own))
        refuse_item(self, index, next, "it is not contiguous; map the array that it is part of");
    next.type = (next.type | (next.type & MAP_FROM ? MAP_TO : 0)) & ~(uint64_t)MAP_IMPLICIT;
    next.begin = first;
    next.bytes = bytes;
    return next;
}

static bool is_in_place(const construct *self, uint32_t index) {
    return index < MAX_ITEMS_IN_PLACE && self->in_place[index / WORD_BITS] >> index % WORD_BITS & 1;
}

static item as_given(const construct *self, uint32_t index) {
    const map_list *items = &self->items;
    bool is_constant = index < MAX_CONSTANT_ITEMS && self->constants >> index & 1;
    bool is_spared = self->is_spared && self->is_spared[index];
    uint64_t lookup = is_constant || is_spared || self->is_borrowing ? MAP_LOOKUP : 0;
    return (item){(uintptr_t)items->bases[index], (uintptr_t)items->begins[index],
                  (size_t)items->sizes[index],
                  (items->types[index] & ~(MAP_IN_PLACE | MAP_COMPONENTS)) | lookup, is_constant};
}

static item as_adjusted(const construct *self, uint32_t index) {
    item next = as_given(self, index);
    if (next.type & MAP_NON_CONTIGUOUS) {
        next.bytes = section_span(self->items.begins[index]);
        next.begin = ((const section *)self->items.begins[index])->first;
    }
    if (next.type & MAP_DESCRIBED)
        next = with_strides(self, index, next);
    // An absent argument or an array of assumed size in a `do concurrent` is a mere pointer.
    if (self->items.types[index] & MAP_IN_PLACE && (!next.begin || (ptrdiff_t)next.bytes < 0))
        next.bytes = 0;
    if ((ptrdiff_t)next.bytes < 0)
        refuse_item(self, index, next, "the length is negative");
    if ((self->thread->env->device->shares_memory && !(next.type & MAP_PRIVATE)) ||
        is_in_place(self, index))
        return (item){.base = object_base(next), .type = MAP_PARAMETER | MAP_LITERAL};
    // A result without a mapping is treated as a value.
    const early_result *result = find_early(self, index);
    if (result && !result->on_device)
        return (item){.base = (uintptr_t)result->staged, .type = MAP_PARAMETER | MAP_LITERAL};
    return next;
}

// A launch asks for each item several times, and copying one that has just been put together stalls
// the processor. So the usual one is built in its place.
item item_at(const construct *self, uint32_t index) {
    bool is_usual = !(self->items.types[index] & (MAP_NON_CONTIGUOUS | MAP_DESCRIBED)) &&
                    self->items.sizes[index] >= 0 && self->items.begins[index] &&
                    !self->thread->env->device->shares_memory && !is_in_place(self, index) &&
                    !self->early_count;
    return is_usual ? as_given(self, index) : as_adjusted(self, index);
}

// If only a part of an implicitly mapped variable is present, the region uses that part.
mapping *find_item(const construct *self, uint32_t index, item next) {
    mapping *found = find_range(self, next.begin, next.bytes);
    if (found && !mapping_holds(found, next.begin, next.bytes) && !(next.type & MAP_IMPLICIT)) {
        set_error("it overlaps the %zu bytes that are mapped at %p, but does not lie within them",
                  (size_t)(found->end - found->begin), (void *)found->begin);
        refuse_item(self, index, next, last_error());
    }
    if (!found && next.type & MAP_PRESENT)
        refuse_item(self, index, next, "it is not present");
    return found;
}

uint8_t *stage_bytes(construct *self, size_t bytes) {
    thread_context *thread = self->thread;
    if (bytes > STAGING_BYTES - self->staged_bytes)
        return NULL;
    if (!thread->staging)
        require(memory_allocate(thread->env->device, MEMORY_PINNED, STAGING_BYTES,
                                (void **)&thread->staging));
    uint8_t *start = thread->staging + self->staged_bytes;
    self->staged_bytes += round_up(bytes, MEMORY_ALIGNMENT);
    return start;
}

// A mere pointer also finds the array just past whose end it points.
bool overlaps_another(const construct *self, uint32_t index) {
    item own = item_at(self, index);
    for (uint32_t i = 0; i < self->items.count; i++) {
        item other = item_at(self, i);
        if (i != index && !is_value(other) && other.begin < own.begin + own.bytes + !other.bytes &&
            own.begin < other.begin + larger(other.bytes, 1))
            return true;
    }
    return false;
}
