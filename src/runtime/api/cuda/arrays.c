#include "runtime/api/cuda/arrays.h"

#include "support/bytes.h"

#include <stdlib.h>

enum { MAX_TEXELS = 1 << 20, CUBE_FACES = 6 }; // the first along each dimension

cudaError_t texel_size(const cudaChannelFormatDesc *texel, size_t *bytes) {
    int bits = texel->x;
    bool is_float = texel->f == cudaChannelFormatKindFloat;
    if (texel->f >= cudaChannelFormatKindNone ||
        (bits != 16 && bits != 32 && (bits != 8 || is_float)) || (texel->y && texel->y != bits) ||
        (texel->z && texel->z != texel->y) || texel->w != texel->z)
        return refuse(cudaErrorInvalidChannelDescriptor,
                      "a texel needs 1, 2 or 4 channels of the same size, from 8 to 32 bits");
    *bytes = (size_t)(texel->x + texel->y + texel->z + texel->w) / 8;
    return cudaSuccess;
}

static cudaError_t check_shape(cudaExtent size, unsigned flags) {
    bool is_layered = flags & cudaArrayLayered;
    REQUIRE(flags < 2 * cudaArrayTextureGather);
    REQUIRE(size.width && larger(size.width, larger(size.height, size.depth)) <= MAX_TEXELS);
    REQUIRE(is_layered ? size.depth : size.height || !size.depth);
    REQUIRE(!(flags & cudaArrayCubemap) ||
            (size.width == size.height &&
             (is_layered ? size.depth % CUBE_FACES == 0 : size.depth == CUBE_FACES)));
    return cudaSuccess;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *texel,
                              cudaExtent extent, unsigned flags) {
    REQUIRE(array && texel);
    struct cudaArray made = {
        .given = extent,
        .size = {extent.width, larger(extent.height, 1), larger(extent.depth, 1)},
        .texel = *texel,
        .flags = flags};
    CUDA_TRY(texel_size(texel, &made.texel_bytes));
    CUDA_TRY(check_shape(extent, flags));
    size_t pitch = extent.width * made.texel_bytes, bytes;
    made.memory = make_cudaPitchedPtr(NULL, pitch, pitch, made.size.height);
    if (__builtin_mul_overflow(pitch * made.size.height, made.size.depth, &bytes))
        bytes = SIZE_MAX;
    CUDA_TRY(cudaMalloc(&made.memory.ptr, bytes));
    if (!(*array = malloc(sizeof made))) {
        cudaFree(made.memory.ptr);
        return lack_memory();
    }
    **array = made;
    return cudaSuccess;
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *texel, size_t width,
                            size_t height, unsigned flags) {
    return cudaMalloc3DArray(array, texel, make_cudaExtent(width, height, 0), flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    CUDA_TRY(cudaFree(array ? array->memory.ptr : NULL));
    free(array);
    return cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *texel, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array) {
    REQUIRE(array);
    if (texel)
        *texel = array->texel;
    if (extent)
        *extent = array->given;
    if (flags)
        *flags = array->flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *texel, cudaArray_const_t array) {
    REQUIRE(texel && array);
    *texel = array->texel;
    return cudaSuccess;
}

// Copies

static bool fits(size_t first, size_t count, size_t size) {
    return first <= size && count <= size - first;
}

static cudaError_t resolve_side(cudaArray_t *side, cudaPos *at, cudaPitchedPtr *memory,
                                cudaExtent extent) {
    cudaArray_const_t array = *side;
    if (!array)
        return cudaSuccess;
    REQUIRE(!memory->ptr && fits(at->x, extent.width, array->size.width) &&
            fits(at->y, extent.height, array->size.height) &&
            fits(at->z, extent.depth, array->size.depth));
    at->x *= array->texel_bytes;
    *memory = array->memory;
    *side = NULL;
    return cudaSuccess;
}

cudaError_t arrays_resolve(cudaMemcpy3DParms *copy) {
    cudaArray_const_t to = copy->dstArray, from = copy->srcArray, either = to ? to : from;
    REQUIRE(!to || !from || to->texel_bytes == from->texel_bytes);
    CUDA_TRY(resolve_side(&copy->dstArray, &copy->dstPos, &copy->dstPtr, copy->extent));
    CUDA_TRY(resolve_side(&copy->srcArray, &copy->srcPos, &copy->srcPtr, copy->extent));
    copy->extent.width *= either ? either->texel_bytes : 1;
    return cudaSuccess;
}

// These two find a place in an array's first slice, where `x` counts bytes. Rows must lie within
// the array's, but a run of bytes goes on in the next row.
static cudaError_t find_rows(cudaArray_const_t array, size_t x, size_t y, size_t row_bytes,
                             size_t rows, void **start) {
    REQUIRE(array && fits(x, row_bytes, array->memory.pitch) && fits(y, rows, array->size.height));
    *start = (uint8_t *)array->memory.ptr + y * array->memory.pitch + x;
    return cudaSuccess;
}

static cudaError_t find_run(cudaArray_const_t array, size_t x, size_t y, size_t bytes,
                            void **start) {
    CUDA_TRY(find_rows(array, x, y, 0, 0, start));
    size_t pitch = array->memory.pitch;
    REQUIRE(fits(y * pitch + x, bytes, array->size.height * pitch));
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(to, x, y, row_bytes, rows, &start));
    return cudaMemcpy2D(start, to->memory.pitch, from, pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t row_bytes, size_t rows,
                                     cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_rows(to, x, y, row_bytes, rows, &start));
    return cudaMemcpy2DAsync(start, to->memory.pitch, from, pitch, row_bytes, rows, kind, handle);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(from, x, y, row_bytes, rows, &start));
    return cudaMemcpy2D(to, pitch, start, from->memory.pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t row_bytes, size_t rows, cudaMemcpyKind kind,
                                       cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_rows(from, x, y, row_bytes, rows, &start));
    return cudaMemcpy2DAsync(to, pitch, start, from->memory.pitch, row_bytes, rows, kind, handle);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_rows(from, from_x, from_y, row_bytes, rows, &start));
    return cudaMemcpy2DToArray(to, to_x, to_y, start, from->memory.pitch, row_bytes, rows, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_run(to, x, y, bytes, &start));
    return cudaMemcpy(start, from, bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_run(to, x, y, bytes, &start));
    return cudaMemcpyAsync(start, from, bytes, kind, handle);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    void *start;
    CUDA_TRY(find_run(from, x, y, bytes, &start));
    return cudaMemcpy(to, start, bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, cudaMemcpyKind kind, cudaStream_t handle) {
    void *start;
    CUDA_TRY(find_run(from, x, y, bytes, &start));
    return cudaMemcpyAsync(to, start, bytes, kind, handle);
}
