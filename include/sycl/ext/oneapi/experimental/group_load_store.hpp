// sycl_ext_oneapi_group_load_store: each member of a group takes or gives its part of an array.
#ifndef FERRY_SYCL_GROUP_LOAD_STORE_HPP
#define FERRY_SYCL_GROUP_LOAD_STORE_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/groups.hpp>
#include <sycl/span.hpp>

#define SYCL_EXT_ONEAPI_GROUP_LOAD_STORE 1

namespace sycl {
namespace ext::oneapi::experimental {

enum class data_placement_enum { blocked, striped };
struct data_placement_key;
template <data_placement_enum Placement>
inline constexpr property_value<data_placement_key, sycl::detail::constant<Placement>>
    data_placement{};
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;

// Promises that make no difference here.
inline constexpr property_value<struct contiguous_memory_key> contiguous_memory{};
inline constexpr property_value<struct full_group_key> full_group{};

} // namespace ext::oneapi::experimental

namespace detail {

template <class T> inline constexpr std::size_t own_elements = 0;
template <class T, int N> inline constexpr std::size_t own_elements<vec<T, N>> = N;
template <class T, std::size_t N> inline constexpr std::size_t own_elements<span<T, N>> = N;

// Calls `move` with each of the work-item's elements and its index in the array.
template <class Group, class Own, class... Properties, class Move>
FERRY_THIN_ void move_own_part(const Group &g, Own &own,
                               ext::oneapi::experimental::properties<Properties...>,
                               const Move &move) {
    constexpr std::size_t count = own_elements<std::remove_const_t<Own>>;
    static_assert(count != dynamic_extent, "the span must have a fixed size");
    constexpr bool is_striped =
        (std::is_same_v<const Properties,
                        decltype(ext::oneapi::experimental::data_placement_striped)> ||
         ...);
    const std::size_t rank = g.get_local_linear_id(), members = g.get_local_linear_range();
    sycl::group_barrier(g);
    if constexpr (count == 0)
        move(own, rank);
    else
        for (std::size_t i = 0; i < count; i++)
            move(own[i], is_striped ? i * members + rank : rank * count + i);
    sycl::group_barrier(g);
}

} // namespace detail

namespace ext::oneapi::experimental {

// `out` and `in` are one value, a vec, or a span of fixed size.
template <class Group, class Iterator, class Own, class Properties = empty_properties_t>
FERRY_THIN_ void group_load(Group g, Iterator array, Own &&out, Properties properties = {}) {
    sycl::detail::move_own_part(g, out, properties,
                                [&](auto &value, std::size_t index) { value = array[index]; });
}

template <class Group, class Own, class Iterator, class Properties = empty_properties_t>
FERRY_THIN_ void group_store(Group g, const Own &in, Iterator array, Properties properties = {}) {
    sycl::detail::move_own_part(
        g, in, properties, [&](const auto &value, std::size_t index) { array[index] = value; });
}

} // namespace ext::oneapi::experimental
} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
