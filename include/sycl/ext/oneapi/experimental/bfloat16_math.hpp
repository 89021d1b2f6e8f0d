// The maths functions for bfloat16 and its vecs and marrays. They are computed in float.
#ifndef FERRY_SYCL_EXT_ONEAPI_BFLOAT16_MATH_HPP
#define FERRY_SYCL_EXT_ONEAPI_BFLOAT16_MATH_HPP

#include <sycl/detail/real_functions.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

#define SYCL_EXT_ONEAPI_BFLOAT16_MATH_FUNCTIONS 1

namespace sycl::ext::oneapi::experimental {

// clang-format off
#define FERRY_AS_FLOAT_(name) FERRY_BUILTIN_1_(name, any_bfloat, sycl::name(float(x)))
FERRY_AS_FLOAT_(ceil)  FERRY_AS_FLOAT_(floor)  FERRY_AS_FLOAT_(rint)   FERRY_AS_FLOAT_(trunc)
FERRY_AS_FLOAT_(cos)   FERRY_AS_FLOAT_(sin)    FERRY_AS_FLOAT_(sqrt)   FERRY_AS_FLOAT_(rsqrt)
FERRY_AS_FLOAT_(exp)   FERRY_AS_FLOAT_(exp2)   FERRY_AS_FLOAT_(exp10)  FERRY_AS_FLOAT_(fabs)
FERRY_AS_FLOAT_(log)   FERRY_AS_FLOAT_(log2)   FERRY_AS_FLOAT_(log10)  FERRY_AS_FLOAT_(tanh)
#undef FERRY_AS_FLOAT_
FERRY_BUILTIN_2_(fmax, any_bfloat, sycl::fmax(float(x), float(y)))
FERRY_BUILTIN_2_(fmin, any_bfloat, sycl::fmin(float(x), float(y)))
FERRY_BUILTIN_3_(fma, any_bfloat, sycl::fma(float(x), float(y), float(z)))

template <class A, class T = FERRY_TAKEN_(any_bfloat, A), class R = sycl::detail::mask_t<A>>
R isnan(A a) FERRY_LANES_(R, , sycl::detail::shape<A>::yes * __builtin_isnan(float(x)))
// clang-format on

} // namespace sycl::ext::oneapi::experimental

#endif
