// libferry-heap, which programs link under -stdpar. Any library may free what such a program has
// allocated, so this takes over the C library's functions that are given a block.
#include "format/stdpar_abi.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>

#define EXPORT __attribute__((visibility("default")))

typedef void any_function(void);

static any_function *find_next(any_function *_Atomic *known, const char *name) {
    if (!*known)
        *known = __extension__(any_function *) dlsym(RTLD_NEXT, name);
    return *known;
}

// dlsym() may itself free an old error message, which is then lost.
EXPORT void free(void *__ptr) {
    static any_function *_Atomic next;
    static atomic_bool is_looking;
    if (!ferry_heap_free_(__ptr) && (next || !atomic_exchange(&is_looking, true)))
        ((void (*)(void *))find_next(&next, "free"))(__ptr);
}

// This finds the next free() before there are threads.
__attribute__((constructor)) static void start(void) {
    void (*volatile release)(void *) = free;
    release(NULL);
}

EXPORT void *realloc(void *__ptr, size_t __size) {
    static any_function *_Atomic next;
    if (ferry_heap_size_(__ptr))
        return ferry_heap_realloc_(__ptr, __size);
    return ((void *(*)(void *, size_t))find_next(&next, "realloc"))(__ptr, __size);
}

EXPORT size_t malloc_usable_size(void *__ptr) {
    static any_function *_Atomic next;
    size_t bytes = ferry_heap_size_(__ptr);
    return bytes ? bytes : ((size_t (*)(void *))find_next(&next, "malloc_usable_size"))(__ptr);
}
