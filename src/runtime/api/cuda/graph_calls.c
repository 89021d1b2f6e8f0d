// The API's functions for the shape of a graph, and those that instantiate, launch and update one.
#include "runtime/api/cuda/submit.h"

#include <stdatomic.h>

cudaError_t cudaGraphCreate(cudaGraph_t *made, unsigned flags) {
    REQUIRE(made && !flags);
    return graph_create(made);
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t original) {
    REQUIRE(clone && original);
    return graph_clone(original, clone);
}

cudaError_t cudaGraphDestroy(cudaGraph_t gone) {
    REQUIRE(gone);
    graph_free(gone);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t gone) {
    REQUIRE(gone);
    graph_remove(gone);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
    REQUIRE(found);
    return graph_find_clone(clone, original, found);
}

// Lists

// Without an array, the program only wants the count. It gets NULL in the places that are left.
typedef struct listing {
    node **nodes;
    size_t room, count;
} listing;

static void put(listing *list, node *next) {
    if (list->nodes && list->count < list->room)
        list->nodes[list->count] = next;
    list->count++;
}

static cudaError_t close_listing(const listing *list, size_t *count) {
    for (size_t i = list->count; list->nodes && i < list->room; i++)
        list->nodes[i] = NULL;
    *count = list->nodes ? smaller(list->count, list->room) : list->count;
    return cudaSuccess;
}

static listing open_listing(node **nodes, const size_t *count) {
    return (listing){nodes, nodes ? *count : 0, 0};
}

static cudaError_t list_nodes(const buffer *all, bool only_roots, node **nodes, size_t *count) {
    REQUIRE(count);
    listing list = open_listing(nodes, count);
    for (size_t i = 0; i < nodes_length(all); i++)
        if (!only_roots || !nodes_items(all)[i]->dependencies.size)
            put(&list, nodes_items(all)[i]);
    return close_listing(&list, count);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t whole, cudaGraphNode_t *nodes, size_t *count) {
    REQUIRE(whole);
    return list_nodes(&whole->nodes, false, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t whole, cudaGraphNode_t *nodes, size_t *count) {
    REQUIRE(whole);
    return list_nodes(&whole->nodes, true, nodes, count);
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t own, cudaGraphNode_t *nodes,
                                         size_t *count) {
    REQUIRE(own);
    return list_nodes(&own->dependencies, false, nodes, count);
}

// With `only`, this lists just the edges that start there.
static cudaError_t list_edges(const graph *whole, const node *only, node **from, node **to,
                              size_t *count) {
    REQUIRE(whole && count);
    listing starts = open_listing(from, count), ends = open_listing(to, count);
    for (size_t i = 0; i < nodes_length(&whole->nodes); i++) {
        node *end = nodes_items(&whole->nodes)[i];
        for (size_t j = 0; j < nodes_length(&end->dependencies); j++) {
            node *start = nodes_items(&end->dependencies)[j];
            if (only && start != only)
                continue;
            put(&starts, start);
            put(&ends, end);
        }
    }
    close_listing(&starts, count);
    return close_listing(&ends, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t whole, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              size_t *count) {
    REQUIRE(!from == !to);
    return list_edges(whole, NULL, from, to, count);
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t own, cudaGraphNode_t *nodes,
                                           size_t *count) {
    REQUIRE(own);
    return list_edges(own->owner, own, NULL, nodes, count);
}

static cudaError_t change_edges(const graph *whole, node *const *from, node *const *to,
                                size_t count, bool adds) {
    for (size_t i = 0; i < count; i++) {
        REQUIRE(from && to && from[i] && to[i] && from[i] != to[i]);
        REQUIRE(from[i]->owner == whole && to[i]->owner == whole);
        buffer *list = &to[i]->dependencies;
        if (!(adds ? nodes_add(list, from[i]) : nodes_remove(list, from[i])))
            return refuse(cudaErrorInvalidValue, "the edge %s", adds ? "exists" : "does not exist");
        if (list->failed)
            return lack_memory();
    }
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t whole, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count) {
    return change_edges(whole, from, to, count, true);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t whole, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, size_t count) {
    return change_edges(whole, from, to, count, false);
}

// Executable graphs

// A graph's memory is never freed between its launches, so the flags change nothing.
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t original,
                                          unsigned long long flags) {
    enum {
        ALL = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority
    };
    graph *made;
    REQUIRE(executable && original && !(flags & ~(unsigned long long)ALL));
    CUDA_TRY(graph_clone(original, &made));
    cudaError_t error = graph_sort(made);
    if (error)
        graph_free(made);
    *executable = error ? NULL : (cudaGraphExec_t)made;
    return error;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t original,
                                 unsigned long long flags) {
    return cudaGraphInstantiateWithFlags(executable, original, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
    return cudaGraphDestroy((graph *)executable);
}

// There is nothing to put on the device before a launch.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t handle) {
    stream *place;
    REQUIRE(executable);
    return stream_find(handle, &place);
}

// The launches of one executable graph never overlap, even in different streams.
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t handle) {
    graph *sorted = (graph *)executable;
    stream *place;
    REQUIRE(sorted);
    CUDA_TRY(stream_find(handle, &place));
    stream *earlier = place->capture ? NULL : atomic_exchange(&sorted->latest_stream, place);
    if (earlier && earlier != place)
        CUDA_TRY(stream_follow(place, earlier));
    return submit_to(place, &(operation){cudaGraphNodeTypeGraph, .child = sorted});
}

