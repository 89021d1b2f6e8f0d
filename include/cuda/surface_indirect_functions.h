// The loads and stores of surface objects. They convert nothing, and `x` counts bytes.
#ifndef FERRY_CUDA_SURFACE_INDIRECT_FUNCTIONS_H
#define FERRY_CUDA_SURFACE_INDIRECT_FUNCTIONS_H

#include "texture_indirect_functions.h"

#ifdef __CUDACC__

namespace ferry_detail {

// Returns null for a place that reads as zero and ignores stores.
template <class Value>
__device__ Value *surface_at(cudaSurfaceObject_t surface, int x, int y, int z,
                             cudaSurfaceBoundaryMode mode) {
    const texels::image all = image_of(surface);
    const auto last = static_cast<int>(all.row_pitch - sizeof(Value));
    const int byte = texels::clamp(x, 0, last), row = texels::clamp(y, 0, all.size[1] - 1),
              slice = texels::clamp(z, 0, all.size[2] - 1);
    const bool is_inside = byte == x && row == y && slice == z;
    if (!is_inside && mode == cudaBoundaryModeTrap)
        __builtin_trap();
    return last >= 0 && (is_inside || mode == cudaBoundaryModeClamp)
               ? reinterpret_cast<Value *>(texels::address_of(all, 0, row, slice) + byte)
               : nullptr;
}

} // namespace ferry_detail

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters and arguments
#define FERRY_ITEMS_(...) __VA_ARGS__
#define FERRY_SURFACE_(name, parameters, ...)                                                      \
    template <class Value>                                                                         \
    __device__ void name##read(Value *result, cudaSurfaceObject_t surface,                         \
                               FERRY_ITEMS_ parameters,                                            \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {              \
        const Value *place = ferry_detail::surface_at<Value>(surface, __VA_ARGS__, mode);          \
        *result = place ? *place : Value();                                                        \
    }                                                                                              \
    template <class Value>                                                                         \
    __device__ Value name##read(cudaSurfaceObject_t surface, FERRY_ITEMS_ parameters,              \
                                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {             \
        const Value *place = ferry_detail::surface_at<Value>(surface, __VA_ARGS__, mode);          \
        return place ? *place : Value();                                                           \
    }                                                                                              \
    template <class Value>                                                                         \
    __device__ void name##write(Value value, cudaSurfaceObject_t surface, FERRY_ITEMS_ parameters, \
                                cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {             \
        if (Value *place = ferry_detail::surface_at<Value>(surface, __VA_ARGS__, mode))            \
            __builtin_memcpy(place, &value, sizeof value);                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_SURFACE_(surf1D, (int x), x, 0, 0)
FERRY_SURFACE_(surf2D, (int x, int y), x, y, 0)
FERRY_SURFACE_(surf3D, (int x, int y, int z), x, y, z)
FERRY_SURFACE_(surf1DLayered, (int x, int layer), x, 0, layer)
FERRY_SURFACE_(surf2DLayered, (int x, int y, int layer), x, y, layer)
FERRY_SURFACE_(surfCubemap, (int x, int y, int face), x, y, face)
FERRY_SURFACE_(surfCubemapLayered, (int x, int y, int face), x, y, face)
#undef FERRY_ITEMS_
#undef FERRY_SURFACE_

#endif

#endif
