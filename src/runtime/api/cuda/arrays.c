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
