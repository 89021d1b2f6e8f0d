#include "runtime/api/cuda/capture.h"

#include <stdlib.h>

typedef struct capture {
    struct capture *next;
    uint64_t id;
    graph *built;
    stream *origin;
    list members; // its streams
    cudaStreamCaptureMode mode;
    pthread_t thread;
    bool is_spoiled;
} capture;

// LOCK_CUDA guards these and all captures. The static functions need it held.
static capture *_Atomic active;
static uint64_t latest_id;

// Gives the result of an expression that needs the lock.
#define LOCKED(expression)                  \
    __extension__({                         \
        lock(LOCK_CUDA);                    \
        cudaError_t result_ = (expression); \
        unlock(LOCK_CUDA);                  \
        result_;                            \
    })

static cudaError_t spoil(capture *own, cudaError_t error) {
    own->is_spoiled = true;
    return refuse(error, "%s", cudaGetErrorString(error));
}

static cudaError_t check_active(const stream *place) {
    if (!place->capture)
        return refuse(cudaErrorIllegalState, "the stream is not being captured");
    return place->capture->is_spoiled ? spoil(place->capture, cudaErrorStreamCaptureInvalidated)
                                      : cudaSuccess;
}

static cudaError_t spoil_through(const stream *place) {
    if (place->capture)
        return spoil(place->capture, cudaErrorStreamCaptureUnsupported);
    cudaError_t error = cudaSuccess;
    for (stream *next = place->owner->streams; next; next = next->next)
        if (next->capture && next->is_blocking)
            error = spoil(next->capture, cudaErrorStreamCaptureImplicit);
    return error;
}

static bool meets_blocking_capture(const stream *place) {
    return place == place->owner->legacy && place->owner->blocking_captures;
}

cudaError_t capture_forbid(stream *place) {
    return place->capture || meets_blocking_capture(place) ? LOCKED(spoil_through(place))
                                                           : cudaSuccess;
}

static cudaError_t spoil_own(void) {
    cudaError_t error = cudaSuccess;
    for (capture *next = active; next; next = next->next)
        if (pthread_equal(next->thread, pthread_self()))
            error = spoil(next, cudaErrorStreamCaptureUnsupported);
    return error;
}

cudaError_t capture_forbid_wait(void) {
    return active ? LOCKED(spoil_own()) : cudaSuccess;
}

// Adding work

static cudaError_t depend_on(stream *place, node *const *after, size_t count) {
    for (size_t i = 0; i < count; i++) {
        REQUIRE(after && after[i] && after[i]->owner == place->capture->built);
        if (list_index_of(&place->captured, after[i]) == place->captured.count &&
            !list_try_add(&place->captured, after[i]))
            return spoil(place->capture, cudaErrorMemoryAllocation);
    }
    return cudaSuccess;
}

static cudaError_t add(stream *place, const operation *work) {
    node *added;
    CUDA_TRY(check_active(place));
    cudaError_t error = graph_add(place->capture->built, work, (node **)place->captured.items,
                                  place->captured.count, &added);
    if (error)
        return spoil(place->capture, error);
    place->captured.count = 0;
    return depend_on(place, &added, 1);
}

cudaError_t capture_add(stream *place, const operation *work) {
    return LOCKED(add(place, work));
}

static cudaError_t record(stream *place, event *signal) {
    CUDA_TRY(check_active(place));
    list_free(&signal->captured);
    signal->capture_id = place->capture->id;
    each_item(node *, last, &place->captured)
        if (!list_try_add(&signal->captured, last))
            return spoil(place->capture, cudaErrorMemoryAllocation);
    return cudaSuccess;
}

cudaError_t capture_record(stream *place, event *signal) {
    return LOCKED(record(place, signal));
}

static cudaError_t join(capture *own, stream *place) {
    if (place == place->owner->legacy)
        return spoil(own, cudaErrorStreamCaptureImplicit);
    if (!list_try_add(&own->members, place))
        return spoil(own, cudaErrorMemoryAllocation);
    place->capture = own;
    place->owner->blocking_captures += place->is_blocking;
    return cudaSuccess;
}

static cudaError_t await(stream *place, const event *signal) {
    capture *own = active;
    while (own && own->id != signal->capture_id)
        own = own->next;
    if (!own && signal->capture_id)
        return refuse(cudaErrorInvalidValue, "the event was recorded in a capture that has ended");
    if (!own) {
        CUDA_TRY(check_active(place));
        return signal->latest ? spoil(place->capture, cudaErrorStreamCaptureIsolation)
                              : cudaSuccess;
    }
    if (!place->capture)
        CUDA_TRY(join(own, place));
    if (place->capture != own) {
        own->is_spoiled = true;
        return spoil(place->capture, cudaErrorStreamCaptureMerge);
    }
    CUDA_TRY(check_active(place));
    return depend_on(place, (node **)signal->captured.items, signal->captured.count);
}

