// The API's functions for a kernel's attributes and occupancy.
#include "runtime/api/cuda/kernels.h"

static cudaError_t find(const void *stub, context **owner, kernel_state **state) {
    CUDA_TRY(context_enter(owner));
    return kernel_find(stub, state);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    context *owner;
    kernel_state *state;
    const variant *code;
    kernel_usage usage;
    int plain_bytes, major, minor;
    REQUIRE(attributes);
    CUDA_TRY(find(kernel, &owner, &state));
    CUDA_TRY(kernel_load(owner, state->kernel, NULL, &code));
    CUDA_TRY(kernel_measure(owner, code, WARP_SIZE, 0, &usage));
    CUDA_TRY(
        cudaDeviceGetAttribute(&plain_bytes, cudaDevAttrMaxSharedMemoryPerBlock, owner->ordinal));
    CUDA_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, owner->ordinal));
    CUDA_TRY(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, owner->ordinal));
    size_t fixed = code->traits.local_bytes;
    *attributes = (cudaFuncAttributes){
        .sharedSizeBytes = fixed,
        .localSizeBytes = (size_t)usage.stack_bytes,
        .maxThreadsPerBlock = (int)kernel_max_threads(state->kernel, owner->device),
        .numRegs = usage.registers,
        .ptxVersion = (int)state->kernel->architecture / 10,
        .binaryVersion = 10 * major + minor,
        .maxDynamicSharedSizeBytes = state->max_shared_bytes >= 0
                                         ? state->max_shared_bytes
                                         : plain_bytes - (int)smaller(fixed, (size_t)plain_bytes),
        .preferredShmemCarveout = state->carveout,
    };
    return cudaSuccess;
}

// A launch may have all the shared memory that the device allows, whatever is set here.
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    context *owner;
    kernel_state *state;
    CUDA_TRY(find(kernel, &owner, &state));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        REQUIRE(value >= 0 && (size_t)value <= owner->device->info.local_memory_bytes);
        state->max_shared_bytes = value;
        return cudaSuccess;
    }
    REQUIRE(attribute == cudaFuncAttributePreferredSharedMemoryCarveout);
    REQUIRE(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    state->carveout = value;
    return cudaSuccess;
}

// This and the next are preferences, which CUDA lets a runtime pass over.
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference) {
    kernel_state *state;
    REQUIRE(preference <= cudaFuncCachePreferEqual);
    return kernel_find(kernel, &state);
}

cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig banks) {
    kernel_state *state;
    REQUIRE(banks <= cudaSharedMemBankSizeEightByte);
    return kernel_find(kernel, &state);
}

// Only a driver that counts registers makes it worth compiling the kernel for an answer.
static cudaError_t load_if_measurable(context *owner, const kernel_state *state, const dim3 *block,
                                      const variant **code) {
    *code = NULL;
    return owner->extras->read_usage ? kernel_load(owner, state->kernel, block, code) : cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags) {
    context *owner;
    kernel_state *state;
    const variant *code;
    kernel_usage usage = {0};
    REQUIRE(blocks && threads > 0 && flags <= cudaOccupancyDisableCachingOverride);
    CUDA_TRY(find(kernel, &owner, &state));
    if ((uint32_t)threads <= kernel_max_threads(state->kernel, owner->device)) {
        CUDA_TRY(load_if_measurable(owner, state, &(dim3){(unsigned)threads, 1, 1}, &code));
        CUDA_TRY(kernel_measure(owner, code, (uint32_t)threads, shared_bytes, &usage));
    }
    state->is_counted = true;
    *blocks = usage.resident_groups;
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                  shared_bytes, 0);
}

// The variant for blocks of any size guides the search, since each exact one takes a compile.
cudaError_t ferry_cuda_best_block_(int *blocks, int *threads, const void *kernel,
                                   size_t (*shared_bytes_for)(void *data, int threads), void *data,
                                   int limit) {
    context *owner;
    kernel_state *state;
    const variant *code;
    REQUIRE(blocks && threads && limit >= 0);
    CUDA_TRY(find(kernel, &owner, &state));
    CUDA_TRY(load_if_measurable(owner, state, NULL, &code));
    int most = (int)kernel_max_threads(state->kernel, owner->device), best = 0;
    *blocks = *threads = 0;
    for (int size = limit && limit < most ? limit : most; size > 0;
         size = (size - 1) / WARP_SIZE * WARP_SIZE) {
        kernel_usage usage;
        CUDA_TRY(kernel_measure(owner, code, (uint32_t)size, shared_bytes_for(data, size), &usage));
        if (size * usage.resident_groups > best) {
            best = size * usage.resident_groups;
            *threads = size;
        }
    }
    if (*threads)
        CUDA_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, *threads,
                                                               shared_bytes_for(data, *threads)));
    *blocks *= (int)owner->device->info.compute_units;
    return cudaSuccess;
}
