// The API's functions that add, read and change the nodes of each kind.
#include "runtime/api/cuda/kernels.h"
#include "runtime/api/cuda/submit.h"
#include "runtime/api/cuda/transfers.h"

static cudaError_t check(const operation *work) {
    context *current;
    CUDA_TRY(context_enter(&current));
    return operation_check(current, work);
}

static cudaError_t add(node **added, graph *whole, node *const *after, size_t count,
                       operation work) {
    REQUIRE(added && whole);
    CUDA_TRY(check(&work));
    return graph_add(whole, &work, after, count, added);
}

static cudaError_t change(node *changed, operation work) {
    CUDA_TRY(check(&work));
    if (changed && changed->work.kind == cudaGraphNodeTypeKernel && work.kind == changed->work.kind)
        work.launch.is_cooperative = changed->work.launch.is_cooperative;
    return node_change(changed, &work);
}

static cudaError_t change_clone(cudaGraphExec_t executable, const node *original, operation work) {
    node *found;
    CUDA_TRY(graph_find_clone((graph *)executable, original, &found));
    return change(found, work);
}

// Nodes that a struct describes

static cudaError_t launch_of(const cudaKernelNodeParams *given, operation *made) {
    kernel_state *state;
    REQUIRE(given && !given->extra);
    CUDA_TRY(kernel_find(given->func, &state));
    *made = (operation){cudaGraphNodeTypeKernel,
                        .launch = {state->kernel, given->gridDim, given->blockDim,
                                   given->sharedMemBytes, given->kernelParams, false}};
    return cudaSuccess;
}

static cudaKernelNodeParams describe_launch(const operation *work) {
    const kernel_launch *own = &work->launch;
    return (cudaKernelNodeParams){(void *)(uintptr_t)own->kernel->stub, own->grid,      own->block,
                                  (unsigned)own->shared_bytes,          own->arguments, NULL};
}

static cudaPitchedPtr describe_side(const void *start, size_t pitch, size_t step) {
    return make_cudaPitchedPtr((void *)(uintptr_t)start, pitch, pitch, pitch ? step / pitch : 0);
}

static cudaMemcpy3DParms describe_copy(const operation *work) {
    const row_copy *slice = &work->copy.slice;
    return (cudaMemcpy3DParms){
        .srcPtr = describe_side(slice->from, slice->from_pitch, work->copy.from_step),
        .dstPtr = describe_side(slice->to, slice->to_pitch, work->copy.to_step),
        .extent = {slice->row_bytes, slice->rows, work->copy.slices},
        .kind = work->copy.kind};
}

static cudaError_t fill_of(const cudaMemsetParams *given, operation *made) {
    REQUIRE(given && given->width <= PTRDIFF_MAX / sizeof given->value);
    size_t row_bytes = given->width * given->elementSize,
           pitch = given->height > 1 ? given->pitch : row_bytes;
    *made = (operation){cudaGraphNodeTypeMemset,
                        .fill = {given->dst, given->value, given->elementSize, row_bytes,
                                 given->height, pitch, 1, given->height * pitch}};
    return cudaSuccess;
}

static cudaMemsetParams describe_fill(const operation *work) {
    const box_fill *own = &work->fill;
    return (cudaMemsetParams){
        own->to,  own->pitch, own->value, own->value_bytes, own->row_bytes / own->value_bytes,
        own->rows};
}

static cudaError_t call_of(const cudaHostNodeParams *given, operation *made) {
    REQUIRE(given);
    *made = (operation){cudaGraphNodeTypeHost, .call = *given};
    return cudaSuccess;
}

