// What ferry-c++ tells libferry about a standard algorithm's kernel, and the heap that such kernels
// reach. Users' objects hold these structures and calls, so none may change.
#ifndef FERRY_FORMAT_STDPAR_ABI_H
#define FERRY_FORMAT_STDPAR_ABI_H

#include "format/abi.h"

#include <stdbool.h>
#include <stddef.h>

enum { IN_CLOSURE = -1, MAX_POINTER_PATHS = 256 };

// Says where a pointer that the kernel follows is stored.
typedef struct pointer_path {
    int32_t parent;            // IN_CLOSURE, or the earlier path that points to its object
    uint32_t stores_addresses; // what the kernel writes through it might be an address
    int64_t offset;
} pointer_path;

struct ferry_stdpar_kernel {
    kernel_handle *handle;
    const char *name;
    const char *obstacle; // why it has no device code, or NULL
    const pointer_path *paths;
    uint32_t path_count;
    uint32_t has_other_pointers;   // it follows some that no path describes
    _Atomic uint32_t was_reported; // libferry's
};

// These return NULL if the program's own allocator must serve the request. An alignment may be 0.
void *ferry_heap_allocate_(size_t bytes, size_t alignment);
void *ferry_heap_new_(size_t bytes, size_t alignment);

// These stand in for the C library's functions.
void *ferry_heap_calloc_(size_t count, size_t size);
void *ferry_heap_realloc_(void *memory, size_t bytes);
int ferry_heap_posix_memalign_(void **memory, size_t alignment, size_t bytes);

// Makes another library's pointer to malloc() lead to the heap. NULL is ignored.
void ferry_heap_install_(void *(**allocator)(size_t bytes));

// libferry-heap calls these. They return false and 0 for memory of any other allocator.
bool ferry_heap_free_(void *memory);
size_t ferry_heap_size_(const void *memory);

#endif
