// Texture and surface objects. Each is a record in device memory, from which kernels sample in
// software. <cuda/texture_types.h> describes it and its handle.
#include "runtime/api/cuda/allocations.h"
#include "runtime/api/cuda/arrays.h"

#include <string.h>

enum {
    RECORD_ALIGNMENT = 1 << FERRY_TEXTURE_ADDRESS_,
    RECORD_FLAG = 1 << 30, // marks the allocation of a record
    MAX_TEXELS = 1 << 30,
};

typedef struct record {
    ferry_texture_ for_kernels;
    cudaResourceDesc resource;
    cudaTextureDesc sampling;
} record;

static cudaError_t describe_rows(void *start, size_t texel_bytes, cudaExtent size, size_t pitch,
                                 ferry_texture_ *made) {
    REQUIRE(start && size.width && size.height && larger(size.width, size.height) <= MAX_TEXELS);
    REQUIRE((uintptr_t)start % texel_bytes == 0 && pitch % texel_bytes == 0);
    REQUIRE(size.width * texel_bytes <= pitch && pitch <= PTRDIFF_MAX / size.height);
    *made = (ferry_texture_){start, pitch, pitch * size.height,
                             .size = {(int)size.width, (int)size.height, (int)size.depth}};
    return cudaSuccess;
}

static cudaError_t describe(const cudaResourceDesc *given, ferry_texture_ *made,
                            cudaChannelFormatDesc *texel) {
    size_t bytes;
    if (given->resType == cudaResourceTypeArray) {
        cudaArray_const_t array = given->res.array.array;
        if (!array)
            return refuse(cudaErrorInvalidResourceHandle, "the array is NULL");
        *texel = array->texel;
        return describe_rows(array->memory.ptr, array->texel_bytes, array->size,
                             array->memory.pitch, made);
    }
    bool is_linear = given->resType == cudaResourceTypeLinear;
    REQUIRE(is_linear || given->resType == cudaResourceTypePitch2D);
    *texel = is_linear ? given->res.linear.desc : given->res.pitch2D.desc;
    CUDA_TRY(texel_size(texel, &bytes));
    if (is_linear) {
        size_t width = given->res.linear.sizeInBytes / bytes;
        return describe_rows(given->res.linear.devPtr, bytes, (cudaExtent){width, 1, 1},
                             width * bytes, made);
    }
    return describe_rows(given->res.pitch2D.devPtr, bytes,
                         (cudaExtent){given->res.pitch2D.width, given->res.pitch2D.height, 1},
                         given->res.pitch2D.pitchInBytes, made);
}

// Only integers of 8 and 16 bits can be read as floats.
static unsigned format_bits(const cudaChannelFormatDesc *texel, cudaTextureReadMode mode) {
    bool is_normalized = mode == cudaReadModeNormalizedFloat && texel->x < 32 &&
                         texel->f != cudaChannelFormatKindFloat;
    return (texel->f + (is_normalized ? 3U : 0U)) << FERRY_TEXTURE_ENCODING_ |
           (unsigned)texel->x / 16 << FERRY_TEXTURE_BYTES_ |
           (unsigned)((texel->y != 0) + (texel->z != 0)) << FERRY_TEXTURE_CHANNELS_;
}

// Programs leave the modes of absent dimensions at zero, which must not make the modes mixed.
static cudaError_t add_addressing(const cudaTextureDesc *given, ferry_texture_ *made,
                                  unsigned *bits) {
    for (int d = 0; d < 3; d++) {
        cudaTextureAddressMode mode = given->addressMode[d];
        REQUIRE(mode <= cudaAddressModeBorder);
        bool is_border = mode == cudaAddressModeBorder;
        made->mode[d] = given->normalizedCoords || is_border ? mode : cudaAddressModeClamp;
        bool matters = made->size[d] > 1 || is_border || made->mode[0] == cudaAddressModeBorder;
        *bits |= (unsigned)(matters && made->mode[d] != made->mode[0]) << FERRY_TEXTURE_MIXED_;
    }
    memcpy(made->border, given->borderColor, sizeof made->border);
    *bits |= made->mode[0] << FERRY_TEXTURE_MODE_ | (unsigned)(given->normalizedCoords != 0)
                                                        << FERRY_TEXTURE_NORMALIZED_;
    return cudaSuccess;
}