static cudaGraphExecUpdateResult compare_nodes(const node *old, const node *fresh) {
    if (old->work.kind != fresh->work.kind)
        return cudaGraphExecUpdateErrorNodeTypeChanged;
    bool is_same = old->dependencies.size == fresh->dependencies.size;
    for (size_t i = 0; is_same && i < nodes_length(&old->dependencies); i++)
        is_same = nodes_items(&old->dependencies)[i]->index ==
                  nodes_items(&fresh->dependencies)[i]->index;
    return is_same ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged;
}

// The nodes of the two graphs are paired in the order in which they were added.
static cudaGraphExecUpdateResultInfo compare_graphs(const graph *old, const graph *fresh) {
    cudaGraphExecUpdateResultInfo info = {0};
    if (old->nodes.size != fresh->nodes.size)
        info.result = cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; !info.result && i < nodes_length(&old->nodes); i++) {
        node *next = nodes_items(&fresh->nodes)[i];
        if ((info.result = compare_nodes(nodes_items(&old->nodes)[i], next)))
            info.errorNode = next;
    }
    return info;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t fresh,
                                cudaGraphExecUpdateResultInfo *info) {
    graph *old = (graph *)executable;
    REQUIRE(old && fresh && info);
    *info = compare_graphs(old, fresh);
    if (info->result)
        return refuse(cudaErrorGraphExecUpdateFailure, "the graphs differ in their shapes");
    for (size_t i = 0; i < nodes_length(&old->nodes); i++)
        CUDA_TRY(node_change(nodes_items(&old->nodes)[i], &nodes_items(&fresh->nodes)[i]->work));
    return graph_sort(old);
}

static cudaError_t find_switchable(cudaGraphExec_t executable, const node *original, node **found) {
    CUDA_TRY(graph_find_clone((graph *)executable, original, found));
    REQUIRE((*found)->work.kind <= cudaGraphNodeTypeMemset);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t original,
                                    unsigned is_enabled) {
    node *found;
    CUDA_TRY(find_switchable(executable, original, &found));
    found->is_disabled = !is_enabled;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t original,
                                    unsigned *is_enabled) {
    node *found;
    REQUIRE(is_enabled);
    CUDA_TRY(find_switchable(executable, original, &found));
    *is_enabled = !found->is_disabled;
    return cudaSuccess;
}
