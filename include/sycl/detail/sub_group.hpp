// The sub-group, and what it shares with the groups that are cut from it.
#ifndef FERRY_SYCL_SUB_GROUP_HPP
#define FERRY_SYCL_SUB_GROUP_HPP

#include <ferry/group.h>
#include <sycl/detail/thin.hpp>
#include <sycl/index.hpp>

namespace sycl {

// A group's members_() gives it in the form that the device library takes.
template <class T> struct is_group : std::false_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;
template <> struct is_group<sub_group> : std::true_type {};

namespace detail {

template <class Group> using when_group = when<is_group_v<Group>>;

// What a group within one sub-group can be asked.
template <class Self> class lane_group {
  public:
    using id_type = id<1>;
    using range_type = range<1>;
    using linear_id_type = std::uint32_t;
    static constexpr int dimensions = 1;
    static constexpr memory_scope fence_scope = memory_scope::sub_group;

    id<1> get_group_id() const noexcept {
        return get_group_linear_id();
    }
    id<1> get_local_id() const noexcept {
        return get_local_linear_id();
    }
    range<1> get_group_range() const noexcept {
        return get_group_linear_range();
    }
    range<1> get_local_range() const noexcept {
        return get_local_linear_range();
    }
    std::uint32_t get_group_linear_id() const noexcept {
        return static_cast<std::uint32_t>(ferry_part_id(members()));
    }
    std::uint32_t get_group_linear_range() const noexcept {
        return static_cast<std::uint32_t>(ferry_part_count(members()));
    }
    std::uint32_t get_local_linear_id() const noexcept {
        return ferry_member_id(members());
    }
    std::uint32_t get_local_linear_range() const noexcept {
        return ferry_member_count(members());
    }
    bool leader() const noexcept {
        return ferry_is_leader(members());
    }

  private:
    friend Self;
    lane_group() = default;

    ferry_group members() const noexcept {
        return static_cast<const Self *>(this)->members_();
    }
};

inline sub_group this_sub_group() noexcept;

} // namespace detail

class sub_group : public detail::lane_group<sub_group> {
  public:
    sub_group() = delete;

    range<1> get_max_local_range() const noexcept {
        return ferry_lane_count();
    }
    ferry_group members_() const noexcept {
        return ferry_sub_group();
    }

    // DPC++ has this older form of group_barrier(), which its migration tool writes.
    FERRY_THIN_ void
    barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
        ferry_group_barrier(members_());
    }

    // DPC++'s block accesses. The lanes take neighboring elements, and a vec's next element lies
    // one whole sub-group further on. The pointer may be a multi_ptr.
    template <class Pointer> auto load(Pointer from) const {
        return from[get_local_linear_id()];
    }
    template <int N, class Pointer> auto load(Pointer from) const {
        vec<decltype(load(from)), N> values;
        for (int i = 0; i < N; i++)
            values[i] = load(from + stripe(i));
        return values;
    }
    template <class Pointer>
    void store(Pointer to, const std::remove_reference_t<decltype(*to)> &value) const {
        to[get_local_linear_id()] = value;
    }
    template <int N, class Pointer, class T,
              detail::when<std::is_same_v<T &, decltype(*std::declval<Pointer>())>> = 0>
    void store(Pointer to, const vec<T, N> &values) const {
        for (int i = 0; i < N; i++)
            store(to + stripe(i), values[i]);
    }

    // A work-item can name no sub-group but its own.
    friend bool operator==(const sub_group &, const sub_group &) noexcept {
        return true;
    }
    friend bool operator!=(const sub_group &, const sub_group &) noexcept {
        return false;
    }

  private:
    friend sub_group detail::this_sub_group() noexcept;
    explicit sub_group(int) noexcept {}

    static std::ptrdiff_t stripe(int number) noexcept {
        return static_cast<std::ptrdiff_t>(number) * ferry_lane_count();
    }
};

inline sub_group detail::this_sub_group() noexcept {
    return sub_group(0);
}

namespace ext::oneapi {
using sycl::sub_group;
} // namespace ext::oneapi

} // namespace sycl

#endif
