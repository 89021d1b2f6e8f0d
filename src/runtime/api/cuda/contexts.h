// What CUDA's API keeps for each device that the program sees, and for each of its streams.
#ifndef FERRY_RUNTIME_API_CUDA_CONTEXTS_H
#define FERRY_RUNTIME_API_CUDA_CONTEXTS_H

#include "runtime/api/cuda/address_map.h"
#include "runtime/api/cuda/errors.h"
#include "runtime/core/queue.h"
#include "support/list.h"

typedef struct context context;

// A stream is never freed. Once it has been destroyed and is idle, it serves as a new one.
typedef struct stream {
    map_entry by_handle;
    cudaStream_t handle;
    context *owner;
    ferry_queue *queue;
    void *created; // the back end's stream, if the queue only wraps its handle
    struct stream *next;
    bool is_blocking;
    int priority;
    _Atomic bool is_open;
    bool is_default; // the legacy default stream, or that of a thread
    uint64_t id;
    cudaAccessPolicyWindow window;

    // `submitted` counts its work, and the host has seen the work up to `finished` end.
    _Atomic uint64_t submitted, finished;

    // If the driver does not order a blocking stream with the legacy stream, these count the work
    // of that one which this has waited for, and the other way around.
    _Atomic uint64_t behind_legacy, ahead_of_legacy;
    struct mark *tail; // under LOCK_CUDA: what cudaStreamQuery() has last recorded

    // LOCK_CUDA guards these.
    struct capture *_Atomic capture;
    list captured; // the nodes that its next one depends on
} stream;

struct context {
    device *device;
    const back_end_extras *extras;
    int ordinal;
    _Atomic unsigned blocking_captures;
    _Atomic cudaError_t fault; // a kernel's fault, which all later work returns
    _Atomic bool was_reset;    // its variables must be restored before it is used again
    stream *_Atomic streams;
    stream *_Atomic legacy; // NULL until the device is used

    // The first counts the work of all blocking streams, and the legacy one is behind the second.
    _Atomic uint64_t blocking_work, joined_work;
    _Atomic uint64_t waits_begun, waits_ended; // these number the waits for the whole device

    // cudaDeviceReset() clears these.
    struct context_settings {
        unsigned flags;
        cudaFuncCache cache;
        size_t limits[cudaLimitPersistingL2CacheSize + 1];
        cudaMemPool_t pool;
    } settings;
};

typedef struct thread_settings {
    int ordinal;
    bool has_own_default; // during a call for which stream 0 is the thread's own
    cudaStreamCaptureMode capture_mode;
} thread_settings;

extern _Thread_local thread_settings this_thread;

// These do not open the device. The second gives the thread's current one.
cudaError_t context_at(int ordinal, context **found);
cudaError_t context_current(context **found);
cudaError_t contexts_count(int *count);

// Returns NULL if the program does not see the device.
context *context_of(const device *target);

// Turns a status of the core into an error. A fault sticks to the context.
cudaError_t context_fail(context *owner, ferry_status status);

static inline cudaError_t context_result(context *owner, ferry_status status) {
    return status == FERRY_OK ? cudaSuccess : context_fail(owner, status);
}

// Fails if a kernel has faulted.
cudaError_t context_check(const context *owner);

// Raises a count that several threads advance.
void raise_count(_Atomic uint64_t *count, uint64_t least);

#endif
