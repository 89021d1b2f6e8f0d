// The threads that run an algorithm's parts on the host.
#ifndef FERRY_RUNTIME_API_STDPAR_WORKERS_H
#define FERRY_RUNTIME_API_STDPAR_WORKERS_H

#include <stdbool.h>
#include <stddef.h>

// Returns once all parts have run. The caller takes part, and runs them all if the threads are
// busy.
void workers_run(size_t parts, void (*run)(void *context, size_t part), void *context);

// Tests whether the caller is inside one of several parts.
bool workers_are_calling(void);

#endif
