// The API's functions that copy and fill memory, and those for device variables.
#include "runtime/api/cuda/submit.h"
#include "runtime/api/cuda/transfers.h"
#include "runtime/core/variables.h"

#include <stdlib.h>

// Where the functions below take a pointer to a stream's handle, NULL asks for the blocking form.
static cudaError_t transfer(operation work, const cudaStream_t *handle) {
    return handle ? submit(*handle, &work) : submit_blocking(&work);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return transfer(copy_of_bytes(to, from, bytes, kind), NULL);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t handle) {
    return transfer(copy_of_bytes(to, from, bytes, kind), &handle);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    return transfer(copy_of_rows(to, to_pitch, from, from_pitch, row_bytes, rows, kind), NULL);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                              cudaStream_t handle) {
    return transfer(copy_of_rows(to, to_pitch, from, from_pitch, row_bytes, rows, kind), &handle);
}

static cudaError_t copy_box(const cudaMemcpy3DParms *given, const cudaStream_t *handle) {
    operation work;
    CUDA_TRY(copy_of_box(given, &work));
    return transfer(work, handle);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *given) {
    return copy_box(given, NULL);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *given, cudaStream_t handle) {
    return copy_box(given, &handle);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_ordinal, const void *from, int from_ordinal,
                                size_t bytes, cudaStream_t handle) {
    context *side;
    CUDA_TRY(context_at(to_ordinal, &side));
    CUDA_TRY(context_at(from_ordinal, &side));
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, handle);
}

// The copy lies between the earlier and the later work of both devices.
cudaError_t cudaMemcpyPeer(void *to, int to_ordinal, const void *from, int from_ordinal,
                           size_t bytes) {
    for (int i = 0; i < 2; i++) {
        context *side;
        CUDA_TRY(context_at(i ? to_ordinal : from_ordinal, &side));
        CUDA_TRY(context_wait(side));
    }
    CUDA_TRY(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice));
    return cudaStreamSynchronize(NULL);
}

// Fills

static operation fill_of(cudaPitchedPtr to, int value, cudaExtent extent) {
    return (operation){cudaGraphNodeTypeMemset,
                       .fill = {to.ptr, (uint8_t)value, 1, extent.width, extent.height, to.pitch,
                                extent.depth, to.pitch * to.ysize}};
}

static operation fill_of_rows(void *to, size_t pitch, int value, size_t row_bytes, size_t rows) {
    return fill_of(make_cudaPitchedPtr(to, pitch, row_bytes, rows), value,
                   make_cudaExtent(row_bytes, rows, 1));
}

cudaError_t cudaMemset(void *to, int value, size_t bytes) {
    return transfer(fill_of_rows(to, bytes, value, bytes, 1), NULL);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t handle) {
    return transfer(fill_of_rows(to, bytes, value, bytes, 1), &handle);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t row_bytes, size_t rows) {
    return transfer(fill_of_rows(to, pitch, value, row_bytes, rows), NULL);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t row_bytes, size_t rows,
                              cudaStream_t handle) {
    return transfer(fill_of_rows(to, pitch, value, row_bytes, rows), &handle);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    return transfer(fill_of(to, value, extent), NULL);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent,
                              cudaStream_t handle) {
    return transfer(fill_of(to, value, extent), &handle);
}

cudaError_t ferry_cuda_fill_(void *to, unsigned value, unsigned value_bytes, size_t count,
                             cudaStream_t handle) {
    REQUIRE(count <= PTRDIFF_MAX / sizeof value);
    operation work = fill_of_rows(to, count * value_bytes, 0, count * value_bytes, 1);
    work.fill.value = value;
    work.fill.value_bytes = value_bytes;
    return transfer(work, &handle);
}

// Device variables

// The host's name for a managed variable already stands for its memory.
static cudaError_t find_symbol(const void *symbol, mapped_variable *found) {
    context *owner;
    CUDA_TRY(context_enter(&owner));
    memory_range range = memory_locate(symbol);
    size_t offset = (uintptr_t)symbol - range.start;
    if (range.owner && range.kind == MEMORY_SHARED && offset < range.bytes) {
        *found = (mapped_variable){{.size = range.bytes - offset}, (void *)(uintptr_t)symbol};
        return cudaSuccess;
    }
    ferry_status status = variables_describe(owner->device, symbol, found);
    return status == FERRY_ERROR_ARGUMENT
               ? refuse(cudaErrorInvalidSymbol, "%p is not a device variable", symbol)
               : context_result(owner, status);
}

EXPORT void *ferry_cuda_managed_(cuda_managed *use) {
    mapped_variable found;
    if (use->address)
        return use->address;
    if (find_symbol(use->variable, &found) != cudaSuccess) {
        error_print();
        abort();
    }
    return use->address = found.on_device;
}

cudaError_t cudaGetSymbolAddress(void **memory, const void *symbol) {
    mapped_variable found;
    REQUIRE(memory);
    CUDA_TRY(find_symbol(symbol, &found));
    *memory = found.on_device;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
    mapped_variable found;
    REQUIRE(bytes);
    CUDA_TRY(find_symbol(symbol, &found));
    *bytes = found.on_host.size;
    return cudaSuccess;
}

// The side of `work` that is the variable holds the symbol, and gets its address here.
static cudaError_t copy_symbol(operation work, bool is_target, size_t offset,
                               const cudaStream_t *handle) {
    row_copy *slice = &work.copy.slice;
    mapped_variable found;
    CUDA_TRY(find_symbol(is_target ? slice->to : slice->from, &found));
    REQUIRE(offset <= found.on_host.size && slice->row_bytes <= found.on_host.size - offset);
    if (work.copy.kind == cudaMemcpyHostToHost ||
        work.copy.kind == (is_target ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice))
        return refuse(cudaErrorInvalidMemcpyDirection, "the variable is on the device");
    uint8_t *address = (uint8_t *)found.on_device + offset;
    if (is_target)
        slice->to = address;
    else
        slice->from = address;
    return transfer(work, handle);
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
    return copy_symbol(copy_of_bytes((void *)(uintptr_t)symbol, from, bytes, kind), true, offset,
                       NULL);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t handle) {
    return copy_symbol(copy_of_bytes((void *)(uintptr_t)symbol, from, bytes, kind), true, offset,
                       &handle);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
    return copy_symbol(copy_of_bytes(to, symbol, bytes, kind), false, offset, NULL);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t handle) {
    return copy_symbol(copy_of_bytes(to, symbol, bytes, kind), false, offset, &handle);
}
