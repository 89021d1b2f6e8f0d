// The maths functions. Those of <math.h> are its own, which the compiler binds for each device.
#ifndef FERRY_SYCL_REAL_FUNCTIONS_HPP
#define FERRY_SYCL_REAL_FUNCTIONS_HPP

#include <sycl/detail/builtin.hpp>

// From the functions for float and for double. Halves are computed as floats.
#define FERRY_REAL_1_(name, narrow, wide) \
    FERRY_SCALAR_ float name(float x) {   \
        return narrow(x);                 \
    }                                     \
    FERRY_SCALAR_ double name(double x) { \
        return wide(x);                   \
    }                                     \
    FERRY_SCALAR_ half name(half x) {     \
        return narrow(float(x));          \
    }                                     \
    FERRY_BUILTIN_1_(name, reals, sycl::name(x))
#define FERRY_REAL_2_(name, narrow, wide)           \
    FERRY_SCALAR_ float name(float x, float y) {    \
        return narrow(x, y);                        \
    }                                               \
    FERRY_SCALAR_ double name(double x, double y) { \
        return wide(x, y);                          \
    }                                               \
    FERRY_SCALAR_ half name(half x, half y) {       \
        return narrow(float(x), float(y));          \
    }                                               \
    FERRY_BUILTIN_2_(name, reals, sycl::name(x, y))
#define FERRY_REAL_BY_INT_(name, narrow, wide)                                                   \
    FERRY_SCALAR_ float name(float x, int n) {                                                   \
        return narrow(x, n);                                                                     \
    }                                                                                            \
    FERRY_SCALAR_ double name(double x, int n) {                                                 \
        return wide(x, n);                                                                       \
    }                                                                                            \
    FERRY_SCALAR_ half name(half x, int n) {                                                     \
        return narrow(float(x), n);                                                              \
    }                                                                                            \
    template <class A, class B, class T = FERRY_TAKEN_(reals, A),                                \
              detail::when<std::is_same_v<detail::whole_t<B>, detail::with_element_t<A, int>>> = \
                  0>                                                                             \
    FERRY_WHOLE_ name(A a, B b) FERRY_LANES_(FERRY_WHOLE_, FERRY_Y_, sycl::name(x, y))
#define FERRY_LIBM_1_(name) FERRY_REAL_1_(name, __builtin_##name##f, __builtin_##name)
#define FERRY_LIBM_2_(name) FERRY_REAL_2_(name, __builtin_##name##f, __builtin_##name)
#define FERRY_OWN_1_(name) FERRY_REAL_1_(name, detail::real::name, detail::real::name)
#define FERRY_OWN_2_(name) FERRY_REAL_2_(name, detail::real::name, detail::real::name)

// In a kernel, the compiler puts the device's own function of that name in place of each.
extern "C" inline float ferry_libm_rsqrtf(float x) {
    return 1 / __builtin_sqrtf(x);
}
extern "C" inline double ferry_libm_rsqrt(double x) {
    return 1 / __builtin_sqrt(x);
}

namespace sycl {

// clang-format off
FERRY_LIBM_1_(acos)   FERRY_LIBM_1_(acosh)  FERRY_LIBM_1_(asin)    FERRY_LIBM_1_(asinh)
FERRY_LIBM_1_(atan)   FERRY_LIBM_1_(atanh)  FERRY_LIBM_1_(cbrt)    FERRY_LIBM_1_(ceil)
FERRY_LIBM_1_(cos)    FERRY_LIBM_1_(cosh)   FERRY_LIBM_1_(erf)     FERRY_LIBM_1_(erfc)
FERRY_LIBM_1_(exp)    FERRY_LIBM_1_(exp2)   FERRY_LIBM_1_(exp10)   FERRY_LIBM_1_(expm1)
FERRY_LIBM_1_(fabs)   FERRY_LIBM_1_(floor)  FERRY_LIBM_1_(lgamma)  FERRY_LIBM_1_(log)
FERRY_LIBM_1_(log2)   FERRY_LIBM_1_(log10)  FERRY_LIBM_1_(log1p)   FERRY_LIBM_1_(logb)
FERRY_LIBM_1_(rint)   FERRY_LIBM_1_(round)  FERRY_LIBM_1_(sin)     FERRY_LIBM_1_(sinh)
FERRY_LIBM_1_(sqrt)   FERRY_LIBM_1_(tan)    FERRY_LIBM_1_(tanh)    FERRY_LIBM_1_(tgamma)
FERRY_LIBM_1_(trunc)
FERRY_LIBM_2_(atan2)  FERRY_LIBM_2_(fdim)   FERRY_LIBM_2_(fmax)    FERRY_LIBM_2_(fmin)
FERRY_LIBM_2_(fmod)   FERRY_LIBM_2_(hypot)  FERRY_LIBM_2_(pow)     FERRY_LIBM_2_(copysign)
FERRY_LIBM_2_(remainder)
FERRY_REAL_1_(rsqrt, ferry_libm_rsqrtf, ferry_libm_rsqrt)
FERRY_REAL_BY_INT_(ldexp, __builtin_ldexpf, __builtin_ldexp)
FERRY_SPREAD_(fmax, (A a, detail::element_t<A> b), (a, V(b)))
FERRY_SPREAD_(fmin, (A a, detail::element_t<A> b), (a, V(b)))
FERRY_SPREAD_(ldexp, (A a, int n), (a, detail::with_element_t<A, int>(n)))
    // clang-format on

