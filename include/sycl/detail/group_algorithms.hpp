// Reductions and scans, for every kind of group, every type that is copied as bytes, and every
// associative function.
#ifndef FERRY_SYCL_GROUP_ALGORITHMS_HPP
#define FERRY_SYCL_GROUP_ALGORITHMS_HPP

#include <sycl/detail/group_functions.hpp>
#include <sycl/functional.hpp>

namespace sycl {
namespace detail {

template <class Ptr> using element_of = std::decay_t<decltype(*std::declval<Ptr &>())>;

// Whether a ferry_operation does to a T what the function does.
template <class T, class Function, class Operand = typename function_traits<Function>::operand>
inline constexpr bool is_built_in = (std::is_void_v<Operand> || std::is_same_v<Operand, T>) &&
                                    (std::is_same_v<T, float> || std::is_same_v<T, double>
                                         ? operation_of<Function> <= operation::maximum
                                         : std::is_integral_v<T> && !std::is_same_v<T, bool> &&
                                               operation_of<Function> <= operation::bit_xor);

// One call of the device library: its slots, and the callbacks' state.
template <class T, class Function, class In = T *, class Out = T *> struct combination {
    static constexpr std::size_t bytes = sizeof(T); // NOLINT(bugprone-sizeof-expression)
    static constexpr int operation = static_cast<int>(operation_of<Function>);
    static constexpr int type = !is_built_in<T, Function>     ? FERRY_ANY_TYPE_
                                : std::is_floating_point_v<T> ? FERRY_REAL_
                                : std::is_signed_v<T>         ? FERRY_SIGNED_
                                                              : FERRY_UNSIGNED_;

    FERRY_THIN_ combination(Function &given, const T &value, const T &initial, In from = {},
                            Out to = {})
        : function(given), in(from), out(to) {
        put(slots, value);
        put(slots + bytes, initial);
    }

    // A T need not have an assignment, and nothing must destroy the library's copies.
    FERRY_THIN_ static void put(void *slot, const T &value) {
        __builtin_memcpy(slot, __builtin_addressof(value), bytes);
    }
    FERRY_THIN_ static const T &at(const void *slot) {
        return *static_cast<const T *>(slot);
    }
    FERRY_THIN_ static combination &self(void *state) {
        return *static_cast<combination *>(state);
    }

    FERRY_THIN_ static void combine(void *state, void *into, const void *next) {
        put(into, static_cast<T>(self(state).function(at(into), at(next))));
    }
    FERRY_THIN_ static void read(void *state, void *slot, std::size_t index) {
        put(slot, static_cast<T>(self(state).in[static_cast<std::ptrdiff_t>(index)]));
    }
    FERRY_THIN_ static void write(void *state, void *slot, std::size_t index) {
        self(state).out[static_cast<std::ptrdiff_t>(index)] =
            static_cast<element_of<Out>>(at(slot));
    }

    alignas(T) unsigned char slots[FERRY_SLOTS_ * bytes];
    Function &function;
    In in;
    Out out;
};

// Only an exclusive scan that is not built in starts from `initial`.
template <class Group, class T, class Function>
FERRY_THIN_ T over_group(const Group &g, int what, const T &x, const T &initial,
                         Function &function) {
    const ferry_group members = detail::ordered_members(g);
    using call = combination<T, Function>;
    call state(function, x, initial);
    if constexpr (is_built_in<T, Function>)
        ferry_combine_(&members, what, state.slots, call::bytes, call::type, call::operation,
                       nullptr);
    else
        ferry_combine_by_(&members, what, state.slots, call::bytes, call::combine, &state);
    return call::at(state.slots);
}

template <class Group, class In, class Out, class T, class Function>
FERRY_THIN_ T over_array(const Group &g, int what, In first, In last, Out out, const T &initial,
                         Function &function) {
    const ferry_group members = g.members_();
    using call = combination<T, Function, In, Out>;
    call state(function, initial, initial, first, out);
    sycl::group_barrier(g);
    ferry_joint_by_(&members, what, state.slots, call::bytes, call::type, call::operation,
                    call::combine, call::read, call::write, &state,
                    static_cast<std::size_t>(last - first));
    // A scan ends with a barrier of its own.
    if (what == FERRY_REDUCE_)
        sycl::group_barrier(g);
    return call::at(state.slots);
}

} // namespace detail

template <class Group, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T reduce_over_group(Group g, T x, Function function) {
    return detail::over_group(g, FERRY_REDUCE_, x, x, function);
}

template <class Group, class V, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T reduce_over_group(Group g, V x, T initial, Function function) {
    return static_cast<T>(
        function(initial, sycl::reduce_over_group(g, static_cast<T>(x), function)));
}

template <class Group, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T inclusive_scan_over_group(Group g, T x, Function function) {
    return detail::over_group(g, FERRY_INCLUSIVE_, x, x, function);
}

template <class Group, class V, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T inclusive_scan_over_group(Group g, V x, Function function, T initial) {
    return static_cast<T>(
        function(initial, sycl::inclusive_scan_over_group(g, static_cast<T>(x), function)));
}

template <class Group, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T exclusive_scan_over_group(Group g, T x, Function function) {
    return detail::over_group(g, FERRY_EXCLUSIVE_, x, T(known_identity_v<Function, T>), function);
}

template <class Group, class V, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T exclusive_scan_over_group(Group g, V x, T initial, Function function) {
    T before = detail::over_group(g, FERRY_EXCLUSIVE_, static_cast<T>(x), initial, function);
    if constexpr (detail::is_built_in<T, Function>)
        return static_cast<T>(function(initial, before));
    else
        return before;
}

template <class Group, class Ptr, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ T joint_reduce(Group g, Ptr first, Ptr last, T initial, Function function) {
    return detail::over_array(g, FERRY_REDUCE_, first, last, static_cast<T *>(nullptr), initial,
                              function);
}

template <class Group, class Ptr, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ detail::element_of<Ptr> joint_reduce(Group g, Ptr first, Ptr last, Function function) {
    using T = detail::element_of<Ptr>;
    if constexpr (has_known_identity_v<Function, T>) {
        return sycl::joint_reduce(g, first, last, known_identity_v<Function, T>, function);
    } else {
        sycl::group_barrier(g);
        return first == last ? T() : sycl::joint_reduce(g, first + 1, last, T(*first), function);
    }
}

template <class Group, class In, class Out, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ Out joint_exclusive_scan(Group g, In first, In last, Out out, T initial,
                                     Function function) {
    detail::over_array(g, FERRY_EXCLUSIVE_, first, last, out, initial, function);
    return out + (last - first);
}

template <class Group, class In, class Out, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ Out joint_exclusive_scan(Group g, In first, In last, Out out, Function function) {
    return sycl::joint_exclusive_scan(
        g, first, last, out, known_identity_v<Function, detail::element_of<Out>>, function);
}

template <class Group, class In, class Out, class T, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ Out joint_inclusive_scan(Group g, In first, In last, Out out, Function function,
                                     T initial) {
    detail::over_array(g, FERRY_INCLUSIVE_, first, last, out, initial, function);
    return out + (last - first);
}

template <class Group, class In, class Out, class Function, detail::when_group<Group> = 0>
FERRY_THIN_ Out joint_inclusive_scan(Group g, In first, In last, Out out, Function function) {
    using T = detail::element_of<Out>;
    if constexpr (has_known_identity_v<Function, T>) {
        return sycl::joint_inclusive_scan(g, first, last, out, function,
                                          known_identity_v<Function, T>);
    } else {
        if (first == last)
            return out;
        // All read the first element before the leader writes it, since `out` may be `first`.
        sycl::group_barrier(g);
        T initial = static_cast<T>(*first);
        sycl::group_barrier(g);
        if (g.leader())
            *out = initial;
        return sycl::joint_inclusive_scan(g, first + 1, last, out + 1, function, initial);
    }
}

} // namespace sycl

#endif
