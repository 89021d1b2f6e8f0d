// How the texels of an image are stored, and how they are sampled.
#ifndef FERRY_SYCL_SAMPLER_HPP
#define FERRY_SYCL_SAMPLER_HPP

#include <sycl/detail/hide_macros.h>

#include <ferry/texels.hpp>
#include <sycl/property.hpp>

namespace sycl {

enum class addressing_mode { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode { nearest, linear };
enum class coordinate_normalization_mode { normalized, unnormalized };

struct image_sampler {
    addressing_mode addressing;
    coordinate_normalization_mode coordinate;
    filtering_mode filtering;
};

// The irregular names are the specification's. All but the last have their channels in RGBA order.
enum class image_format {
    r8g8b8a8_unorm,
    r16g16b16a16_unorm,
    r8g8b8a8_sint,
    r16g16b16a16_sint,
    r32b32g32a32_sint,
    r8g8b8a8_uint,
    r16g16b16a16_uint,
    r32b32g32a32_uint,
    r16b16g16a16_sfloat,
    r32g32b32a32_sfloat,
    b8g8r8a8_unorm
};

// The next three are from SYCL 1.2.1.
// clang-format off
enum class image_channel_order {
    a, r, rx, rg, rgx, ra, rgb, rgbx, rgba, argb, bgra, intensity, luminance, abgr
};
enum class image_channel_type {
    snorm_int8, snorm_int16, unorm_int8, unorm_int16,
    unorm_short_565, unorm_short_555, unorm_int_101010,
    signed_int8, signed_int16, signed_int32, unsigned_int8, unsigned_int16, unsigned_int32,
    fp16, fp32
};
// clang-format on

class sampler : public detail::by_reference<sampler>, public detail::with_properties {
  public:
    sampler(coordinate_normalization_mode coordinate, addressing_mode addressing,
            filtering_mode filtering, const property_list &properties = {})
        : with_properties(properties), modes_{addressing, coordinate, filtering},
          state_(new detail::counted) {}

    addressing_mode get_addressing_mode() const {
        return modes_.addressing;
    }
    filtering_mode get_filtering_mode() const {
        return modes_.filtering;
    }
    coordinate_normalization_mode get_coordinate_normalization_mode() const {
        return modes_.coordinate;
    }

    const void *identity_() const noexcept {
        return state_.get();
    }

    image_sampler modes_;

  private:
    detail::shared<detail::counted> state_;
};

namespace detail {

namespace texels = ferry::texels;

inline texels::sampler sampler_for(const image_sampler &given) {
    const texels::addressing mode =
        given.addressing == addressing_mode::mirrored_repeat ? texels::addressing::mirror
        : given.addressing == addressing_mode::repeat        ? texels::addressing::repeat
        : given.addressing == addressing_mode::clamp         ? texels::addressing::border
                                                             : texels::addressing::edge;
    return {{mode, mode, mode},
            given.coordinate == coordinate_normalization_mode::normalized,
            given.filtering == filtering_mode::linear,
            false,
            {}};
}

// Both tables are in the order of their enumeration.
inline texels::format format_for(image_channel_order order, image_channel_type type) {
    using texels::encoding, texels::one, texels::one_inside, texels::zero;
    // clang-format off
    constexpr struct { std::uint8_t count, source[4]; } orders[] = {
        {1, {zero, zero, zero, 0}}, {1, {0, zero, zero, one}}, {1, {0, zero, zero, one_inside}},
        {2, {0, 1, zero, one}}, {2, {0, 1, zero, one_inside}}, {2, {0, zero, zero, 1}},
        {3, {0, 1, 2, one}}, {3, {0, 1, 2, one_inside}},
        {4, {0, 1, 2, 3}}, {4, {1, 2, 3, 0}}, {4, {2, 1, 0, 3}},
        {1, {0, 0, 0, 0}}, {1, {0, 0, 0, one}}, {4, {3, 2, 1, 0}}};
    constexpr struct { encoding kind; std::uint8_t bytes; } types[] = {
        {encoding::signed_normalized, 1}, {encoding::signed_normalized, 2},
        {encoding::unsigned_normalized, 1}, {encoding::unsigned_normalized, 2},
        {encoding::packed_565, 2}, {encoding::packed_555, 2}, {encoding::packed_101010, 4},
        {encoding::signed_integer, 1}, {encoding::signed_integer, 2}, {encoding::signed_integer, 4},
        {encoding::unsigned_integer, 1}, {encoding::unsigned_integer, 2},
        {encoding::unsigned_integer, 4}, {encoding::floating, 2}, {encoding::floating, 4}};
    // clang-format on
    require(static_cast<std::size_t>(order) < std::extent_v<decltype(orders)> &&
                static_cast<std::size_t>(type) < std::extent_v<decltype(types)>,
            errc::invalid, "the image's channel order or channel type does not exist");
    const auto [count, source] = orders[static_cast<int>(order)];
    const auto [kind, bytes] = types[static_cast<int>(type)];
    const bool is_packed = kind >= encoding::packed_565;
    require(!is_packed || count == 3, errc::invalid,
            "a packed channel type needs the order rgb or rgbx");
    return {kind,
            bytes,
            is_packed ? std::uint8_t{1} : count,
            {source[0], source[1], source[2], source[3]}};
}

inline texels::format format_for(image_format format) {
    using type = image_channel_type;
    constexpr type types[] = {type::unorm_int8,     type::unorm_int16,    type::signed_int8,
                              type::signed_int16,   type::signed_int32,   type::unsigned_int8,
                              type::unsigned_int16, type::unsigned_int32, type::fp16,
                              type::fp32,           type::unorm_int8};
    require(static_cast<std::size_t>(format) < std::extent_v<decltype(types)>, errc::invalid,
            "the image's format does not exist");
    return format_for(format == image_format::b8g8r8a8_unorm ? image_channel_order::bgra
                                                             : image_channel_order::rgba,
                      types[static_cast<int>(format)]);
}

} // namespace detail
} // namespace sycl

template <> struct std::hash<sycl::sampler> : sycl::detail::hash_identity {};

#include <sycl/detail/restore_macros.h>

#endif
