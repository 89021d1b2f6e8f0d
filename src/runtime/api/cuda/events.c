// The API's functions for events.
#include "runtime/api/cuda/submit.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdlib.h>

static cudaError_t check_event(const event *signal) {
    return signal ? cudaSuccess : refuse(cudaErrorInvalidResourceHandle, "the event is NULL");
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *created, unsigned flags) {
    context *owner;
    REQUIRE(created && !(flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming)));
    CUDA_TRY(context_enter(&owner));
    if (!(*created = malloc(sizeof **created)))
        return lack_memory();
    **created = (event){owner, .flags = flags};
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *created) {
    return cudaEventCreateWithFlags(created, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t signal) {
    CUDA_TRY(check_event(signal));
    mark_release(signal->latest);
    list_free(&signal->captured);
    free(signal);
    return cudaSuccess;
}

// With the flag for an external event, a capture gets a node for it.
cudaError_t cudaEventRecordWithFlags(cudaEvent_t signal, cudaStream_t handle, unsigned flags) {
    stream *place;
    CUDA_TRY(check_event(signal));
    REQUIRE(flags <= cudaEventRecordExternal);
    CUDA_TRY(stream_find(handle, &place));
    return place->capture && !flags
               ? capture_record(place, signal)
               : submit_to(place, &(operation){cudaGraphNodeTypeEventRecord, .signal = signal});
}

cudaError_t cudaEventRecord(cudaEvent_t signal, cudaStream_t handle) {
    return cudaEventRecordWithFlags(signal, handle, cudaEventRecordDefault);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t signal, unsigned flags) {
    stream *place;
    CUDA_TRY(check_event(signal));
    REQUIRE(flags <= cudaEventWaitExternal);
    CUDA_TRY(stream_find(handle, &place));
    return (place->capture || signal->capture_id) && !flags
               ? capture_await(place, signal)
               : submit_to(place, &(operation){cudaGraphNodeTypeWaitEvent, .signal = signal});
}

static void release_held(mark **held) {
    mark_release(*held);
}

// Declares a variable for hold_latest(), whose mark is released at the end of the block.
#define HELD(name) \
    __attribute__((cleanup(release_held))) mark *name = NULL // NOLINT(bugprone-macro-*)

// This gives NULL if the event has never been recorded.
static cudaError_t hold_latest(event *signal, mark **held) {
    CUDA_TRY(check_event(signal));
    CUDA_TRY(context_check(signal->owner));
    if (signal->capture_id)
        return refuse(cudaErrorCapturedEvent, "the event was last recorded in a capture");
    *held = mark_hold(&signal->latest);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t signal) {
    HELD(latest);
    CUDA_TRY(hold_latest(signal, &latest));
    return latest ? mark_wait(latest) : cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t signal) {
    HELD(latest);
    CUDA_TRY(hold_latest(signal, &latest));
    if (!latest)
        return cudaSuccess;
    return event_has_passed(latest->core) ? mark_wait(latest) : cudaErrorNotReady;
}

static bool have_passed(mark *first, mark *last) {
    return event_has_passed(last->core) && event_has_passed(first->core);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    HELD(first);
    HELD(last);
    REQUIRE(milliseconds);
    CUDA_TRY(hold_latest(start, &first));
    CUDA_TRY(hold_latest(stop, &last));
    if (!first || !last || start->owner != stop->owner ||
        (start->flags | stop->flags) & cudaEventDisableTiming)
        return refuse(cudaErrorInvalidResourceHandle,
                      "both events must have been recorded on one device, with timing");
    // A driver with CUDA's interface itself refuses events that have not passed.
    context *owner = start->owner;
    if (!owner->extras->record_again && !have_passed(first, last))
        return cudaErrorNotReady;
    double seconds;
    ferry_status status = DRIVER_CALL(owner->device, time_events, owner->device,
                                      first->core->native, last->core->native, &seconds);
    if (status == FERRY_ERROR_DRIVER && !have_passed(first, last))
        return cudaErrorNotReady;
    if (status == FERRY_ERROR_DRIVER)
        status = event_seconds(first->core, last->core, &seconds);
    CUDA_TRY(context_result(owner, status));
    *milliseconds = (float)(1e3 * seconds);
    return cudaSuccess;
}
