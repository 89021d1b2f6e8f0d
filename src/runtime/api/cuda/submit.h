// Puts an operation into a stream, or into the graph that is being captured from it.
#ifndef FERRY_RUNTIME_API_CUDA_SUBMIT_H
#define FERRY_RUNTIME_API_CUDA_SUBMIT_H

#include "runtime/api/cuda/capture.h"

cudaError_t operation_check(const context *owner, const operation *work);

// These check the operation. The second also waits as much as cudaMemcpy() or cudaMemset() does.
cudaError_t submit(cudaStream_t handle, const operation *work);
cudaError_t submit_blocking(const operation *work);

// The same for a stream that has been found.
cudaError_t submit_to(stream *place, const operation *work);

#endif
