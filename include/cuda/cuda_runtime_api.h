// CUDA's runtime API, for C and C++ with any host compiler. docs/cuda-runtime.md describes it.
#ifndef FERRY_CUDA_RUNTIME_API_H
#define FERRY_CUDA_RUNTIME_API_H

// Libraries test this name to see whether the functions exist.
#define __CUDA_RUNTIME_API_H__

#define CUDART_VERSION 12080

#include "channel_descriptor.h"
#include "driver_types.h"

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters

// Each function's symbol starts with "ferry_", since the process may have NVIDIA's libraries too.
#define FERRY_EXPORTED_ __attribute__((visibility("default")))
#define FERRY_CUDA_CALL_(name, parameters) \
    FERRY_EXPORTED_ cudaError_t name parameters __asm__("ferry_" #name)

// A function that may use the default stream has a second symbol, for which that is the thread's
// own. libferry defines those through this macro, which is why it lists the arguments.
#if defined(FERRY_STREAM_CALL_)
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define FERRY_STREAM_CALL_(name, parameters, arguments) \
    FERRY_EXPORTED_ cudaError_t name parameters __asm__("ferry_" #name "_per_thread")
#else
#define FERRY_STREAM_CALL_(name, parameters, arguments) FERRY_CUDA_CALL_(name, parameters)
#endif

#ifdef __cplusplus
#define FERRY_OR_(value) = value
extern "C" {
#else
#define FERRY_OR_(value)
#endif

// NOLINTEND(bugprone-macro-parentheses)

struct ferry_queue;

// Errors

FERRY_CUDA_CALL_(cudaGetLastError, (void));
FERRY_CUDA_CALL_(cudaPeekAtLastError, (void));
FERRY_EXPORTED_ const char *cudaGetErrorName(cudaError_t error) __asm__("ferry_cudaGetErrorName");
FERRY_EXPORTED_ const char *
cudaGetErrorString(cudaError_t error) __asm__("ferry_cudaGetErrorString");

// Devices

FERRY_CUDA_CALL_(cudaGetDeviceCount, (int *count));
FERRY_CUDA_CALL_(cudaGetDevice, (int *ordinal));
FERRY_CUDA_CALL_(cudaSetDevice, (int ordinal));
FERRY_CUDA_CALL_(cudaChooseDevice, (int *ordinal, const cudaDeviceProp *wanted));
FERRY_CUDA_CALL_(cudaGetDeviceProperties, (cudaDeviceProp * properties, int ordinal));
FERRY_CUDA_CALL_(cudaDeviceGetAttribute, (int *value, cudaDeviceAttr attribute, int ordinal));
FERRY_CUDA_CALL_(cudaDeviceGetPCIBusId, (char *text, int length, int ordinal));
FERRY_CUDA_CALL_(cudaDeviceSynchronize, (void));
FERRY_CUDA_CALL_(cudaDeviceReset, (void));
FERRY_CUDA_CALL_(cudaSetDeviceFlags, (unsigned flags));
FERRY_CUDA_CALL_(cudaGetDeviceFlags, (unsigned *flags));
FERRY_CUDA_CALL_(cudaDeviceSetLimit, (cudaLimit limit, size_t value));
FERRY_CUDA_CALL_(cudaDeviceGetLimit, (size_t *value, cudaLimit limit));
FERRY_CUDA_CALL_(cudaDeviceSetCacheConfig, (cudaFuncCache preference));
FERRY_CUDA_CALL_(cudaDeviceGetCacheConfig, (cudaFuncCache * preference));
FERRY_CUDA_CALL_(cudaDeviceSetSharedMemConfig, (cudaSharedMemConfig banks));
FERRY_CUDA_CALL_(cudaDeviceGetSharedMemConfig, (cudaSharedMemConfig * banks));
FERRY_CUDA_CALL_(cudaCtxResetPersistingL2Cache, (void));
FERRY_CUDA_CALL_(cudaDeviceCanAccessPeer, (int *can, int ordinal, int peer));
FERRY_CUDA_CALL_(cudaDeviceGetP2PAttribute,
                 (int *value, cudaDeviceP2PAttr attribute, int ordinal, int peer));
FERRY_CUDA_CALL_(cudaDeviceEnablePeerAccess, (int peer, unsigned flags));
FERRY_CUDA_CALL_(cudaDeviceDisablePeerAccess, (int peer));
FERRY_CUDA_CALL_(cudaRuntimeGetVersion, (int *version));
FERRY_CUDA_CALL_(cudaDriverGetVersion, (int *version));

// These are the older names.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

// Arrays, textures and surfaces

FERRY_CUDA_CALL_(cudaMalloc3DArray, (cudaArray_t * array, const cudaChannelFormatDesc *texel,
                                     cudaExtent extent, unsigned flags FERRY_OR_(0)));
FERRY_CUDA_CALL_(cudaMallocArray,
                 (cudaArray_t * array, const cudaChannelFormatDesc *texel, size_t width,
                  size_t height FERRY_OR_(0), unsigned flags FERRY_OR_(0)));
FERRY_CUDA_CALL_(cudaFreeArray, (cudaArray_t array));
FERRY_CUDA_CALL_(cudaArrayGetInfo, (cudaChannelFormatDesc * texel, cudaExtent *extent,
                                    unsigned *flags, cudaArray_t array));
FERRY_CUDA_CALL_(cudaGetChannelDesc, (cudaChannelFormatDesc * texel, cudaArray_const_t array));
FERRY_STREAM_CALL_(cudaMemcpy2DToArray,
                   (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind),
                   (to, x, y, from, pitch, row_bytes, rows, kind));
FERRY_STREAM_CALL_(cudaMemcpy2DToArrayAsync,
                   (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, x, y, from, pitch, row_bytes, rows, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpy2DFromArray,
                   (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind),
                   (to, pitch, from, x, y, row_bytes, rows, kind));
FERRY_STREAM_CALL_(cudaMemcpy2DFromArrayAsync,
                   (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, pitch, from, x, y, row_bytes, rows, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpy2DArrayToArray,
                   (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                    size_t from_y, size_t row_bytes, size_t rows,
                    cudaMemcpyKind kind FERRY_OR_(cudaMemcpyDeviceToDevice)),
                   (to, to_x, to_y, from, from_x, from_y, row_bytes, rows, kind));
FERRY_STREAM_CALL_(cudaMemcpyToArray,
                   (cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                    cudaMemcpyKind kind),
                   (to, x, y, from, bytes, kind));
FERRY_STREAM_CALL_(cudaMemcpyToArrayAsync,
                   (cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                    cudaMemcpyKind kind, cudaStream_t stream FERRY_OR_(0)),
                   (to, x, y, from, bytes, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpyFromArray,
                   (void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                    cudaMemcpyKind kind),
                   (to, from, x, y, bytes, kind));
FERRY_STREAM_CALL_(cudaMemcpyFromArrayAsync,
                   (void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                    cudaMemcpyKind kind, cudaStream_t stream FERRY_OR_(0)),
                   (to, from, x, y, bytes, kind, stream));
FERRY_CUDA_CALL_(cudaCreateTextureObject,
                 (cudaTextureObject_t * handle, const cudaResourceDesc *resource,
                  const cudaTextureDesc *sampling, const cudaResourceViewDesc *view));
FERRY_CUDA_CALL_(cudaCreateSurfaceObject,
                 (cudaSurfaceObject_t * handle, const cudaResourceDesc *resource));
FERRY_CUDA_CALL_(cudaDestroyTextureObject, (cudaTextureObject_t handle));
FERRY_CUDA_CALL_(cudaDestroySurfaceObject, (cudaSurfaceObject_t handle));
FERRY_CUDA_CALL_(cudaGetTextureObjectResourceDesc,
                 (cudaResourceDesc * resource, cudaTextureObject_t handle));
FERRY_CUDA_CALL_(cudaGetSurfaceObjectResourceDesc,
                 (cudaResourceDesc * resource, cudaSurfaceObject_t handle));
FERRY_CUDA_CALL_(cudaGetTextureObjectTextureDesc,
                 (cudaTextureDesc * sampling, cudaTextureObject_t handle));

// Streams

FERRY_CUDA_CALL_(cudaStreamCreate, (cudaStream_t * created));
FERRY_CUDA_CALL_(cudaStreamCreateWithFlags, (cudaStream_t * created, unsigned flags));
FERRY_CUDA_CALL_(cudaStreamCreateWithPriority,
                 (cudaStream_t * created, unsigned flags, int priority));
FERRY_CUDA_CALL_(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest));
FERRY_CUDA_CALL_(cudaStreamDestroy, (cudaStream_t stream));
FERRY_STREAM_CALL_(cudaStreamGetFlags, (cudaStream_t stream, unsigned *flags), (stream, flags));
FERRY_STREAM_CALL_(cudaStreamGetPriority, (cudaStream_t stream, int *priority), (stream, priority));
FERRY_STREAM_CALL_(cudaStreamGetDevice, (cudaStream_t stream, int *ordinal), (stream, ordinal));
FERRY_STREAM_CALL_(cudaStreamGetId, (cudaStream_t stream, unsigned long long *id), (stream, id));
FERRY_STREAM_CALL_(cudaStreamSetAttribute,
                   (cudaStream_t stream, cudaStreamAttrID which, const cudaStreamAttrValue *value),
                   (stream, which, value));
FERRY_STREAM_CALL_(cudaStreamGetAttribute,
                   (cudaStream_t stream, cudaStreamAttrID which, cudaStreamAttrValue *value),
                   (stream, which, value));
FERRY_STREAM_CALL_(cudaStreamSynchronize, (cudaStream_t stream), (stream));
FERRY_STREAM_CALL_(cudaStreamQuery, (cudaStream_t stream), (stream));
FERRY_STREAM_CALL_(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void *data),
                   (stream, function, data));
FERRY_STREAM_CALL_(cudaStreamAddCallback,
                   (cudaStream_t stream, cudaStreamCallback_t function, void *data, unsigned flags),
                   (stream, function, data, flags));

// Ferry's own: gives the queue behind a stream, for C kernels and the driver's handles. Call it
// before each piece of work, which then has its place in the stream. Never close the queue.
FERRY_STREAM_CALL_(ferry_cuda_queue, (cudaStream_t stream, struct ferry_queue **queue),
                   (stream, queue));

// Events

FERRY_CUDA_CALL_(cudaEventCreate, (cudaEvent_t * created));
FERRY_CUDA_CALL_(cudaEventCreateWithFlags, (cudaEvent_t * created, unsigned flags));
FERRY_CUDA_CALL_(cudaEventDestroy, (cudaEvent_t event));
FERRY_STREAM_CALL_(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream FERRY_OR_(0)),
                   (event, stream));
FERRY_STREAM_CALL_(cudaEventRecordWithFlags,
                   (cudaEvent_t event, cudaStream_t stream FERRY_OR_(0),
                    unsigned flags FERRY_OR_(0)),
                   (event, stream, flags));
FERRY_STREAM_CALL_(cudaStreamWaitEvent,
                   (cudaStream_t stream, cudaEvent_t event, unsigned flags FERRY_OR_(0)),
                   (stream, event, flags));
FERRY_CUDA_CALL_(cudaEventQuery, (cudaEvent_t event));
FERRY_CUDA_CALL_(cudaEventSynchronize, (cudaEvent_t event));
FERRY_CUDA_CALL_(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t stop));

// Memory

FERRY_CUDA_CALL_(cudaMalloc, (void **memory, size_t bytes));
FERRY_CUDA_CALL_(cudaMallocPitch, (void **memory, size_t *pitch, size_t row_bytes, size_t rows));
FERRY_CUDA_CALL_(cudaMalloc3D, (cudaPitchedPtr * memory, cudaExtent extent));
FERRY_CUDA_CALL_(cudaMallocManaged,
                 (void **memory, size_t bytes, unsigned flags FERRY_OR_(cudaMemAttachGlobal)));
FERRY_CUDA_CALL_(cudaMallocHost, (void **memory, size_t bytes));
FERRY_CUDA_CALL_(cudaHostAlloc, (void **memory, size_t bytes, unsigned flags));
FERRY_CUDA_CALL_(cudaFree, (void *memory));
FERRY_CUDA_CALL_(cudaFreeHost, (void *memory));
FERRY_CUDA_CALL_(cudaHostRegister, (void *memory, size_t bytes, unsigned flags));
FERRY_CUDA_CALL_(cudaHostUnregister, (void *memory));
FERRY_CUDA_CALL_(cudaHostGetDevicePointer, (void **on_device, void *memory, unsigned flags));
FERRY_CUDA_CALL_(cudaHostGetFlags, (unsigned *flags, void *memory));
FERRY_CUDA_CALL_(cudaPointerGetAttributes,
                 (cudaPointerAttributes * attributes, const void *memory));
FERRY_CUDA_CALL_(cudaMemGetInfo, (size_t *free_bytes, size_t *all_bytes));
FERRY_CUDA_CALL_(cudaGetSymbolAddress, (void **memory, const void *symbol));
FERRY_CUDA_CALL_(cudaGetSymbolSize, (size_t *bytes, const void *symbol));
FERRY_CUDA_CALL_(cudaMemAdvise,
                 (const void *memory, size_t bytes, cudaMemoryAdvise advice, int ordinal));
FERRY_STREAM_CALL_(cudaMemPrefetchAsync,
                   (const void *memory, size_t bytes, int ordinal,
                    cudaStream_t stream FERRY_OR_(0)),
                   (memory, bytes, ordinal, stream));
FERRY_STREAM_CALL_(cudaStreamAttachMemAsync,
                   (cudaStream_t stream, void *memory, size_t bytes FERRY_OR_(0),
                    unsigned flags FERRY_OR_(cudaMemAttachSingle)),
                   (stream, memory, bytes, flags));

static __inline__ FERRY_ANYWHERE_ cudaPitchedPtr make_cudaPitchedPtr(void *memory, size_t pitch,
                                                                     size_t width, size_t rows) {
    cudaPitchedPtr made = {memory, pitch, width, rows};
    return made;
}

static __inline__ FERRY_ANYWHERE_ cudaExtent make_cudaExtent(size_t width, size_t height,
                                                             size_t depth) {
    cudaExtent made = {width, height, depth};
    return made;
}

static __inline__ FERRY_ANYWHERE_ cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
    cudaPos made = {x, y, z};
    return made;
}

// Memory pools

FERRY_STREAM_CALL_(cudaMallocAsync, (void **memory, size_t bytes, cudaStream_t stream),
                   (memory, bytes, stream));
FERRY_STREAM_CALL_(cudaMallocFromPoolAsync,
                   (void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
                   (memory, bytes, pool, stream));
FERRY_STREAM_CALL_(cudaFreeAsync, (void *memory, cudaStream_t stream), (memory, stream));
FERRY_CUDA_CALL_(cudaDeviceGetDefaultMemPool, (cudaMemPool_t * pool, int ordinal));
FERRY_CUDA_CALL_(cudaDeviceGetMemPool, (cudaMemPool_t * pool, int ordinal));
FERRY_CUDA_CALL_(cudaDeviceSetMemPool, (int ordinal, cudaMemPool_t pool));
FERRY_CUDA_CALL_(cudaMemPoolCreate, (cudaMemPool_t * pool, const cudaMemPoolProps *properties));
FERRY_CUDA_CALL_(cudaMemPoolDestroy, (cudaMemPool_t pool));
FERRY_CUDA_CALL_(cudaMemPoolSetAttribute,
                 (cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value));
FERRY_CUDA_CALL_(cudaMemPoolGetAttribute,
                 (cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value));
FERRY_CUDA_CALL_(cudaMemPoolTrimTo, (cudaMemPool_t pool, size_t kept_bytes));

// Copies and fills

FERRY_STREAM_CALL_(cudaMemcpy, (void *to, const void *from, size_t bytes, cudaMemcpyKind kind),
                   (to, from, bytes, kind));
FERRY_STREAM_CALL_(cudaMemcpyAsync,
                   (void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, from, bytes, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpy2D,
                   (void *to, size_t to_pitch, const void *from, size_t from_pitch,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind),
                   (to, to_pitch, from, from_pitch, row_bytes, rows, kind));
FERRY_STREAM_CALL_(cudaMemcpy2DAsync,
                   (void *to, size_t to_pitch, const void *from, size_t from_pitch,
                    size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, to_pitch, from, from_pitch, row_bytes, rows, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpy3D, (const cudaMemcpy3DParms *given), (given));
FERRY_STREAM_CALL_(cudaMemcpy3DAsync,
                   (const cudaMemcpy3DParms *given, cudaStream_t stream FERRY_OR_(0)),
                   (given, stream));
FERRY_STREAM_CALL_(cudaMemcpyPeer,
                   (void *to, int to_ordinal, const void *from, int from_ordinal, size_t bytes),
                   (to, to_ordinal, from, from_ordinal, bytes));
FERRY_STREAM_CALL_(cudaMemcpyPeerAsync,
                   (void *to, int to_ordinal, const void *from, int from_ordinal, size_t bytes,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, to_ordinal, from, from_ordinal, bytes, stream));
FERRY_STREAM_CALL_(cudaMemcpyToSymbol,
                   (const void *symbol, const void *from, size_t bytes, size_t offset FERRY_OR_(0),
                    cudaMemcpyKind kind FERRY_OR_(cudaMemcpyHostToDevice)),
                   (symbol, from, bytes, offset, kind));
FERRY_STREAM_CALL_(cudaMemcpyFromSymbol,
                   (void *to, const void *symbol, size_t bytes, size_t offset FERRY_OR_(0),
                    cudaMemcpyKind kind FERRY_OR_(cudaMemcpyDeviceToHost)),
                   (to, symbol, bytes, offset, kind));
FERRY_STREAM_CALL_(cudaMemcpyToSymbolAsync,
                   (const void *symbol, const void *from, size_t bytes, size_t offset,
                    cudaMemcpyKind kind, cudaStream_t stream FERRY_OR_(0)),
                   (symbol, from, bytes, offset, kind, stream));
FERRY_STREAM_CALL_(cudaMemcpyFromSymbolAsync,
                   (void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, symbol, bytes, offset, kind, stream));
FERRY_STREAM_CALL_(cudaMemset, (void *to, int value, size_t bytes), (to, value, bytes));
FERRY_STREAM_CALL_(cudaMemsetAsync,
                   (void *to, int value, size_t bytes, cudaStream_t stream FERRY_OR_(0)),
                   (to, value, bytes, stream));
FERRY_STREAM_CALL_(cudaMemset2D, (void *to, size_t pitch, int value, size_t row_bytes, size_t rows),
                   (to, pitch, value, row_bytes, rows));
FERRY_STREAM_CALL_(cudaMemset2DAsync,
                   (void *to, size_t pitch, int value, size_t row_bytes, size_t rows,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, pitch, value, row_bytes, rows, stream));
FERRY_STREAM_CALL_(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent),
                   (to, value, extent));
FERRY_STREAM_CALL_(cudaMemset3DAsync,
                   (cudaPitchedPtr to, int value, cudaExtent extent,
                    cudaStream_t stream FERRY_OR_(0)),
                   (to, value, extent, stream));

// Kernels

FERRY_STREAM_CALL_(cudaLaunchKernel,
                   (const void *kernel, dim3 grid, dim3 block, void **arguments,
                    size_t shared_bytes FERRY_OR_(0), cudaStream_t stream FERRY_OR_(0)),
                   (kernel, grid, block, arguments, shared_bytes, stream));
FERRY_STREAM_CALL_(cudaLaunchCooperativeKernel,
                   (const void *kernel, dim3 grid, dim3 block, void **arguments,
                    size_t shared_bytes FERRY_OR_(0), cudaStream_t stream FERRY_OR_(0)),
                   (kernel, grid, block, arguments, shared_bytes, stream));
FERRY_CUDA_CALL_(cudaFuncGetAttributes, (cudaFuncAttributes * attributes, const void *kernel));
FERRY_STREAM_CALL_(cudaLaunchKernelExC,
                   (const cudaLaunchConfig_t *given, const void *kernel, void **arguments),
                   (given, kernel, arguments));
FERRY_CUDA_CALL_(cudaFuncSetAttribute,
                 (const void *kernel, cudaFuncAttribute attribute, int value));
FERRY_CUDA_CALL_(cudaFuncSetCacheConfig, (const void *kernel, cudaFuncCache preference));
FERRY_CUDA_CALL_(cudaFuncSetSharedMemConfig, (const void *kernel, cudaSharedMemConfig banks));
FERRY_CUDA_CALL_(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
                 (int *blocks, const void *kernel, int threads, size_t shared_bytes));
FERRY_CUDA_CALL_(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
                 (int *blocks, const void *kernel, int threads, size_t shared_bytes,
                  unsigned flags));

// Capturing streams

FERRY_STREAM_CALL_(cudaStreamBeginCapture, (cudaStream_t stream, cudaStreamCaptureMode mode),
                   (stream, mode));
FERRY_STREAM_CALL_(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph),
                   (stream, graph));
FERRY_STREAM_CALL_(cudaStreamIsCapturing, (cudaStream_t stream, cudaStreamCaptureStatus *status),
                   (stream, status));
FERRY_STREAM_CALL_(cudaStreamGetCaptureInfo,
                   (cudaStream_t stream, cudaStreamCaptureStatus *status,
                    unsigned long long *id FERRY_OR_(0), cudaGraph_t *graph FERRY_OR_(0),
                    const cudaGraphNode_t **after FERRY_OR_(0), size_t *count FERRY_OR_(0)),
                   (stream, status, id, graph, after, count));
FERRY_STREAM_CALL_(cudaStreamUpdateCaptureDependencies,
                   (cudaStream_t stream, cudaGraphNode_t *after, size_t count,
                    unsigned flags FERRY_OR_(0)),
                   (stream, after, count, flags));
FERRY_CUDA_CALL_(cudaThreadExchangeStreamCaptureMode, (cudaStreamCaptureMode * mode));
#define cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo

// Graphs

FERRY_CUDA_CALL_(cudaGraphCreate, (cudaGraph_t * graph, unsigned flags));
FERRY_CUDA_CALL_(cudaGraphClone, (cudaGraph_t * clone, cudaGraph_t graph));
FERRY_CUDA_CALL_(cudaGraphDestroy, (cudaGraph_t graph));
FERRY_CUDA_CALL_(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
FERRY_CUDA_CALL_(cudaGraphGetRootNodes, (cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count));
FERRY_CUDA_CALL_(cudaGraphGetEdges,
                 (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count));
FERRY_CUDA_CALL_(cudaGraphAddDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from,
                                            const cudaGraphNode_t *to, size_t count));
FERRY_CUDA_CALL_(cudaGraphRemoveDependencies, (cudaGraph_t graph, const cudaGraphNode_t *from,
                                               const cudaGraphNode_t *to, size_t count));
FERRY_CUDA_CALL_(cudaGraphDestroyNode, (cudaGraphNode_t node));
FERRY_CUDA_CALL_(cudaGraphNodeGetType, (cudaGraphNode_t node, cudaGraphNodeType *type));
FERRY_CUDA_CALL_(cudaGraphNodeGetDependencies,
                 (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count));
FERRY_CUDA_CALL_(cudaGraphNodeGetDependentNodes,
                 (cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count));
FERRY_CUDA_CALL_(cudaGraphNodeFindInClone,
                 (cudaGraphNode_t * found, cudaGraphNode_t node, cudaGraph_t clone));

FERRY_CUDA_CALL_(cudaGraphAddEmptyNode, (cudaGraphNode_t * node, cudaGraph_t graph,
                                         const cudaGraphNode_t *after, size_t count));
FERRY_CUDA_CALL_(cudaGraphAddKernelNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, const cudaKernelNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphAddMemcpyNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, const cudaMemcpy3DParms *given));
FERRY_CUDA_CALL_(cudaGraphAddMemcpyNode1D,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, void *to, const void *from, size_t bytes, cudaMemcpyKind kind));
FERRY_CUDA_CALL_(cudaGraphAddMemsetNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, const cudaMemsetParams *given));
FERRY_CUDA_CALL_(cudaGraphAddHostNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, const cudaHostNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphAddChildGraphNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, cudaGraph_t child));
FERRY_CUDA_CALL_(cudaGraphAddEventRecordNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, cudaEvent_t event));
FERRY_CUDA_CALL_(cudaGraphAddEventWaitNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, cudaEvent_t event));
FERRY_CUDA_CALL_(cudaGraphAddMemAllocNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, cudaMemAllocNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphAddMemFreeNode,
                 (cudaGraphNode_t * node, cudaGraph_t graph, const cudaGraphNode_t *after,
                  size_t count, void *memory));

