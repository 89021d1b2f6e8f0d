// sycl_ext_intel_device_info. Each query has an aspect, which says whether a device can answer it.
#ifndef FERRY_SYCL_DEVICE_INFO_HPP
#define FERRY_SYCL_DEVICE_INFO_HPP

#include <sycl/detail/hide_macros.h>

#include <array>
#include <sycl/info.hpp>

#define SYCL_EXT_INTEL_DEVICE_INFO 6

namespace sycl::detail {

[[noreturn]] inline void refuse_query() {
    raise(errc::feature_not_supported, "the device lacks the aspect that this query needs");
}

template <class Result, aspect Needed, ferry_sycl_property Which> struct optional_info {
    using return_type = Result;
    static Result of(const device &asked) {
        if (!asked.has(Needed))
            refuse_query();
        return static_cast<Result>(ferry_sycl_device_property(asked.identity_(), Which));
    }
};

template <class Result> struct absent_info {
    using return_type = Result;
    static Result of(const device &) {
        refuse_query();
    }
};

} // namespace sycl::detail

namespace sycl::ext::intel::info::device {

struct free_memory : sycl::detail::optional_info<std::uint64_t, aspect::ext_intel_free_memory,
                                                 FERRY_SYCL_FREE_BYTES> {};
struct memory_clock_rate
    : sycl::detail::optional_info<std::uint32_t, aspect::ext_intel_memory_clock_rate,
                                  FERRY_SYCL_MEMORY_MEGAHERTZ> {};
struct memory_bus_width
    : sycl::detail::optional_info<std::uint32_t, aspect::ext_intel_memory_bus_width,
                                  FERRY_SYCL_BUS_BITS> {};

// Programs ask for this without testing its aspect, so every device has the number of none.
struct device_id {
    using return_type = std::uint32_t;
    static return_type of(const sycl::device &) {
        return 0;
    }
};

struct gpu_eu_count : sycl::detail::absent_info<std::uint32_t> {};
struct gpu_eu_count_per_subslice : sycl::detail::absent_info<std::uint32_t> {};
struct gpu_eu_simd_width : sycl::detail::absent_info<std::uint32_t> {};
struct gpu_hw_threads_per_eu : sycl::detail::absent_info<std::uint32_t> {};
struct gpu_slices : sycl::detail::absent_info<std::uint32_t> {};
struct gpu_subslices_per_slice : sycl::detail::absent_info<std::uint32_t> {};
struct max_mem_bandwidth : sycl::detail::absent_info<std::uint64_t> {};
struct pci_address : sycl::detail::absent_info<std::string> {};
struct uuid : sycl::detail::absent_info<std::array<unsigned char, 16>> {};

} // namespace sycl::ext::intel::info::device

// The extension's first names.
namespace sycl::info::device {
using ext_intel_free_memory = ext::intel::info::device::free_memory;
using ext_intel_gpu_eu_count = ext::intel::info::device::gpu_eu_count;
using ext_intel_gpu_eu_count_per_subslice = ext::intel::info::device::gpu_eu_count_per_subslice;
using ext_intel_gpu_eu_simd_width = ext::intel::info::device::gpu_eu_simd_width;
using ext_intel_gpu_hw_threads_per_eu = ext::intel::info::device::gpu_hw_threads_per_eu;
using ext_intel_gpu_slices = ext::intel::info::device::gpu_slices;
using ext_intel_gpu_subslices_per_slice = ext::intel::info::device::gpu_subslices_per_slice;
using ext_intel_max_mem_bandwidth = ext::intel::info::device::max_mem_bandwidth;
using ext_intel_pci_address = ext::intel::info::device::pci_address;
} // namespace sycl::info::device

#include <sycl/detail/restore_macros.h>

#endif
