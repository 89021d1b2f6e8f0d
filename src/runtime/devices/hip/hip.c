// The back end for AMD's GPUs, through HIP from ROCm 6 on. It has never run on such a GPU. Names,
// numbers and signatures are those of hip_runtime_api.h.
#include "runtime/devices/cuda_family/family.h"

#include <stdio.h>
#include <string.h>

enum {
    HIP_MEMCPY_DEFAULT = 4,
    HIP_HOST_MALLOC_COHERENT = 0x40000000,
    HIP_ATTRIBUTE_WALL_CLOCK_RATE = 10017
};

// This is hipDeviceProp_tR0600. Only gcnArchName is needed, since the rest are attributes too.
typedef struct hip_properties {
    _Alignas(size_t) char before[1160];
    char architecture[256];
    char after[56];
} hip_properties;

// These functions have no counterpart in CUDA's driver.
static struct hip_extras {
    int (*set_device)(int device);
    int (*get_device)(int *device);
    int (*get_stream_device)(void *stream, int *device);
    int (*get_properties)(hip_properties *properties, int device);
    int (*copy)(void *to, const void *from, size_t bytes, int kind, void *stream);
    int (*copy_blocking)(void *to, const void *from, size_t bytes, int kind);
    int (*enable_peer)(int device, unsigned flags);
    int (*disable_peer)(int device);
} hip;

// HIP's contexts are deprecated, so a device's number stands for its context.
static int retain_context(void **context, int number) {
    *context = (void *)(uintptr_t)number;
    return CUDA_SUCCESS;
}

static int get_context(void **context) {
    int number = 0, error = hip.get_device(&number);
    *context = (void *)(uintptr_t)number;
    return error;
}

static int get_stream_context(void *stream, void **context) {
    int number = 0, error = hip.get_stream_device(stream, &number);
    *context = (void *)(uintptr_t)number;
    return error;
}

static int set_context(void *context) {
    return hip.set_device((int)(uintptr_t)context);
}

static int enable_peer(void *context, unsigned flags) {
    return hip.enable_peer((int)(uintptr_t)context, flags);
}

static int disable_peer(void *context) {
    return hip.disable_peer((int)(uintptr_t)context);
}

static int copy(void *to, const void *from, size_t bytes, void *stream) {
    return hip.copy(to, from, bytes, HIP_MEMCPY_DEFAULT, stream);
}

static int copy_blocking(void *to, const void *from, size_t bytes) {
    return hip.copy_blocking(to, from, bytes, HIP_MEMCPY_DEFAULT);
}