cudaError_t capture_await(stream *place, event *signal) {
    return LOCKED(await(place, signal));
}

// Beginning and ending

static void free_capture(capture *gone) {
    graph_free(gone->built);
    list_free(&gone->members);
    free(gone);
}

static cudaError_t begin(capture *made) {
    if (made->origin->capture)
        return refuse(cudaErrorIllegalState, "the stream is being captured already");
    CUDA_TRY(join(made, made->origin));
    made->id = ++latest_id;
    LIST_PUSH(active, made, next);
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode mode) {
    stream *place;
    REQUIRE(mode <= cudaStreamCaptureModeRelaxed);
    CUDA_TRY(stream_find(handle, &place));
    if (place == place->owner->legacy)
        return refuse(cudaErrorStreamCaptureUnsupported, "the legacy stream cannot be captured");
    capture *made = malloc(sizeof *made);
    if (!made)
        return lack_memory();
    *made = (capture){.origin = place, .mode = mode, .thread = pthread_self()};
    cudaError_t error = graph_create(&made->built);
    if (error || (error = LOCKED(begin(made))))
        free_capture(made);
    return error;
}

static void dissolve(capture *own) {
    each_item(stream *, member, &own->members) {
        member->capture = NULL;
        member->owner->blocking_captures -= member->is_blocking;
        list_free(&member->captured);
    }
    capture *rest = active;
    LIST_REMOVE(rest, own, next);
    active = rest;
}

// The end of the first stream must depend on the ends of all the others.
static bool is_joined(capture *own) {
    if (graph_reach(own->built, &own->origin->captured) != cudaSuccess)
        return false;
    each_item(const stream *, member, &own->members)
        each_item(const node *, last, &member->captured)
            if (last->state != CLOSED)
                return false;
    return true;
}

static cudaError_t end(stream *place, capture **ended) {
    capture *own = place->capture;
    if (!own)
        return check_active(place);
    if (own->origin != place)
        return spoil(own, cudaErrorStreamCaptureUnmatched);
    cudaError_t error = check_active(place);
    if (!error && own->mode != cudaStreamCaptureModeRelaxed &&
        !pthread_equal(own->thread, pthread_self()))
        error = spoil(own, cudaErrorStreamCaptureWrongThread);
    if (!error && !is_joined(own))
        error = spoil(own, cudaErrorStreamCaptureUnjoined);
    dissolve(*ended = own);
    return error;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *built) {
    stream *place;
    capture *ended = NULL;
    CUDA_TRY(stream_find(handle, &place));
    cudaError_t error = LOCKED(end(place, &ended));
    if (built)
        *built = error || !ended ? NULL : ended->built;
    if (ended && built && !error)
        ended->built = NULL;
    if (ended)
        free_capture(ended);
    return error;
}

// Questions and changes

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *built,
                                     const cudaGraphNode_t **after, size_t *count) {
    stream *place;
    REQUIRE(status);
    CUDA_TRY(stream_find(handle, &place));
    if (meets_blocking_capture(place))
        return refuse(cudaErrorStreamCaptureImplicit, "a blocking stream is being captured");
    lock(LOCK_CUDA);
    const capture *own = place->capture;
    *status = !own              ? cudaStreamCaptureStatusNone
              : own->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                : cudaStreamCaptureStatusActive;
    if (own && id)
        *id = own->id;
    if (own && built)
        *built = own->built;
    if (own && after)
        *after = (node **)place->captured.items;
    if (own && count)
        *count = place->captured.count;
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, cudaStreamCaptureStatus *status) {
    return cudaStreamGetCaptureInfo(handle, status, NULL, NULL, NULL, NULL);
}

// The new list may be the one that cudaStreamGetCaptureInfo() has given.
static cudaError_t update(stream *place, node *const *after, size_t count, bool replaces) {
    CUDA_TRY(check_active(place));
    list earlier = replaces ? place->captured : (list){0};
    if (replaces)
        place->captured = (list){0};
    cudaError_t error = depend_on(place, after, count);
    list_free(&earlier);
    return error;
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t *after,
                                                size_t count, unsigned flags) {
    stream *place;
    REQUIRE(flags <= cudaStreamSetCaptureDependencies);
    CUDA_TRY(stream_find(handle, &place));
    return LOCKED(update(place, after, count, flags == cudaStreamSetCaptureDependencies));
}

// Every mode allows what the relaxed one does, since no call can disturb a capture here.
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode) {
    REQUIRE(mode && *mode <= cudaStreamCaptureModeRelaxed);
    cudaStreamCaptureMode earlier = this_thread.capture_mode;
    this_thread.capture_mode = *mode;
    *mode = earlier;
    return cudaSuccess;
}
