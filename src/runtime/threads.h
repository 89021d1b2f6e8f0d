// libferry's own threads.
#ifndef FERRY_RUNTIME_THREADS_H
#define FERRY_RUNTIME_THREADS_H

#include <pthread.h>

// Starts one that leaves the program's signals to the program's threads, but takes its own faults.
// With 0 it has the usual stack, and with NULL it is detached. Returns 0, or an error number.
int thread_start(void *(*body)(void *), void *argument, size_t stack_bytes, pthread_t *joinable);

#endif
