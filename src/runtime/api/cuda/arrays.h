// An array is device memory in which the rows and slices lie end to end.
#ifndef FERRY_RUNTIME_API_CUDA_ARRAYS_H
#define FERRY_RUNTIME_API_CUDA_ARRAYS_H

#include "runtime/api/cuda/errors.h"

struct cudaArray {
    cudaPitchedPtr memory;
    cudaExtent given, size; // the second has no zeros
    cudaChannelFormatDesc texel;
    size_t texel_bytes;
    unsigned flags;
};

// Fails unless the texel has 1, 2 or 4 channels of one size that its kind can have.
cudaError_t texel_size(const cudaChannelFormatDesc *texel, size_t *bytes);

static inline bool fits(size_t first, size_t count, size_t size) {
    return first <= size && count <= size - first;
}

// Restates a copy without its arrays, so that all its places and its extent count bytes.
cudaError_t arrays_resolve(cudaMemcpy3DParms *copy);

#endif
