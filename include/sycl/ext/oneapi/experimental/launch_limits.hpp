// What a device allows a launch, and auto_range, which leaves the size of its work-groups to Ferry.
// That has no macro, since Kokkos would then give up the plain ranges whose groups Ferry tunes.
#ifndef FERRY_SYCL_LAUNCH_LIMITS_HPP
#define FERRY_SYCL_LAUNCH_LIMITS_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/handler.hpp>

#define SYCL_EXT_ONEAPI_MAX_WORK_GROUP_QUERY 1
#define SYCL_EXT_ONEAPI_NUM_COMPUTE_UNITS 1
#define SYCL_EXT_CODEPLAY_MAX_REGISTERS_PER_WORK_GROUP_QUERY 1

namespace sycl::ext::oneapi::experimental {

template <int D> range<D> auto_range() {
    return range<D>() + sycl::detail::automatic_size;
}

// Ferry divides a launch that has more groups than its driver takes.
namespace info::device {
FERRY_INFO_(max_global_work_groups, std::size_t, INT32_MAX)
template <int D> FERRY_INFO_(max_work_groups, id<D>, id<D>() + INT32_MAX)
} // namespace info::device

} // namespace sycl::ext::oneapi::experimental

namespace sycl::ext::oneapi::info::device {
FERRY_INFO_(num_compute_units, std::size_t, asked.identity_()->compute_units)
} // namespace sycl::ext::oneapi::info::device

namespace sycl::ext::codeplay::experimental::info::device {
FERRY_INFO_(max_registers_per_work_group, std::uint32_t,
            static_cast<return_type>(ferry_sycl_device_property(asked.identity_(),
                                                                FERRY_SYCL_GROUP_REGISTERS)))
} // namespace sycl::ext::codeplay::experimental::info::device

#include <sycl/detail/restore_macros.h>

#endif
