// Graphs of operations. One thread at a time may use a graph, as CUDA demands.
#ifndef FERRY_RUNTIME_API_CUDA_GRAPH_H
#define FERRY_RUNTIME_API_CUDA_GRAPH_H

#include "runtime/api/cuda/operation.h"

// The operation owns what it points to: a kernel's arguments, a child graph, or a reference.
struct CUgraphNode_st {
    graph *owner;
    size_t index;
    operation work;
    list dependencies;
    uint64_t id, original_id; // the second is that of the node of which this is a clone
    bool is_disabled;

    // A search of the graph uses these.
    enum { UNSEEN, OPEN, CLOSED } state;
    size_t next_dependency;
    node *caller;
};

struct CUgraph_st {
    list nodes;
    list order; // after graph_sort(): each node behind its dependencies

    // An executable graph is a sorted clone. This is where it was last launched.
    stream *_Atomic latest_stream;
};

cudaError_t graph_create(graph **made);
cudaError_t graph_clone(const graph *original, graph **made);

// NULL is ignored. These two may wait for the device, so the caller holds no lock.
void graph_free(graph *gone);
void graph_remove(node *gone);

// Adds a copy of the operation.
cudaError_t graph_add(graph *owner, const operation *work, node *const *after, size_t count,
                      node **added);

// Replaces a node's operation by a copy of one of the same kind.
cudaError_t node_change(node *changed, const operation *work);

// Fails if the graph or one of its children has a cycle.
cudaError_t graph_sort(graph *sorted);

// Gives the state CLOSED to these nodes and to all on which they depend, and to no others. Fails at
// a cycle.
cudaError_t graph_reach(graph *whole, const list *ends);

cudaError_t graph_find_clone(const graph *clone, const node *original, node **found);

#endif