    // For float and double. The special cases are those of OpenCL C's section on edge cases.
    namespace detail::real {

    template <class T> constexpr T pi = static_cast<T>(3.14159265358979323846L);
    template <class T> constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

    template <class T> T acospi(T x) {
        return sycl::acos(x) / pi<T>;
    }
    template <class T> T asinpi(T x) {
        return sycl::asin(x) / pi<T>;
    }
    template <class T> T atanpi(T x) {
        return sycl::atan(x) / pi<T>;
    }
    template <class T> T atan2pi(T y, T x) {
        return sycl::atan2(y, x) / pi<T>;
    }

    constexpr double taylor_factor(int power) {
        return power < 2 ? 1 : -taylor_factor(power - 2) / (power * (power - 1));
    }

    // The series of sine or cosine from this power on, divided by that power. It is good up to π/4.
    template <int Power, class T> T taylor_tail(T square) {
        constexpr auto factor = static_cast<T>(taylor_factor(Power));
        if constexpr (Power >= (sizeof(T) == 4 ? 9 : 16))
            return factor;
        else
            return factor + square * taylor_tail<Power + 2>(square);
    }

    // The reduction to the nearest quarter of a turn is exact.
    template <bool IsSine, class T> T sine_or_cosine_pi(T x) {
        T within_turn = x - 2 * sycl::rint(x / 2), quarters = sycl::rint(2 * within_turn);
        T angle = pi<T> * (within_turn - quarters / 2), square = angle * angle;
        T sine = angle + angle * square * taylor_tail<3>(square), cosine = taylor_tail<0>(square);
        if (sycl::fabs(quarters) == 1)
            return IsSine ? quarters * cosine : 0 - quarters * sine;
        return (quarters == 0 ? 1 : -1) * (IsSine ? sine : cosine);
    }
    template <class T> T sinpi(T x) {
        T sine = sine_or_cosine_pi<true>(x);
        return sine == 0 ? sycl::copysign(T(0), x) : sine;
    }
    template <class T> T cospi(T x) {
        return sine_or_cosine_pi<false>(x);
    }
    template <class T> T tanpi(T x) {
        return sinpi(x) / cospi(x);
    }

    template <class T> T maxmag(T x, T y) {
        return sycl::fabs(x) > sycl::fabs(y)   ? x
               : sycl::fabs(y) > sycl::fabs(x) ? y
                                               : sycl::fmax(x, y);
    }
    template <class T> T minmag(T x, T y) {
        return sycl::fabs(x) < sycl::fabs(y)   ? x
               : sycl::fabs(y) < sycl::fabs(x) ? y
                                               : sycl::fmin(x, y);
    }

    template <class T> T powr(T x, T y) {
        bool has_no_limit = y == 0 ? x == 0 || __builtin_isinf(x) : x == 1 && __builtin_isinf(y);
        return has_no_limit || !(x >= 0) || __builtin_isnan(y) ? not_a_number<T>
                                                               : sycl::pow(sycl::fabs(x), y);
    }

