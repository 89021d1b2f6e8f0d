// sycl_ext_oneapi_work_group_memory and sycl_ext_oneapi_work_group_scratch_memory: local memory
// whose size the launch gives.
#ifndef FERRY_SYCL_WORK_GROUP_MEMORY_HPP
#define FERRY_SYCL_WORK_GROUP_MEMORY_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/local_accessor.hpp>

#define SYCL_EXT_ONEAPI_WORK_GROUP_MEMORY 1
#define SYCL_EXT_ONEAPI_WORK_GROUP_SCRATCH_MEMORY 1

namespace sycl::ext::oneapi::experimental {

inline void *get_work_group_scratch_memory() {
    return ferry_local_memory();
}

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate{};

template <class T, class Properties = empty_properties_t> class work_group_memory {
    static constexpr bool is_unbounded = std::is_array_v<T> && std::extent_v<T> == 0;

    // The memory is counted in rows, which are the elements of an unbounded array.
    using row = std::conditional_t<is_unbounded, std::remove_extent_t<T>, T>;
    struct storage {
        alignas(row) unsigned char bytes[sizeof(row)]; // NOLINT(bugprone-sizeof-expression)
    };

  public:
    using value_type = std::remove_all_extents_t<T>;

    work_group_memory(const indeterminate_t &) {}
    template <bool IsUnbounded = is_unbounded, sycl::detail::when<!IsUnbounded> = 0>
    work_group_memory(handler &h) : rows_(1, h) {}
    template <bool IsUnbounded = is_unbounded, sycl::detail::when<IsUnbounded> = 0>
    work_group_memory(std::size_t count, handler &h) : rows_(count, h) {}

    T *operator&() const {
        return reinterpret_cast<T *>(rows_.begin());
    }
    operator T &() const {
        return *operator&();
    }
    template <class U = T, sycl::detail::when<!std::is_array_v<U>> = 0>
    const work_group_memory &operator=(const T &value) const {
        *operator&() = value;
        return *this;
    }

    template <access::decorated Decorated = access::decorated::no> auto get_multi_ptr() const {
        return local_ptr<value_type, Decorated>(reinterpret_cast<value_type *>(rows_.begin()));
    }

  private:
    local_accessor<storage> rows_;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
