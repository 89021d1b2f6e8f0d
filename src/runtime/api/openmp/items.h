// A construct and the items of its clauses.
#ifndef FERRY_RUNTIME_API_OPENMP_ITEMS_H
#define FERRY_RUNTIME_API_OPENMP_ITEMS_H

#include "runtime/api/openmp/environment.h"

enum { MAX_EARLY_RESULTS = 8, WORD_BITS = 64, MAX_ITEMS_IN_PLACE = 16 * WORD_BITS };

// An early result is small, and is in pinned memory when the kernel ends, which saves a second
// wait. It is copied there right after the kernel or, for a reduction, written there by the kernel.
typedef struct early_result {
    uint32_t item;
    const void *on_device; // NULL if the item has no mapping
    uint8_t *staged;
} early_result;

enum { BASES, BEGINS, SIZES, TYPES, NAMES, COLUMNS };

typedef struct construct {
    bool is_region;
    thread_context *thread;
    const source_location *where;
    map_list items;
    buffer columns[COLUMNS];    // the arrays of the items, if mappers have added any
    uint64_t result_parameters; // from the kernel's traits
    uint64_t number;            // set by maps_enter()
    uint64_t constants;         // a bit for each item that is in the table of constants
    uint64_t in_place[MAX_ITEMS_IN_PLACE / WORD_BITS]; // a bit for each item that needs no copy
    bool *is_spared; // NULL, or for each item whether it is only looked up
    struct assembly *assemblies;
    bool is_borrowing; // all its items are present, and it takes no references
    bool is_exiting;
    bool has_counted; // it has referenced a mapping
    bool has_written; // it has copied into a mapping, which others must wait for
    early_result early[MAX_EARLY_RESULTS];
    unsigned early_count;
    mapping *unused;     // the mappings that maps_exit() has taken out of the table
    size_t staged_bytes; // how much of the context's staging memory it uses
} construct;

enum { MAX_CONSTANT_ITEMS = 64, NAME_BYTES = 512 };

typedef struct item {
    uintptr_t base, begin;
    size_t bytes;
    uint64_t type;
    bool is_constant;
} item;

static inline mapping_table *table_of(const construct *self) {
    return &self->thread->env->table;
}

static inline uintptr_t object_base(item next) {
    return next.type & MAP_POINTER_AND_OBJECT ? *(const uintptr_t *)next.base : next.base;
}

// A pointer that a region merely uses is looked up, but changes no reference count.
static inline bool is_counted(item next) {
    return !(next.type & (MAP_LITERAL | MAP_PRIVATE | MAP_ATTACH | MAP_LOOKUP)) &&
           (next.bytes || !(next.type & (MAP_IMPLICIT | MAP_RETURN)));
}

// A pointer that a lambda has captured is a literal too, but is translated.
static inline bool is_value(item next) {
    return next.type & MAP_LITERAL && !(next.type & MAP_POINTER_AND_OBJECT);
}

// The pointer itself is mapped too, unless it is part of a struct that the construct maps anyway.
static inline bool counts_its_pointer(item next) {
    return next.type & MAP_POINTER_AND_OBJECT && !(next.type & MAP_MEMBER_OF);
}

static inline mapping *find_range(const construct *self, uintptr_t begin, size_t bytes) {
    return table_find(table_of(self), begin, larger(bytes, 1));
}

static inline mapping *find_pointee(const construct *self, uintptr_t pointer) {
    return table_find_pointee(table_of(self), pointer);
}

static inline mapping *find_constant(const construct *self, item next) {
    return table_find(&self->thread->env->constants, next.begin, larger(next.bytes, 1));
}

// items.c

item item_at(const construct *self, uint32_t index);
const early_result *find_early(const construct *self, uint32_t index);
bool overlaps_another(const construct *self, uint32_t index);

// Returns a name such as "'a[0:n]' (heat.c:41)", as far as clang has provided one.
const char *name_item(const construct *self, uint32_t index, char text[NAME_BYTES]);
_Noreturn void refuse_item(const construct *self, uint32_t index, item next, const char *problem);

// Returns the item's mapping, or NULL. Ends the program if that breaks a rule of OpenMP.
mapping *find_item(const construct *self, uint32_t index, item next);

// Returns pinned memory that lasts until the construct ends, or NULL if too little is left.
uint8_t *stage_bytes(construct *self, size_t bytes);

// in_place.c. The caller holds the table, and has mapped nothing yet.

void choose_in_place(construct *self);

// components.c

// Records which parts of a mapping have been mapped. `is_new` means that this item has created it.
void components_note_item(const construct *self, uint32_t index, item next, mapping *found,
                          bool is_new);

// early_results.c

void choose_direct_results(construct *self);
void drop_stale_results(construct *self);

// Copies the item's early result to the host, if it has one that is still good.
bool take_early_result(const construct *self, uint32_t index, item next);

#endif