static cudaHostNodeParams describe_call(const operation *work) {
    return work->call;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define NODE_FUNCTIONS(Kind, type, operation_of, describe)                                     \
    cudaError_t cudaGraphAdd##Kind##Node(node **added, graph *whole, node *const *after,       \
                                         size_t count, const type *given) {                    \
        operation work;                                                                        \
        CUDA_TRY(operation_of(given, &work));                                                  \
        return add(added, whole, after, count, work);                                          \
    }                                                                                          \
    cudaError_t cudaGraph##Kind##NodeSetParams(node *changed, const type *given) {             \
        operation work;                                                                        \
        CUDA_TRY(operation_of(given, &work));                                                  \
        return change(changed, work);                                                          \
    }                                                                                          \
    cudaError_t cudaGraphExec##Kind##NodeSetParams(cudaGraphExec_t executable, node *original, \
                                                   const type *given) {                        \
        operation work;                                                                        \
        CUDA_TRY(operation_of(given, &work));                                                  \
        return change_clone(executable, original, work);                                       \
    }                                                                                          \
    cudaError_t cudaGraph##Kind##NodeGetParams(node *own, type *found) {                       \
        REQUIRE(own && found && own->work.kind == cudaGraphNodeType##Kind);                    \
        *found = describe(&own->work);                                                         \
        return cudaSuccess;                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

NODE_FUNCTIONS(Kernel, cudaKernelNodeParams, launch_of, describe_launch)
NODE_FUNCTIONS(Memcpy, cudaMemcpy3DParms, copy_of_box, describe_copy)
NODE_FUNCTIONS(Memset, cudaMemsetParams, fill_of, describe_fill)
NODE_FUNCTIONS(Host, cudaHostNodeParams, call_of, describe_call)

// The other nodes

cudaError_t cudaGraphNodeGetType(node *own, cudaGraphNodeType *type) {
    REQUIRE(own && type);
    *type = own->work.kind == NODE_OF_LIBRARY ? cudaGraphNodeTypeKernel : own->work.kind;
    return cudaSuccess;
}

cudaError_t cudaGraphAddMemcpyNode1D(node **added, graph *whole, node *const *after, size_t count,
                                     void *to, const void *from, size_t bytes,
                                     cudaMemcpyKind kind) {
    return add(added, whole, after, count, copy_of_bytes(to, from, bytes, kind));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(node *changed, void *to, const void *from, size_t bytes,
                                           cudaMemcpyKind kind) {
    return change(changed, copy_of_bytes(to, from, bytes, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, node *original, void *to,
                                               const void *from, size_t bytes,
                                               cudaMemcpyKind kind) {
    return change_clone(executable, original, copy_of_bytes(to, from, bytes, kind));
}

cudaError_t cudaGraphAddEmptyNode(node **added, graph *whole, node *const *after, size_t count) {
    return add(added, whole, after, count, (operation){.kind = cudaGraphNodeTypeEmpty});
}

cudaError_t cudaGraphAddChildGraphNode(node **added, graph *whole, node *const *after, size_t count,
                                       graph *child) {
    REQUIRE(child != whole);
    return add(added, whole, after, count, (operation){cudaGraphNodeTypeGraph, .child = child});
}

cudaError_t cudaGraphChildGraphNodeGetGraph(node *own, graph **child) {
    REQUIRE(own && child && own->work.kind == cudaGraphNodeTypeGraph);
    *child = own->work.child;
    return cudaSuccess;
}

cudaError_t cudaGraphAddEventRecordNode(node **added, graph *whole, node *const *after,
                                        size_t count, event *signal) {
    return add(added, whole, after, count,
               (operation){cudaGraphNodeTypeEventRecord, .signal = signal});
}

cudaError_t cudaGraphAddEventWaitNode(node **added, graph *whole, node *const *after, size_t count,
                                      event *signal) {
    return add(added, whole, after, count,
               (operation){cudaGraphNodeTypeWaitEvent, .signal = signal});
}

cudaError_t cudaGraphAddMemAllocNode(node **added, graph *whole, node *const *after, size_t count,
                                     cudaMemAllocNodeParams *given) {
    REQUIRE(given && given->bytesize && !given->accessDescCount);
    allocation wanted = {.bytes = given->bytesize, .kind = MEMORY_DEVICE}, *made;
    CUDA_TRY(context_at(given->poolProps.location.id, &wanted.owner));
    CUDA_TRY(context_open(wanted.owner));
    CUDA_TRY(allocation_create(wanted, NULL, &made));
    given->dptr = made->start;
    cudaError_t error =
        add(added, whole, after, count, (operation){cudaGraphNodeTypeMemAlloc, .allocated = made});
    if (error)
        (void)allocation_free(given->dptr, false, false);
    return error;
}

cudaError_t cudaGraphAddMemFreeNode(node **added, graph *whole, node *const *after, size_t count,
                                    void *memory) {
    REQUIRE(allocation_at(memory).graph_references);
    CUDA_TRY(
        add(added, whole, after, count, (operation){cudaGraphNodeTypeMemFree, .freed = memory}));
    return allocation_free(memory, false, false);
}
