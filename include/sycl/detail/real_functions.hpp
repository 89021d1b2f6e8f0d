// The maths functions. Those of <math.h> are its own, which the compiler binds for each device.
#ifndef FERRY_SYCL_REAL_FUNCTIONS_HPP
#define FERRY_SYCL_REAL_FUNCTIONS_HPP

#include <sycl/detail/builtin.hpp>

// In a kernel, the compiler puts the device's own function of that name in place of each.
extern "C" inline float ferry_libm_rsqrtf(float x) {
    return 1 / __builtin_sqrtf(x);
}
extern "C" inline double ferry_libm_rsqrt(double x) {
    return 1 / __builtin_sqrt(x);
}

namespace sycl {

#define FERRY_LIBM_1_(name) FERRY_BUILTIN_1_(name, maths, FERRY_LIBM_(name, x))
#define FERRY_LIBM_2_(name) FERRY_BUILTIN_2_(name, maths, FERRY_LIBM_(name, x, y))

// clang-format off
FERRY_LIBM_1_(acos)   FERRY_LIBM_1_(acosh)  FERRY_LIBM_1_(asin)    FERRY_LIBM_1_(asinh)
FERRY_LIBM_1_(atan)   FERRY_LIBM_1_(atanh)  FERRY_LIBM_1_(cbrt)    FERRY_LIBM_1_(ceil)
FERRY_LIBM_1_(cos)    FERRY_LIBM_1_(cosh)   FERRY_LIBM_1_(erf)     FERRY_LIBM_1_(erfc)
FERRY_LIBM_1_(exp)    FERRY_LIBM_1_(exp2)   FERRY_LIBM_1_(exp10)   FERRY_LIBM_1_(expm1)
FERRY_LIBM_1_(trunc)  FERRY_LIBM_1_(floor)  FERRY_LIBM_1_(lgamma)  FERRY_LIBM_1_(log)
FERRY_LIBM_1_(log2)   FERRY_LIBM_1_(log10)  FERRY_LIBM_1_(log1p)   FERRY_LIBM_1_(logb)
FERRY_LIBM_1_(rint)   FERRY_LIBM_1_(round)  FERRY_LIBM_1_(sin)     FERRY_LIBM_1_(sinh)
FERRY_LIBM_1_(sqrt)   FERRY_LIBM_1_(tan)    FERRY_LIBM_1_(tanh)    FERRY_LIBM_1_(tgamma)
FERRY_LIBM_2_(atan2)  FERRY_LIBM_2_(fdim)   FERRY_LIBM_2_(copysign)
FERRY_LIBM_2_(fmod)   FERRY_LIBM_2_(hypot)  FERRY_LIBM_2_(pow)     FERRY_LIBM_2_(remainder)
FERRY_BUILTIN_1_(fabs, maths, __builtin_elementwise_abs(x))
FERRY_BUILTIN_2_(fmax, spread_maths, FERRY_LIBM_(fmax, x, y))
FERRY_BUILTIN_2_(fmin, spread_maths, FERRY_LIBM_(fmin, x, y))
FERRY_BUILTIN_1_(rsqrt, maths,
                 __builtin_choose_expr(sizeof x == 4, ferry_libm_rsqrtf, ferry_libm_rsqrt)(x))
    // clang-format on

    // For float and double. The special cases are those of OpenCL C's section on edge cases.
    namespace detail::real {

    template <class T> constexpr T pi = static_cast<T>(3.14159265358979323846L);
    template <class T> constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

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

    // Neither of these can go by way of float.
    template <class T> T fma(T x, T y, T z) {
        using native = std::conditional_t<std::is_same_v<T, half>, _Float16, T>;
        return sycl::bit_cast<T>(__builtin_elementwise_fma(
            sycl::bit_cast<native>(x), sycl::bit_cast<native>(y), sycl::bit_cast<native>(z)));
    }
    template <class T> T nextafter(T x, T y) {
        if (!(x < y || x > y))
            return x == y ? y : x + y;
        return x == 0 ? detail::neighbor(sycl::copysign(x, y), true)
                      : detail::neighbor(x, (x < y) == (x > 0));
    }

    // The real that nan() gives for a code.
    float of_code(std::uint32_t);
    double of_code(unsigned long);
    double of_code(unsigned long long);
    half of_code(std::uint16_t);

    // The result for a real and an int, or for rows of them.
    template <class A, class N, class V = typename call<takes::maths, A>::whole>
    using by_int_t = std::enable_if_t<
        std::is_same_v<whole_t<N>, with_element_t<V, int>> || std::is_convertible_v<N, int>, V>;

} // namespace detail::real

#define FERRY_PI_ detail::real::pi<decltype(x)>
#define FERRY_BY_INT_(name, ...)                                                                  \
    template <class A, class N, class V = detail::real::by_int_t<A, N>> V name(A a, N exponent) { \
        return detail::map_lanes<V>(                                                              \
            [](detail::widened_t<detail::element_t<V>> x, int n) { return __VA_ARGS__; },         \
            static_cast<V>(a), exponent);                                                         \
    }

// clang-format off
FERRY_BUILTIN_1_(acospi, maths, sycl::acos(x) / FERRY_PI_)
FERRY_BUILTIN_1_(asinpi, maths, sycl::asin(x) / FERRY_PI_)
FERRY_BUILTIN_1_(atanpi, maths, sycl::atan(x) / FERRY_PI_)
FERRY_BUILTIN_2_(atan2pi, maths, sycl::atan2(x, y) / FERRY_PI_)
FERRY_BUILTIN_1_(sinpi, maths, detail::real::sinpi(x))
FERRY_BUILTIN_1_(cospi, maths, detail::real::sine_or_cosine_pi<false>(x))
FERRY_BUILTIN_1_(tanpi, maths, sycl::sinpi(x) / sycl::cospi(x))
FERRY_BUILTIN_2_(maxmag, maths, detail::real::maxmag(x, y))
FERRY_BUILTIN_2_(minmag, maths, detail::real::minmag(x, y))
FERRY_BUILTIN_2_(powr, maths, detail::real::powr(x, y))
FERRY_BUILTIN_2_(nextafter, narrow_maths, detail::real::nextafter(x, y))
FERRY_BUILTIN_3_(fma, narrow_maths, detail::real::fma(x, y, z))
FERRY_BUILTIN_3_(mad, narrow_maths, x * y + z)
FERRY_BY_INT_(ldexp, FERRY_LIBM_(ldexp, x, n))
FERRY_BY_INT_(pown, detail::real::pown(x, n))
FERRY_BY_INT_(rootn, detail::real::rootn(x, n))
// clang-format on

template <class A, class V = typename detail::call<detail::takes::maths, A>::whole>
detail::with_element_t<V, int> ilogb(A a) {
    return detail::map_lanes<detail::with_element_t<V, int>>(
        [](detail::widened_t<detail::element_t<V>> x) { return FERRY_LIBM_(ilogb, x); },
        static_cast<V>(a));
}

template <class A, class T = decltype(detail::real::of_code(std::declval<detail::element_t<A>>()))>
detail::with_element_t<A, T> nan(A) {
    return detail::with_element_t<A, T>(std::numeric_limits<T>::quiet_NaN());
}

#undef FERRY_LIBM_1_
#undef FERRY_LIBM_2_
#undef FERRY_PI_
#undef FERRY_BY_INT_

} // namespace sycl

#endif
