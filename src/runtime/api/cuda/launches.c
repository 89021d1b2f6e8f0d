// The API's functions that launch kernels, and those behind <<<>>>.
#include "runtime/api/cuda/kernels.h"
#include "runtime/api/cuda/submit.h"

// The arguments of a launch may launch kernels too. This is a ring, since one may throw instead.
enum { MAX_NESTING = 8 };

static _Thread_local struct {
    unsigned depth;
    cudaLaunchConfig_t ring[MAX_NESTING];
} configured;

static cudaError_t launch_with(const cudaLaunchConfig_t *given, const cuda_kernel *kernel,
                               void **arguments, bool is_cooperative) {
    return submit(given->stream,
                  &(operation){cudaGraphNodeTypeKernel,
                               .launch = {kernel, given->gridDim, given->blockDim,
                                          given->dynamicSmemBytes, arguments, is_cooperative}});
}

cudaError_t ferry_cuda_configure_(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t handle) {
    if (!handle && this_thread.has_own_default)
        handle = cudaStreamPerThread;
    configured.ring[configured.depth++ % MAX_NESTING] =
        (cudaLaunchConfig_t){grid, block, shared_bytes, .stream = handle};
    return cudaSuccess;
}

EXPORT void ferry_cuda_launch_(const cuda_kernel *kernel, void **arguments) {
    if (!configured.depth) {
        (void)refuse(cudaErrorMissingConfiguration, "a kernel was called without <<<>>>");
        return;
    }
    (void)launch_with(&configured.ring[--configured.depth % MAX_NESTING], kernel, arguments, false);
}

// The other attributes are hints.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *given, const void *kernel,
                                void **arguments) {
    kernel_state *state;
    bool is_cooperative = false;
    REQUIRE(given && (given->attrs || !given->numAttrs));
    for (unsigned i = 0; i < given->numAttrs; i++)
        if (given->attrs[i].id == cudaLaunchAttributeCooperative)
            is_cooperative = given->attrs[i].val.cooperative;
    CUDA_TRY(kernel_find(kernel, &state));
    return launch_with(given, state->kernel, arguments, is_cooperative);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t handle) {
    return cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, block, shared_bytes, .stream = handle},
                               kernel, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t handle) {
    cudaLaunchAttribute together = {cudaLaunchAttributeCooperative, .val.cooperative = 1};
    return cudaLaunchKernelExC(
        &(cudaLaunchConfig_t){grid, block, shared_bytes, handle, &together, 1}, kernel, arguments);
}
