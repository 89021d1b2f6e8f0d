// The locks of the whole runtime; a stream or a buffer may have one of its own. Keeping them in one
// place fixes their order, and lets fork() take them all, so that a child never finds one held.
#ifndef FERRY_RUNTIME_BASE_LOCKS_H
#define FERRY_RUNTIME_BASE_LOCKS_H

#include <pthread.h>

enum { MAX_DEVICES = 64 };

// A thread that holds a lock may take only those listed after it. None is held across a compile, a
// call of the program's code or dlopen(): such work takes a keyed lock.
typedef enum lock_name {
    LOCK_KEYS,
    LOCK_OPENMP,                              // the list of OpenMP's devices
    LOCK_MAPPINGS,                            // the first of one lock for each OpenMP device
    LOCK_TASKS = LOCK_MAPPINGS + MAX_DEVICES, // SYCL's graph
    LOCK_SYCL_POOLS,                          // SYCL's idle streams and its allocations
    LOCK_CUDA,                                // CUDA's streams, events, captures and allocations
    LOCK_HEAP,                                // the slabs and blocks of the heap under -stdpar
    LOCK_KERNELS,                             // the lists of loaded variants and variables
    LOCK_LIBC,                                // the buffers and heaps of kernels' C library
    LOCK_DEVICES,                             // the list of devices
    LOCK_STAGING,                             // the idle buffers of large copies
    LOCK_PROFILE,
    LOCK_MEMORY,
    LOCK_CHECK,    // the tables of the `check` device
    LOCK_PROGRAMS, // constructors take it with the dynamic loader's lock: no dl*() under it
    LOCK_AUTOTUNE,
    LOCK_JIT,
    LOCK_POLLERS,   // the streams of GPUs whose kernels may wait for the host
    LOCK_REPLAY,    // the launches that are held back, which only a burst of launches takes
    LOCK_SCHEDULER, // the CPU device's scheduler
    LOCK_DEBUGGER,
    LOCK_CACHE,
    LOCK_EXIT,
    LOCK_THREADS,
    LOCK_COUNT,
} lock_name;

// One that is zeroed is ready for use. The C library's cannot wait on the monotonic clock in that
// state before glibc 2.30.
typedef struct condition_variable {
    _Atomic unsigned wakes, sleepers;
} condition_variable;

void locks_initialize(void);
void lock(unsigned name);
void unlock(unsigned name);

// A wait may end without a wake. It is no cancellation point.
void wait_unlocked(condition_variable *condition, unsigned name);

// `seconds` is a deadline on the clock of seconds_now().
void wait_unlocked_until(condition_variable *condition, unsigned name, double seconds);

void wake_one(condition_variable *condition);
void wake_all(condition_variable *condition);

#endif
