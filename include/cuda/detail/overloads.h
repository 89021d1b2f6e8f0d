// The C++ overloads of CUDA's runtime API. They are static, since the default stream that they use
// may differ between sources.
#ifndef FERRY_CUDA_DETAIL_OVERLOADS_H
#define FERRY_CUDA_DETAIL_OVERLOADS_H

#include "../../sycl/detail/hide_macros.h"

#define FERRY_OVERLOAD_ template <class T> static inline cudaError_t

// Pointers of any type

FERRY_OVERLOAD_ cudaMalloc(T **memory, size_t bytes) {
    return ::cudaMalloc((void **)memory, bytes);
}

FERRY_OVERLOAD_ cudaMallocPitch(T **memory, size_t *pitch, size_t row_bytes, size_t rows) {
    return ::cudaMallocPitch((void **)memory, pitch, row_bytes, rows);
}

FERRY_OVERLOAD_ cudaMallocManaged(T **memory, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
    return ::cudaMallocManaged((void **)memory, bytes, flags);
}

FERRY_OVERLOAD_ cudaMallocHost(T **memory, size_t bytes, unsigned flags = 0) {
    return ::cudaHostAlloc((void **)memory, bytes, flags);
}

FERRY_OVERLOAD_ cudaHostAlloc(T **memory, size_t bytes, unsigned flags) {
    return ::cudaHostAlloc((void **)memory, bytes, flags);
}

FERRY_OVERLOAD_ cudaHostGetDevicePointer(T **on_device, void *memory, unsigned flags) {
    return ::cudaHostGetDevicePointer((void **)on_device, memory, flags);
}

FERRY_OVERLOAD_ cudaMallocAsync(T **memory, size_t bytes, cudaStream_t stream) {
    return ::cudaMallocAsync((void **)memory, bytes, stream);
}

FERRY_OVERLOAD_ cudaMallocAsync(T **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
    return ::cudaMallocFromPoolAsync((void **)memory, bytes, pool, stream);
}

FERRY_OVERLOAD_ cudaMallocFromPoolAsync(T **memory, size_t bytes, cudaMemPool_t pool,
                                        cudaStream_t stream) {
    return ::cudaMallocFromPoolAsync((void **)memory, bytes, pool, stream);
}

// Variables by name

#define FERRY_SYMBOL_ ((const void *)__builtin_addressof(symbol))

FERRY_OVERLOAD_ cudaGetSymbolAddress(void **memory, const T &symbol) {
    return ::cudaGetSymbolAddress(memory, FERRY_SYMBOL_);
}

FERRY_OVERLOAD_ cudaGetSymbolSize(size_t *bytes, const T &symbol) {
    return ::cudaGetSymbolSize(bytes, FERRY_SYMBOL_);
}

FERRY_OVERLOAD_ cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes,
                                   size_t offset = 0,
                                   cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
    return ::cudaMemcpyToSymbol(FERRY_SYMBOL_, from, bytes, offset, kind);
}

FERRY_OVERLOAD_ cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                     cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
    return ::cudaMemcpyFromSymbol(to, FERRY_SYMBOL_, bytes, offset, kind);
}

FERRY_OVERLOAD_ cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes,
                                        size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                        cudaStream_t stream = 0) {
    return ::cudaMemcpyToSymbolAsync(FERRY_SYMBOL_, from, bytes, offset, kind, stream);
}

FERRY_OVERLOAD_ cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes,
                                          size_t offset = 0,
                                          cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                          cudaStream_t stream = 0) {
    return ::cudaMemcpyFromSymbolAsync(to, FERRY_SYMBOL_, bytes, offset, kind, stream);
}

#undef FERRY_SYMBOL_

// Kernels by name

FERRY_OVERLOAD_ cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                 size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, shared_bytes, stream);
}

FERRY_OVERLOAD_ cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                            size_t shared_bytes = 0, cudaStream_t stream = 0) {
    return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared_bytes,
                                         stream);
}

