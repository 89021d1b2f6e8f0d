#include "runtime/api/cuda/submit.h"

#include "runtime/api/cuda/kernels.h"
#include "runtime/api/cuda/transfers.h"
#include "runtime/devices/common/driver_calls.h"

cudaError_t operation_check(const context *owner, const operation *work) {
    switch (work->kind) {
    case cudaGraphNodeTypeKernel:
        return kernel_check(owner, &work->launch);
    case cudaGraphNodeTypeMemcpy:
        return copy_check(&work->copy);
    case cudaGraphNodeTypeMemset:
        return fill_check(&work->fill);
    case cudaGraphNodeTypeHost:
        REQUIRE(work->call.fn);
        return cudaSuccess;
    case cudaGraphNodeTypeGraph:
        REQUIRE(work->child);
        return cudaSuccess;
    case cudaGraphNodeTypeWaitEvent:
    case cudaGraphNodeTypeEventRecord:
        return work->signal ? cudaSuccess
                            : refuse(cudaErrorInvalidResourceHandle, "the event is NULL");
    default:
        return cudaSuccess;
    }
}

static cudaError_t call_host(stream *place, const cudaHostNodeParams *call) {
    CUDA_TRY(stream_begin(place));
    return stream_end(place, DRIVER_CALL(place->owner->device, extras->call_host,
                                         place->queue->stream, call->fn, call->userData));
}

static cudaError_t record_event(stream *place, event *signal) {
    if (signal->owner != place->owner)
        return refuse(cudaErrorInvalidResourceHandle, "the event is of another device");
    CUDA_TRY(stream_begin(place));
    CUDA_TRY(mark_record(&signal->latest, place, signal->flags));
    signal->capture_id = 0;
    return stream_end(place, FERRY_OK);
}

static cudaError_t await_event(stream *place, event *signal) {
    CUDA_TRY(stream_begin(place));
    mark *held = mark_hold(&signal->latest);
    cudaError_t error = mark_await(place, held);
    mark_release(held);
    return error ? error : stream_end(place, FERRY_OK);
}

static cudaError_t perform(stream *place, const operation *work);

static cudaError_t perform_nodes(stream *place, const graph *sorted) {
    each_item(const node *, next, &sorted->order)
        if (!next->is_disabled)
            CUDA_TRY(perform(place, &next->work));
    return cudaSuccess;
}

// A graph's memory exists for as long as the graph, so allocating and freeing it is no work.
static cudaError_t perform(stream *place, const operation *work) {
    if (work->kind == NODE_OF_LIBRARY)
        return work->recorded->perform(place, work->recorded);
    switch (work->kind) {
    case cudaGraphNodeTypeKernel:
        return kernel_submit(place, &work->launch);
    case cudaGraphNodeTypeMemcpy:
        return copy_submit(place, &work->copy, false);
    case cudaGraphNodeTypeMemset:
        return fill_submit(place, &work->fill, false);
    case cudaGraphNodeTypeHost:
        return call_host(place, &work->call);
    case cudaGraphNodeTypeGraph:
        return perform_nodes(place, work->child);
    case cudaGraphNodeTypeWaitEvent:
        return await_event(place, work->signal);
    case cudaGraphNodeTypeEventRecord:
        return record_event(place, work->signal);
    default:
        return cudaSuccess;
    }
}

static cudaError_t perform_as_run(stream *place, const graph *sorted) {
    queue_begin_run(place->queue);
    cudaError_t error = perform_nodes(place, sorted),
                ended = stream_end(place, queue_end_run(place->queue));
    return error ? error : ended;
}

cudaError_t submit_to(stream *place, const operation *work) {
    CUDA_TRY(operation_check(place->owner, work));
    if (place->capture)
        return capture_add(place, work);
    CUDA_TRY(capture_forbid(place));
    return work->kind == cudaGraphNodeTypeGraph ? perform_as_run(place, work->child)
                                                : perform(place, work);
}

cudaError_t submit(cudaStream_t handle, const operation *work) {
    stream *place;
    CUDA_TRY(stream_find(handle, &place));
    return submit_to(place, work);
}

cudaError_t submit_blocking(const operation *work) {
    stream *place;
    CUDA_TRY(stream_find(NULL, &place));
    CUDA_TRY(operation_check(place->owner, work));
    CUDA_TRY(capture_forbid(place));
    return work->kind == cudaGraphNodeTypeMemcpy ? copy_submit(place, &work->copy, true)
                                                 : fill_submit(place, &work->fill, true);
}
