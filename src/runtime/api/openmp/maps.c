// Enters and leaves a construct's mappings, with their reference counts and copies.
#include "runtime/api/openmp/maps.h"
#include "runtime/api/openmp/motion.h"
#include "runtime/core/memory.h"
#include "runtime/devices/common/profile_file.h"

#include <link.h>

enum { MAX_CONSTANT_BYTES = 64 << 10 };

static bool yields_to_borrower(const construct *self, item next, const mapping *found) {
    return self->is_exiting && found && (found->references == 1 || next.type & MAP_DELETE) &&
           thread_yields_to_borrower(self->thread, found);
}

static bool yields_table(const construct *self, item next) {
    if (is_value(next))
        return false;
    return yields_to_borrower(self, next, find_range(self, next.begin, next.bytes)) ||
           (counts_its_pointer(next) &&
            yields_to_borrower(self, next, find_range(self, next.base, sizeof(void *)))) ||
           thread_yields_table(self->thread, find_constant(self, next)) ||
           thread_yields_table(self->thread, find_range(self, next.begin, next.bytes)) ||
           thread_yields_table(self->thread, find_pointee(self, next.begin)) ||
           (next.type & (MAP_ATTACH | MAP_POINTER_AND_OBJECT) &&
            thread_yields_table(self->thread, find_range(self, next.base, sizeof(void *))));
}

void maps_lock(const construct *self) {
    thread_lock_table(self->thread);
    bool is_alone = !self->thread->env->contexts->next;
    for (uint32_t i = 0; !is_alone && i < self->items.count;)
        i = yields_table(self, item_at(self, i)) ? 0 : i + 1;
}

// This callback of dl_iterate_phdr() returns 1 if the address lies in a read-only segment.
static int find_read_only(struct dl_phdr_info *object, size_t size, void *address) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if ((part->p_type == PT_GNU_RELRO ||
             (part->p_type == PT_LOAD && !(part->p_flags & PF_W))) &&
            (uintptr_t)address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
            return 1;
    return 0;
}

// The executable comes first. A shared object could be closed, and its addresses reused.
static int find_in_executable(struct dl_phdr_info *object, size_t size, void *address) {
    return find_read_only(object, size, address) ? 1 : -1;
}

// Padding keeps the base fully aligned, since code may rely on a struct's alignment for a member.
// OpenMP maps a constant array implicitly both ways, and flang does so for `firstprivate`, although
// it cannot be copied back.
static mapping *create(const construct *self, uint32_t index, item next) {
    if (!next.begin)
        refuse_item(self, index, next, "the pointer is NULL");
    device *target = self->thread->env->device;
    size_t padding = (next.begin - object_base(next)) % MEMORY_ALIGNMENT;
    void *memory;
    if (memory_allocate(target, MEMORY_DEVICE, padding + next.bytes, &memory) != FERRY_OK)
        refuse_item(self, index, next, last_error());
    LOG("map %zu bytes at %p on %s for %s", next.bytes, (void *)next.begin, target->id,
        name_item(self, index, (char[NAME_BYTES]){0}));
    if (profile_is_on())
        profile_name_variable((void *)next.begin, name_item(self, index, (char[NAME_BYTES]){0}));
    await_copies_to(self->thread, next.begin, next.bytes);
    mapping *created =
        table_add(next.is_constant ? &self->thread->env->constants : table_of(self),
                  (mapping){
                      .begin = next.begin,
                      .end = next.begin + next.bytes,
                      .base = object_base(next),
                      .on_device = (uint8_t *)memory + padding,
                      .allocation = memory,
                      .created_by = self->number,
                      .is_read_only = next.type & (MAP_IMPLICIT | MAP_DESCRIBED) &&
                                      dl_iterate_phdr(find_read_only, (void *)next.begin),
                  });
    if (!created) {
        out_of_host_memory();
        terminate_with_last_error();
    }
    return created;
}

// However many of a construct's items lie in one mapping, its count changes by one.
static bool counts_first_time(const construct *self, mapping *found) {
    if (!found || found->kind != MAPPING_COUNTED || found->counted_by == self->number)
        return false;
    found->counted_by = self->number;
    return true;
}

