// The regions and updates that a thread has not waited for yet. frontend/openmp/host_sync.c places
// those waits.
#ifndef FERRY_RUNTIME_API_OPENMP_UNFINISHED_H
#define FERRY_RUNTIME_API_OPENMP_UNFINISHED_H

#include "runtime/api/openmp/items.h"

// Elsewhere a wait costs little.
bool may_leave_running(const thread_context *thread);

// Notes that the calling thread goes on while its context has work, and whether that may access
// the host's memory.
void leave_running(thread_context *thread, bool reaches_host);

// Work may stay unfinished only on the context that gets the next. NULL waits for it on any.
void finish_regions_unless_on(const thread_context *thread);

// Queues a small `target update` behind the unfinished work, and waits at most once, afterwards.
// Returns false, and copies nothing, if the update is not of that kind.
bool update_behind_regions(construct *self);

#endif
