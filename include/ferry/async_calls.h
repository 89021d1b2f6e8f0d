// How each language's asynchronous copies call the device library. Programs do not use this
// directly, but their objects hold these calls, so no signature here may change.
#ifndef FERRY_ASYNC_CALLS_H
#define FERRY_ASYNC_CALLS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Copies `filled` bytes from global to local memory, and pads them with zeros to 4, 8 or 16. The
// copy may take until the caller has committed it and waited for all but `pending` later commits.
void ferry_op_copy_start_(void *to, const void *from, unsigned bytes, unsigned filled);
void ferry_op_copy_commit_(void);
void ferry_op_copy_wait_(unsigned pending);

// Starts the share of one of `count` work-items in a copy of any size, alignment and direction.
void ferry_op_copy_share_(void *to, const void *from, size_t bytes, unsigned rank, unsigned count);

#ifdef __cplusplus
}
#endif

#endif
