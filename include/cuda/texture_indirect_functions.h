// The fetches from texture objects. A texture is ordinary memory, which <ferry/texels.hpp> samples.
#ifndef FERRY_CUDA_TEXTURE_INDIRECT_FUNCTIONS_H
#define FERRY_CUDA_TEXTURE_INDIRECT_FUNCTIONS_H

#include "channel_descriptor.h"
#include "host_defines.h"

#ifdef __CUDACC__

#include "detail/memory.h"
#include <ferry/texels.hpp>

namespace ferry_detail {

namespace texels = ferry::texels;

// What a kernel writes to a texture's memory is undefined until the next kernel.
template <class Value> __device__ Value read_only(const Value &stored) {
    return __ldg(&stored);
}

inline __device__ unsigned bits_at(cudaTextureObject_t handle, int first, int count) {
    return static_cast<unsigned>(handle) >> first & ((1U << count) - 1);
}

inline __device__ const ferry_texture_ &texture_at(cudaTextureObject_t handle) {
    return *reinterpret_cast<const ferry_texture_ *>(handle >> FERRY_TEXTURE_ADDRESS_
                                                                   << FERRY_TEXTURE_ADDRESS_);
}

inline __device__ texels::format format_of(cudaTextureObject_t handle) {
    const unsigned count = 1U << bits_at(handle, FERRY_TEXTURE_CHANNELS_, 2);
    const unsigned kind = bits_at(handle, FERRY_TEXTURE_ENCODING_, 3);
    __builtin_assume(kind < static_cast<unsigned>(texels::encoding::packed_565));
    return {static_cast<texels::encoding>(kind),
            static_cast<uint8_t>(1U << bits_at(handle, FERRY_TEXTURE_BYTES_, 2)),
            static_cast<uint8_t>(count),
            {0, count > 1 ? uint8_t{1} : uint8_t{texels::zero},
             count > 2 ? uint8_t{2} : uint8_t{texels::zero},
             count > 2 ? uint8_t{3} : uint8_t{texels::zero}}};
}

inline __device__ texels::image image_of(cudaTextureObject_t handle) {
    const ferry_texture_ &own = texture_at(handle);
    return {static_cast<char *>(read_only(own.start)),
            read_only(own.row_pitch),
            read_only(own.slice_pitch),
            {read_only(own.size[0]), read_only(own.size[1]), read_only(own.size[2])},
            format_of(handle)};
}

inline __device__ texels::addressing mode_of(cudaTextureObject_t handle, int axis) {
    return static_cast<texels::addressing>(bits_at(handle, FERRY_TEXTURE_MIXED_, 1)
                                               ? read_only(texture_at(handle).mode[axis])
                                               : bits_at(handle, FERRY_TEXTURE_MODE_, 2));
}

inline __device__ texels::sampler sampler_of(cudaTextureObject_t handle) {
    const unsigned *border = texture_at(handle).border;
    return {
        {mode_of(handle, 0), mode_of(handle, 1), mode_of(handle, 2)},
        bits_at(handle, FERRY_TEXTURE_NORMALIZED_, 1) != 0,
        bits_at(handle, FERRY_TEXTURE_LINEAR_, 1) != 0,
        true,
        {{read_only(border[0]), read_only(border[1]), read_only(border[2]), read_only(border[3])}}};
}

// Whether the texture stores this very type, and does not interpolate.
template <class Texel> __device__ bool is_plain(cudaTextureObject_t handle) {
    using traits = texel_traits<Texel>;
    static_assert(traits::is_valid,
                  "a texture gives 1, 2 or 4 floats or integers of up to 32 bits");
    return bits_at(handle, 0, FERRY_TEXTURE_NORMALIZED_) ==
           (traits::kind << FERRY_TEXTURE_ENCODING_ | traits::bytes / 2 << FERRY_TEXTURE_BYTES_ |
            traits::count / 2 << FERRY_TEXTURE_CHANNELS_);
}

template <class Texel> __device__ Texel texel_from(const texels::color &color) {
    using traits = texel_traits<Texel>;
    using channel = typename traits::channel;
    struct {
        channel all[traits::count];
    } made;
    for (unsigned i = 0; i < traits::count; i++)
        made.all[i] = traits::kind == cudaChannelFormatKindFloat
                          ? static_cast<channel>(texels::real_of(color.component[i]))
                          : static_cast<channel>(color.component[i]);
    return __builtin_bit_cast(Texel, made);
}

template <class Texel, int Dimensions>
__device__ Texel sample(cudaTextureObject_t handle, const texels::image &all,
                        const texels::sampler &how, float x, float y, float z) {
    if (!is_plain<Texel>(handle))
        return texel_from<Texel>(texels::sample<Dimensions>(all, how, x, y, z));
    const int column = texels::nearest_along<Dimensions, 0>(all, how, x),
              row = texels::nearest_along<Dimensions, 1>(all, how, y),
              slice = texels::nearest_along<Dimensions, 2>(all, how, z);
    if ((column | row | slice) < 0)
        return texel_from<Texel>(how.border);
    return read_only(
        reinterpret_cast<const Texel *>(texels::address_of(all, 0, row, slice))[column]);
}

template <class Texel, int Dimensions>
__device__ Texel sample_layer(cudaTextureObject_t handle, float x, float y, int layer) {
    return sample<Texel, Dimensions>(handle, texels::layer_of<2>(image_of(handle), layer),
                                     sampler_of(handle), x, y, 0);
}

// The faces are +x, -x, +y, -y, +z and -z, and each is sampled by itself.
template <class Texel>
__device__ Texel sample_cube(cudaTextureObject_t handle, float x, float y, float z, int layer) {
    const float along_x = __builtin_fabsf(x), along_y = __builtin_fabsf(y);
    const int axis =
        __builtin_fabsf(z) >= __builtin_fmaxf(along_x, along_y) ? 2 : along_y >= along_x;
    const float major = axis == 0   ? x
                        : axis == 1 ? y
                                    : z,
                length = __builtin_fabsf(major), sign = major < 0 ? -1.0F : 1.0F;
    const float s = axis == 0 ? -sign * z : axis == 1 ? x : sign * x, t = axis == 1 ? sign * z : -y;
    const texels::image all = image_of(handle);
    const int face = 6 * texels::clamp(layer, 0, all.size[2] / 6 - 1) + 2 * axis + (major < 0);
    texels::sampler how = sampler_of(handle);
    how.is_normalized = true;
    return sample<Texel, 2>(handle, texels::layer_of<2>(all, face), how, (s / length + 1) / 2,
                            (t / length + 1) / 2, 0);
}

inline __device__ uint32_t component_at(const texels::image &all, const texels::sampler &how, int x,
                                        int y, int which) {
    const texels::color found = texels::fetch(all, how, x, y, 0);
    return which < 2 ? (which == 0 ? found.component[0] : found.component[1])
                     : (which == 2 ? found.component[2] : found.component[3]);
}

} // namespace ferry_detail