    // A float cannot hold every int, but it can hold both parts.
    template <class T> T pown(T x, int n) {
        int low = sizeof(T) == 4 && (n > 1 << 24 || n < -(1 << 24)) ? n % 256 : 0;
        T power = sycl::pow(x, static_cast<T>(n - low));
        return low ? power * sycl::pow(x, static_cast<T>(low)) : power;
    }

    // What rounding has taken from 1/n would be magnified by log(x), so it is given back.
    template <class T> T rootn(T x, int n) {
        if (n == 0 || (x < 0 && n % 2 == 0))
            return not_a_number<T>;
        T size = sycl::fabs(x), inverse = 1 / static_cast<T>(n), root = sycl::pow(size, inverse);
        T lost = __builtin_elementwise_fma(-inverse, static_cast<T>(n), T(1)) * inverse;
        if (size != 0 && __builtin_isfinite(size))
            root *= 1 + lost * sycl::log(size);
        return n % 2 ? sycl::copysign(root, x) : root;
    }

} // namespace detail::real

// clang-format off
FERRY_OWN_1_(acospi)   FERRY_OWN_1_(asinpi)  FERRY_OWN_1_(atanpi)  FERRY_OWN_2_(atan2pi)
FERRY_OWN_1_(cospi)    FERRY_OWN_1_(sinpi)   FERRY_OWN_1_(tanpi)
FERRY_OWN_2_(maxmag)   FERRY_OWN_2_(minmag)  FERRY_OWN_2_(powr)
FERRY_REAL_BY_INT_(pown, detail::real::pown, detail::real::pown)
FERRY_REAL_BY_INT_(rootn, detail::real::rootn, detail::real::rootn)

#define FERRY_FOR_TYPE_(T, Builtin, Bits)                                                    \
    FERRY_SCALAR_ T fma(T x, T y, T z) {                                                     \
        return __builtin_bit_cast(T, __builtin_elementwise_fma(__builtin_bit_cast(Builtin, x), \
            __builtin_bit_cast(Builtin, y), __builtin_bit_cast(Builtin, z)));                \
    }                                                                                        \
    FERRY_SCALAR_ T mad(T x, T y, T z) { return x * y + z; }                                 \
    FERRY_SCALAR_ T nan(Bits) { return std::numeric_limits<T>::quiet_NaN(); }
FERRY_FOR_TYPE_(float, float, std::uint32_t)
FERRY_FOR_TYPE_(double, double, std::uint64_t)
FERRY_FOR_TYPE_(half, _Float16, std::uint16_t)
FERRY_BUILTIN_3_(fma, reals, sycl::fma(x, y, z))
FERRY_BUILTIN_3_(mad, reals, sycl::mad(x, y, z))

FERRY_SCALAR_ double nan(unsigned long long) { return __builtin_nan(""); }
template <class A, class T = FERRY_TAKEN_(integers, A),
          class R = detail::with_element_t<A, decltype(sycl::nan(T()))>>
R nan(A a) FERRY_LANES_(R, , sycl::nan(x))

FERRY_SCALAR_ int ilogb(float x) { return __builtin_ilogbf(x); }
FERRY_SCALAR_ int ilogb(double x) { return __builtin_ilogb(x); }
FERRY_SCALAR_ int ilogb(half x) { return __builtin_ilogbf(x); }
template <class A, class T = FERRY_TAKEN_(reals, A), class R = detail::with_element_t<A, int>>
R ilogb(A a) FERRY_LANES_(R, , sycl::ilogb(x))

FERRY_SCALAR_ float nextafter(float x, float y) { return __builtin_nextafterf(x, y); }
FERRY_SCALAR_ double nextafter(double x, double y) { return __builtin_nextafter(x, y); }
FERRY_SCALAR_ half nextafter(half x, half y) {
    if (!(x < y || x > y))
        return x == y ? y : x + y;
    return x == 0 ? detail::neighbor(sycl::copysign(x, y), true)
                  : detail::neighbor(x, (x < y) == (x > 0));
}
FERRY_BUILTIN_2_(nextafter, reals, sycl::nextafter(x, y))
// clang-format on

} // namespace sycl

#undef FERRY_REAL_1_
#undef FERRY_REAL_2_
#undef FERRY_REAL_BY_INT_
#undef FERRY_LIBM_1_
#undef FERRY_LIBM_2_
#undef FERRY_OWN_1_
#undef FERRY_OWN_2_
#undef FERRY_FOR_TYPE_

#endif
