#include "runtime/api/cuda/graph.h"

#include <stdlib.h>
#include <string.h>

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
    if (work->kind == NODE_OF_LIBRARY)
        work->recorded->references++;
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
    else if (work->kind == NODE_OF_LIBRARY && !--work->recorded->references)
        work->recorded->destroy(work->recorded);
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
    list_free(&gone->dependencies);
    free(gone);
}

void graph_free(graph *gone) {
    if (!gone)
        return;
    each_item(node *, next, &gone->nodes)
        free_node(next);
    list_free(&gone->nodes);
    list_free(&gone->order);
    free(gone);
}

void graph_remove(node *gone) {
    list_take(&gone->owner->nodes, gone->index);
    each_item(node *, next, &gone->owner->nodes) {
        next->index -= next->index > gone->index;
        list_take(&next->dependencies, list_index_of(&next->dependencies, gone));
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
    *made = (node){owner, owner->nodes.count, {.kind = cudaGraphNodeTypeEmpty}, .id = ++latest_id};
    bool has_room = true;
    for (size_t i = 0; has_room && i < count; i++)
        has_room = list_try_add(&made->dependencies, after[i]);
    if (!has_room || !list_try_add(&owner->nodes, made)) {
        list_free(&made->dependencies);
        free(made);
        return lack_memory();
    }
    operation copy;
    CUDA_TRY(copy_operation(work, &copy));
    made->work = copy;
    return cudaSuccess;
}

static cudaError_t clone_nodes(const graph *original, graph *clone) {
    each_item(const node *, next, &original->nodes) {
        node *made;
        CUDA_TRY(graph_add(clone, &next->work, NULL, 0, &made));
        made->original_id = next->id;
        made->is_disabled = next->is_disabled;
    }
    each_item(node *, made, &clone->nodes) {
        const node *model = original->nodes.items[made->index];
        each_item(const node *, earlier, &model->dependencies)
            if (!list_try_add(&made->dependencies, clone->nodes.items[earlier->index]))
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
    for (size_t i = 0; i < clone->nodes.count; i++) {
        *found = clone->nodes.items[(original->index + i) % clone->nodes.count];
        if ((*found)->original_id == original->id)
            return cudaSuccess;
    }
    return refuse(cudaErrorInvalidValue, "the node is not one of the original graph");
}

// Searching

// Closes the node after its dependencies, and appends each to `order` unless that is NULL. A chain
// may be too long for recursion.
static cudaError_t visit(node *start, list *order) {
    start->caller = NULL;
    for (node *at = start->state == CLOSED ? NULL : start; at;) {
        node *next = list_at(&at->dependencies, at->next_dependency++);
        at->state = next ? OPEN : CLOSED;
        if (!next) {
            if (order && !list_try_add(order, at))
                return lack_memory();
            at = at->caller;
        } else if (next->state == OPEN) {
            return refuse(cudaErrorInvalidValue, "the graph has a cycle");
        } else if (next->state == UNSEEN) {
            next->caller = at;
            at = next;
        }
    }
    return cudaSuccess;
}

static cudaError_t search(const graph *whole, const list *starts, list *order) {
    each_item(node *, next, &whole->nodes) {
        next->state = UNSEEN;
        next->next_dependency = 0;
    }
    each_item(node *, start, starts)
        CUDA_TRY(visit(start, order));
    return cudaSuccess;
}

cudaError_t graph_sort(graph *sorted) {
    sorted->order.count = 0;
    CUDA_TRY(search(sorted, &sorted->nodes, &sorted->order));
    each_item(const node *, next, &sorted->nodes)
        if (next->work.kind == cudaGraphNodeTypeGraph)
            CUDA_TRY(graph_sort(next->work.child));
    return cudaSuccess;
}

cudaError_t graph_reach(graph *whole, const list *ends) {
    return search(whole, ends, NULL);
}
