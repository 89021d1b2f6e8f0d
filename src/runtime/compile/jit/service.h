// The compile service. It gets a kernel's image from the cache, from the program's AOT images, or
// else from the compiler, which runs as a child process.
//
// A caller orders images, and waits for each when it needs it. An image that is being compiled
// already is shared. No lock is held meanwhile.
//
// A request is as nice as the thread that makes it, or nicer. That decides its place in the queue,
// and the priority of its compile. A thread that waits for an image lends it its own niceness.
#ifndef FERRY_RUNTIME_COMPILE_JIT_SERVICE_H
#define FERRY_RUNTIME_COMPILE_JIT_SERVICE_H

#include "runtime/compile/jit/future.h"

typedef enum jit_source {
    FROM_ANYWHERE,
    FROM_CACHE_OR_COMPILER,
    FROM_CACHE,        // a miss fails with FERRY_ERROR_SKIPPED
    FROM_CACHE_OR_AOT, // so does this one
    FROM_QUEUE,        // and this, which only shares a compile that has begun
    FROM_COMPILER,     // the result is not stored in the cache
} jit_source;

typedef struct jit_options {
    jit_source source;
    known_values known;
    fact *facts;
    size_t fact_count;
    bool wants_only_facts;
} jit_options;

// Never waits for a compile, and is nicer than its thread by `niceness`. Returns NULL if memory
// runs out, which jit_wait() accepts.
jit_image *jit_order(const kernel *source, const device *target, jit_options options, int niceness);
ferry_status jit_wait(const jit_image *future, const device *target);

// Waits until one of these images is ready. Only `wanted` gets the thread's priority.
void jit_await_any(const jit_image *wanted, jit_image *const *others, size_t count);

// Does jit_order() and jit_wait(). Call jit_release() whether or not it succeeds.
ferry_status jit_obtain(const kernel *source, const device *target, jit_options options,
                        jit_image **obtained);

#endif
