// Asynchronous copies from global to local memory. A device that has none copies at once.
//
// A work-item starts copies, commits them as a batch, and later waits for its own batches. Others
// see the data after a barrier that follows the wait.
#ifndef FERRY_ASYNC_H
#define FERRY_ASYNC_H

#include <ferry/async_calls.h>
#include <ferry/group.h>

// Copies 4, 8 or 16 bytes, to which both addresses must be aligned.
FERRY_INLINE_ void ferry_async_copy(void *to, const void *from, unsigned bytes) {
    ferry_op_copy_start_(to, from, bytes, bytes);
}

// The members share a copy of any size. It is fastest if all three are multiples of 16 bytes.
FERRY_INLINE_ void ferry_joint_async_copy(ferry_group group, void *to, const void *from,
                                          size_t bytes) {
    ferry_op_copy_share_(to, from, bytes, ferry_member_id(group), ferry_member_count(group));
}

// Makes a batch of the caller's copies since its last commit, even if there are none.
FERRY_INLINE_ void ferry_async_commit(void) {
    ferry_op_copy_commit_();
}

// Waits for all of the caller's batches but the latest `pending`.
FERRY_INLINE_ void ferry_async_wait(unsigned pending) {
    ferry_op_copy_wait_(pending);
}

#endif
