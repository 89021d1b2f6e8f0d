// What get_info() can ask of platforms, devices and contexts.
#ifndef FERRY_SYCL_INFO_HPP
#define FERRY_SYCL_INFO_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/context.hpp>
#include <sycl/index.hpp>

// Each question holds its answer, in terms of `asked`.
#define FERRY_INFO_(name, type, ...)                                                          \
    struct name {                                                                             \
        using return_type = type;                                                             \
        template <class Object> static return_type of([[maybe_unused]] const Object &asked) { \
            return __VA_ARGS__;                                                               \
        }                                                                                     \
    };

namespace sycl {

class kernel_id;

namespace detail {

inline constexpr std::size_t max_closure_bytes = 3968, max_lanes = 128;

template <class Result> [[noreturn]] Result refuse(const char *cause) {
    raise(errc::invalid, cause);
}

template <class List> List sub_group_sizes(const ferry_device *facts) {
    // The list starts with the one that kernels get unless they ask.
    List sizes{facts->subgroup_size};
    for (std::size_t lanes = 1; lanes <= max_lanes; lanes++)
        if (lanes != facts->subgroup_size && ferry_sycl_has_lanes(facts, lanes))
            sizes.push_back(lanes);
    return sizes;
}

template <class List> List aspect_list(const ferry_device *facts) {
    List list;
    for (int next = 0; next <= static_cast<int>(last_of_all); next++)
        if (ferry_sycl_aspects(facts) >> next & 1)
            list.push_back(static_cast<aspect>(next));
    return list;
}

// Programs look for a number in it. As in DPC++, it is "9.0" for sm_90, and an AMD GPU's name.
template <class Text> Text version_of(const ferry_device &facts) {
    Text name = facts.target;
    if (name.rfind("sm_", 0) == 0)
        return name.insert(name.find_last_of("0123456789"), ".").substr(3);
    return name.rfind("gfx", 0) == 0 ? name : "3.0 " + name;
}

template <class List> List extension_list(const device &asked) {
    List list;
    for (const char *name : {"cl_khr_fp16", "cl_khr_fp64"})
        if (asked.has_extension(name))
            list.push_back(name);
    return list;
}

} // namespace detail

// Every device has all orders and scopes.
#define FERRY_ORDERS_                                                                            \
    {memory_order::relaxed, memory_order::acquire, memory_order::release, memory_order::acq_rel, \
     memory_order::seq_cst}
#define FERRY_SCOPES_                                                            \
    {memory_scope::work_item, memory_scope::sub_group, memory_scope::work_group, \
     memory_scope::device, memory_scope::system}
#define FERRY_ATOMICS_                                                                      \
    FERRY_INFO_(atomic_memory_order_capabilities, std::vector<memory_order>, FERRY_ORDERS_) \
    FERRY_INFO_(atomic_fence_order_capabilities, std::vector<memory_order>, FERRY_ORDERS_)  \
    FERRY_INFO_(atomic_memory_scope_capabilities, std::vector<memory_scope>, FERRY_SCOPES_) \
    FERRY_INFO_(atomic_fence_scope_capabilities, std::vector<memory_scope>, FERRY_SCOPES_)

// Work-items are what Ferry makes vectors of, so a program's own gain nothing.
#define FERRY_WIDTHS_(type, has_it)                                   \
    FERRY_INFO_(preferred_vector_width_##type, std::uint32_t, has_it) \
    FERRY_INFO_(native_vector_width_##type, std::uint32_t, has_it)

#define FERRY_REALS_(name, has_it)                                                            \
    FERRY_INFO_(name, std::vector<fp_config>,                                                 \
                (has_it) ? return_type{fp_config::denorm, fp_config::inf_nan,                 \
                                       fp_config::round_to_nearest, fp_config::round_to_zero, \
                                       fp_config::round_to_inf, fp_config::fma}               \
                         : return_type{})

#define FERRY_FACTS_ asked.identity_()

namespace info {

enum class local_mem_type { none, local, global };
enum class fp_config {
    denorm,
    inf_nan,
    round_to_nearest,
    round_to_zero,
    round_to_inf,
    fma,
    correctly_rounded_divide_sqrt,
    soft_float
};
enum class global_mem_cache_type { none, read_only, read_write };
enum class execution_capability { exec_kernel, exec_native_kernel };

namespace platform {
FERRY_INFO_(name, std::string, FERRY_FACTS_->name)
FERRY_INFO_(vendor, std::string, FERRY_FACTS_->vendor)
FERRY_INFO_(version, std::string, "SYCL 2020")
FERRY_INFO_(profile, std::string, "FULL_PROFILE")
FERRY_INFO_(extensions, std::vector<std::string>, {})
} // namespace platform

namespace context {
FERRY_INFO_(platform, sycl::platform, asked.get_platform())
FERRY_INFO_(devices, std::vector<sycl::device>, asked.get_devices())
FERRY_ATOMICS_
} // namespace context

namespace device {
FERRY_INFO_(device_type, info::device_type, asked.is_gpu() ? return_type::gpu : return_type::cpu)
FERRY_INFO_(platform, sycl::platform, asked.get_platform())
FERRY_INFO_(name, std::string, FERRY_FACTS_->name)
FERRY_INFO_(vendor, std::string, asked.get_platform().identity_()->vendor)
FERRY_INFO_(vendor_id, std::uint32_t,
            static_cast<return_type>(ferry_sycl_device_property(FERRY_FACTS_,
                                                                FERRY_SYCL_VENDOR_ID)))
FERRY_INFO_(version, std::string, detail::version_of<return_type>(*FERRY_FACTS_))
FERRY_INFO_(backend_version, std::string, version::of(asked))
FERRY_INFO_(driver_version, std::string, FERRY_FACTS_->id)
FERRY_INFO_(profile, std::string, "FULL_PROFILE")
FERRY_INFO_(aspects, std::vector<aspect>, detail::aspect_list<return_type>(FERRY_FACTS_))
FERRY_INFO_(extensions, std::vector<std::string>, detail::extension_list<return_type>(asked))

FERRY_INFO_(max_compute_units, std::uint32_t, FERRY_FACTS_->compute_units)
FERRY_INFO_(max_work_item_dimensions, std::uint32_t, 3)
FERRY_INFO_(max_work_group_size, std::size_t, FERRY_FACTS_->max_group_size)
FERRY_INFO_(sub_group_sizes, std::vector<std::size_t>,
            detail::sub_group_sizes<return_type>(FERRY_FACTS_))
FERRY_INFO_(max_num_sub_groups, std::uint32_t,
            static_cast<return_type>(max_work_group_size::of(asked) /
                                     sub_group_sizes::of(asked)[0]))
FERRY_INFO_(sub_group_independent_forward_progress, bool, false)

template <int D = 3> struct max_work_item_sizes {
    using return_type = range<D>;
    static return_type of(const sycl::device &asked) {
        return_type sizes = return_type() + FERRY_FACTS_->max_group_size;
        if constexpr (D == 3)
            sizes[0] = ferry_sycl_group_depth(FERRY_FACTS_);
        return sizes;
    }
};

FERRY_WIDTHS_(char, 1)
FERRY_WIDTHS_(short, 1)
FERRY_WIDTHS_(int, 1)
FERRY_WIDTHS_(long, 1)
FERRY_WIDTHS_(long_long, 1)
FERRY_WIDTHS_(float, 1)
FERRY_WIDTHS_(double, asked.has(aspect::fp64))
FERRY_WIDTHS_(half, asked.has(aspect::fp16))
FERRY_REALS_(half_fp_config, asked.has(aspect::fp16))
FERRY_REALS_(single_fp_config, true)
FERRY_REALS_(double_fp_config, asked.has(aspect::fp64))
FERRY_ATOMICS_

FERRY_INFO_(address_bits, std::uint32_t, 64)
FERRY_INFO_(is_endian_little, bool, true)
FERRY_INFO_(global_mem_size, std::uint64_t, FERRY_FACTS_->memory_bytes)
FERRY_INFO_(max_mem_alloc_size, std::uint64_t, FERRY_FACTS_->memory_bytes)
FERRY_INFO_(max_constant_buffer_size, std::uint64_t, FERRY_FACTS_->memory_bytes)
FERRY_INFO_(max_constant_args, std::uint32_t, 32)
FERRY_INFO_(max_parameter_size, std::size_t, detail::max_closure_bytes)
FERRY_INFO_(mem_base_addr_align, std::uint32_t, 1024)
FERRY_INFO_(global_mem_cache_type, info::global_mem_cache_type, return_type::read_write)
FERRY_INFO_(global_mem_cache_line_size, std::uint32_t, asked.is_gpu() ? 128 : 64)
FERRY_INFO_(local_mem_type, info::local_mem_type,
            asked.is_gpu() ? return_type::local : return_type::global)
FERRY_INFO_(local_mem_size, std::uint64_t, FERRY_FACTS_->local_memory_bytes)
FERRY_INFO_(host_unified_memory, bool, asked.is_cpu())
FERRY_INFO_(printf_buffer_size, std::size_t, std::size_t{16} << 20)
FERRY_INFO_(profiling_timer_resolution, std::size_t, 1000)

FERRY_INFO_(max_clock_frequency, std::uint32_t,
            static_cast<return_type>(ferry_sycl_device_property(FERRY_FACTS_,
                                                                FERRY_SYCL_CLOCK_MEGAHERTZ)))
FERRY_INFO_(global_mem_cache_size, std::uint64_t,
            ferry_sycl_device_property(FERRY_FACTS_, FERRY_SYCL_CACHE_BYTES))
FERRY_INFO_(error_correction_support, bool,
            ferry_sycl_device_property(FERRY_FACTS_, FERRY_SYCL_CORRECTS_ERRORS) != 0)

FERRY_INFO_(is_available, bool, true)
FERRY_INFO_(is_compiler_available, bool, true)
FERRY_INFO_(is_linker_available, bool, true)
FERRY_INFO_(queue_profiling, bool, true)
FERRY_INFO_(built_in_kernels, std::vector<std::string>, {})
FERRY_INFO_(built_in_kernel_ids, std::vector<kernel_id>,
            std::conditional_t<true, return_type, Object>())
FERRY_INFO_(execution_capabilities, std::vector<execution_capability>,
            asked.get_backend() == backend::opencl
                ? return_type{execution_capability::exec_kernel}
                : detail::refuse<return_type>("only OpenCL devices have execution capabilities"))
FERRY_INFO_(preferred_interop_user_sync, bool,
            asked.get_backend() == backend::opencl ||
                detail::refuse<bool>("only OpenCL devices have this preference"))

// Images are ordinary memory. So these are only limits that suit coordinates which are floats, and
// the size of a closure.
FERRY_INFO_(image_support, bool, true)
FERRY_INFO_(max_read_image_args, std::uint32_t, 32)
FERRY_INFO_(max_write_image_args, std::uint32_t, 32)
FERRY_INFO_(max_samplers, std::uint32_t, 32)
FERRY_INFO_(image2d_max_width, std::size_t, 65536)
FERRY_INFO_(image2d_max_height, std::size_t, 65536)
FERRY_INFO_(image3d_max_width, std::size_t, 65536)
FERRY_INFO_(image3d_max_height, std::size_t, 65536)
FERRY_INFO_(image3d_max_depth, std::size_t, 65536)
FERRY_INFO_(image_max_buffer_size, std::size_t, std::size_t{1} << 30)
FERRY_INFO_(image_max_array_size, std::size_t, 65536)

// From SYCL 1.2.1. Devices are never freed, and no device compiles OpenCL C for a program.
FERRY_INFO_(reference_count, std::uint32_t, 1)
FERRY_INFO_(opencl_c_version, std::string, "")

FERRY_INFO_(parent_device, sycl::device,
            ferry_sycl_part_of(FERRY_FACTS_)
                ? return_type(ferry_sycl_part_of(FERRY_FACTS_)->parent)
                : detail::refuse<return_type>("the device is not a sub-device"))
FERRY_INFO_(partition_max_sub_devices, std::uint32_t, ferry_sycl_max_sub_devices(FERRY_FACTS_))
FERRY_INFO_(partition_properties, std::vector<partition_property>,
            ferry_sycl_max_sub_devices(FERRY_FACTS_)
                ? return_type{partition_property::partition_equally,
                              partition_property::partition_by_counts}
                : return_type{})
FERRY_INFO_(partition_affinity_domains, std::vector<partition_affinity_domain>, {})
FERRY_INFO_(partition_type_property, partition_property,
            !ferry_sycl_part_of(FERRY_FACTS_)                ? return_type::no_partition
            : ferry_sycl_part_of(FERRY_FACTS_)->is_by_counts ? return_type::partition_by_counts
                                                             : return_type::partition_equally)
FERRY_INFO_(partition_type_affinity_domain, partition_affinity_domain, return_type::not_applicable)
} // namespace device

} // namespace info
} // namespace sycl

#undef FERRY_ORDERS_
#undef FERRY_SCOPES_
#undef FERRY_ATOMICS_
#undef FERRY_WIDTHS_
#undef FERRY_REALS_
#undef FERRY_FACTS_

#include <sycl/detail/restore_macros.h>

#endif
