// An image that is or will be there, and the table through which requests share one compile.
#ifndef FERRY_RUNTIME_COMPILE_JIT_FUTURE_H
#define FERRY_RUNTIME_COMPILE_JIT_FUTURE_H

#include "runtime/compile/jit/kernel.h"

// Its `image` can be read once jit_wait() has succeeded.
typedef struct jit_image {
    image image;
    known_values known; // the request's, or fewer for an AOT image
    digest key;

    request wanted;
    jit_program *owner; // holds the request's modules, which are valid until the image is ready
    const device *target;
    buffer bytes; // the serialized image, or else the error's text
    ferry_status status;
    bool is_cacheable;
    _Atomic bool is_ready;

    // LOCK_JIT guards these.
    unsigned references;
    bool is_awaited;
    int niceness; // the least of all who have asked for it; it may exceed what Linux allows
    struct jit_image *next_shared, *next_job;

    // These are the dispatcher's own.
    uint64_t order_number, deferred_in; // each 0 if not; the second counts its passes
    int order_niceness;
    double start; // when it was queued, or else sent
} jit_image;

// This is broadcast under LOCK_JIT whenever an image becomes ready.
extern condition_variable jit_progress;

// NULL counts as ready, since it stands for a failure.
static inline bool jit_is_ready(const jit_image *future) {
    return !future || future->is_ready;
}

// NULL is ignored. A compile that nobody wants any more is not started, or else is stopped.
void jit_release(jit_image *future);

// Only the service uses the rest.

// Parses the image from its `bytes`.
ferry_status future_read(jit_image *future);
bool future_load_from_cache(jit_image *future);

// A failure takes its text from this thread's last error.
jit_image *future_complete(jit_image *future, ferry_status status);

// The caller of these holds LOCK_JIT. future_share() enters the image into the table, unless that
// has one with the same key. It returns the one that is there, with another reference.
jit_image *future_share(jit_image *future);
void future_unshare(const jit_image *future);

#endif
