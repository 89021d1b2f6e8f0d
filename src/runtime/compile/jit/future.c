#include "runtime/compile/jit/future.h"

#include "runtime/base/lifecycle.h"
#include "runtime/compile/jit/cache.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 512 };

// Each image that needed a compile is here until its last release. LOCK_JIT guards this.
static jit_image *shared[BUCKETS];

condition_variable jit_progress;

ferry_status future_read(jit_image *future) {
    const char *problem = future->bytes.failed
                              ? container_no_memory
                              : image_read(buffer_span(&future->bytes), &future->image);
    if (!problem)
        return FERRY_OK;
    image_free(&future->image);
    return fail(problem == container_no_memory ? FERRY_ERROR_MEMORY : FERRY_ERROR_COMPILE,
                "cannot read the image of %s: %s", future->wanted.name, problem);
}

bool future_load_from_cache(jit_image *future) {
    bool is_found = future->is_cacheable && cache_load(future->key, &future->bytes) &&
                    future_read(future) == FERRY_OK;
    if (is_found)
        LOG("%s for %s: found in the cache", future->wanted.name, future->wanted.target);
    else
        buffer_free(&future->bytes);
    return is_found;
}

jit_image *future_complete(jit_image *future, ferry_status status) {
    if (status != FERRY_OK) {
        buffer_free(&future->bytes);
        buffer_printf(&future->bytes, "%s", last_error());
    }
    future->status = status;
    future->is_ready = true;
    return future;
}

jit_image *future_share(jit_image *future) {
    jit_image **link = &shared[future->key.low % BUCKETS];
    while (*link && memcmp(&(*link)->key, &future->key, sizeof(digest)) != 0)
        link = &(*link)->next_shared;
    if (!*link)
        *link = future;
    (*link)->references++;
    return *link;
}

void future_unshare(const jit_image *future) {
    LIST_REMOVE(shared[future->key.low % BUCKETS], future, next_shared);
}

void jit_release(jit_image *future) {
    if (!future)
        return;
    lock(LOCK_JIT);
    bool is_last = --future->references == 0;
    if (is_last)
        future_unshare(future);
    unlock(LOCK_JIT);
    if (!is_last)
        return;
    image_free(&future->image);
    buffer_free(&future->bytes);
    free(future->wanted.modules);
    free(future->wanted.facts);
    free(future);
}

// The thread that was to complete the shared images does not exist in the child.
static void forget_shared(void) {
    memset((void *)shared, 0, sizeof shared);
    jit_progress = (condition_variable){0};
}
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, forget_shared);
