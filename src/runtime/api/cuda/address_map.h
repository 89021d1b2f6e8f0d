// A hash table whose entries are never removed, so that finding one takes no lock.
#ifndef FERRY_RUNTIME_API_CUDA_ADDRESS_MAP_H
#define FERRY_RUNTIME_API_CUDA_ADDRESS_MAP_H

#include <stdint.h>

enum { BUCKET_BITS = 10 };

// This is the first member of whatever the table holds.
typedef struct map_entry {
    const void *key;
    struct map_entry *next;
} map_entry;

typedef struct address_map {
    map_entry *_Atomic buckets[1 << BUCKET_BITS];
} address_map;

static inline map_entry *_Atomic *map_bucket(address_map *map, const void *key) {
    return &map->buckets[(uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static inline void *map_find(address_map *map, const void *key) {
    map_entry *entry = *map_bucket(map, key);
    while (entry && entry->key != key)
        entry = entry->next;
    return entry;
}

// The caller holds the lock that guards additions.
static inline void map_add(address_map *map, map_entry *entry) {
    map_entry *_Atomic *bucket = map_bucket(map, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

#endif
