// The queue of images to compile, and the thread that hands them to the compiler: the least nice
// first, and as many at a time as there are processors.
#ifndef FERRY_RUNTIME_COMPILE_JIT_DISPATCHER_H
#define FERRY_RUNTIME_COMPILE_JIT_DISPATCHER_H

#include "runtime/compile/jit/future.h"

// Starts the thread unless it runs.
ferry_status dispatcher_open(void);

// Returns the image with the same key if there is one, with a new reference. Otherwise it queues
// this one, and returns that.
jit_image *dispatcher_add(jit_image *future);

// Tells the thread that an image has less niceness, or is awaited. The caller holds LOCK_JIT.
void dispatcher_wake(void);

// Returns the time of all compiles so far, which the process's own CPU time leaves out.
double dispatcher_busy_seconds(void);

#endif
