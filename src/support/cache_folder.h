// The folder of the kernel cache, which libferry fills and `ferry cache` looks after.
#ifndef FERRY_SUPPORT_CACHE_FOLDER_H
#define FERRY_SUPPORT_CACHE_FOLDER_H

#include "support/bytes.h"

#include <limits.h>

// An entry's name is its key in hexadecimal, and this.
#define CACHE_SUFFIX ".image"

enum {
    CACHE_NAME_BYTES = 80,
    CACHE_BLOCK_BYTES = 4096, // what a file takes at least
};

typedef struct cache_contents {
    uint64_t entries, bytes;
} cache_contents;

// Returns false if no variable names one.
bool cache_folder_path(char path[PATH_MAX]);
int cache_folder_open(bool create);

// Returns false if FERRY_CACHE_SIZE is no size, and then gives the default.
bool cache_folder_limit(uint64_t *bytes);

// Keeps the newest entries that fit into `room`. Returns false, with errno set, if the folder
// cannot be listed or an entry removed.
bool cache_folder_trim(int folder, uint64_t room, cache_contents *kept);

#endif
