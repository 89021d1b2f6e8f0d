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

template <class T> bits_t<T> bits_of(T x) {
    return static_cast<bits_t<T>>(x);
}

// Arithmetic on the result wraps, and is not promoted to a signed type.
template <class T> auto wrapping(T x) {
    return bits_of(x) + 0U;
}

template <class T> T high_product(T x, T y) {
    return static_cast<T>(doubled_t<T>(x) * doubled_t<T>(y) >> width_v<T>);
}

template <class T> T mad_sat(T x, T y, T z) {
    auto sum = doubled_t<T>(x) * y + z;
    using limits = std::numeric_limits<T>;
    return sum > limits::max()   ? limits::max()
           : sum < limits::min() ? limits::min()
                                 : static_cast<T>(sum);
}

template <class T> T rotate_left(T x, unsigned count) {
    return static_cast<T>(wrapping(x) << count % width_v<T> | wrapping(x) >> -count % width_v<T>);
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
        return x < 0 ? static_cast<T>(-wrapping(x)) : x;
}

// SYCL defines this by its steps in T, so each is rounded to half. Only edges whose distance is
// beyond a half's range are widened.
template <class T> T smooth_step(T low, T high, T x) {
    if constexpr (is_narrow_v<T>)
        if (high - low > std::numeric_limits<T>::max())
            return smooth_step<float>(low, high, x);
    T t = lesser(greater((x - low) / (high - low), T(0)), T(1));
    return t * t * (3 - 2 * t);
}

} // namespace detail

// clang-format off
FERRY_BUILTIN_1_(clz, integers, __builtin_clzg(detail::bits_of(x), int(8 * sizeof x)))
FERRY_BUILTIN_1_(ctz, integers, __builtin_ctzg(detail::bits_of(x), int(8 * sizeof x)))
FERRY_BUILTIN_1_(popcount, integers, __builtin_popcountg(detail::bits_of(x)))
FERRY_BUILTIN_2_(abs_diff, integers,
                 detail::wrapping(x < y ? y : x) - detail::wrapping(x < y ? x : y))
FERRY_BUILTIN_2_(add_sat, integers, __builtin_elementwise_add_sat(x, y))
FERRY_BUILTIN_2_(sub_sat, integers, __builtin_elementwise_sub_sat(x, y))
FERRY_BUILTIN_2_(hadd, integers, (x & y) + ((x ^ y) >> 1))
FERRY_BUILTIN_2_(rhadd, integers, (x | y) - ((x ^ y) >> 1))
FERRY_BUILTIN_2_(rotate, integers, detail::rotate_left(x, unsigned(y)))
FERRY_BUILTIN_2_(mul_hi, integers, detail::high_product(x, y))
FERRY_BUILTIN_2_(mul24, integers, detail::wrapping(x) * detail::wrapping(y))
FERRY_BUILTIN_3_(mad24, integers,
                 detail::wrapping(x) * detail::wrapping(y) + detail::wrapping(z))
FERRY_BUILTIN_3_(mad_hi, integers,
                 detail::wrapping(detail::high_product(x, y)) + detail::wrapping(z))
FERRY_BUILTIN_3_(mad_sat, integers, detail::mad_sat(x, y, z))

FERRY_BUILTIN_1_(abs, spread_numbers, detail::magnitude(x))
FERRY_BUILTIN_2_(max, spread_numbers, detail::greater(x, y))
FERRY_BUILTIN_2_(min, spread_numbers, detail::lesser(x, y))
FERRY_BUILTIN_3_(clamp, spread_numbers, detail::lesser(detail::greater(x, y), z))
FERRY_BUILTIN_1_(degrees, common, x * decltype(x)(57.295779513082320877))
FERRY_BUILTIN_1_(radians, common, x * decltype(x)(0.017453292519943295769))
FERRY_BUILTIN_1_(sign, common, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)
FERRY_BUILTIN_2_(step, common, y < x ? 0.0F : 1.0F)
FERRY_BUILTIN_3_(mix, spread_common, x + (y - x) * z)
FERRY_BUILTIN_3_(smoothstep, reals, detail::smooth_step(x, y, z))
// clang-format on

template <class A, class V = detail::lanewise::row_t<A>> V step(detail::element_t<A> edge, A a) {
    return sycl::step(V(edge), a);
}
template <class A, class V = detail::lanewise::row_t<A>>
V smoothstep(detail::element_t<A> low, detail::element_t<A> high, A a) {
    return sycl::smoothstep(V(low), V(high), a);
}

template <
    class A, class B, class T = typename detail::call<detail::takes::integers, A>::element,
    detail::when<sizeof(T) < 8 && std::is_same_v<detail::whole_t<B>,
                                                 detail::with_element_t<A, detail::bits_t<T>>>> = 0,
    class Result = detail::with_element_t<A, detail::doubled_t<T>>>
Result upsample(A high, B low) {
    return detail::map_lanes<Result>(
        [](T x, std::uint64_t y) {
            return static_cast<std::uint64_t>(x) << detail::width_v<T> | y;
        },
        high, low);
}

} // namespace sycl

#endif
