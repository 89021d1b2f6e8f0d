// The part of the CUDA driver API that Ferry uses, so that building needs no SDK. Names, numbers
// and signatures are those of cuda.h. A CUdeviceptr is a 64-bit integer, passed as a pointer is.
#ifndef FERRY_RUNTIME_DEVICES_CUDA_FAMILY_API_H
#define FERRY_RUNTIME_DEVICES_CUDA_FAMILY_API_H

#include <stddef.h>

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_OUT_OF_MEMORY = 2,
    CUDA_ERROR_DEINITIALIZED = 4,
    CUDA_ERROR_NOT_READY = 600,
    CUDA_ERROR_ILLEGAL_ADDRESS = 700,
    CUDA_ERROR_LAUNCH_TIMEOUT = 702,
    CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED = 704,
    CUDA_ERROR_PEER_ACCESS_NOT_ENABLED = 705,
    CUDA_ERROR_ASSERT = 710,
    CUDA_ERROR_HARDWARE_STACK_ERROR = 714,
    CUDA_ERROR_LAUNCH_FAILED = 719,
};

enum {
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z = 4,
    CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X = 5, // Y and Z follow
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8,
    CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
    CU_DEVICE_ATTRIBUTE_CLOCK_RATE = 13,
    CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16,
    CU_DEVICE_ATTRIBUTE_ECC_ENABLED = 32,
    CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE = 36,
    CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH = 37,
    CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
    CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS = 88,
    CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97,
};

enum {
    CU_LIMIT_STACK_SIZE = 0,
    CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    CU_FUNC_ATTRIBUTE_NUM_REGS = 4,
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    CU_JIT_OPTIMIZATION_LEVEL = 7,
    CU_JIT_GENERATE_LINE_INFO = 13,

    CU_MEMHOSTALLOC_PORTABLE = 1,
    CU_MEMHOSTALLOC_DEVICEMAP = 2,
    CU_MEMHOSTREGISTER_PORTABLE = 1,
    CU_MEMHOSTREGISTER_DEVICEMAP = 2,
    CU_MEM_ATTACH_GLOBAL = 1,
    CU_STREAM_NON_BLOCKING = 1,
    CU_STREAM_PER_THREAD = 2, // a stream handle; 0 and 1 name the default stream
    CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    CU_MEMORYTYPE_UNIFIED = 4,
    CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3,

    CU_DEVICE_CPU = -1,
    CU_MEM_ADVISE_SET_READ_MOSTLY = 1, // each piece of advice is undone by the next number
    CU_MEM_ADVISE_SET_PREFERRED_LOCATION = 3,
    CU_MEM_ADVISE_SET_ACCESSED_BY = 5,
};

// This is CUDA_MEMCPY2D, which has these fields once for each side.
typedef struct cuda_rows {
    struct {
        size_t x, y;
        int memory_type;
        const void *host, *device, *array;
        size_t pitch;
    } from, to;
    size_t row_bytes, rows;
} cuda_rows;

// Each entry gives a function's name without "cu", the suffix of its symbol, and its parameters.
#define CUDA_FUNCTIONS(X)                                                                        \
    X(Init, "", (unsigned flags))                                                                \
    X(DriverGetVersion, "", (int *version))                                                      \
    X(GetErrorName, "", (int error, const char **name))                                          \
    X(GetErrorString, "", (int error, const char **text))                                        \
    X(DeviceGetCount, "", (int *count))                                                          \
    X(DeviceGet, "", (int *device, int ordinal))                                                 \
    X(DeviceGetName, "", (char *name, int length, int device))                                   \
    X(DeviceGetAttribute, "", (int *value, int attribute, int device))                           \
    X(DeviceTotalMem, "_v2", (size_t *bytes, int device))                                        \
    X(DevicePrimaryCtxRetain, "", (void **context, int device))                                  \
    X(CtxGetCurrent, "", (void **context))                                                       \
    X(CtxSetCurrent, "", (void *context))                                                        \
    X(CtxSynchronize, "", (void))                                                                \
    X(CtxGetLimit, "", (size_t *value, int limit))                                               \
    X(CtxSetLimit, "", (int limit, size_t value))                                                \
    X(MemAlloc, "_v2", (void **memory, size_t bytes))                                            \
    X(MemAllocManaged, "", (void **memory, size_t bytes, unsigned flags))                        \
    X(MemHostAlloc, "", (void **memory, size_t bytes, unsigned flags))                           \
    X(MemFree, "_v2", (void *memory))                                                            \
    X(MemFreeHost, "", (void *memory))                                                           \
    X(MemcpyAsync, "", (void *to, const void *from, size_t bytes, void *stream))                 \
    X(Memcpy2DAsync, "_v2", (const cuda_rows *work, void *stream))                               \
    X(PointerGetAttribute, "", (void *value, int attribute, const void *memory))                 \
    X(MemsetD8Async, "", (void *to, unsigned char value, size_t count, void *stream))            \
    X(MemsetD16Async, "", (void *to, unsigned short value, size_t count, void *stream))          \
    X(MemsetD32Async, "", (void *to, unsigned value, size_t count, void *stream))                \
    X(ModuleLoadData, "", (void **module, const void *image))                                    \
    X(ModuleLoadDataEx, "",                                                                      \
      (void **module, const void *image, unsigned count, int *options, void **values))           \
    X(ModuleUnload, "", (void *module))                                                          \
    X(ModuleGetFunction, "", (void **function, void *module, const char *name))                  \
    X(ModuleGetGlobal, "_v2", (void **address, size_t *bytes, void *module, const char *name))   \
    X(FuncGetAttribute, "", (int *value, int attribute, void *function))                         \
    X(FuncSetAttribute, "", (void *function, int attribute, int value))                          \
    X(LaunchKernel, "",                                                                          \
      (void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x, \
       unsigned size_y, unsigned size_z, unsigned shared_bytes, void *stream,                    \
       const void **parameters, void **extra))                                                   \
    X(StreamCreate, "", (void **stream, unsigned flags))                                         \
    X(StreamDestroy, "_v2", (void *stream))                                                      \
    X(StreamSynchronize, "", (void *stream))                                                     \
    X(StreamWaitEvent, "", (void *stream, void *event, unsigned flags))                          \
    X(EventCreate, "", (void **event, unsigned flags))                                           \
    X(EventRecord, "", (void *event, void *stream))                                              \
    X(EventQuery, "", (void *event))                                                             \
    X(EventSynchronize, "", (void *event))                                                       \
    X(EventElapsedTime, "", (float *milliseconds, void *start, void *stop))                      \
    X(EventDestroy, "_v2", (void *event))

