// One piece of work for a stream. It is done at once, or becomes the node of a graph.
#ifndef FERRY_RUNTIME_API_CUDA_OPERATION_H
#define FERRY_RUNTIME_API_CUDA_OPERATION_H

#include "format/cuda_abi.h"
#include "runtime/api/cuda/allocations.h"

typedef struct CUgraph_st graph;
typedef struct CUgraphNode_st node;

typedef struct CUevent_st {
    context *owner;
    unsigned flags;

    // LOCK_CUDA guards the rest. If it was last recorded in a capture, it stands for nodes.
    mark *latest;
    _Atomic uint64_t capture_id;
    list captured;
} event;

typedef struct kernel_launch {
    const cuda_kernel *kernel;
    dim3 grid, block;
    size_t shared_bytes;
    void **arguments;
    bool is_cooperative;
} kernel_launch;

// A copy of up to three dimensions.
typedef struct box_copy {
    row_copy slice;
    size_t slices, to_step, from_step;
    cudaMemcpyKind kind;
} box_copy;

// The same for a fill with a value of 1, 2 or 4 bytes.
typedef struct box_fill {
    uint8_t *to;
    uint32_t value, value_bytes;
    size_t row_bytes, rows, pitch, slices, step;
} box_fill;

// A call of a library that a capture has recorded. The nodes that hold it share it.
typedef struct recording {
    _Atomic unsigned references;
    void (*destroy)(struct recording *self);
    cudaError_t (*perform)(stream *place, struct recording *self);
} recording;

// CUDA has no such kind of node.
#define NODE_OF_LIBRARY cudaGraphNodeTypeCount

typedef struct operation {
    cudaGraphNodeType kind;
    union {
        kernel_launch launch;
        box_copy copy;
        box_fill fill;
        cudaHostNodeParams call;
        graph *child;
        event *signal;
        allocation *allocated;
        void *freed;
        recording *recorded;
    };
} operation;

#endif
