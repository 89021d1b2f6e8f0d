// The relational functions.
#ifndef FERRY_SYCL_RELATIONAL_FUNCTIONS_HPP
#define FERRY_SYCL_RELATIONAL_FUNCTIONS_HPP

#include <sycl/detail/builtin.hpp>

namespace sycl {
namespace detail {

// A bool is true by its value, and an integer by its highest bit.
template <class T> bool is_set(T x) {
    if constexpr (std::is_same_v<T, bool>)
        return x;
    else
        return static_cast<signed_of_size_t<sizeof(T)>>(x) < 0;
}

// Of any() and all().
template <class A>
using verdict_t = std::enable_if_t<std::is_integral_v<element_t<A>>,
                                   std::conditional_t<shape<A>::yes == 1, bool, int>>;

template <class A> int count_set(const A &a) {
    int count = 0;
    FERRY_EACH_LANE_(i, shape<A>::count) {
        count += is_set(lane(a, i));
    }
    return count;
}

template <class T> bool is_normal(T x) {
    auto size = __builtin_elementwise_abs(static_cast<widened_t<T>>(x));
    return size >= std::numeric_limits<T>::min() && size <= std::numeric_limits<T>::max();
}

template <class T> T select_bits(T x, T y, T z) {
    using bits = bits_t<T>;
    auto mask = sycl::bit_cast<bits>(z);
    return sycl::bit_cast<T>(
        static_cast<bits>((sycl::bit_cast<bits>(x) & ~mask) | (sycl::bit_cast<bits>(y) & mask)));
}

} // namespace detail

// clang-format off
FERRY_BUILTIN_1_(isfinite, tests, __builtin_isfinite(x))
FERRY_BUILTIN_1_(isinf, tests, __builtin_isinf(x))
FERRY_BUILTIN_1_(isnan, tests, __builtin_isnan(x))
FERRY_BUILTIN_1_(isnormal, narrow_tests, detail::is_normal(x))
FERRY_BUILTIN_1_(signbit, tests, __builtin_signbit(x))
FERRY_BUILTIN_2_(isequal, tests, x == y)
FERRY_BUILTIN_2_(isnotequal, tests, x != y)
FERRY_BUILTIN_2_(isgreater, tests, x > y)
FERRY_BUILTIN_2_(isgreaterequal, tests, x >= y)
FERRY_BUILTIN_2_(isless, tests, x < y)
FERRY_BUILTIN_2_(islessequal, tests, x <= y)
FERRY_BUILTIN_2_(islessgreater, tests, __builtin_islessgreater(x, y))
FERRY_BUILTIN_2_(isordered, tests, !__builtin_isunordered(x, y))
FERRY_BUILTIN_2_(isunordered, tests, __builtin_isunordered(x, y))
FERRY_BUILTIN_3_(bitselect, numbers, detail::select_bits(x, y, z))
// clang-format on

template <
    class A, class B, class C,
    class V = typename detail::call<detail::takes::numbers | detail::takes::bfloats, A, B>::whole,
    detail::when<detail::shape<A>::is_row && std::is_integral_v<detail::element_t<C>> &&
                 std::is_same_v<detail::mask_t<A>, detail::mask_t<C>>> = 0>
V select(A a, B b, C c) {
    return detail::map_lanes<V>([](auto x, auto y, auto z) { return detail::is_set(z) ? y : x; }, a,
                                b, c);
}

template <class T, detail::when<detail::is_number_v<T>> = 0> T select(T a, T b, bool c) {
    return c ? b : a;
}

template <class A> detail::verdict_t<A> any(A a) {
    return detail::count_set(a) != 0;
}

template <class A> detail::verdict_t<A> all(A a) {
    return detail::count_set(a) == detail::shape<A>::count;
}

} // namespace sycl

#endif