// Only CUDA's runtime API needs these, so a driver may lack them.
#define CUDA_EXTRA_FUNCTIONS(X)                                                                  \
    X(MemHostRegister, "_v2", (void *memory, size_t bytes, unsigned flags))                      \
    X(MemHostUnregister, "", (void *memory))                                                     \
    X(MemHostGetDevicePointer, "_v2", (void **on_device, void *memory, unsigned flags))          \
    X(Memcpy, "", (void *to, const void *from, size_t bytes))                                    \
    X(StreamCreateWithPriority, "", (void **stream, unsigned flags, int priority))               \
    X(CtxGetStreamPriorityRange, "", (int *least, int *greatest))                                \
    X(StreamQuery, "", (void *stream))                                                           \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, "",                                             \
      (int *groups, void *function, int group_size, size_t shared_bytes))                        \
    X(LaunchCooperativeKernel, "",                                                               \
      (void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x, \
       unsigned size_y, unsigned size_z, unsigned shared_bytes, void *stream,                    \
       const void **parameters))

// This is CUDA_KERNEL_NODE_PARAMS_v1.
typedef struct cuda_kernel_node {
    void *function;
    unsigned groups[3], group_size[3], shared_bytes;
    const void **parameters;
    void **extra;
} cuda_kernel_node;

// A driver that lacks any of these gets each launch by itself.
#define CUDA_GRAPH_FUNCTIONS(X)                                                                  \
    X(GraphCreate, "", (void **graph, unsigned flags))                                           \
    X(GraphAddKernelNode, "",                                                                    \
      (void **node, void *graph, void *const *earlier, size_t count,                             \
       const cuda_kernel_node *work))                                                            \
    X(GraphAddChildGraphNode, "",                                                                \
      (void **node, void *graph, void *const *earlier, size_t count, void *child))               \
    X(GraphInstantiateWithFlags, "", (void **executable, void *graph, unsigned long long flags)) \
    X(GraphExecKernelNodeSetParams, "",                                                          \
      (void *executable, void *node, const cuda_kernel_node *work))                              \
    X(GraphLaunch, "", (void *executable, void *stream))                                         \
    X(GraphExecDestroy, "", (void *executable))                                                  \
    X(GraphDestroy, "", (void *graph))

typedef struct cuda_driver {
#define DECLARE(name, suffix, parameters) int(*name) parameters; // NOLINT(bugprone-macro-*)
    CUDA_FUNCTIONS(DECLARE)
    CUDA_EXTRA_FUNCTIONS(DECLARE)
    CUDA_GRAPH_FUNCTIONS(DECLARE)
#undef DECLARE

    // Each of these is NULL if the driver lacks it.
    int (*LaunchHostFunc)(void *stream, void (*function)(void *context), void *context);
    int (*StreamGetCtx)(void *stream, void **context);
    int (*MemPrefetchAsync)(const void *memory, size_t bytes, int device, void *stream);
    int (*MemAdvise)(const void *memory, size_t bytes, int advice, int device);
    int (*MemGetInfo)(size_t *free_bytes, size_t *all_bytes);

    // A driver has all of these, or none.
    int (*DeviceCanAccessPeer)(int *can, int device, int peer);
    int (*DeviceGetP2PAttribute)(int *value, int attribute, int device, int peer);
    int (*CtxEnablePeerAccess)(void *peer, unsigned flags);
    int (*CtxDisablePeerAccess)(void *peer);
} cuda_driver;

#endif
