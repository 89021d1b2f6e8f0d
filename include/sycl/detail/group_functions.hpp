// Barriers, votes, broadcasts and shuffles, for every kind of group.
#ifndef FERRY_SYCL_GROUP_FUNCTIONS_HPP
#define FERRY_SYCL_GROUP_FUNCTIONS_HPP

#include <ferry/atomic.h>
#include <sycl/detail/sub_group.hpp>
#include <sycl/detail/thin.hpp>

namespace sycl {

template <class Group, detail::when_group<Group> = 0>
FERRY_THIN_ void group_barrier(Group g, memory_scope scope = Group::fence_scope) {
    // The barrier itself orders memory among the members.
    if (scope > Group::fence_scope)
        ferry_atomic_fence(FERRY_RELEASE, static_cast<ferry_scope>(scope));
    // A kernel that makes no group needs no lanes, which is faster on the CPU.
    if constexpr (Group::fence_scope == memory_scope::work_group)
        ferry_barrier();
    else
        ferry_group_barrier(g.members_());
    if (scope > Group::fence_scope)
        ferry_atomic_fence(FERRY_ACQUIRE, static_cast<ferry_scope>(scope));
}

namespace detail {

// In SYCL a work-group's algorithms order memory. The library has a barrier in them unless the
// work-group is one sub-group.
template <class Group> FERRY_THIN_ ferry_group ordered_members(const Group &g) {
    const ferry_group members = g.members_();
    if constexpr (Group::fence_scope == memory_scope::work_group)
        if (ferry_member_count(members) <= ferry_lane_count())
            ferry_barrier();
    return members;
}

template <class Group, class T>
FERRY_THIN_ T move_value(const Group &g, int how, T value, std::size_t operand) {
    const ferry_group members = g.members_();
    ferry_move_(&members, how, __builtin_addressof(value), sizeof(T),
                static_cast<unsigned>(operand)); // NOLINT(bugprone-sizeof-expression)
    return value;
}

template <class Group, class Ptr, class Predicate>
FERRY_THIN_ bool joint_find(const Group &g, Ptr first, Ptr last, Predicate &predicate,
                            bool wanted) {
    const ferry_group members = g.members_();
    bool found = false;
    sycl::group_barrier(g);
    for (std::ptrdiff_t i = ferry_member_id(members); i < last - first && !found;
         i += ferry_member_count(members))
        found = static_cast<bool>(predicate(first[i])) == wanted;
    sycl::group_barrier(g);
    return ferry_any(members, found);
}

} // namespace detail

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T group_broadcast(Group g, T x, typename Group::linear_id_type member = 0) {
    return detail::move_value(g, FERRY_BROADCAST_, x, member);
}

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T group_broadcast(Group g, T x, typename Group::id_type member) {
    return detail::move_value(g, FERRY_BROADCAST_, x, detail::linear(member, g.get_local_range()));
}

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T select_from_group(Group g, T x, typename Group::id_type member) {
    return detail::move_value(g, FERRY_SHUFFLE_, x, detail::linear(member, g.get_local_range()));
}

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T shift_group_left(Group g, T x, typename Group::linear_id_type delta = 1) {
    return detail::move_value(g, FERRY_DOWN_, x, delta);
}

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T shift_group_right(Group g, T x, typename Group::linear_id_type delta = 1) {
    return detail::move_value(g, FERRY_UP_, x, delta);
}

template <class Group, class T, detail::when_group<Group> = 0>
FERRY_THIN_ T permute_group_by_xor(Group g, T x, typename Group::linear_id_type mask) {
    return detail::move_value(g, FERRY_FLIP_, x, mask);
}

// Each vote looks for an element that would decide it.
#define FERRY_VOTE_(name, deciding, result_if_found)                                         \
    template <class Group, detail::when_group<Group> = 0>                                    \
    FERRY_THIN_ bool name##_of_group(Group g, bool holds) {                                  \
        return ferry_##name(detail::ordered_members(g), holds);                              \
    }                                                                                        \
    template <class Group, class T, class Predicate, detail::when_group<Group> = 0>          \
    FERRY_THIN_ bool name##_of_group(Group g, T x, Predicate predicate) {                    \
        return ferry_##name(detail::ordered_members(g), static_cast<bool>(predicate(x)));    \
    }                                                                                        \
    template <class Group, class Ptr, class Predicate, detail::when_group<Group> = 0>        \
    FERRY_THIN_ bool joint_##name##_of(Group g, Ptr first, Ptr last, Predicate predicate) {  \
        return detail::joint_find(g, first, last, predicate, deciding) == (result_if_found); \
    }

FERRY_VOTE_(any, true, true)
FERRY_VOTE_(all, false, false)
FERRY_VOTE_(none, true, false)

#undef FERRY_VOTE_

} // namespace sycl

#endif
