#include "support/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ferry: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

static void *must(void *memory) {
    if (!memory)
        die("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size) {
    return must(calloc(larger(count, 1), size));
}

bool is_regular_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool write_file(const char *path, span contents) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool is_written = file >= 0 && write_all(file, contents);
    return file >= 0 && close(file) == 0 && is_written;
}

void list_add(list *to, const void *item) {
    if (!list_try_add(to, (void *)(uintptr_t)item))
        die("out of memory");
}

void list_add_all(list *to, const list *from) {
    for (size_t i = 0; i < from->count; i++)
        list_add(to, from->items[i]);
}

typedef struct map_slot {
    const void *key, *value;
} map_slot;

// Returns the key's slot, or the empty one where it belongs. The capacity is a power of two.
static map_slot *find_slot(const map *table, const void *key) {
    size_t index = ((uintptr_t)key * 0x9e3779b97f4a7c15U) >> 32;
    for (;; index++) {
        map_slot *slot = &table->slots[index & (table->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
}

static void grow(map *table) {
    map old = *table;
    table->capacity = larger(16, 2 * old.capacity);
    table->slots = allocate(table->capacity, sizeof(map_slot));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void map_put(map *table, const void *key, const void *value) {
    if (2 * table->count >= table->capacity)
        grow(table);
    map_slot *slot = find_slot(table, key);
    table->count += !slot->key;
    *slot = (map_slot){key, value};
}

void *map_get(const map *table, const void *key) {
    return table->count ? (void *)(uintptr_t)find_slot(table, key)->value : NULL;
}

bool map_add(map *table, const void *key) {
    if (map_get(table, key))
        return false;
    map_put(table, key, key);
    return true;
}

void map_free(map *table) {
    free(table->slots);
    *table = (map){0};
}

bool worklist_add(worklist *to, const void *item) {
    bool is_new = map_add(&to->set, item);
    if (is_new)
        list_add(&to->items, item);
    return is_new;
}

void worklist_free(worklist *items) {
    list_free(&items->items);
    map_free(&items->set);
}

void *arena_keep(arena *owner, void *block) {
    list_add(&owner->blocks, must(block));
    return block;
}

list arena_keep_list(arena *owner, list items) {
    if (items.items)
        arena_keep(owner, (void *)items.items);
    return items;
}

void *arena_allocate(arena *owner, size_t count, size_t size) {
    return arena_keep(owner, allocate(count, size));
}

void *arena_copy(arena *owner, span bytes) {
    return memcpy(arena_allocate(owner, 1, bytes.size), bytes.data, bytes.size);
}

char *arena_printf(arena *owner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return arena_keep(owner, length < 0 ? NULL : text);
}

span arena_keep_buffer(arena *owner, buffer *bytes) {
    buffer_append(bytes, "", 0);
    span kept = {arena_keep(owner, bytes->failed ? NULL : bytes->data), bytes->size};
    *bytes = (buffer){0};
    return kept;
}

span arena_read_file(arena *owner, const char *path) {
    buffer contents = {0};
    if (!buffer_read_path(&contents, path))
        die("cannot read '%s': %s", path, strerror(errno));
    return arena_keep_buffer(owner, &contents);
}

void arena_free(arena *owner) {
    for (size_t i = 0; i < owner->blocks.count; i++)
        free(owner->blocks.items[i]);
    list_free(&owner->blocks);
}
