// Channel formats, addressing and filtering, for SYCL's images and for CUDA's and HIP's textures.
// An image is ordinary memory, so the host and every device give the same results. The formulas
// are those of "Image Addressing and Filtering" in the specification of OpenCL.
#ifndef FERRY_TEXELS_HPP
#define FERRY_TEXELS_HPP

#include <stddef.h>
#include <stdint.h>

#if defined(__CUDA__) || defined(__HIP__)
#pragma clang force_cuda_host_device begin
#endif

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): a CUDA source may be C++11
namespace ferry {
namespace texels {

// The first three are in the order of cudaChannelFormatKind.
enum class encoding : uint8_t {
    signed_integer,
    unsigned_integer,
    floating,
    signed_normalized,
    unsigned_normalized,
    // These have blue, green and red in one word, from its lowest bits on.
    packed_565,
    packed_555,
    packed_101010,
};

// What a component of a color is, if no channel stores it. The last is zero in the border.
enum : uint8_t { zero = 4, one, one_inside };

struct format {
    encoding kind;
    uint8_t channel_bytes, channel_count;
    uint8_t source[4]; // the channel of red, green, blue and alpha, or one of the constants
};

struct image {
    char *start;
    size_t row_pitch, slice_pitch;
    int size[3];
    format texel;
};

// The components are integers for the first two encodings, and otherwise the bits of floats.
struct color {
    uint32_t component[4];
};

// These are in CUDA's order. Unless coordinates are normalized, `repeat` and `mirror` mean `edge`.
enum class addressing : uint8_t { repeat, edge, mirror, border };

struct sampler {
    addressing mode[3];
    bool is_normalized, is_linear;
    bool has_coarse_weights; // they are multiples of 1/256, as in NVIDIA's texture units
    color border;
};

// Channels

inline float real_of(uint32_t bits) {
    return __builtin_bit_cast(float, bits);
}
inline uint32_t bits_of(float value) {
    return __builtin_bit_cast(uint32_t, value);
}
inline bool holds_integers(const format &texel) {
    return texel.kind <= encoding::unsigned_integer;
}
inline size_t bytes_of(const format &texel) {
    return size_t{texel.channel_bytes} * texel.channel_count;
}

// A kernel does not know its images' formats, so it must not need a device that has halves.
inline uint32_t widen_half(uint32_t half) {
    const uint32_t rest = half & 0x7fff;
    return (half & 0x8000) << 16 | (rest < 0x400    ? bits_of(static_cast<float>(rest) / (1 << 24))
                                    : rest < 0x7c00 ? (rest << 13) + 0x38000000
                                                    : rest << 13 | 0x7f800000);
}

// Adding a half has the hardware round a subnormal result, which ends up in the lowest bits.
inline uint32_t narrow_to_half(uint32_t bits) {
    const uint32_t rest = bits & 0x7fffffff;
    return (bits >> 16 & 0x8000) |
           (rest > 0x7f800000    ? 0x7e00
            : rest >= 0x47800000 ? 0x7c00
            : rest < 0x38800000  ? bits_of(real_of(rest) + 0.5F) - bits_of(0.5F)
                                 : (rest - 0x38000000 + 0xfff + (rest >> 13 & 1)) >> 13);
}

// Where a channel's bits lie in a texel.
struct field {
    unsigned byte, shift, width;
};

inline field field_of(const format &texel, unsigned channel) {
    if (texel.kind < encoding::packed_565)
        return {channel * texel.channel_bytes, 0, 8U * texel.channel_bytes};
    const unsigned usual = texel.kind == encoding::packed_101010 ? 10 : 5,
                   extra = texel.kind == encoding::packed_565;
    return {0, (2 - channel) * usual + (channel == 0 ? extra : 0),
            usual + (channel == 1 ? extra : 0)};
}

inline uint32_t largest_in(unsigned width) {
    return UINT32_MAX >> (32 - width);
}

inline uint32_t decode(encoding kind, uint32_t bits, unsigned width) {
    const int32_t extended = static_cast<int32_t>(bits << (32 - width)) >> (32 - width);
    if (kind == encoding::signed_integer)
        return static_cast<uint32_t>(extended);
    if (kind <= encoding::floating)
        return kind == encoding::floating && width == 16 ? widen_half(bits) : bits;
    const bool is_signed = kind == encoding::signed_normalized;
    const auto value = static_cast<float>(is_signed ? extended : static_cast<int32_t>(bits));
    return bits_of(__builtin_fmaxf(value / static_cast<float>(largest_in(width - is_signed)), -1));
}

template <class Number> Number clamp(Number value, Number low, Number high) {
    return value > low ? (value < high ? value : high) : low;
}

// It saturates, and rounds to even. A NaN that is to be normalized becomes zero.
inline uint32_t encode(encoding kind, uint32_t component, unsigned width) {
    const auto half_range = static_cast<int32_t>(largest_in(width - 1));
    if (kind == encoding::signed_integer)
        return static_cast<uint32_t>(
            clamp(static_cast<int32_t>(component), -half_range - 1, half_range));
    if (kind == encoding::unsigned_integer)
        return clamp(component, 0U, largest_in(width));
    if (kind == encoding::floating)
        return width == 16 ? narrow_to_half(component) : component;
    const bool is_signed = kind == encoding::signed_normalized,
               is_nan = (component & 0x7fffffff) > 0x7f800000;
    const float value = clamp(real_of(is_nan ? 0 : component), is_signed ? -1.0F : 0.0F, 1.0F);
    return static_cast<uint32_t>(static_cast<int32_t>(
        __builtin_rintf(value * static_cast<float>(largest_in(width - is_signed)))));
}

// Texels

// A kernel may write the same memory under any other type.
using any_short = __attribute__((may_alias)) uint16_t;
using any_word = __attribute__((may_alias)) uint32_t;

inline uint32_t load_word(const char *at, unsigned bytes) {
    return bytes == 4   ? *reinterpret_cast<const any_word *>(at)
           : bytes == 2 ? *reinterpret_cast<const any_short *>(at)
                        : *reinterpret_cast<const uint8_t *>(at);
}

inline void store_word(char *at, unsigned bytes, uint32_t value) {
    if (bytes == 4)
        *reinterpret_cast<any_word *>(at) = value;
    else if (bytes == 2)
        *reinterpret_cast<any_short *>(at) = static_cast<uint16_t>(value);
    else
        *at = static_cast<char>(value);
}

inline uint32_t one_in(const format &texel) {
    return holds_integers(texel) ? 1 : bits_of(1);
}

inline uint32_t load_component(const char *at, const format &texel, unsigned source) {
    if (source >= zero)
        return source == zero ? 0 : one_in(texel);
    const field place = field_of(texel, source);
    const uint32_t word = load_word(at + place.byte, texel.channel_bytes);
    return decode(texel.kind, word >> place.shift & largest_in(place.width), place.width);
}

inline color load(const char *at, const format &texel) {
    return {{load_component(at, texel, texel.source[0]), load_component(at, texel, texel.source[1]),
             load_component(at, texel, texel.source[2]),
             load_component(at, texel, texel.source[3])}};
}

// `word` collects the channels of a packed texel.
inline void store_component(char *at, const format &texel, unsigned source, uint32_t component,
                            uint32_t &word) {
    if (source >= zero)
        return;
    const field place = field_of(texel, source);
    word = (texel.kind < encoding::packed_565 ? 0 : word) |
           encode(texel.kind, component, place.width) << place.shift;
    store_word(at + place.byte, texel.channel_bytes, word);
}

// Red comes last, since it is what counts where several components have one channel.
inline void store(char *at, const format &texel, const color &value) {
    uint32_t word = 0;
    store_component(at, texel, texel.source[3], value.component[3], word);
    store_component(at, texel, texel.source[2], value.component[2], word);
    store_component(at, texel, texel.source[1], value.component[1], word);
    store_component(at, texel, texel.source[0], value.component[0], word);
}

inline char *address_of(const image &all, int x, int y, int z) {
    return all.start + static_cast<size_t>(x) * bytes_of(all.texel) +
           static_cast<size_t>(y) * all.row_pitch + static_cast<size_t>(z) * all.slice_pitch;
}

// Returns one of an array of images of one or two dimensions, which are its rows or slices.
template <int Dimensions> image layer_of(image all, int index) {
    index = clamp(index, 0, all.size[Dimensions] - 1);
    all.start = address_of(all, 0, Dimensions == 1 ? index : 0, Dimensions == 2 ? index : 0);
    return all;
}

// Addressing

enum : int { in_border = -1, max_size = 1 << 30 };

inline int confine(int index, int size, const sampler &how, int axis) {
    if (how.mode[axis] == addressing::border)
        return index >= 0 && index < size ? index : in_border;
    if (how.mode[axis] == addressing::repeat && how.is_normalized)
        index += index < 0 ? size : index >= size ? -size : 0;
    return clamp(index, 0, size - 1);
}

// The result is in texels, and can be converted to an int.
inline float unnormalize(float coordinate, int size, const sampler &how, int axis) {
    if (how.is_normalized && how.mode[axis] == addressing::repeat)
        coordinate -= __builtin_floorf(coordinate);
    if (how.is_normalized && how.mode[axis] == addressing::mirror)
        coordinate = __builtin_fabsf(coordinate - 2 * __builtin_rintf(coordinate / 2));
    return clamp<float>(how.is_normalized ? coordinate * static_cast<float>(size) : coordinate, -2,
                        max_size);
}

template <int Dimensions, int Axis>
int nearest_along(const image &all, const sampler &how, float coordinate) {
    const float place = unnormalize(coordinate, all.size[Axis], how, Axis);
    return Axis < Dimensions
               ? confine(static_cast<int>(__builtin_floorf(place)), all.size[Axis], how, Axis)
               : 0;
}

struct neighbors {
    int low, high;
    float weight; // of the higher one
};

template <int Dimensions, int Axis>
neighbors neighbors_along(const image &all, const sampler &how, float coordinate) {
    if (Axis >= Dimensions)
        return {0, 0, 0};
    const int size = all.size[Axis];
    const float place = unnormalize(coordinate, size, how, Axis) - 0.5F,
                whole = __builtin_floorf(place), weight = place - whole;
    const auto low = static_cast<int>(whole);
    return {confine(low, size, how, Axis), confine(low + 1, size, how, Axis),
            how.has_coarse_weights ? __builtin_floorf(weight * 256 + 0.5F) / 256 : weight};
}

// The indices come from confine().
inline color fetch(const image &all, const sampler &how, int x, int y, int z) {
    if ((x | y | z) >= 0)
        return load(address_of(all, x, y, z), all.texel);
    color outside = how.border;
    outside.component[3] = all.texel.source[3] == one ? one_in(all.texel) : outside.component[3];
    return outside;
}

// Filtering

inline void add_weighted(float (&sum)[4], const color &texel, float weight) {
    sum[0] += weight * real_of(texel.component[0]);
    sum[1] += weight * real_of(texel.component[1]);
    sum[2] += weight * real_of(texel.component[2]);
    sum[3] += weight * real_of(texel.component[3]);
}

// A texel without weight is left out, or an infinity would spread to its neighbors' centers.
template <int Dimensions>
color interpolate(const image &all, const sampler &how, neighbors x, neighbors y, neighbors z) {
    float sum[4] = {};
    for (int corner = 0; corner < 1 << Dimensions; corner++) {
        const float weight = (corner & 1 ? x.weight : 1 - x.weight) *
                             (corner & 2 ? y.weight : 1 - y.weight) *
                             (corner & 4 ? z.weight : 1 - z.weight);
        const color texel = fetch(all, how, corner & 1 ? x.high : x.low,
                                  corner & 2 ? y.high : y.low, corner & 4 ? z.high : z.low);
        add_weighted(sum, weight != 0 ? texel : color{}, weight);
    }
    return {{bits_of(sum[0]), bits_of(sum[1]), bits_of(sum[2]), bits_of(sum[3])}};
}

// Coordinates beyond the image's dimensions are ignored. Integers are never interpolated.
template <int Dimensions>
color sample(const image &all, const sampler &how, float x, float y, float z) {
    if (how.is_linear && !holds_integers(all.texel))
        return interpolate<Dimensions>(all, how, neighbors_along<Dimensions, 0>(all, how, x),
                                       neighbors_along<Dimensions, 1>(all, how, y),
                                       neighbors_along<Dimensions, 2>(all, how, z));
    return fetch(all, how, nearest_along<Dimensions, 0>(all, how, x),
                 nearest_along<Dimensions, 1>(all, how, y),
                 nearest_along<Dimensions, 2>(all, how, z));
}

// Integer coordinates name a texel, whatever the sampler's filter is.
template <int Dimensions> color sample(const image &all, const sampler &how, int x, int y, int z) {
    return fetch(all, how, confine(x, all.size[0], how, 0),
                 Dimensions > 1 ? confine(y, all.size[1], how, 1) : 0,
                 Dimensions > 2 ? confine(z, all.size[2], how, 2) : 0);
}

} // namespace texels
} // namespace ferry

#if defined(__CUDA__) || defined(__HIP__)
#pragma clang force_cuda_host_device end
#endif

#endif
