// While a stream is being captured, its work becomes nodes of a graph. Another stream joins the
// capture when it waits for an event that was recorded in it.
#ifndef FERRY_RUNTIME_API_CUDA_CAPTURE_H
#define FERRY_RUNTIME_API_CUDA_CAPTURE_H

#include "runtime/api/cuda/graph.h"

// Fails, and spoils the capture, if the stream is being captured or would wait for one that is.
cudaError_t capture_forbid(stream *place);

// The same if the calling thread has begun a capture that forbids a wait for the device.
cudaError_t capture_forbid_wait(void);

cudaError_t capture_add(stream *place, const operation *work);
cudaError_t capture_record(stream *place, event *signal);

// Call this if the stream or the event is captured.
cudaError_t capture_await(stream *place, event *signal);

#endif
