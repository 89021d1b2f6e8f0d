// The API's functions that choose, set up, wait for and reset devices.
#include "runtime/api/cuda/capture.h"
#include "runtime/core/device_libc.h"
#include "runtime/devices/common/driver_calls.h"

#include <cuda/cuda_profiler_api.h>

cudaError_t cudaGetDeviceCount(int *count) {
    REQUIRE(count);
    return contexts_count(count);
}

cudaError_t cudaGetDevice(int *ordinal) {
    context *current;
    REQUIRE(ordinal);
    CUDA_TRY(context_current(&current));
    *ordinal = current->ordinal;
    return cudaSuccess;
}

// As in CUDA 12, this opens the device, so that a program's first timer does not include that.
cudaError_t cudaSetDevice(int ordinal) {
    context *chosen;
    CUDA_TRY(context_at(ordinal, &chosen));
    this_thread.ordinal = ordinal;
    return chosen->legacy ? cudaSuccess : context_open(chosen);
}

cudaError_t cudaDeviceSynchronize(void) {
    context *current;
    CUDA_TRY(context_enter(&current));
    CUDA_TRY(capture_forbid_wait());
    return context_wait(current);
}

// The driver's context stays, since the other languages share it.
cudaError_t cudaDeviceReset(void) {
    context *current;
    CUDA_TRY(context_current(&current));
    (void)context_wait(current);
    allocations_clear(current);
    for (stream *next = current->streams; next; next = next->next)
        if (!next->is_default)
            next->is_open = false;
    current->settings = (struct context_settings){0};
    current->fault = cudaSuccess;
    current->was_reset = current->legacy != NULL;
    (void)cudaGetLastError();
    return cudaSuccess;
}

cudaError_t cudaRuntimeGetVersion(int *version) {
    REQUIRE(version);
    *version = CUDART_VERSION;
    return cudaSuccess;
}

// Any driver that Ferry accepts can do all of this API.
cudaError_t cudaDriverGetVersion(int *version) {
    return cudaRuntimeGetVersion(version);
}

// As in CUDA, these do nothing unless one of NVIDIA's profilers waits for them.
cudaError_t cudaProfilerStart(void) {
    context *current;
    return context_enter(&current);
}

cudaError_t cudaProfilerStop(void) {
    return cudaProfilerStart();
}

// Settings

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    context *current;
    REQUIRE(flags <= cudaDeviceMask && __builtin_popcount(flags & cudaDeviceScheduleMask) <= 1);
    CUDA_TRY(context_current(&current));
    current->settings.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags) {
    context *current;
    REQUIRE(flags);
    CUDA_TRY(context_current(&current));
    *flags = current->settings.flags | cudaDeviceMapHost;
    return cudaSuccess;
}

static cudaError_t find_limit(cudaLimit limit, context **current) {
    CUDA_TRY(context_enter(current));
    return limit < LENGTH((*current)->settings.limits)
               ? cudaSuccess
               : refuse(cudaErrorUnsupportedLimit, "there is no limit %u", limit);
}

// Kernels may print any amount, whatever the size of the buffer.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
    context *current;
    CUDA_TRY(find_limit(limit, &current));
    device *target = current->device;
    if (limit == cudaLimitMallocHeapSize)
        CUDA_TRY(context_result(current, libc_reserve_heap(target, value)));
    if (limit == cudaLimitStackSize && current->extras->reserve_stack)
        CUDA_TRY(
            context_result(current, DRIVER_CALL(target, extras->reserve_stack, target, value)));
    current->settings.limits[limit] = value;
    return cudaSuccess;
}

// A program can count on CUDA's defaults, though Ferry's are larger.
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) {
    static const size_t defaults[] = {[cudaLimitStackSize] = 1 << 10,
                                      [cudaLimitPrintfFifoSize] = 1 << 20,
                                      [cudaLimitMallocHeapSize] = 8 << 20,
                                      [cudaLimitMaxL2FetchGranularity] = 64,
                                      [cudaLimitPersistingL2CacheSize] = 0};
    context *current;
    REQUIRE(value);
    CUDA_TRY(find_limit(limit, &current));
    *value = current->settings.limits[limit] ? current->settings.limits[limit] : defaults[limit];
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    context *current;
    REQUIRE(preference <= cudaFuncCachePreferEqual);
    CUDA_TRY(context_current(&current));
    current->settings.cache = preference;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
    context *current;
    REQUIRE(preference);
    CUDA_TRY(context_current(&current));
    *preference = current->settings.cache;
    return cudaSuccess;
}

// No line of the cache ever persists, since Ferry sets none of it aside.
cudaError_t cudaCtxResetPersistingL2Cache(void) {
    context *current;
    return context_enter(&current);
}

// No device that Ferry supports can change the width of its banks.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
    REQUIRE(banks <= cudaSharedMemBankSizeEightByte);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
    REQUIRE(banks);
    *banks = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

// Peers

static cudaError_t ask_about_peer(int *can, int ordinal, int peer, bool with_atomics) {
    context *own, *other;
    REQUIRE(can);
    CUDA_TRY(context_at(ordinal, &own));
    CUDA_TRY(context_at(peer, &other));
    *can = device_can_access(own->device, other->device, with_atomics);
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int ordinal, int peer) {
    return ask_about_peer(can, ordinal, peer, false);
}

cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int ordinal,
                                      int peer) {
    bool with_atomics = attribute == cudaDevP2PAttrNativeAtomicSupported;
    REQUIRE(with_atomics || attribute == cudaDevP2PAttrAccessSupported);
    return ask_about_peer(value, ordinal, peer, with_atomics);
}

static cudaError_t set_peer_access(int peer, bool is_enabled) {
    context *own, *other;
    CUDA_TRY(context_enter(&own));
    CUDA_TRY(context_at(peer, &other));
    if (!device_can_access(own->device, other->device, false))
        return refuse(!is_enabled    ? cudaErrorPeerAccessNotEnabled
                      : own == other ? cudaErrorInvalidDevice
                                     : cudaErrorPeerAccessUnsupported,
                      "%s has no access to %s", own->device->id, other->device->id);
    ferry_status status = device_set_access(own->device, other->device, is_enabled);
    if (status == FERRY_ERROR_ARGUMENT)
        return error_keep(is_enabled ? cudaErrorPeerAccessAlreadyEnabled
                                     : cudaErrorPeerAccessNotEnabled);
    return context_result(own, status);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
    REQUIRE(!flags);
    return set_peer_access(peer, true);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
    return set_peer_access(peer, false);
}
