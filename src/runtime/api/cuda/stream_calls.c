// The API's functions for streams and host functions.
#include "runtime/api/cuda/submit.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdlib.h>

static int greatest_priority(const context *owner) {
    if (!owner->extras->greatest_priority)
        return 0;
    driver_call_begin(owner->device);
    int priority = owner->extras->greatest_priority(owner->device);
    driver_call_end(owner->device, FERRY_OK);
    return priority;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    context *owner;
    CUDA_TRY(context_enter(&owner));
    if (least)
        *least = 0;
    if (greatest)
        *greatest = greatest_priority(owner);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *created, unsigned flags, int priority) {
    context *owner;
    stream *made;
    REQUIRE(created && flags <= cudaStreamNonBlocking);
    CUDA_TRY(context_enter(&owner));
    int greatest = priority < 0 ? greatest_priority(owner) : 0;
    priority = priority >= 0 || priority < greatest ? greatest : priority;
    CUDA_TRY(stream_open(owner, flags != cudaStreamNonBlocking, priority, &made));
    *created = made->handle;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *created, unsigned flags) {
    return cudaStreamCreateWithPriority(created, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *created) {
    return cudaStreamCreateWithPriority(created, cudaStreamDefault, 0);
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    return stream_close(handle);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define STREAM_PROPERTY(function, type, value)            \
    cudaError_t function(cudaStream_t handle, type *to) { \
        stream *place;                                    \
        REQUIRE(to);                                      \
        CUDA_TRY(stream_find(handle, &place));            \
        *to = (value);                                    \
        return cudaSuccess;                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

STREAM_PROPERTY(cudaStreamGetFlags, unsigned, !place->is_blocking && !place->is_default)
STREAM_PROPERTY(cudaStreamGetPriority, int, place->priority)
STREAM_PROPERTY(cudaStreamGetDevice, int, place->owner->ordinal)
STREAM_PROPERTY(cudaStreamGetId, unsigned long long, place->id)

// The window is a hint for a part of the cache that no device has under Ferry.
cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID which,
                                   const cudaStreamAttrValue *value) {
    stream *place;
    REQUIRE(value && which == cudaStreamAttributeAccessPolicyWindow);
    CUDA_TRY(stream_find(handle, &place));
    place->window = value->accessPolicyWindow;
    return cudaSuccess;
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID which,
                                   cudaStreamAttrValue *value) {
    stream *place;
    REQUIRE(value && which == cudaStreamAttributeAccessPolicyWindow);
    CUDA_TRY(stream_find(handle, &place));
    value->accessPolicyWindow = place->window;
    return cudaSuccess;
}

static cudaError_t find_uncaptured(cudaStream_t handle, stream **place) {
    CUDA_TRY(stream_find(handle, place));
    return capture_forbid(*place);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    stream *place;
    CUDA_TRY(find_uncaptured(handle, &place));
    return stream_wait(place);
}

cudaError_t cudaStreamQuery(cudaStream_t handle) {
    stream *place;
    CUDA_TRY(find_uncaptured(handle, &place));
    return stream_query(place);
}

cudaError_t ferry_cuda_queue(cudaStream_t handle, struct ferry_queue **queue) {
    stream *place;
    REQUIRE(queue);
    CUDA_TRY(find_uncaptured(handle, &place));
    CUDA_TRY(stream_begin(place));
    *queue = place->queue;
    return stream_end(place, FERRY_OK);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data) {
    return submit(handle, &(operation){cudaGraphNodeTypeHost, .call = {function, data}});
}

typedef struct callback {
    cudaStreamCallback_t function;
    cudaStream_t handle;
    void *data;
} callback;

static void call_back(void *pointer) {
    callback own = *(callback *)pointer;
    free(pointer);
    own.function(own.handle, cudaSuccess, own.data);
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t function, void *data,
                                  unsigned flags) {
    stream *place;
    REQUIRE(function && !flags);
    CUDA_TRY(find_uncaptured(handle, &place));
    callback *own = malloc(sizeof *own);
    if (!own)
        return lack_memory();
    *own = (callback){function, handle, data};
    cudaError_t error =
        submit_to(place, &(operation){cudaGraphNodeTypeHost, .call = {call_back, own}});
    if (error)
        free(own);
    return error; // NOLINT(clang-analyzer-unix.Malloc): call_back() frees it
}