static void add_reference(construct *self, mapping *found) {
    if (counts_first_time(self, found))
        found->references++;
    self->has_counted |= found != NULL;
}

// Parts of one array must share a mapping, since a kernel reaches them from a single address.
static bool belong_together(const construct *self, item one, item other) {
    uint64_t types = one.type | other.type;
    return (other.begin < one.begin + one.bytes && one.begin < other.begin + other.bytes) ||
           (self->is_region && one.base == other.base &&
            !(types & (MAP_MEMBER_OF | MAP_POINTER_AND_OBJECT)));
}

// clang 22.1 lists a construct's items in an order of its own, in which a part may precede the
// whole.
static item with_neighbors(const construct *self, item own) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item other = item_at(self, i);
        if (!is_counted(other) || !other.bytes || !belong_together(self, own, other))
            continue;
        uintptr_t begin = smaller(own.begin, other.begin);
        size_t bytes = larger(own.begin + own.bytes, other.begin + other.bytes) - begin;
        if (bytes > own.bytes && !table_find(table_of(self), begin, bytes)) {
            own.begin = begin;
            own.bytes = bytes;
        }
    }
    return own;
}

static void note_writer(construct *self, mapping *found) {
    found->writer = self->thread;
    found->writer_round = self->thread->round;
    self->has_written = true;
}

static void enter_item(construct *self, uint32_t index, item next) {
    if (counts_its_pointer(next)) {
        mapping *pointer = find_range(self, next.base, sizeof(void *));
        add_reference(self, pointer
                                ? pointer
                                : create(self, index,
                                         (item){next.base, next.base, sizeof(void *), 0, false}));
    }
    mapping *found = find_item(self, index, next);
    bool is_new = !found && next.bytes;
    if (is_new)
        found = create(self, index, with_neighbors(self, next));
    if (next.bytes && (is_new || found->has_gaps))
        components_note_item(self, index, next, found, is_new);
    add_reference(self, found);
    if (!next.bytes || !(next.type & MAP_TO))
        return;
    if (found->created_by == self->number)
        note_writer(self, found);
    if (found->created_by == self->number || next.type & MAP_ALWAYS)
        copy_to_device(self->thread, found, next.begin, next.bytes);
}

// An attach item takes effect only if this construct mapped the pointer or the object.
// MAP_POINTER_AND_OBJECT always does, and is for `link` variables, references in structs, and what
// a lambda has captured.
static void attach_item(construct *self, item next) {
    mapping *pointer = find_range(self, next.base, sizeof(void *));
    mapping *object = pointer ? find_pointee(self, next.begin) : NULL;
    if (!object || !mapping_holds(pointer, next.base, sizeof(void *)))
        return;
    if (next.type & (MAP_POINTER_AND_OBJECT | MAP_ALWAYS) || pointer->created_by == self->number ||
        object->created_by == self->number) {
        attach_pointer(self->thread, pointer, next.base,
                       mapping_translate(object, *(const uintptr_t *)next.base));
        self->has_written = true;
    }
}

static bool keep_constant(construct *self, uint32_t index, item next) {
    mapping *kept = find_constant(self, next);
    if (!kept && dl_iterate_phdr(find_in_executable, (void *)next.begin) <= 0)
        return false;
    if (overlaps_another(self, index))
        return false;
    if (!kept) {
        next.is_constant = true;
        note_writer(self, kept = create(self, index, next));
        copy_to_device(self->thread, kept, next.begin, next.bytes);
    }
    return mapping_holds(kept, next.begin, next.bytes);
}

void maps_keep_constants(construct *self) {
    for (uint32_t i = 0; i < smaller(self->items.count, MAX_CONSTANT_ITEMS); i++) {
        item next = item_at(self, i);
        if ((next.type | MAP_FROM) == (MAP_PARAMETER | MAP_IMPLICIT | MAP_TO | MAP_FROM) &&
            next.base == next.begin && next.bytes - 1 < MAX_CONSTANT_BYTES &&
            !(i + 1 < self->items.count && self->items.types[i + 1] & MAP_MEMBER_OF) &&
            !find_range(self, next.begin, next.bytes) && keep_constant(self, i, next))
            self->constants |= UINT64_C(1) << i;
    }
}

