// Describes, checks and submits copies and fills.
#ifndef FERRY_RUNTIME_API_CUDA_TRANSFERS_H
#define FERRY_RUNTIME_API_CUDA_TRANSFERS_H

#include "runtime/api/cuda/operation.h"

operation copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                       size_t row_bytes, size_t rows, cudaMemcpyKind kind);

static inline operation copy_of_bytes(void *to, const void *from, size_t bytes,
                                      cudaMemcpyKind kind) {
    return copy_of_rows(to, bytes, from, bytes, bytes, 1, kind);
}

cudaError_t copy_of_box(const cudaMemcpy3DParms *given, operation *made);

cudaError_t copy_check(const box_copy *work);
cudaError_t fill_check(const box_fill *work);

// A blocking transfer also waits as much as cudaMemcpy() or cudaMemset() does.
cudaError_t copy_submit(stream *place, const box_copy *work, bool is_blocking);
cudaError_t fill_submit(stream *place, const box_fill *work, bool is_blocking);

#endif
