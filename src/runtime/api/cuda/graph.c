#include "runtime/api/cuda/graph.h"

#include <stdlib.h>
#include <string.h>

static size_t position_in(const buffer *list, const node *wanted) {
    size_t i = 0;
    while (i < nodes_length(list) && nodes_items(list)[i] != wanted)
        i++;
    return i;
}

static void nodes_append(buffer *list, node *added) {
    buffer_append(list, (const void *)&added, sizeof(node *));
}

bool nodes_add(buffer *list, node *added) {
    bool is_new = position_in(list, added) == nodes_length(list);
    if (is_new)
        nodes_append(list, added);
    return is_new;
}

bool nodes_remove(buffer *list, const node *removed) {
    size_t at = position_in(list, removed), count = nodes_length(list);
    if (at == count)
        return false;
    memmove((void *)(nodes_items(list) + at), (const void *)(nodes_items(list) + at + 1),
            (count - at - 1) * sizeof(node *));
    list->size -= sizeof(node *);
    return true;
}

// Operations

// One block holds the pointers to the arguments, and the arguments behind them.
static cudaError_t copy_arguments(kernel_launch *work) {
    const cuda_kernel *kernel = work->kernel;
    size_t count = kernel->parameter_count,
           start = round_up((count + 1) * sizeof(void *), _Alignof(max_align_t)), bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes = larger(bytes, kernel->parameters[i].offset + kernel->parameters[i].size);
    uint8_t *block = malloc(start + bytes);
    if (!block)
        return lack_memory();
    void **copies = (void **)block;
    for (size_t i = 0; i < count; i++)
        copies[i] = memcpy(block + start + kernel->parameters[i].offset, work->arguments[i],
                           kernel->parameters[i].size);
    work->arguments = copies;
    return cudaSuccess;
}

static cudaError_t copy_operation(const operation *work, operation *copy) {
    *copy = *work;
    if (work->kind == cudaGraphNodeTypeMemAlloc)
        allocation_hold(work->allocated);
    if (work->kind == cudaGraphNodeTypeGraph)
        return graph_clone(work->child, &copy->child);
    return work->kind == cudaGraphNodeTypeKernel ? copy_arguments(&copy->launch) : cudaSuccess;
}

static void free_operation(const operation *work) {
    if (work->kind == cudaGraphNodeTypeKernel)
        free((void *)work->launch.arguments);
    else if (work->kind == cudaGraphNodeTypeGraph)
        graph_free(work->child);
    else if (work->kind == cudaGraphNodeTypeMemAlloc)
        allocation_release(work->allocated);
}

cudaError_t node_change(node *changed, const operation *work) {
    operation copy;
    REQUIRE(changed && changed->work.kind == work->kind);
    CUDA_TRY(copy_operation(work, &copy));
    free_operation(&changed->work);
    changed->work = copy;
    return cudaSuccess;
}

// Building

cudaError_t graph_create(graph **made) {
    return (*made = calloc(1, sizeof **made)) ? cudaSuccess : lack_memory();
}

static void free_node(node *gone) {
    free_operation(&gone->work);
    buffer_free(&gone->dependencies);
    free(gone);
}

void graph_free(graph *gone) {
    if (!gone)
        return;
    for (size_t i = 0; i < nodes_length(&gone->nodes); i++)
        free_node(nodes_items(&gone->nodes)[i]);
    buffer_free(&gone->nodes);
    buffer_free(&gone->order);
    free(gone);
}

void graph_remove(node *gone) {
    buffer *nodes = &gone->owner->nodes;
    nodes_remove(nodes, gone);
    for (size_t i = 0; i < nodes_length(nodes); i++) {
        nodes_items(nodes)[i]->index = i;
        nodes_remove(&nodes_items(nodes)[i]->dependencies, gone);
    }
    free_node(gone);
}

