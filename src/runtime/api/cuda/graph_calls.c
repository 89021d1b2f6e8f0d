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

static void put(listing *answer, node *next) {
    if (answer->nodes && answer->count < answer->room)
        answer->nodes[answer->count] = next;
    answer->count++;
}

static cudaError_t close_listing(const listing *answer, size_t *count) {
    for (size_t i = answer->count; answer->nodes && i < answer->room; i++)
        answer->nodes[i] = NULL;
    *count = answer->nodes ? smaller(answer->count, answer->room) : answer->count;
    return cudaSuccess;
}

static listing open_listing(node **nodes, const size_t *count) {
    return (listing){nodes, nodes ? *count : 0, 0};
}

static cudaError_t list_nodes(const list *all, bool only_roots, node **nodes, size_t *count) {
    REQUIRE(count);
    listing answer = open_listing(nodes, count);
    each_item(node *, next, all)
        if (!only_roots || !next->dependencies.count)
            put(&answer, next);
    return close_listing(&answer, count);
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
    each_item(node *, end, &whole->nodes) {
        each_item(node *, start, &end->dependencies) {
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
        list *earlier = &to[i]->dependencies;
        size_t index = list_index_of(earlier, from[i]);
        if (adds == (index < earlier->count))
            return refuse(cudaErrorInvalidValue, "the edge %s", adds ? "exists" : "does not exist");
        if (!adds)
            list_take(earlier, index);
        else if (!list_try_add(earlier, from[i]))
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
    bool is_same = old->dependencies.count == fresh->dependencies.count;
    for (size_t i = 0; is_same && i < old->dependencies.count; i++) {
        const node *was = old->dependencies.items[i], *is = fresh->dependencies.items[i];
        is_same = was->index == is->index;
    }
    return is_same ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged;
}

// The nodes of the two graphs are paired in the order in which they were added.
static cudaGraphExecUpdateResultInfo compare_graphs(const graph *old, const graph *fresh) {
    cudaGraphExecUpdateResultInfo info = {0};
    if (old->nodes.count != fresh->nodes.count)
        info.result = cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; !info.result && i < old->nodes.count; i++)
        if ((info.result = compare_nodes(old->nodes.items[i], fresh->nodes.items[i])))
            info.errorNode = fresh->nodes.items[i];
    return info;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t fresh,
                                cudaGraphExecUpdateResultInfo *info) {
    graph *old = (graph *)executable;
    REQUIRE(old && fresh && info);
    *info = compare_graphs(old, fresh);
    if (info->result)
        return refuse(cudaErrorGraphExecUpdateFailure, "the graphs differ in their shapes");
    each_item(const node *, next, &fresh->nodes)
        CUDA_TRY(node_change(old->nodes.items[next->index], &next->work));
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
