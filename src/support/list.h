// Provides a growing array of pointers. Nothing here exits, so libferry can use it too.
#ifndef FERRY_SUPPORT_LIST_H
#define FERRY_SUPPORT_LIST_H

#include "support/bytes.h"

#include <stdlib.h>

// A null pointer always follows the last item, so that a list of words is an argument vector.
typedef struct list {
    void **items;
    size_t count, capacity;
} list;

// Returns false, and leaves the list as it was, if memory has run out.
__attribute__((warn_unused_result)) static inline bool list_try_add(list *to, void *item) {
    if (to->count + 1 >= to->capacity) {
        size_t capacity = larger(8, 2 * to->capacity);
        void **items = (void **)reallocarray((void *)to->items, capacity, sizeof(void *));
        if (!items)
            return false;
        *to = (list){items, to->count, capacity};
    }
    to->items[to->count++] = item;
    to->items[to->count] = NULL;
    return true;
}

static inline void *list_at(const list *from, size_t index) {
    return index < from->count ? from->items[index] : NULL;
}

// Returns the item's first index, or the count if it is absent.
static inline size_t list_index_of(const list *items, const void *wanted) {
    size_t index = 0;
    while (index < items->count && items->items[index] != wanted)
        index++;
    return index;
}

// Removes an item and returns it, or returns NULL for an index beyond the end.
static inline void *list_take(list *from, size_t index) {
    void *item = list_at(from, index);
    for (size_t i = index; i < from->count; i++)
        from->items[i] = from->items[i + 1];
    from->count -= index < from->count;
    return item;
}

static inline void *list_pop(list *from) {
    return list_take(from, from->count - 1);
}

static inline void list_free(list *items) {
    free((void *)items->items);
    *items = (list){0};
}

// Visits items that are not null, and also those that the body adds.
#define each_item(type, name, from)                                                        \
    for (type name, *name##_next = NULL; ((name) = list_at(from, (uintptr_t)name##_next)); \
         name##_next = (void *)((uintptr_t)name##_next + 1))

#endif
