// Promises about accessors and allocations, of which Ferry makes no use.
#ifndef FERRY_SYCL_ACCESSOR_PROPERTY_LIST_HPP
#define FERRY_SYCL_ACCESSOR_PROPERTY_LIST_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/accessor.hpp>

#define SYCL_EXT_ONEAPI_USM_DEVICE_READ_ONLY 1

namespace sycl::ext::oneapi {

namespace property {
struct no_alias : sycl::detail::property_of<sycl::detail::is_accessor> {};
struct no_offset : sycl::detail::property_of<sycl::detail::is_accessor> {};

namespace usm {
struct device_read_only : sycl::detail::property_of<std::is_pointer> {};
} // namespace usm
} // namespace property

inline constexpr property::no_alias no_alias;
inline constexpr property::no_offset no_offset;

template <class... Properties> struct accessor_property_list : property_list {
    accessor_property_list(const Properties &...given) : property_list(given...) {}
};

} // namespace sycl::ext::oneapi

#include <sycl/detail/restore_macros.h>

#endif