FERRY_CUDA_CALL_(cudaGraphKernelNodeGetParams, (cudaGraphNode_t node, cudaKernelNodeParams *found));
FERRY_CUDA_CALL_(cudaGraphMemcpyNodeGetParams, (cudaGraphNode_t node, cudaMemcpy3DParms *found));
FERRY_CUDA_CALL_(cudaGraphMemsetNodeGetParams, (cudaGraphNode_t node, cudaMemsetParams *found));
FERRY_CUDA_CALL_(cudaGraphHostNodeGetParams, (cudaGraphNode_t node, cudaHostNodeParams *found));
FERRY_CUDA_CALL_(cudaGraphChildGraphNodeGetGraph, (cudaGraphNode_t node, cudaGraph_t *child));
FERRY_CUDA_CALL_(cudaGraphKernelNodeSetParams,
                 (cudaGraphNode_t node, const cudaKernelNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphMemcpyNodeSetParams,
                 (cudaGraphNode_t node, const cudaMemcpy3DParms *given));
FERRY_CUDA_CALL_(cudaGraphMemcpyNodeSetParams1D, (cudaGraphNode_t node, void *to, const void *from,
                                                  size_t bytes, cudaMemcpyKind kind));
FERRY_CUDA_CALL_(cudaGraphMemsetNodeSetParams,
                 (cudaGraphNode_t node, const cudaMemsetParams *given));
FERRY_CUDA_CALL_(cudaGraphHostNodeSetParams,
                 (cudaGraphNode_t node, const cudaHostNodeParams *given));

FERRY_CUDA_CALL_(cudaGraphInstantiate, (cudaGraphExec_t * executable, cudaGraph_t graph,
                                        unsigned long long flags FERRY_OR_(0)));
FERRY_CUDA_CALL_(cudaGraphInstantiateWithFlags, (cudaGraphExec_t * executable, cudaGraph_t graph,
                                                 unsigned long long flags FERRY_OR_(0)));
FERRY_STREAM_CALL_(cudaGraphUpload, (cudaGraphExec_t executable, cudaStream_t stream),
                   (executable, stream));
FERRY_STREAM_CALL_(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream),
                   (executable, stream));
