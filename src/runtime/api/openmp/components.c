// Serves a Fortran region that uses components of a variable which no single mapping has. Its
// kernel works on an assembly of them: each comes from its mapping or else from the host, and goes
// back there if the kernel may have assigned it.
#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"
#include "runtime/core/memory.h"

#include <stdlib.h>

typedef struct assembly {
    const component_table *table;
    uintptr_t base;
    uint8_t *on_device;
    bool is_returning;
    struct assembly *next;
} assembly;

static const component_table *components_of(const construct *self, uint32_t index) {
    const char *name = self->items.names[index];
    return (const void *)(name + component_table_offset(name));
}

// Returns where the members, or else the gap, that `begin` lies in end, but at most `end`.
static uintptr_t end_of_stretch(const mapping *within, uintptr_t begin, uintptr_t end,
                                bool *is_member) {
    uintptr_t reached = within->has_gaps ? begin : end, gap_end = end;
    for (size_t i = 0; i < within->member_count && reached < end;) {
        host_range member = within->members[i];
        bool continues = member.begin <= reached && reached < member.end;
        reached = continues ? member.end : reached;
        gap_end = member.begin > begin ? smaller(gap_end, member.begin) : gap_end;
        i = continues ? 0 : i + 1;
    }
    *is_member = reached > begin;
    return *is_member ? smaller(reached, end) : gap_end;
}

static bool has_members(const mapping *within, uintptr_t begin, uintptr_t end, bool needs_all) {
    uintptr_t first = larger(begin, within->begin), last = smaller(end, within->end);
    bool is_member;
    uintptr_t stop = end_of_stretch(within, first, last, &is_member);
    return needs_all ? is_member && first == begin && stop == end : is_member || stop < last;
}

// Such an item only makes room for the members that follow it.
static bool is_parent(const construct *self, uint32_t index) {
    const uint64_t *types = self->items.types;
    return !(types[index] & (MAP_TO | MAP_FROM | MAP_MEMBER_OF)) && index + 1 < self->items.count &&
           types[index + 1] & MAP_MEMBER_OF;
}

void components_note_item(const construct *self, uint32_t index, item next, mapping *found,
                          bool is_new) {
    found->has_gaps |= is_new && is_parent(self, index);
    bool fills =
        found->created_by == self->number || (next.type & MAP_ALWAYS && next.type & MAP_TO);
    if (!found->has_gaps || !fills || is_parent(self, index) ||
        has_members(found, next.begin, next.begin + next.bytes, true))
        return;
    found->members = reallocarray(found->members, found->member_count + 1, sizeof(host_range));
    if (!found->members) {
        out_of_host_memory();
        terminate_with_last_error();
    }
    found->members[found->member_count++] = (host_range){next.begin, next.begin + next.bytes};
}

static void spare_variable(construct *self, uintptr_t base, uint64_t bytes) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        if (!is_counted(next) || next.begin - base >= bytes ||
            !(is_parent(self, i) || next.bytes == bytes) || next.type & MAP_PRESENT)
            continue;
        const mapping *found = find_range(self, next.begin, next.bytes);
        if (!found || mapping_holds(found, next.begin, next.bytes))
            continue;
        if (!self->is_spared)
            self->is_spared = host_memory(self->items.count);
        self->is_spared[i] = true;
    }
}

void components_spare_wholes(construct *self) {
    for (uint32_t i = 0; i < self->items.count; i++)
        if (self->items.types[i] & MAP_COMPONENTS)
            spare_variable(self, (uintptr_t)self->items.bases[i], components_of(self, i)->bytes);
}

static void transfer(const construct *self, const assembly *own, void *source, host_range part) {
    void *copy = own->on_device + (part.begin - own->base);
    thread_copy(self->thread, own->is_returning ? source : copy, own->is_returning ? copy : source,
                part.end - part.begin);
}

// A gap gets a result too, since a later construct may copy it from there.
static void transfer_within(const construct *self, const assembly *own, const mapping *within,
                            host_range whole) {
    for (host_range part = whole; part.begin < whole.end; part.begin = part.end) {
        bool is_member;
        part.end = end_of_stretch(within, part.begin, whole.end, &is_member);
        if (is_member || own->is_returning)
            transfer(self, own, mapping_translate(within, part.begin), part);
        if (!is_member)
            transfer(self, own, (void *)part.begin, part);
    }
}

static void transfer_range(const construct *self, const assembly *own, host_range whole) {
    if (whole.begin >= whole.end)
        return;
    const mapping *found = find_range(self, whole.begin, whole.end - whole.begin);
    if (!found) {
        transfer(self, own, (void *)whole.begin, whole);
        return;
    }
    host_range inner = {larger(whole.begin, found->begin), smaller(whole.end, found->end)};
    transfer_range(self, own, (host_range){whole.begin, inner.begin});
    transfer_within(self, own, found, inner);
    transfer_range(self, own, (host_range){inner.end, whole.end});
}

static void transfer_uses(const construct *self, const assembly *own) {
    for (uint64_t i = 0; i < own->table->count; i++) {
        component_use use = own->table->uses[i];
        if (use.is_written || !own->is_returning)
            transfer_range(self, own, (host_range){own->base + use.begin, own->base + use.end});
    }
}

// If only a section of an array is mapped, the region uses that section.
static const mapping *find_holder(const construct *self, const assembly *own) {
    const mapping *holder = NULL;
    for (uint64_t i = 0; i < own->table->count; i++) {
        component_use use = own->table->uses[i];
        const mapping *found = find_range(self, own->base + use.begin, use.end - use.begin);
        if (!found || (holder && found != holder) ||
            !has_members(found, own->base + use.begin, own->base + use.end, !use.is_array))
            return NULL;
        holder = found;
    }
    return holder;
}

void *components_translate(construct *self, uint32_t index) {
    assembly own = {components_of(self, index), .base = (uintptr_t)self->items.bases[index]};
    item next = item_at(self, index);
    if (is_value(next) || !own.base || !find_range(self, own.base, own.table->bytes))
        return maps_translate(self, index);
    const mapping *holder = find_holder(self, &own);
    if (holder)
        return mapping_translate(holder, own.base);
    if (memory_allocate(self->thread->env->device, MEMORY_DEVICE, own.table->bytes,
                        (void **)&own.on_device) != FERRY_OK)
        refuse_item(self, index, next, last_error());
    thread_start_copies(self->thread);
    transfer_uses(self, &own);
    assembly *kept = host_memory(sizeof *kept);
    *kept = own;
    LIST_PUSH(self->assemblies, kept, next);
    return own.on_device;
}

void components_return(construct *self) {
    if (!self->assemblies)
        return;
    thread_lock_table(self->thread);
    for (assembly *own = self->assemblies; own; own = own->next) {
        own->is_returning = true;
        transfer_uses(self, own);
    }
    thread_unlock_table(self->thread);
    thread_wait(self->thread);
    while (self->assemblies) {
        assembly *gone = LIST_POP(self->assemblies, next);
        require(memory_free(self->thread->env->device, gone->on_device));
        free(gone);
    }
}