// An index outside the memory gives zeros.
template <class Texel> __device__ Texel tex1Dfetch(cudaTextureObject_t texture, int x) {
    using namespace ferry_detail;
    const texels::image all = image_of(texture);
    if (static_cast<unsigned>(x) >= static_cast<unsigned>(all.size[0]))
        return Texel();
    if (is_plain<Texel>(texture))
        return read_only(reinterpret_cast<const Texel *>(all.start)[static_cast<unsigned>(x)]);
    return texel_from<Texel>(texels::load(texels::address_of(all, x, 0, 0), all.texel));
}

template <class Texel> __device__ Texel tex1D(cudaTextureObject_t texture, float x) {
    return ferry_detail::sample<Texel, 1>(texture, ferry_detail::image_of(texture),
                                          ferry_detail::sampler_of(texture), x, 0, 0);
}
template <class Texel> __device__ Texel tex2D(cudaTextureObject_t texture, float x, float y) {
    return ferry_detail::sample<Texel, 2>(texture, ferry_detail::image_of(texture),
                                          ferry_detail::sampler_of(texture), x, y, 0);
}
template <class Texel>
__device__ Texel tex3D(cudaTextureObject_t texture, float x, float y, float z) {
    return ferry_detail::sample<Texel, 3>(texture, ferry_detail::image_of(texture),
                                          ferry_detail::sampler_of(texture), x, y, z);
}

template <class Texel>
__device__ Texel tex1DLayered(cudaTextureObject_t texture, float x, int layer) {
    return ferry_detail::sample_layer<Texel, 1>(texture, x, 0, layer);
}
template <class Texel>
__device__ Texel tex2DLayered(cudaTextureObject_t texture, float x, float y, int layer) {
    return ferry_detail::sample_layer<Texel, 2>(texture, x, y, layer);
}

template <class Texel>
__device__ Texel texCubemap(cudaTextureObject_t texture, float x, float y, float z) {
    return ferry_detail::sample_cube<Texel>(texture, x, y, z, 0);
}
template <class Texel>
__device__ Texel texCubemapLayered(cudaTextureObject_t texture, float x, float y, float z,
                                   int layer) {
    return ferry_detail::sample_cube<Texel>(texture, x, y, z, layer);
}

// Gives one component of the four texels that a linear filter would read.
template <class Texel>
__device__ Texel tex2Dgather(cudaTextureObject_t texture, float x, float y, int which = 0) {
    using namespace ferry_detail;
    const texels::image all = image_of(texture);
    const texels::sampler how = sampler_of(texture);
    const texels::neighbors across = texels::neighbors_along<2, 0>(all, how, x),
                            down = texels::neighbors_along<2, 1>(all, how, y);
    return texel_from<Texel>({{component_at(all, how, across.low, down.high, which),
                               component_at(all, how, across.high, down.high, which),
                               component_at(all, how, across.high, down.low, which),
                               component_at(all, how, across.low, down.low, which)}});
}

// Each also has a form that stores its result.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template
#define FERRY_STORING_(name)                                                         \
    template <class Texel, class... Rest>                                            \
    __device__ void name(Texel *result, cudaTextureObject_t texture, Rest... rest) { \
        *result = name<Texel>(texture, rest...);                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_STORING_(tex1Dfetch)
FERRY_STORING_(tex1D)
FERRY_STORING_(tex2D)
FERRY_STORING_(tex3D)
FERRY_STORING_(tex1DLayered)
FERRY_STORING_(tex2DLayered)
FERRY_STORING_(texCubemap)
FERRY_STORING_(texCubemapLayered)
FERRY_STORING_(tex2Dgather)
#undef FERRY_STORING_

#endif

#endif