template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *given,
                                             void (*kernel)(Parameters...),
                                             Arguments &&...arguments) {
    return [&](Parameters... converted) {
        void *addresses[] = {(void *)__builtin_addressof(converted)..., nullptr};
        return ::cudaLaunchKernelExC(given, (const void *)kernel, addresses);
    }(static_cast<Arguments &&>(arguments)...);
}

FERRY_OVERLOAD_ cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}

FERRY_OVERLOAD_ cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

FERRY_OVERLOAD_ cudaFuncSetCacheConfig(T *kernel, cudaFuncCache preference) {
    return ::cudaFuncSetCacheConfig((const void *)kernel, preference);
}

FERRY_OVERLOAD_ cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig banks) {
    return ::cudaFuncSetSharedMemConfig((const void *)kernel, banks);
}

// Occupancy

FERRY_OVERLOAD_ cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int threads,
                                                              size_t shared_bytes) {
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads,
                                                           shared_bytes);
}

FERRY_OVERLOAD_ cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel,
                                                                       int threads,
                                                                       size_t shared_bytes,
                                                                       unsigned flags) {
    return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel,
                                                                    threads, shared_bytes, flags);
}

template <class Function, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *blocks, int *threads, T kernel,
                                               Function shared_bytes_for, int limit = 0) {
    return ::ferry_cuda_best_block_(
        blocks, threads, (const void *)kernel,
        [](void *function, int count) -> size_t { return (*(Function *)function)(count); },
        &shared_bytes_for, limit);
}

// The flags concern only a cache mode that Ferry's kernels never use.
template <class Function, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    int *blocks, int *threads, T kernel, Function shared_bytes_for, int limit = 0, unsigned = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(blocks, threads, kernel, shared_bytes_for,
                                                          limit);
}

FERRY_OVERLOAD_ cudaOccupancyMaxPotentialBlockSize(int *blocks, int *threads, T kernel,
                                                   size_t shared_bytes = 0, int limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        blocks, threads, kernel, [=](int) { return shared_bytes; }, limit);
}

FERRY_OVERLOAD_ cudaOccupancyMaxPotentialBlockSizeWithFlags(int *blocks, int *threads, T kernel,
                                                            size_t shared_bytes = 0, int limit = 0,
                                                            unsigned = 0) {
    return cudaOccupancyMaxPotentialBlockSize(blocks, threads, kernel, shared_bytes, limit);
}

#undef FERRY_OVERLOAD_

static inline cudaError_t cudaEventCreate(cudaEvent_t *created, unsigned flags) {
    return ::cudaEventCreateWithFlags(created, flags);
}

// The forms of CUDA 11

static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                               cudaGraphNode_t *, char *log, size_t log_bytes) {
    if (log && log_bytes)
        *log = 0;
    return ::cudaGraphInstantiateWithFlags(executable, graph);
}

static inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                              cudaGraphNode_t *culprit,
                                              cudaGraphExecUpdateResult *result) {
    cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, nullptr, nullptr};
    cudaError_t error = ::cudaGraphExecUpdate(executable, graph, &info);
    if (culprit)
        *culprit = info.errorNode;
    if (result)
        *result = info.result;
    return error;
}

// The forms of CUDA 13. Edges have no data here, so the pointer to that must be null.

static inline cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes,
                                               cudaMemLocation place, unsigned,
                                               cudaStream_t stream = 0) {
    return ::cudaMemPrefetchAsync(
        memory, bytes, place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : place.id, stream);
}

static inline cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice,
                                        cudaMemLocation place) {
    return ::cudaMemAdvise(memory, bytes, advice,
                           place.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : place.id);
}

static inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from,
                                            cudaGraphNode_t *to, decltype(nullptr), size_t *count) {
    return ::cudaGraphGetEdges(graph, from, to, count);
}

static inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                                   const cudaGraphNode_t *to, decltype(nullptr),
                                                   size_t count) {
    return ::cudaGraphAddDependencies(graph, from, to, count);
}

static inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph,
                                                      const cudaGraphNode_t *from,
                                                      const cudaGraphNode_t *to, decltype(nullptr),
                                                      size_t count) {
    return ::cudaGraphRemoveDependencies(graph, from, to, count);
}

#include "../../sycl/detail/restore_macros.h"

#endif
