// A work-item of an nd-range. It holds only the offset, and asks the device for all else.
#ifndef FERRY_SYCL_ND_ITEM_HPP
#define FERRY_SYCL_ND_ITEM_HPP

#include <ferry/atomic.h>
#include <sycl/detail/work_group.hpp>

namespace sycl {

namespace ext::oneapi::experimental {
template <int D> class root_group;
} // namespace ext::oneapi::experimental

namespace detail {
template <int D> nd_item<D> this_nd_item(id<D> offset = {}) noexcept;
} // namespace detail

template <int D> class nd_item : public detail::group_copies {
  public:
    static constexpr int dimensions = D;

    nd_item() = delete;

    id<D> get_global_id() const noexcept {
        return FERRY_ASK_ALL_(id, ferry_global_id) + offset_;
    }
    std::size_t get_global_id(int dimension) const noexcept {
        return ferry_global_id(FERRY_AXIS_(dimension)) + offset_[D == 1 ? 0 : dimension];
    }
    std::size_t get_global_linear_id() const noexcept {
        return detail::linear(FERRY_ASK_ALL_(id, ferry_global_id), get_global_range());
    }
    range<D> get_global_range() const noexcept {
        return FERRY_ASK_ALL_(range, ferry_global_size);
    }
    std::size_t get_global_range(int dimension) const noexcept {
        return ferry_global_size(FERRY_AXIS_(dimension));
    }

    id<D> get_local_id() const noexcept {
        return FERRY_ASK_ALL_(id, ferry_local_id);
    }
    std::size_t get_local_id(int dimension) const noexcept {
        return ferry_local_id(FERRY_AXIS_(dimension));
    }
    std::size_t get_local_linear_id() const noexcept {
        return detail::real_local_id();
    }
    range<D> get_local_range() const noexcept {
        return FERRY_ASK_ALL_(range, ferry_local_size);
    }
    std::size_t get_local_range(int dimension) const noexcept {
        return ferry_local_size(FERRY_AXIS_(dimension));
    }

    group<D> get_group() const noexcept {
        return group<D>(get_local_range());
    }
    std::size_t get_group(int dimension) const noexcept {
        return ferry_group_id(FERRY_AXIS_(dimension));
    }
    std::size_t get_group_linear_id() const noexcept {
        return get_group().get_group_linear_id();
    }
    range<D> get_group_range() const noexcept {
        return FERRY_ASK_ALL_(range, ferry_group_count);
    }
    std::size_t get_group_range(int dimension) const noexcept {
        return ferry_group_count(FERRY_AXIS_(dimension));
    }

    sub_group get_sub_group() const noexcept {
        return detail::this_sub_group();
    }
    ext::oneapi::experimental::root_group<D> ext_oneapi_get_root_group() const noexcept {
        return ext::oneapi::experimental::root_group<D>(*this);
    }
    id<D> get_offset() const noexcept {
        return offset_;
    }
    nd_range<D> get_nd_range() const noexcept {
        return {get_global_range(), get_local_range(), offset_};
    }

    // From SYCL 1.2.1.
    FERRY_THIN_ void
    barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
        ferry_barrier();
    }
    template <access_mode = access_mode::read_write>
    FERRY_THIN_ void
    mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
        ferry_atomic_fence(FERRY_ACQ_REL, FERRY_SCOPE_WORK_GROUP);
    }

    // A work-item can name no other.
    friend bool operator==(const nd_item &, const nd_item &) noexcept {
        return true;
    }
    friend bool operator!=(const nd_item &, const nd_item &) noexcept {
        return false;
    }

  private:
    friend nd_item detail::this_nd_item<D>(id<D>) noexcept;
    explicit nd_item(id<D> offset) noexcept : offset_(offset) {}

    id<D> offset_;
};

template <int D> nd_item<D> detail::this_nd_item(id<D> offset) noexcept {
    return nd_item<D>(offset);
}

} // namespace sycl

#endif
