// sycl::native and sycl::half_precision.
#ifndef FERRY_SYCL_NATIVE_FUNCTIONS_HPP
#define FERRY_SYCL_NATIVE_FUNCTIONS_HPP

#include <sycl/detail/real_functions.hpp>

// Where a device has approximations, a function whose name begins with ferry_native_ is compiled
// at the fast level, unless the portable one was asked for.
// clang-format off
#define FERRY_NATIVE_1_(name, ...)                                                        \
    extern "C" inline float ferry_native_##name(float x) { return __VA_ARGS__; }          \
    FERRY_BUILTIN_1_(name, float_maths, ferry_native_##name(x))
#define FERRY_NATIVE_2_(name, ...)                                                        \
    extern "C" inline float ferry_native_##name(float x, float y) { return __VA_ARGS__; } \
    FERRY_BUILTIN_2_(name, float_maths, ferry_native_##name(x, y))
#define FERRY_NATIVE_LIBM_(name) FERRY_NATIVE_1_(name, __builtin_##name##f(x))

namespace sycl::native {
FERRY_NATIVE_LIBM_(cos)   FERRY_NATIVE_LIBM_(sin)   FERRY_NATIVE_LIBM_(tan)
FERRY_NATIVE_LIBM_(exp)   FERRY_NATIVE_LIBM_(exp2)  FERRY_NATIVE_LIBM_(exp10)
FERRY_NATIVE_LIBM_(log)   FERRY_NATIVE_LIBM_(log2)  FERRY_NATIVE_LIBM_(log10)
FERRY_NATIVE_LIBM_(sqrt)
FERRY_NATIVE_1_(rsqrt, 1 / __builtin_sqrtf(x))
FERRY_NATIVE_1_(recip, 1 / x)
FERRY_NATIVE_2_(divide, x / y)
FERRY_NATIVE_2_(powr, __builtin_exp2f(y * __builtin_log2f(x)))
} // namespace sycl::native
// clang-format on

#undef FERRY_NATIVE_1_
#undef FERRY_NATIVE_2_
#undef FERRY_NATIVE_LIBM_

// Near their zeros, the hardware's sines and logarithms miss even this limit of 8192 ulp.
namespace sycl::half_precision {
using native::divide, native::exp, native::exp10, native::exp2, native::recip, native::rsqrt,
    native::sqrt;
using sycl::cos, sycl::log, sycl::log10, sycl::log2, sycl::powr, sycl::sin, sycl::tan;
} // namespace sycl::half_precision

#endif
