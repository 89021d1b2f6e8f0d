#include "runtime/api/openmp/table.h"

#include <search.h>
#include <stdlib.h>

static int compare_ranges(const void *left, const void *right) {
    const mapping *a = left, *b = right;
    return a->end <= b->begin ? -1 : b->end <= a->begin;
}

// A key with no `begin` matches every section of its base.
static int compare_bases(const void *left, const void *right) {
    const mapping *a = left, *b = right;
    if (a->base != b->base)
        return a->base < b->base ? -1 : 1;
    return a->begin && b->begin ? (a->begin > b->begin) - (a->begin < b->begin) : 0;
}

static mapping *find(const mapping *key, void *const *tree,
                     int (*compare)(const void *, const void *)) {
    mapping **found = (mapping **)tfind(key, tree, compare);
    return found ? *found : NULL;
}

mapping *table_find(const mapping_table *table, uintptr_t begin, size_t bytes) {
    mapping key = {.begin = begin, .end = begin + bytes};
    return find(&key, &table->by_range, compare_ranges);
}

// This is the "extended address range" of OpenMP 5.2, section 5.8.6, for the pointers that programs
// really have: after map(p[10:5]), a target region that uses `p` must find that section.
mapping *table_find_pointee(const mapping_table *table, uintptr_t pointer) {
    if (!pointer)
        return NULL;
    mapping *found = table_find(table, pointer, 1);
    if (!found)
        found = find(&(mapping){.base = pointer}, &table->by_base, compare_bases);
    return found ? found : table_find(table, pointer - 1, 1);
}

mapping *table_add(mapping_table *table, mapping wanted) {
    mapping *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = wanted;
    if (!tsearch(added, &table->by_range, compare_ranges)) {
        free(added);
        return NULL;
    }
    if (added->base != added->begin && !tsearch(added, &table->by_base, compare_bases)) {
        table_remove(table, added);
        return NULL;
    }
    return added;
}

void table_take_out(mapping_table *table, mapping *gone) {
    tdelete(gone, &table->by_range, compare_ranges);
    if (gone->base != gone->begin)
        tdelete(gone, &table->by_base, compare_bases);
}

void mapping_free(mapping *gone) {
    free(gone->attachments);
    free(gone->members);
    free(gone);
}

void table_remove(mapping_table *table, mapping *gone) {
    table_take_out(table, gone);
    mapping_free(gone);
}
