// The integer functions and the common ones, some of which take integers and reals alike.
#ifndef FERRY_SYCL_INTEGER_FUNCTIONS_HPP
#define FERRY_SYCL_INTEGER_FUNCTIONS_HPP

#include <sycl/detail/real_functions.hpp>

namespace sycl {
namespace detail {

template <class T> constexpr int width_v = 8 * sizeof(T);

// The integer of twice the width.
template <class T, bool = sizeof(T) == 8> struct doubled {
    using with_sign = signed_of_size_t<2 * sizeof(T)>;
    using type = std::conditional_t<std::is_signed_v<T>, with_sign, bits_t<with_sign>>;
};
template <class T> struct doubled<T, true> {
    using type = std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>;
};
template <class T> using doubled_t = typename doubled<T>::type;

// Arithmetic in this type wraps, and is not promoted to a signed one.
template <class T> using wrapping_t = decltype(bits_t<T>() + 0U);

template <class T> T high_product(T x, T y) {
    return static_cast<T>(doubled_t<T>(x) * doubled_t<T>(y) >> width_v<T>);
}

template <class T> T saturate(doubled_t<T> x) {
    using limits = std::numeric_limits<T>;
    return x > limits::max()   ? limits::max()
           : x < limits::min() ? limits::min()
                               : static_cast<T>(x);
}

template <class T> T rotate_left(bits_t<T> x, unsigned count) {
    return static_cast<T>(wrapping_t<T>(x) << count % width_v<T> | x >> -count % width_v<T>);
}

template <class T> T lesser(T x, T y) {
    if constexpr (is_real_v<T>)
        return sycl::fmin(x, y);
    else
        return y < x ? y : x;
}
template <class T> T greater(T x, T y) {
    if constexpr (is_real_v<T>)
        return sycl::fmax(x, y);
    else
        return x < y ? y : x;
}
template <class T> T magnitude(T x) {
    if constexpr (is_real_v<T>)
        return sycl::fabs(x);
    else
        return x < 0 ? static_cast<T>(-wrapping_t<T>(x)) : x;
}

template <class T> T smooth_step(T low, T high, T x) {
    T t = lesser(greater((x - low) / (high - low), T(0)), T(1));
    return t * t * (3 - 2 * t);
}

} // namespace detail

// clang-format off
#define FERRY_BITS_(x) static_cast<detail::bits_t<T>>(x)
#define FERRY_WRAP_(x) static_cast<detail::wrapping_t<T>>(x)
#define FERRY_WIDE_(x) static_cast<detail::widened_t<T>>(x)
FERRY_BUILTIN_1_(clz, any_integer, __builtin_clzg(FERRY_BITS_(x), detail::width_v<T>))
FERRY_BUILTIN_1_(ctz, any_integer, __builtin_ctzg(FERRY_BITS_(x), detail::width_v<T>))
FERRY_BUILTIN_1_(popcount, any_integer, __builtin_popcountg(FERRY_BITS_(x)))
FERRY_BUILTIN_2_(abs_diff, any_integer, FERRY_WRAP_(x < y ? y : x) - FERRY_WRAP_(x < y ? x : y))
FERRY_BUILTIN_2_(add_sat, any_integer, __builtin_elementwise_add_sat(x, y))
FERRY_BUILTIN_2_(sub_sat, any_integer, __builtin_elementwise_sub_sat(x, y))
FERRY_BUILTIN_2_(hadd, any_integer, (x & y) + ((x ^ y) >> 1))
FERRY_BUILTIN_2_(rhadd, any_integer, (x | y) - ((x ^ y) >> 1))
FERRY_BUILTIN_2_(rotate, any_integer, detail::rotate_left<T>(FERRY_BITS_(x), unsigned(y)))
FERRY_BUILTIN_2_(mul_hi, any_integer, detail::high_product(x, y))
FERRY_BUILTIN_2_(mul24, any_integer, FERRY_WRAP_(x) * FERRY_WRAP_(y))
FERRY_BUILTIN_3_(mad24, any_integer, FERRY_WRAP_(x) * FERRY_WRAP_(y) + FERRY_WRAP_(z))
FERRY_BUILTIN_3_(mad_hi, any_integer, FERRY_WRAP_(detail::high_product(x, y)) + FERRY_WRAP_(z))
FERRY_BUILTIN_3_(mad_sat, any_integer, detail::saturate<T>(detail::doubled_t<T>(x) * y + z))

template <class A, class B, class T = FERRY_TAKEN_(any_integer, A),
          detail::when<sizeof(T) < 8 && std::is_same_v<detail::whole_t<B>,
                                            detail::with_element_t<A, detail::bits_t<T>>>> = 0,
          class R = detail::with_element_t<A, detail::doubled_t<T>>>
R upsample(A a, B b) FERRY_LANES_(R, FERRY_Y_, std::uint64_t(x) << detail::width_v<T> | y)

FERRY_BUILTIN_1_(abs, any_number, detail::magnitude(x))
FERRY_BUILTIN_2_(max, any_number, detail::greater(x, y))
FERRY_BUILTIN_2_(min, any_number, detail::lesser(x, y))
FERRY_BUILTIN_3_(clamp, any_number, detail::lesser(detail::greater(x, y), z))
FERRY_BUILTIN_1_(degrees, any_real, x * FERRY_WIDE_(57.295779513082320877))
FERRY_BUILTIN_1_(radians, any_real, x * FERRY_WIDE_(0.017453292519943295769))
FERRY_BUILTIN_1_(sign, any_real, x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0))
FERRY_BUILTIN_2_(step, any_real, y < x ? 0 : 1)
FERRY_BUILTIN_3_(mix, any_real, x + (FERRY_WIDE_(y) - x) * z)
FERRY_BUILTIN_3_(smoothstep, any_real, detail::smooth_step<detail::widened_t<T>>(x, y, z))
#undef FERRY_BITS_
#undef FERRY_WRAP_
#undef FERRY_WIDE_

#define FERRY_ONE_ detail::element_t<A>
FERRY_SPREAD_(max, (A a, FERRY_ONE_ b), (a, V(b)))
FERRY_SPREAD_(min, (A a, FERRY_ONE_ b), (a, V(b)))
FERRY_SPREAD_(clamp, (A a, FERRY_ONE_ low, FERRY_ONE_ high), (a, V(low), V(high)))
FERRY_SPREAD_(step, (FERRY_ONE_ edge, A a), (V(edge), a))
FERRY_SPREAD_(smoothstep, (FERRY_ONE_ low, FERRY_ONE_ high, A a), (V(low), V(high), a))
template <class A, class B, class = FERRY_TAKEN_(reals, A, B)>
FERRY_WHOLE_ mix(A a, B b, FERRY_ONE_ share) { return sycl::mix(a, b, FERRY_WHOLE_(share)); }
#undef FERRY_ONE_
// clang-format on

} // namespace sycl

#endif
