// Tracks all memory that a kernel may access, with unused redzones around each object.
//
// Another thread's kernel may be in the middle of an access when an object is freed. So its memory
// and shadow stay mapped for a long time, and its `region` is only ever reused as another.
#include "runtime/devices/check/shadow.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    // A redzone costs only address space, but each wide one also costs page tables.
    WIDE_REDZONE = 64 << 20,
    NARROW_REDZONE = 16 << 10,
    MAX_WIDE_ALLOCATIONS = 4096,
    // The addresses of this many freed allocations are not reused, unless they are very large.
    QUARANTINE = 4096,
};

static const size_t max_quarantined_bytes = (size_t)128 << 30;

static struct {
    void *tree; // by address
    size_t allocations, freed_count, freed_bytes;
    region *first_freed, *last_freed, *unused;
} known;

static int compare_regions(const void *left, const void *right) {
    const region *a = left, *b = right;
    if ((uintptr_t)a->start + a->bytes + a->redzone <= (uintptr_t)b->start - b->redzone)
        return -1;
    return (uintptr_t)b->start + b->bytes + b->redzone <= (uintptr_t)a->start - a->redzone;
}

region *regions_find(const void *address) {
    region key = {.start = (uint8_t *)(uintptr_t)address, .bytes = 1};
    region **found = (region **)tfind(&key, &known.tree, compare_regions);
    return found ? *found : NULL;
}

