// sycl_ext_oneapi_kernel_properties, and the properties of a launch from other extensions.
#ifndef FERRY_SYCL_KERNEL_PROPERTIES_HPP
#define FERRY_SYCL_KERNEL_PROPERTIES_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/device.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

#define SYCL_EXT_ONEAPI_KERNEL_PROPERTIES 1

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define FERRY_PROPERTY_(name, type)                                                        \
    struct name##_key {                                                                    \
        template <type... Values>                                                          \
        using value_t =                                                                    \
            oneapi::experimental::property_value<name##_key,                               \
                                                 std::integral_constant<type, Values>...>; \
    };                                                                                     \
    template <type... Values> inline constexpr name##_key::value_t<Values...> name{};
// NOLINTEND(bugprone-macro-parentheses)

namespace sycl::ext::oneapi::experimental {

struct properties_tag {};

FERRY_PROPERTY_(work_group_size, std::size_t)
FERRY_PROPERTY_(sub_group_size, std::uint32_t)
FERRY_PROPERTY_(device_has, aspect)

// These are hints, as the attributes of the same names are.
FERRY_PROPERTY_(work_group_size_hint, std::size_t)
FERRY_PROPERTY_(max_work_group_size, std::size_t)
FERRY_PROPERTY_(max_linear_work_group_size, std::size_t)

FERRY_PROPERTY_(nd_range_kernel, int)
inline constexpr property_value<struct single_task_kernel_key> single_task_kernel{};
inline constexpr property_value<struct use_root_sync_key> use_root_sync{};

struct work_group_scratch_size {
    using key_t = work_group_scratch_size;
    constexpr work_group_scratch_size(std::size_t bytes) : size(bytes) {}
    std::size_t size;
};
using work_group_scratch_size_key = work_group_scratch_size;

} // namespace sycl::ext::oneapi::experimental

// Hints for Intel's GPUs.
namespace sycl::ext::intel::experimental {

FERRY_PROPERTY_(grf_size, unsigned)
inline constexpr oneapi::experimental::property_value<struct grf_size_automatic_key>
    grf_size_automatic{};

enum class cache_config_enum : std::uint16_t { large_slm, large_data };
inline constexpr auto large_slm = cache_config_enum::large_slm,
                      large_data = cache_config_enum::large_data;

struct cache_config {
    using key_t = cache_config;
    constexpr cache_config(cache_config_enum given) : value(given) {}
    cache_config_enum value;
};
using cache_config_key = cache_config;

} // namespace sycl::ext::intel::experimental

#undef FERRY_PROPERTY_

namespace sycl::detail {

namespace experimental = ext::oneapi::experimental;

// What properties require of a kernel's code and device. Zero requires nothing.
struct demands {
    std::uint64_t dimensions, group[3], lanes, aspects;

    constexpr demands operator|(const demands &other) const {
        demands both = dimensions ? *this : other;
        both.lanes = lanes | other.lanes;
        both.aspects = aspects | other.aspects;
        return both;
    }
};

template <class Property> inline constexpr demands demands_of = {};
template <std::size_t... Sizes>
inline constexpr demands demands_of<experimental::work_group_size_key::value_t<Sizes...>> = {
    sizeof...(Sizes), {Sizes...}, 0, 0};
template <std::uint32_t Lanes>
inline constexpr demands demands_of<experimental::sub_group_size_key::value_t<Lanes>> = {
    0, {}, Lanes, 0};
template <aspect... Aspects>
inline constexpr demands demands_of<experimental::device_has_key::value_t<Aspects...>> = {
    0, {}, 0, aspect_bits(Aspects...)};
template <class... Values>
inline constexpr demands demands_of<experimental::properties<Values...>> =
    (demands{} | ... | demands_of<Values>);

template <class Property>
inline constexpr bool has_demands =
    demands_of<Property>.dimensions || demands_of<Property>.lanes || demands_of<Property>.aspects;

// The list that a function object gives for properties_tag, or else an empty one.
template <class Body, class List = std::decay_t<decltype(std::declval<const Body &>().get(
                          experimental::properties_tag()))>>
std::enable_if_t<experimental::is_property_list_v<List>, List> own_properties(const Body &body,
                                                                              int) {
    return body.get(experimental::properties_tag());
}
template <class Body> experimental::empty_properties_t own_properties(const Body &, long) {
    return {};
}

} // namespace sycl::detail

// Tells ferry-c++ the demands of a property or a list. The plus signs make the arguments values.
#define FERRY_DEMAND_(field, ...) (+::sycl::detail::demands_of<__VA_ARGS__>.field)
#define FERRY_DEMANDS_(...)                                                                  \
    __attribute__((                                                                          \
        annotate("ferry.properties", FERRY_DEMAND_(dimensions, __VA_ARGS__),                 \
                 FERRY_DEMAND_(group[0], __VA_ARGS__), FERRY_DEMAND_(group[1], __VA_ARGS__), \
                 FERRY_DEMAND_(group[2], __VA_ARGS__), FERRY_DEMAND_(lanes, __VA_ARGS__),    \
                 FERRY_DEMAND_(aspects, __VA_ARGS__))))

#include <sycl/detail/restore_macros.h>

#endif
