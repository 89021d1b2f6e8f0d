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

template <class Pointer>
using pointee_t = std::remove_reference_t<decltype(*std::declval<Pointer>())>;

// The second result's type decides, as it would among overloads for the three reals.
template <class Pointer, class A>
using like_pointee_t = std::enable_if_t<(kind_v<pointee_t<Pointer>> & takes::reals) != 0 &&
                                            std::is_convertible_v<A, pointee_t<Pointer>>,
                                        pointee_t<Pointer>>;
template <class Pointer, class... A>
using beside_int_t = std::enable_if_t<std::is_same_v<pointee_t<Pointer>, int>,
                                      typename call<takes::maths, element_t<A>...>::whole>;

// V, if the pointer is to such a row, or with HasInts, to one of ints.
template <bool HasInts, class Pointer, class V>
using rows_t = std::enable_if_t<
    shape<V>::is_row &&
        std::is_same_v<pointee_t<Pointer>, std::conditional_t<HasInts, with_element_t<V, int>, V>>,
    V>;

// The arguments are copies, as a swizzle may view what is stored to.
template <class Second, class F, class V, class... More>
V map_paired(Second &second, F compute, V first, More... more) {
    FERRY_EACH_LANE_(i, shape<V>::count) {
        first[i] = compute(first[i], more[i]..., second[i]);
    }
    return first;
}

} // namespace detail::real

#define FERRY_PAIRED_(name, Scalar, has_ints)                                                 \
    template <class Pointer, class A, class T = detail::real::Scalar<Pointer, A>>             \
    T name(A x, Pointer second) {                                                             \
        return detail::real::name<T>(x, *second);                                             \
    }                                                                                         \
    template <class A, class Pointer,                                                         \
              class V = detail::real::rows_t<                                                 \
                  has_ints, Pointer, typename detail::call<detail::takes::reals, A>::whole>,  \
              class = void>                                                                   \
    V name(A a, Pointer second) {                                                             \
        return detail::real::map_paired(                                                      \
            *second, [](auto x, auto &other) { return detail::real::name(x, other); }, V(a)); \
    }
FERRY_PAIRED_(fract, like_pointee_t, false)
FERRY_PAIRED_(modf, like_pointee_t, false)
FERRY_PAIRED_(sincos, like_pointee_t, false)
FERRY_PAIRED_(frexp, beside_int_t, true)
FERRY_PAIRED_(lgamma_r, beside_int_t, true)
#undef FERRY_PAIRED_

template <class Pointer, class A, class B, class T = detail::real::beside_int_t<Pointer, A, B>>
T remquo(A x, B y, Pointer quotient) {
    return detail::real::remquo<T>(x, y, *quotient);
}
template <class A, class B, class Pointer,
          class V = detail::real::rows_t<true, Pointer,
                                         typename detail::call<detail::takes::reals, A, B>::whole>,
          class = void>
V remquo(A a, B b, Pointer quotient) {
    return detail::real::map_paired(
        *quotient, [](auto x, auto y, int &bits) { return detail::real::remquo(x, y, bits); }, V(a),
        V(b));
}

} // namespace sycl

#endif