bool maps_are_present(const construct *self) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        if (!is_counted(next))
            continue;
        const mapping *found = find_range(self, next.begin, next.bytes);
        if (found
                ? !mapping_holds(found, next.begin, next.bytes) || is_borrowed(self->thread, found)
                : next.bytes > 0)
            return false;
    }
    return true;
}

void maps_borrow(construct *self) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        mapping *found = is_counted(next) ? find_range(self, next.begin, next.bytes) : NULL;
        if (found) {
            found->counted_by = ++table_of(self)->constructs; // outdates early results
            found->borrower = self->thread;
            found->borrower_round = self->thread->round;
        }
    }
    self->is_borrowing = true;
}

void maps_enter(construct *self) {
    choose_direct_results(self);
    self->number = ++table_of(self)->constructs;
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        if (is_counted(next))
            enter_item(self, i, next);
        else if (next.type & MAP_PRESENT && !(next.type & MAP_ATTACH))
            find_item(self, i, next);
    }
    // Pointers are attached last, when all objects are mapped and no copy can overwrite them.
    for (uint32_t i = 0; i < self->items.count; i++)
        if (item_at(self, i).type & (MAP_ATTACH | MAP_POINTER_AND_OBJECT))
            attach_item(self, item_at(self, i));
}

typedef struct update {
    thread_context *thread;
    mapping *within;
    bool to_device;
} update;

static void update_rows(void *context, rows part) {
    const update *wanted = context;
    copy_rows(wanted->thread, wanted->within, part, wanted->to_device);
}

void maps_update(construct *self) {
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        update wanted = {self->thread, is_counted(next) ? find_item(self, i, next) : NULL,
                         next.type & MAP_TO};
        if (!wanted.within || !next.bytes || !(next.type & (MAP_TO | MAP_FROM)))
            continue;
        if (next.type & MAP_NON_CONTIGUOUS)
            section_visit(self->items.begins[i], update_rows, &wanted);
        else
            update_rows(&wanted, (rows){next.begin, next.bytes, 1, 0});
    }
}

static void drop_reference(construct *self, mapping *found, bool deletes) {
    bool was_held = found && found->references > 0;
    if (counts_first_time(self, found))
        found->references--;
    if (was_held && deletes)
        found->references = 0;
    if (was_held && found->references == 0) {
        LIST_PUSH(self->unused, found, next);
    }
}

// Returns whether a copy has begun.
static bool copy_back(const construct *self, uint32_t index, item next) {
    if (!is_counted(next) || !next.bytes || !(next.type & MAP_FROM))
        return false;
    mapping *found = find_range(self, next.begin, next.bytes);
    bool is_last = found && found->kind == MAPPING_COUNTED && found->references == 0;
    if (!found || !(is_last || next.type & MAP_ALWAYS) || found->is_read_only ||
        take_early_result(self, index, next))
        return false;
    if (copy_from_device(self->thread, found, next.begin, next.bytes))
        return true;
    // No other thread may free it before the copy has been made.
    found->writer = self->thread;
    found->writer_round = self->thread->round;
    return false;
}

void maps_exit(construct *self) {
    drop_stale_results(self);
    self->number = ++table_of(self)->constructs;
    for (uint32_t i = 0; i < self->items.count; i++) {
        item next = item_at(self, i);
        if (!is_counted(next))
            continue;
        drop_reference(self, find_item(self, i, next), next.type & MAP_DELETE);
        if (counts_its_pointer(next))
            drop_reference(self, find_range(self, next.base, sizeof(void *)), false);
    }
    bool is_copying = false;
    for (uint32_t i = 0; i < self->items.count; i++)
        is_copying |= copy_back(self, i, item_at(self, i));
    // The lock stays held, or another thread could map the host's memory before it is up to date.
    if (is_copying)
        thread_wait(self->thread);
    for (mapping *gone = self->unused; gone; gone = gone->next)
        table_take_out(table_of(self), gone);
}

void maps_release(construct *self) {
    while (self->unused) {
        mapping *gone = LIST_POP(self->unused, next);
        LOG("unmap %zu bytes at %p on %s", (size_t)(gone->end - gone->begin), (void *)gone->begin,
            self->thread->env->device->id);
        require(memory_free(self->thread->env->device, gone->allocation));
        mapping_free(gone);
    }
}