FERRY_CUDA_CALL_(cudaGraphExecDestroy, (cudaGraphExec_t executable));
FERRY_CUDA_CALL_(cudaGraphExecUpdate, (cudaGraphExec_t executable, cudaGraph_t graph,
                                       cudaGraphExecUpdateResultInfo *info));
FERRY_CUDA_CALL_(cudaGraphExecKernelNodeSetParams,
                 (cudaGraphExec_t executable, cudaGraphNode_t node,
                  const cudaKernelNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphExecMemcpyNodeSetParams,
                 (cudaGraphExec_t executable, cudaGraphNode_t node,
                  const cudaMemcpy3DParms *given));
FERRY_CUDA_CALL_(cudaGraphExecMemcpyNodeSetParams1D,
                 (cudaGraphExec_t executable, cudaGraphNode_t node, void *to, const void *from,
                  size_t bytes, cudaMemcpyKind kind));
FERRY_CUDA_CALL_(cudaGraphExecMemsetNodeSetParams,
                 (cudaGraphExec_t executable, cudaGraphNode_t node, const cudaMemsetParams *given));
FERRY_CUDA_CALL_(cudaGraphExecHostNodeSetParams, (cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  const cudaHostNodeParams *given));
FERRY_CUDA_CALL_(cudaGraphNodeSetEnabled,
                 (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled));
FERRY_CUDA_CALL_(cudaGraphNodeGetEnabled,
                 (cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *is_enabled));

// The rest serves the compiler and the other headers.

FERRY_STREAM_CALL_(ferry_cuda_configure_,
                   (dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream),
                   (grid, block, shared_bytes, stream));

// The compiler calls this for <<<>>>, before the kernel's stub.
static __inline__ unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                                       size_t shared_bytes FERRY_OR_(0),
                                                       cudaStream_t stream FERRY_OR_(0)) {
    return (unsigned)ferry_cuda_configure_(grid, block, shared_bytes, stream);
}

// Finds the block size with the highest occupancy. `shared_bytes_for` is called with `data`.
FERRY_CUDA_CALL_(ferry_cuda_best_block_,
                 (int *blocks, int *threads, const void *kernel,
                  size_t (*shared_bytes_for)(void *data, int threads), void *data, int limit));

// Fills memory with copies of a value of 1, 2 or 4 bytes.
FERRY_STREAM_CALL_(ferry_cuda_fill_,
                   (void *to, unsigned value, unsigned value_bytes, size_t count,
                    cudaStream_t stream),
                   (to, value, value_bytes, count, stream));

FERRY_EXPORTED_ const char *ferry_hip_error_name_(cudaError_t error);

#ifdef __cplusplus
}

extern "C++" {
#include "detail/overloads.h"
}
#endif

#endif