// With an address, this replaces what lies there, and so frees its pages and page tables.
static uint8_t *reserve(void *address, size_t bytes) {
    void *memory =
        mmap(address, bytes, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static region *add(region wanted, uint8_t *shadow) {
    region *added = known.unused ? LIST_POP(known.unused, next) : calloc(1, sizeof *added);
    if (!added)
        return NULL;
    wanted.generation = added->generation + 1;
    if (shadow)
        shadow_place(&wanted, shadow);
    *added = wanted;
    if (tsearch(added, &known.tree, compare_regions))
        return added;
    LIST_PUSH(known.unused, added, next);
    return NULL;
}

static void forget(region *object) {
    tdelete(object, &known.tree, compare_regions);
    LIST_PUSH(known.unused, object, next);
}

// Allocations

// An allocation's shadow follows its second redzone.
static size_t shadow_offset(const region *object) {
    return round_up(object->bytes, BLOCK_BYTES) + 2 * object->redzone;
}

static size_t mapped_size(const region *object) {
    return shadow_offset(object) + shadow_size(object->bytes);
}

region *regions_add_allocation(size_t bytes, bool is_host_visible) {
    region wanted = {.bytes = bytes,
                     .redzone =
                         known.allocations < MAX_WIDE_ALLOCATIONS ? WIDE_REDZONE : NARROW_REDZONE,
                     .is_host_visible = is_host_visible,
                     .may_be_unwritten = !is_host_visible};
    uint8_t *whole = reserve(NULL, mapped_size(&wanted));
    if (!whole)
        return NULL;
    wanted.start = whole + wanted.redzone;
    region *added = add(wanted, whole + shadow_offset(&wanted));
    if (!added)
        munmap(whole, mapped_size(&wanted));
    known.allocations += added != NULL;
    return added;
}

void regions_retire(region *freed) {
    freed->kind = REGION_FREED;
    freed->generation++;
    reserve(freed->start - freed->redzone, mapped_size(freed));
    known.allocations--;
    known.freed_count++;
    known.freed_bytes += freed->bytes;
    LIST_APPEND(known.first_freed, known.last_freed, freed, next);
    while (known.first_freed != freed &&
           (known.freed_count > QUARANTINE || known.freed_bytes > max_quarantined_bytes)) {
        region *oldest = LIST_POP(known.first_freed, next);
        known.freed_count--;
        known.freed_bytes -= oldest->bytes;
        munmap(oldest->start - oldest->redzone, mapped_size(oldest));
        forget(oldest);
    }
}

void *regions_allocate(size_t bytes, bool is_host_visible) {
    lock(LOCK_CHECK);
    const region *added = regions_add_allocation(bytes, is_host_visible);
    void *memory = added ? added->start : NULL;
    unlock(LOCK_CHECK);
    return memory;
}

void regions_free(void *memory) {
    lock(LOCK_CHECK);
    regions_retire(regions_find(memory));
    unlock(LOCK_CHECK);
}

// The variables and constants of images, and registered host memory

static void remove_object(const void *start) {
    region *object = regions_find(start);
    if (object && object->blocks)
        munmap(object->blocks, shadow_size(object->bytes));
    if (object)
        forget(object);
}

static bool add_with_shadow(region wanted) {
    size_t size = wanted.kind == REGION_CONSTANT ? 0 : shadow_size(wanted.bytes);
    uint8_t *shadow = size ? reserve(NULL, size) : NULL;
    bool is_added = (shadow || !size) && add(wanted, shadow);
    if (shadow && !is_added)
        munmap(shadow, size);
    return is_added;
}

bool regions_add_host(void *memory, size_t bytes) {
    lock(LOCK_CHECK);
    bool is_added = add_with_shadow((region){memory, bytes, .kind = REGION_VARIABLE,
                                             .name = "registered memory", .is_host_visible = true});
    unlock(LOCK_CHECK);
    return is_added;
}

void regions_remove_host(void *memory) {
    lock(LOCK_CHECK);
    remove_object(memory);
    unlock(LOCK_CHECK);
}

void regions_remove_image(const check_description *image) {
    lock(LOCK_CHECK);
    for (size_t i = 0; image && i < image->object_count; i++)
        remove_object(image->objects[i].start);
    unlock(LOCK_CHECK);
}

static bool add_object(const checked_object *object) {
    return add_with_shadow((region){object->start, object->bytes, OBJECT_MARGIN,
                                    object->is_constant ? REGION_CONSTANT : REGION_VARIABLE,
                                    .name = object->name});
}

ferry_status regions_add_image(const check_description *image) {
    bool is_added = true;
    lock(LOCK_CHECK);
    for (size_t i = 0; i < image->object_count && is_added; i++)
        is_added = add_object(&image->objects[i]);
    unlock(LOCK_CHECK);
    return is_added ? FERRY_OK : out_of_host_memory();
}

// Local memory

static checked_object local_variable(const runner *self, size_t index) {
    return index + 1 < self->local_count
               ? self->launch->image->locals[index]
               : (checked_object){.bytes = self->fibers.work->kernel.local_bytes};
}

static size_t local_span(const runner *self) {
    return (self->local_count + 1) * LOCAL_SPACING;
}

// The shadows follow the variables. This is where that of variable `index` starts.
static size_t local_shadow_offset(const runner *self, size_t index) {
    size_t offset = local_span(self);
    for (size_t i = 0; i < index; i++)
        offset += shadow_size(local_variable(self, i).bytes);
    return offset;
}

bool regions_add_locals(const runner *self, fiber_group *group) {
    resident *owner = group->context;
    size_t count = self->local_count;
    owner->locals = calloc(count, sizeof *owner->locals);
    uint8_t *memory = group->place.local_memory =
        owner->locals ? reserve(NULL, local_shadow_offset(self, count)) : NULL;
    for (size_t i = 0; memory && i < count; i++) {
        checked_object variable = local_variable(self, i);
        owner->locals[i] = (region){memory + (i + 1) * LOCAL_SPACING, variable.bytes,
                                    .kind = REGION_LOCAL, .name = variable.name};
        shadow_place(&owner->locals[i], memory + local_shadow_offset(self, i));
    }
    return memory != NULL;
}

void regions_remove_locals(const runner *self, fiber_group *group) {
    if (group->place.local_memory)
        munmap(group->place.local_memory, local_shadow_offset(self, self->local_count));
    free(((resident *)group->context)->locals);
}

// What a work-item can reach

static site_target target_in(region *object) {
    return object ? (site_target){object->start, object->bytes, object,
                                  .generation = object->generation}
                  : (site_target){0};
}

static region *unshared(runner *self, span memory, region_kind kind, const char *name) {
    self->unshared =
        (region){(uint8_t *)(uintptr_t)memory.data, memory.size, .kind = kind, .name = name};
    return &self->unshared;
}

// The third range has the ids that primitives read, for loads that the compiler could not exempt.
static region *find_own(const fiber *item, const uint8_t *address) {
    runner *self = runner_of(item);
    uintptr_t local = (uintptr_t)address - (uintptr_t)item->group->place.local_memory;
    if (local < local_span(self)) {
        size_t nearest = (local + LOCAL_SPACING / 2) / LOCAL_SPACING;
        return &resident_of(item)->locals[smaller(larger(nearest, 1), self->local_count) - 1];
    }
    const span ranges[] = {
        {self->fibers.stack, FIBER_STACK_BYTES},
        {resident_of(item)->items[item->index].arrays, self->array_bytes},
        {(uint8_t *)item->group, sizeof(fiber_group) + self->fibers.group_items * sizeof(fiber)}};
    for (size_t i = 0; i < LENGTH(ranges); i++)
        if (ranges[i].data && (uintptr_t)address - (uintptr_t)ranges[i].data < ranges[i].size)
            return unshared(self, ranges[i], REGION_STACK, NULL);
    span arguments = SPAN_OF(self->fibers.work->args);
    return (uintptr_t)address - (uintptr_t)arguments.data < arguments.size
               ? unshared(self, arguments, REGION_CONSTANT, "arguments")
               : NULL;
}

site_target regions_find_for(const fiber *item, uint8_t *address) {
    static region host = {.kind = REGION_STACK, .is_host_visible = true};
    region *own = find_own(item, address);
    if (own)
        return target_in(own);
    lock(LOCK_CHECK);
    site_target found = target_in(regions_find(address));
    unlock(LOCK_CHECK);
    if (found.object || !checker.device->shares_memory || (uintptr_t)address < NARROW_REDZONE)
        return found;
    // The bounds of host objects are unknown, so this target extends to the end of memory.
    return (site_target){address, PTRDIFF_MAX, .object = &host};
}