// If memory runs out for the operation, the node stays behind as an empty one.
cudaError_t graph_add(graph *owner, const operation *work, node *const *after, size_t count,
                      node **added) {
    static _Atomic uint64_t latest_id;
    for (size_t i = 0; i < count; i++)
        REQUIRE(after && after[i] && after[i]->owner == owner);
    node *made = *added = malloc(sizeof *made);
    if (!made)
        return lack_memory();
    *made = (node){
        owner, nodes_length(&owner->nodes), {.kind = cudaGraphNodeTypeEmpty}, .id = ++latest_id};
    buffer_append(&made->dependencies, (const void *)after, count * sizeof(node *));
    if (!made->dependencies.failed)
        nodes_append(&owner->nodes, made);
    if (made->dependencies.failed || owner->nodes.failed) {
        buffer_free(&made->dependencies);
        free(made);
        return lack_memory();
    }
    operation copy;
    CUDA_TRY(copy_operation(work, &copy));
    made->work = copy;
    return cudaSuccess;
}

static cudaError_t clone_nodes(const graph *original, graph *clone) {
    size_t count = nodes_length(&original->nodes);
    node *const *nodes = nodes_items(&original->nodes);
    for (size_t i = 0; i < count; i++) {
        node *made;
        CUDA_TRY(graph_add(clone, &nodes[i]->work, NULL, 0, &made));
        made->original_id = nodes[i]->id;
        made->is_disabled = nodes[i]->is_disabled;
    }
    node **clones = nodes_items(&clone->nodes);
    for (size_t i = 0; i < count; i++) {
        const buffer *after = &nodes[i]->dependencies;
        for (size_t j = 0; j < nodes_length(after); j++)
            nodes_append(&clones[i]->dependencies, clones[nodes_items(after)[j]->index]);
        if (clones[i]->dependencies.failed)
            return lack_memory();
    }
    return cudaSuccess;
}

cudaError_t graph_clone(const graph *original, graph **made) {
    CUDA_TRY(graph_create(made));
    cudaError_t error = clone_nodes(original, *made);
    if (error) {
        graph_free(*made);
        *made = NULL;
    }
    return error;
}

// The nodes of a clone keep their places, unless some have been removed since.
cudaError_t graph_find_clone(const graph *clone, const node *original, node **found) {
    REQUIRE(clone && original);
    size_t count = nodes_length(&clone->nodes);
    for (size_t i = 0; i < count; i++)
        if ((*found = nodes_items(&clone->nodes)[(original->index + i) % count])->original_id ==
            original->id)
            return cudaSuccess;
    return refuse(cudaErrorInvalidValue, "the node is not one of the original graph");
}

// Searching

// Appends the node to `order` behind its dependencies, or returns false at a cycle. A chain may be
// too long for recursion.
static bool visit(node *start, buffer *order) {
    start->caller = NULL;
    for (node *at = start->state == CLOSED ? NULL : start; at;) {
        at->state = OPEN;
        if (at->next_dependency == nodes_length(&at->dependencies)) {
            at->state = CLOSED;
            nodes_append(order, at);
            at = at->caller;
            continue;
        }
        node *next = nodes_items(&at->dependencies)[at->next_dependency++];
        if (next->state == OPEN)
            return false;
        if (next->state == UNSEEN) {
            next->caller = at;
            at = next;
        }
    }
    return true;
}

static bool search(graph *whole, const buffer *starts) {
    whole->order.size = 0;
    for (size_t i = 0; i < nodes_length(&whole->nodes); i++) {
        nodes_items(&whole->nodes)[i]->state = UNSEEN;
        nodes_items(&whole->nodes)[i]->next_dependency = 0;
    }
    for (size_t i = 0; i < nodes_length(starts); i++)
        if (!visit(nodes_items(starts)[i], &whole->order))
            return false;
    return true;
}

cudaError_t graph_sort(graph *sorted) {
    if (!search(sorted, &sorted->nodes))
        return refuse(cudaErrorInvalidValue, "the graph has a cycle");
    for (size_t i = 0; i < nodes_length(&sorted->nodes); i++)
        if (nodes_items(&sorted->nodes)[i]->work.kind == cudaGraphNodeTypeGraph)
            CUDA_TRY(graph_sort(nodes_items(&sorted->nodes)[i]->work.child));
    return sorted->order.failed ? lack_memory() : cudaSuccess;
}

void graph_reach(graph *whole, const buffer *ends) {
    search(whole, ends);
}
