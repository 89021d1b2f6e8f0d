// The maths functions that store a second result through a pointer or a multi_ptr.
#ifndef FERRY_SYCL_PAIRED_FUNCTIONS_HPP
#define FERRY_SYCL_PAIRED_FUNCTIONS_HPP

#include <sycl/detail/real_functions.hpp>

namespace sycl {
namespace detail::real {

template <class T> T fract(T x, T &whole) {
    constexpr T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
    whole = sycl::floor(x);
    if (x == 0 || __builtin_isinf(widened_t<T>(x)))
        return sycl::copysign(T(0), x);
    return x - whole > below_one ? below_one : x - whole;
}

template <class T> T modf(T x, T &whole) {
    whole = sycl::trunc(x);
    return sycl::copysign(x == whole ? T(0) : x - whole, x);
}

template <class T> T frexp(T x, int &exponent) {
    if constexpr (sizeof(T) == 8)
        return __builtin_frexp(x, &exponent);
    else
        return __builtin_frexpf(x, &exponent);
}

template <class T> T sincos(T x, T &cosine) {
    widened_t<T> results[2];
    if constexpr (sizeof(T) == 8)
        __builtin_sincos(x, results, results + 1);
    else
        __builtin_sincosf(x, results, results + 1);
    cosine = results[1];
    return results[0];
}

template <class T> T lgamma_r(T x, int &sign) {
    widened_t<T> wide = x, below = sycl::floor(wide);
    bool is_negative = wide < 0 && wide != below && below != 2 * sycl::floor(below / 2);
    sign = is_negative || (wide == 0 && __builtin_signbit(wide)) ? -1 : 1;
    return sycl::lgamma(x);
}

// OpenCL promises seven bits of the quotient, and C only three.
template <class T> T remquo(T x, T y, int &quotient) {
    widened_t<T> divisor = sycl::fabs(y), size = sycl::fabs(x);
    auto reduced = sycl::fmod(size, 128 * divisor), rest = sycl::remainder(reduced, divisor);
    auto times = sycl::rint(reduced / divisor - rest / divisor);
    int bits = times > 0 ? static_cast<int>(times) % 128 : 0;
    quotient = (x < 0) != (y < 0) ? -bits : bits;
    return __builtin_signbit(widened_t<T>(x)) ? -rest : rest;
}

} // namespace detail::real

namespace detail {
template <class Pointer, class To>
using when_points_to = when<std::is_same_v<decltype(*std::declval<Pointer>()), To &>>;
} // namespace detail

// clang-format off
#define FERRY_PAIRED_SCALAR_(name, Real, Second)                                           \
    template <class Pointer, class T = Real, detail::when_points_to<Pointer, Second> = 0>  \
    Real name(Real x, Pointer second) { return detail::real::name<T>(x, *second); }
#define FERRY_PAIRED_(name, Second)                                                        \
    FERRY_PAIRED_SCALAR_(name, float, Second)                                              \
    FERRY_PAIRED_SCALAR_(name, double, Second)                                             \
    FERRY_PAIRED_SCALAR_(name, half, Second)                                               \
    template <class A, class Pointer, class T = FERRY_TAKEN_(reals, A),                    \
              detail::when_points_to<Pointer, detail::with_element_t<A, Second>> = 0>      \
    FERRY_WHOLE_ name(A given, Pointer second) {                                           \
        FERRY_WHOLE_ a = given; /* a swizzle may view what is stored to */                 \
        FERRY_LANES_(FERRY_WHOLE_, , detail::real::name(x, (*second)[i]))                  \
    }
FERRY_PAIRED_(fract, T)    FERRY_PAIRED_(modf, T)        FERRY_PAIRED_(sincos, T)
FERRY_PAIRED_(frexp, int)  FERRY_PAIRED_(lgamma_r, int)

#define FERRY_REMQUO_(T)                                               \
    template <class Pointer, detail::when_points_to<Pointer, int> = 0> \
    T remquo(T x, T y, Pointer quotient) { return detail::real::remquo(x, y, *quotient); }
FERRY_REMQUO_(float)  FERRY_REMQUO_(double)  FERRY_REMQUO_(half)
template <class A, class B, class Pointer, class T = FERRY_TAKEN_(reals, A, B),
          detail::when_points_to<Pointer, detail::with_element_t<A, int>> = 0>
FERRY_WHOLE_ remquo(A a, B b, Pointer quotient)
    FERRY_LANES_(FERRY_WHOLE_, FERRY_Y_, detail::real::remquo(x, y, (*quotient)[i]))
// clang-format on

#undef FERRY_PAIRED_SCALAR_
#undef FERRY_PAIRED_
#undef FERRY_REMQUO_

} // namespace sycl

#endif