static cudaError_t add_filter(const record *made, unsigned *bits) {
    const cudaTextureDesc *given = &made->sampling;
    REQUIRE(given->filterMode <= cudaFilterModeLinear &&
            given->readMode <= cudaReadModeNormalizedFloat);
    if (given->sRGB || given->seamlessCubemap) {
        set_error("textures have neither sRGB nor seamless cube maps");
        error_print();
        return error_keep(cudaErrorNotSupported);
    }
    if (given->filterMode == cudaFilterModePoint ||
        made->resource.resType == cudaResourceTypeLinear)
        return cudaSuccess;
    if (*bits % (1 << FERRY_TEXTURE_BYTES_) < cudaChannelFormatKindFloat)
        return refuse(cudaErrorInvalidFilterSetting, "integers cannot be interpolated");
    *bits |= 1 << FERRY_TEXTURE_LINEAR_;
    return cudaSuccess;
}

// This has a queue of its own, so that it neither waits for the program's work nor is captured.
static cudaError_t copy_record(context *owner, void *to, const void *from) {
    ferry_queue *queue;
    CUDA_TRY(context_result(owner, queue_open(owner->device, NULL, &queue)));
    ferry_status status = queue_copy(queue, to, from, sizeof(record)), waited = queue_wait(queue);
    queue_destroy(queue);
    return context_result(owner, status != FERRY_OK ? status : waited);
}

static cudaError_t publish(const record *made, unsigned bits, unsigned long long *handle) {
    allocation wanted = {.bytes = RECORD_ALIGNMENT + sizeof *made,
                         .kind = MEMORY_DEVICE,
                         .flags = RECORD_FLAG},
               *memory;
    CUDA_TRY(context_enter(&wanted.owner));
    CUDA_TRY(allocation_create(wanted, NULL, &memory));
    uint8_t *place = __builtin_align_up(memory->start, RECORD_ALIGNMENT);
    cudaError_t error = copy_record(wanted.owner, place, made);
    if (error)
        cudaFree(memory->start);
    else
        *handle = (uintptr_t)place | bits;
    return error;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling,
                                    const cudaResourceViewDesc *view) {
    REQUIRE(handle && resource && sampling && !view);
    record made = {.resource = *resource, .sampling = *sampling};
    cudaChannelFormatDesc texel;
    CUDA_TRY(describe(resource, &made.for_kernels, &texel));
    unsigned bits = format_bits(&texel, sampling->readMode);
    CUDA_TRY(add_filter(&made, &bits));
    if (resource->resType != cudaResourceTypeLinear)
        CUDA_TRY(add_addressing(sampling, &made.for_kernels, &bits));
    return publish(&made, bits, handle);
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle, const cudaResourceDesc *resource) {
    REQUIRE(handle && resource && resource->resType == cudaResourceTypeArray);
    record made = {.resource = *resource};
    cudaChannelFormatDesc texel;
    CUDA_TRY(describe(resource, &made.for_kernels, &texel));
    return publish(&made, 0, handle);
}

static const void *record_at(unsigned long long handle) {
    return (const void *)(uintptr_t)(handle - handle % RECORD_ALIGNMENT);
}

static cudaError_t find_allocation(unsigned long long handle, allocation *found) {
    *found = allocation_at(record_at(handle));
    return found->start && found->flags == RECORD_FLAG
               ? cudaSuccess
               : refuse(cudaErrorInvalidValue, "%#llx is no texture or surface object", handle);
}

// Freeing waits for the kernels that may still read the record.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    allocation found;
    if (!handle)
        return cudaSuccess;
    CUDA_TRY(find_allocation(handle, &found));
    return cudaFree(found.start);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
    return cudaDestroyTextureObject(handle);
}

static cudaError_t read_part(unsigned long long handle, size_t offset, size_t bytes, void *part) {
    allocation found;
    record stored;
    REQUIRE(part);
    CUDA_TRY(find_allocation(handle, &found));
    CUDA_TRY(copy_record(found.owner, &stored, record_at(handle)));
    memcpy(part, (const uint8_t *)&stored + offset, bytes);
    return cudaSuccess;
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaTextureObject_t handle) {
    return read_part(handle, offsetof(record, resource), sizeof *resource, resource);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource,
                                             cudaSurfaceObject_t handle) {
    return cudaGetTextureObjectResourceDesc(resource, handle);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *sampling, cudaTextureObject_t handle) {
    return read_part(handle, offsetof(record, sampling), sizeof *sampling, sampling);
}