static ferry_status load_api(void) {
    // clang-format off
#define AS(name, symbol) {"hip" #symbol, offsetof(cuda_driver, name), false}
#define SAME(name) AS(name, name)
#define EXTRA(name, symbol) {"hip" #symbol, offsetof(cuda_driver, name), true}
    static const entry_point entries[] = {
        SAME(Init),              AS(GetErrorName, DrvGetErrorName),   AS(GetErrorString, DrvGetErrorString),
        SAME(DeviceGet),         AS(DeviceGetCount, GetDeviceCount),  SAME(DeviceGetName),
        SAME(DeviceTotalMem),    SAME(DeviceGetAttribute),            AS(CtxSynchronize, DeviceSynchronize),
        AS(MemAlloc, Malloc),    AS(MemAllocManaged, MallocManaged),  AS(MemHostAlloc, HostMalloc),
        AS(MemFree, Free),       AS(MemFreeHost, HostFree),
        SAME(MemsetD8Async),     SAME(MemsetD16Async),                SAME(MemsetD32Async),
        SAME(ModuleLoadData),    SAME(ModuleUnload),                  SAME(ModuleGetFunction),
        SAME(ModuleGetGlobal),   SAME(FuncGetAttribute),              AS(LaunchKernel, ModuleLaunchKernel),
        SAME(StreamDestroy),     SAME(StreamSynchronize),             SAME(StreamWaitEvent),
        SAME(EventRecord),       SAME(EventQuery),                    SAME(EventSynchronize),
        SAME(EventElapsedTime),  SAME(EventDestroy),
        AS(CtxGetLimit, DeviceGetLimit),          AS(CtxSetLimit, DeviceSetLimit),
        AS(StreamCreate, StreamCreateWithFlags),  AS(EventCreate, EventCreateWithFlags),
        SAME(MemPrefetchAsync),  SAME(MemAdvise),                     SAME(MemGetInfo),
        SAME(DeviceCanAccessPeer),                SAME(DeviceGetP2PAttribute),
        EXTRA(LaunchHostFunc, LaunchHostFunc),    EXTRA(StreamQuery, StreamQuery),
        EXTRA(MemHostRegister, HostRegister),     EXTRA(MemHostUnregister, HostUnregister),
        EXTRA(MemHostGetDevicePointer, HostGetDevicePointer),
        EXTRA(StreamCreateWithPriority, StreamCreateWithPriority),
        EXTRA(CtxGetStreamPriorityRange, DeviceGetStreamPriorityRange),
        EXTRA(OccupancyMaxActiveBlocksPerMultiprocessor, ModuleOccupancyMaxActiveBlocksPerMultiprocessor),
        EXTRA(LaunchCooperativeKernel, ModuleLaunchCooperativeKernel),
    };
    // clang-format on
    static const entry_point extras[] = {
        {"hipSetDevice", offsetof(struct hip_extras, set_device), false},
        {"hipGetDevice", offsetof(struct hip_extras, get_device), false},
        {"hipStreamGetDevice", offsetof(struct hip_extras, get_stream_device), .is_optional = true},
        {"hipGetDevicePropertiesR0600", offsetof(struct hip_extras, get_properties), false},
        {"hipMemcpyAsync", offsetof(struct hip_extras, copy), false},
        {"hipMemcpy", offsetof(struct hip_extras, copy_blocking), .is_optional = true},
        {"hipDeviceEnablePeerAccess", offsetof(struct hip_extras, enable_peer), false},
        {"hipDeviceDisablePeerAccess", offsetof(struct hip_extras, disable_peer), false},
    };
    static const char *const libraries[] = {"libamdhip64.so.7", "libamdhip64.so.6",
                                            "libamdhip64.so", "/opt/rocm/lib/libamdhip64.so", NULL};
    TRY(load_driver("ROCm", libraries, extras, LENGTH(extras), &hip));
    hip_vendor.api =
        (cuda_driver){.DevicePrimaryCtxRetain = retain_context,
                      .CtxGetCurrent = get_context,
                      .CtxSetCurrent = set_context,
                      .StreamGetCtx = hip.get_stream_device ? get_stream_context : NULL,
                      .CtxEnablePeerAccess = enable_peer,
                      .CtxDisablePeerAccess = disable_peer,
                      .Memcpy = hip.copy_blocking ? copy_blocking : NULL,
                      .MemcpyAsync = copy};
    return load_driver("ROCm", libraries, entries, LENGTH(entries), &hip_vendor.api);
}

// A name such as "gfx90a:sramecc+:xnack-" ends in modes. Ferry's code works in all of them.
static ferry_status describe(const int *values, device *found) {
    (void)values;
    hip_properties properties;
    int rate;
    TRY(cuda_status(&hip_vendor, hip.get_properties(&properties, found->ordinal),
                    "GetDeviceProperties"));
    TRY(CUDA_CALL(&hip_vendor, DeviceGetAttribute, &rate, HIP_ATTRIBUTE_WALL_CLOCK_RATE,
                  found->ordinal));
    snprintf(found->target, sizeof found->target, "%.*s",
             (int)strcspn(properties.architecture, ":"), properties.architecture);
    found->clock_kilohertz = (uint32_t)rate;
    if (rate <= 0)
        found->info.features &= ~(unsigned)FERRY_FEATURE_CLOCK;
    // HIP limits a launch to 2^32 - 1 work-items in x.
    found->max_groups[0] = (uint32_t)smaller(found->max_groups[0], UINT32_MAX / MAX_GROUP_SIZE);
    return FERRY_OK;
}

family_vendor hip_vendor = {
    .target = &amdgpu_target_info,
    .title = "HIP",
    .prefix = "HIP's ",
    .attributes = {[ASK_THREADS] = 56,
                   [ASK_DEPTH] = 28,
                   [ASK_WARP] = 87,
                   [ASK_UNITS] = 63,
                   [ASK_MAJOR] = 23,
                   [ASK_MINOR] = 61,
                   [ASK_SHARED] = 74,
                   [ASK_PAGEABLE] = 65,
                   [ASK_GRID] = 29,
                   30,
                   31},
    .properties = {[PROPERTY_CLOCK_MEGAHERTZ] = 5,
                   [PROPERTY_CACHE_BYTES] = 19,
                   [PROPERTY_CORRECTS_ERRORS] = 0,
                   [PROPERTY_MEMORY_MEGAHERTZ] = 60,
                   [PROPERTY_BUS_BITS] = 59},
    .peer_atomics = 2,
    .pinned_flags = HIP_HOST_MALLOC_COHERENT,
    .plain_local_bytes = SIZE_MAX,
    .max_stack_bytes = 16 << 10, // ROCclr's submitKernelInternal() silently caps it
    .load_api = load_api,
    .describe = describe,
};
