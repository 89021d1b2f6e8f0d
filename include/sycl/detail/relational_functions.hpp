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
    FERRY_EACH_LANE_(i, shape<A>::count)
    count += is_set(lane(a, i));
    return count;
}

template <class T> T select_bits(T x, T y, T z) {
    using bits = bits_t<T>;
    auto mask = sycl::bit_cast<bits>(z);
    return sycl::bit_cast<T>(
        static_cast<bits>((sycl::bit_cast<bits>(x) & ~mask) | (sycl::bit_cast<bits>(y) & mask)));
}

} // namespace detail

// clang-format off
#define FERRY_TEST_1_(name, builtin)                                                       \
    FERRY_SCALAR_ bool name(float x) { return builtin(x); }                                \
    FERRY_SCALAR_ bool name(double x) { return builtin(x); }                               \
    FERRY_SCALAR_ bool name(half x) { return builtin(__builtin_bit_cast(_Float16, x)); }   \
    template <class A, class T = FERRY_TAKEN_(reals, A)> detail::mask_t<A> name(A a)       \
        FERRY_LANES_(detail::mask_t<A>, , detail::shape<A>::yes * sycl::name(x))
#define FERRY_TEST_2_(name, ...)                                                           \
    FERRY_SCALAR_ bool name(float x, float y) { return __VA_ARGS__; }                      \
    FERRY_SCALAR_ bool name(double x, double y) { return __VA_ARGS__; }                    \
    FERRY_SCALAR_ bool name(half x, half y) { return sycl::name(float(x), float(y)); }     \
    template <class A, class B, class T = FERRY_TAKEN_(reals, A, B)>                       \
    detail::mask_t<A> name(A a, B b)                                                       \
        FERRY_LANES_(detail::mask_t<A>, FERRY_Y_, detail::shape<A>::yes * sycl::name(x, y))

FERRY_TEST_1_(isfinite, __builtin_isfinite)  FERRY_TEST_1_(isinf, __builtin_isinf)
FERRY_TEST_1_(isnormal, __builtin_isnormal)  FERRY_TEST_1_(isnan, __builtin_isnan)
FERRY_TEST_1_(signbit, __builtin_signbit)
FERRY_TEST_2_(isequal, x == y)               FERRY_TEST_2_(isnotequal, x != y)
FERRY_TEST_2_(isgreater, x > y)              FERRY_TEST_2_(isgreaterequal, x >= y)
FERRY_TEST_2_(isless, x < y)                 FERRY_TEST_2_(islessequal, x <= y)
FERRY_TEST_2_(islessgreater, __builtin_islessgreater(x, y))
FERRY_TEST_2_(isordered, !__builtin_isunordered(x, y))
FERRY_TEST_2_(isunordered, __builtin_isunordered(x, y))
#undef FERRY_TEST_1_
#undef FERRY_TEST_2_

FERRY_BUILTIN_3_(bitselect, any_number, detail::select_bits(x, y, z))

template <class A, class B, class C, class T = detail::taken_t<~detail::takes::scalars, A, B>,
          detail::when<std::is_integral_v<detail::element_t<C>> &&
                       std::is_same_v<detail::mask_t<A>, detail::mask_t<C>>> = 0>
FERRY_WHOLE_ select(A a, B b, C c) FERRY_LANES_(FERRY_WHOLE_, FERRY_YZ_, detail::is_set(z) ? y : x)
    // clang-format on

    template <class T, detail::when<detail::is_number_v<T>> = 0>
    T select(T a, T b, bool c) {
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
