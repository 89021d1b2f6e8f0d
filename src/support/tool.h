// Provides containers and errors for the executables. libferry cannot use them, as they may exit.
#ifndef FERRY_SUPPORT_TOOL_H
#define FERRY_SUPPORT_TOOL_H

#include "support/list.h"

// Prints "ferry: " and the message, and exits with status 1.
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);

// Asserts a precondition, in every build. `what` completes the message "function() requires ...".
#define REQUIRE(condition, what) ((condition) ? (void)0 : die("%s() requires %s", __func__, what))

// Returns zeroed memory, which the caller frees.
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

bool is_regular_file(const char *path);

// Sets errno if it fails.
bool write_file(const char *path, span contents);

void list_add(list *to, const void *item);
void list_add_all(list *to, const list *from);

// A map is a hash table from pointers to pointers. A missing key gives NULL.
typedef struct map {
    struct map_slot *slots;
    size_t count, capacity;
} map;

void map_put(map *table, const void *key, const void *value);
void *map_get(const map *table, const void *key);
void map_free(map *table);

// Makes the table a set: adds the key, and tells whether it is new.
bool map_add(map *table, const void *key);

// A worklist takes each item once. each_item() over `items` also visits what its body adds.
typedef struct worklist {
    list items;
    map set;
} worklist;

bool worklist_add(worklist *to, const void *item); // true if the item is new
void worklist_free(worklist *items);

// Declares variables that TYPE_free() releases at the end of their scope.
#define SCOPED(type) __attribute__((cleanup(type##_free))) type

// An arena owns many small allocations, and frees them together.
typedef struct arena {
    list blocks;
} arena;

void *arena_keep(arena *owner, void *block) __attribute__((returns_nonnull));
void *arena_allocate(arena *owner, size_t count, size_t size) __attribute__((returns_nonnull));
void *arena_copy(arena *owner, span bytes) __attribute__((returns_nonnull));
char *arena_printf(arena *owner, const char *format, ...) PRINTF_LIKE(2);

// The arena takes over the memory of the list or buffer.
list arena_keep_list(arena *owner, list items);
span arena_keep_buffer(arena *owner, buffer *bytes);
span arena_read_file(arena *owner, const char *path);
void arena_free(arena *owner);

#endif
