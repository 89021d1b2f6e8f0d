// sycl_ext_oneapi_root_group: the group of all work-items of a kernel, and how many there can be.
#ifndef FERRY_SYCL_ROOT_GROUP_HPP
#define FERRY_SYCL_ROOT_GROUP_HPP

#include <sycl/detail/hide_macros.h>

#include <cuda/detail/library.h> // for the counter of a cooperative launch
#include <sycl/groups.hpp>
#include <sycl/kernel_bundle.hpp>

#define SYCL_EXT_ONEAPI_ROOT_GROUP 1

namespace sycl::ext::oneapi::experimental {

template <int D> class root_group {
  public:
    using id_type = id<D>;
    using range_type = range<D>;
    using linear_id_type = std::size_t;
    static constexpr int dimensions = D;
    static constexpr memory_scope fence_scope = memory_scope::device;

    explicit root_group(nd_item<D> own) noexcept : item_(own) {}

    id<D> get_group_id() const {
        return {};
    }
    id<D> get_local_id() const {
        return item_.get_global_id();
    }
    range<D> get_group_range() const {
        return range<D>() + 1;
    }
    range<D> get_local_range() const {
        return item_.get_global_range();
    }
    range<D> get_max_local_range() const {
        return get_local_range();
    }
    std::size_t get_group_linear_id() const {
        return 0;
    }
    std::size_t get_local_linear_id() const {
        return item_.get_global_linear_id();
    }
    std::size_t get_group_linear_range() const {
        return 1;
    }
    std::size_t get_local_linear_range() const {
        return get_local_range().size();
    }
    bool leader() const {
        return get_local_linear_id() == 0;
    }

    nd_item<D> item_;
};

namespace this_work_item {
template <int D> root_group<D> get_root_group() {
    return root_group<D>(sycl::detail::this_nd_item<D>());
}
} // namespace this_work_item

namespace this_kernel {
using this_work_item::get_root_group;
} // namespace this_kernel

namespace info::kernel_queue_specific {

struct max_num_work_groups {
    using return_type = std::size_t;

    template <class Kernel>
    static std::size_t of(const Kernel &asked, std::size_t items, std::size_t local_bytes) {
        sycl::detail::require(items, errc::invalid, "a work-group cannot be empty");
        std::size_t groups = 0;
        sycl::detail::check(
            ferry_sycl_resident_groups(&asked.code, &asked.facts, items, local_bytes, &groups));
        return groups;
    }
    template <class Kernel, int D>
    static std::size_t of(const Kernel &asked, range<D> size, std::size_t local_bytes) {
        return of(asked, size.size(), local_bytes);
    }
    // The first form of the query holds for groups of any size.
    template <class Kernel> static std::size_t of(const Kernel &asked) {
        return of(asked, asked.facts.max_group_size, 0);
    }
};

using max_num_work_group_sync = max_num_work_groups;
using max_work_group_size = sycl::info::kernel_device_specific::work_group_size;

} // namespace info::kernel_queue_specific
} // namespace sycl::ext::oneapi::experimental

namespace sycl {

// The work-groups together add 2^31 to the counter, so its top bit flips when the last has arrived.
template <int D>
FERRY_THIN_ void group_barrier(ext::oneapi::experimental::root_group<D> root,
                               memory_scope scope = memory_scope::device) {
    const group<D> own = root.item_.get_group();
    const auto others = static_cast<unsigned>(own.get_group_linear_range() - 1);
    sycl::group_barrier(own, scope);
    if (!others)
        return;
    unsigned *counter = ferry_op_grid_counter_(), before = 0;
    if (!counter)
        __builtin_trap(); // the launch lacks use_root_sync
    if (own.leader())
        before = ferry_atomic_add(counter, own.get_group_linear_id() ? 1 : (1U << 31) - others,
                                  FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    while (!sycl::any_of_group(
        own, own.leader() &&
                 (before ^ ferry_atomic_load(counter, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE)) >> 31))
        ;
    sycl::group_barrier(own, scope);
}

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
