// Implements `map` and the related clauses, as in section 5.8.3 of OpenMP 5.2.
#ifndef FERRY_RUNTIME_API_OPENMP_MAPS_H
#define FERRY_RUNTIME_API_OPENMP_MAPS_H

#include "runtime/api/openmp/items.h"

// mappers.c: each item that has a mapper becomes the items that its mapper names, and one that only
// looks the variable up. A closure gets items for its captures. `mappers` may be NULL.
void mappers_expand(construct *self, mapper *const *mappers);
void mappers_free(construct *self);

// Locks the table, once no other thread is copying into a mapping that the items refer to. If the
// construct `is_exiting`, no mapping that it may remove is borrowed either.
void maps_lock(const construct *self);

// OpenMP maps a constant array anew for each region that uses it. Before maps_enter(), this finds
// or makes a lasting copy instead, which no other construct can see.
void maps_keep_constants(construct *self);

// The first tells whether a region would only change reference counts. It may then borrow its
// mappings before maps_enter(), and needs no maps_exit(). They last until thread_finish().
bool maps_are_present(const construct *self);
void maps_borrow(construct *self);

// The caller of these holds the table. Copies are complete after thread_finish().
void maps_enter(construct *self);
void maps_update(construct *self);

// Returns an item's base address on the device. A pointer to unmapped memory stays as it is.
void *maps_translate(const construct *self, uint32_t index);

// The first returns a bit for each of the kernel's first 63 parameters that is not passed by value.
// After maps_enter(), the second tells whether each points into its own allocation, as most do.
uint64_t maps_pointer_parameters(const construct *self);
bool maps_are_separate(const construct *self);

// Returns a bit for each of those parameters that is NULL, or points to memory that only the device
// can access.
uint64_t maps_mapped_parameters(const construct *self);

// components.c, for items with MAP_COMPONENTS. Before maps_enter(), the first keeps a region from
// mapping a variable of which parts are present. The second stands in for maps_translate(), and may
// add to the construct's assemblies. After the kernel, and without the table, the third ends those.
void components_spare_wholes(construct *self);
void *components_translate(construct *self, uint32_t index);
void components_return(construct *self);

// Allocates a `firstprivate` item's copy, for the caller to free.
void *maps_privatize(construct *self, uint32_t index);

// Chooses, after maps_enter(), the results that maps_fetch_early() copies right after the kernel.
void maps_choose_early(construct *self);
void maps_fetch_early(const construct *self);

// After the kernel, this copies out the results that have no mapping. It does not need the table.
void maps_deliver_direct(const construct *self);

// maps_exit() needs the table locked. maps_release() frees the memory, after thread_finish().
void maps_exit(construct *self);
void maps_release(construct *self);

#endif
