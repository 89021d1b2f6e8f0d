// Asynchronous copies from global to shared memory. A device that has none copies at once.
#ifndef FERRY_CUDA_PIPELINE_PRIMITIVES_H
#define FERRY_CUDA_PIPELINE_PRIMITIVES_H

#include "detail/base.h"

// The last `zeros` bytes are not read, but cleared.
static FERRY_DEVICE_ void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                                  size_t zeros = 0) {
    ferry_op_copy_start_(to, from, (unsigned)bytes, (unsigned)(bytes - zeros));
}

static FERRY_DEVICE_ void __pipeline_commit() {
    ferry_op_copy_commit_();
}

static FERRY_DEVICE_ void __pipeline_wait_prior(size_t pending) {
    ferry_op_copy_wait_((unsigned)pending);
}

#endif
