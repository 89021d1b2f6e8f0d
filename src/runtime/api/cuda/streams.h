// Finds streams by their handles, orders them with the legacy default stream, and waits for them.
//
// Where the driver has CUDA's interface, a handle is the driver's own stream, and the driver keeps
// the default stream's rules. So other libraries can be given the same streams.
#ifndef FERRY_RUNTIME_API_CUDA_STREAMS_H
#define FERRY_RUNTIME_API_CUDA_STREAMS_H

#include "runtime/api/cuda/contexts.h"

// Opens the device if need be, and fails if a kernel has faulted.
cudaError_t context_open(context *owner);

// The same for the thread's current device.
cudaError_t context_enter(context **current);

// This also fails if a kernel has faulted.
cudaError_t stream_find(cudaStream_t handle, stream **found);

// Tells whether the program has created this stream and not destroyed it.
bool stream_is_open(cudaStream_t handle);

cudaError_t stream_open(context *owner, bool is_blocking, int priority, stream **opened);
cudaError_t stream_close(cudaStream_t handle);

// These bracket each submission. stream_end() returns the error for the submission's status.
cudaError_t stream_begin(stream *place);
cudaError_t stream_end(stream *place, ferry_status status);

// For the legacy stream, these take in the blocking streams. stream_query() gives cudaErrorNotReady
// if there is work left.
cudaError_t stream_wait(stream *place);
cudaError_t stream_query(stream *place);

cudaError_t context_wait(context *owner);

// Holds back the later work of one stream until the other's present work has ended.
cudaError_t stream_follow(stream *place, stream *earlier);

// A mark is a point in a stream. It is counted, since a thread may wait for an event's mark while
// another records the event again.
typedef struct mark {
    ferry_event *core;
    stream *_Atomic place;
    _Atomic uint64_t count; // of the stream's work before it
    _Atomic unsigned references;
} mark;

// Moves the mark in a slot to the stream's end. The flags are those of the event.
cudaError_t mark_record(mark **slot, stream *place, unsigned flags);

// A slot and its mark may be NULL.
mark *mark_hold(mark *const *slot);
void mark_release(mark *held);

cudaError_t mark_wait(mark *held);
cudaError_t mark_await(stream *place, mark *held);

#endif
