// The functions that CUDA adds to the C library's maths, and its approximations.
#ifndef FERRY_CUDA_DETAIL_EXTRA_MATH_H
#define FERRY_CUDA_DETAIL_EXTRA_MATH_H

#include "special_functions.h"

// The compiler puts a vendor's function in the place of ferry_libm_NAME(), where there is one.
#define FERRY_STAND_IN_(sides, real, name, own, parameters, arguments) \
    FERRY_OPERATION_ sides real ferry_libm_##name parameters {         \
        return ferry_detail::own arguments;                            \
    }                                                                  \
    FERRY_NAME_(sides, real, name, name, parameters, arguments)
#define FERRY_NAME_(sides, real, name, stand_in, parameters, arguments) \
    FERRY_YIELDING_ sides FERRY_LEAN_ real name parameters {            \
        return ferry_libm_##stand_in arguments;                         \
    }
#define FERRY_EXTRA_(sides, name, own, list, arguments)                 \
    FERRY_STAND_IN_(sides, float, name##f, own, list(float), arguments) \
    FERRY_STAND_IN_(sides, double, name, own, list(double), arguments)  \
    FERRY_NAME_(sides, float, name, name##f, list(float), arguments)
#define FERRY_X_(real) (real x)
#define FERRY_XY_(real) (real x, real y)
#define FERRY_XYZ_(real) (real x, real y, real z)
#define FERRY_XYZW_(real) (real x, real y, real z, real w)
#define FERRY_NX_(real) (int n, real x)
#define FERRY_UNARY_(name, own) FERRY_EXTRA_(__host__ __device__, name, own, FERRY_X_, (x))

// clang-format off
FERRY_UNARY_(rsqrt, inverse_root)          FERRY_UNARY_(rcbrt, inverse_cube_root)
FERRY_UNARY_(sinpi, sine_of_half_turns)    FERRY_UNARY_(cospi, cosine_of_half_turns)
FERRY_UNARY_(erfinv, inverse_erf)          FERRY_UNARY_(erfcinv, inverse_erfc)
FERRY_UNARY_(normcdf, normal_distribution) FERRY_UNARY_(normcdfinv, normal_quantile)
FERRY_UNARY_(erfcx, scaled_erfc)
FERRY_EXTRA_(__device__, rhypot, inverse_length, FERRY_XY_, (x, y))
FERRY_EXTRA_(__device__, norm3d, length, FERRY_XYZ_, (x, y, z))
FERRY_EXTRA_(__device__, rnorm3d, inverse_length, FERRY_XYZ_, (x, y, z))
FERRY_EXTRA_(__device__, norm4d, length, FERRY_XYZW_, (x, y, z, w))
FERRY_EXTRA_(__device__, rnorm4d, inverse_length, FERRY_XYZW_, (x, y, z, w))
FERRY_EXTRA_(__device__, j0, bessel_j_of_order<0>, FERRY_X_, (x))
FERRY_EXTRA_(__device__, j1, bessel_j_of_order<1>, FERRY_X_, (x))
FERRY_EXTRA_(__device__, jn, bessel_j, FERRY_NX_, (n, x))
FERRY_EXTRA_(__device__, y0, bessel_y_of_order<0>, FERRY_X_, (x))
FERRY_EXTRA_(__device__, y1, bessel_y_of_order<1>, FERRY_X_, (x))
FERRY_EXTRA_(__device__, yn, bessel_y, FERRY_NX_, (n, x))
FERRY_EXTRA_(__device__, cyl_bessel_i0, bessel_i_of_order<0>, FERRY_X_, (x))
FERRY_EXTRA_(__device__, cyl_bessel_i1, bessel_i_of_order<1>, FERRY_X_, (x))

#undef FERRY_STAND_IN_
#undef FERRY_NAME_
#undef FERRY_EXTRA_
#undef FERRY_X_
#undef FERRY_XY_
#undef FERRY_XYZ_
#undef FERRY_XYZW_
#undef FERRY_NX_
#undef FERRY_UNARY_

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_SINCOSPI_(name, real)                                         \
    FERRY_YIELDING_ FERRY_BOTH_ void name(real x, real *sine, real *cosine) { \
        *sine = sinpi(x);                                                   \
        *cosine = cospi(x);                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_SINCOSPI_(sincospif, float) FERRY_SINCOSPI_(sincospi, float) FERRY_SINCOSPI_(sincospi, double)
#undef FERRY_SINCOSPI_

FERRY_YIELDING_ FERRY_DEVICE_ float normf(int count, const float *p) { return ferry_detail::length_of(count, p); }
FERRY_YIELDING_ FERRY_DEVICE_ double norm(int count, const double *p) { return ferry_detail::length_of(count, p); }
FERRY_YIELDING_ FERRY_DEVICE_ float rnormf(int count, const float *p) { return 1 / normf(count, p); }
FERRY_YIELDING_ FERRY_DEVICE_ double rnorm(int count, const double *p) { return 1 / norm(count, p); }
FERRY_YIELDING_ FERRY_DEVICE_ float fdividef(float x, float y) { return x / y; }

// These have the fast level of maths on a device with approximate instructions.
#define FERRY_APPROXIMATE_(name) \
    FERRY_OPERATION_ __device__ float ferry_op_approximate_##name##_(float x) { return __builtin_##name##f(x); }
FERRY_APPROXIMATE_(exp2) FERRY_APPROXIMATE_(log2) FERRY_APPROXIMATE_(sin) FERRY_APPROXIMATE_(cos)
#undef FERRY_APPROXIMATE_
FERRY_OPERATION_ __device__ float ferry_op_approximate_quotient_(float x, float y) { return x / y; }
FERRY_OPERATION_ __device__ float ferry_op_saturate_(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

static FERRY_DEVICE_ float __fdividef(float x, float y) { return ferry_op_approximate_quotient_(x, y); }
static FERRY_DEVICE_ float __saturatef(float x) { return ferry_op_saturate_(x); }
static FERRY_DEVICE_ float __exp2f(float x) { return ferry_op_approximate_exp2_(x); }
static FERRY_DEVICE_ float __expf(float x) { return __exp2f(x * 1.442695041F); }
static FERRY_DEVICE_ float __exp10f(float x) { return __exp2f(x * 3.321928095F); }
static FERRY_DEVICE_ float __log2f(float x) { return ferry_op_approximate_log2_(x); }
static FERRY_DEVICE_ float __logf(float x) { return __log2f(x) * 0.6931471806F; }
static FERRY_DEVICE_ float __log10f(float x) { return __log2f(x) * 0.3010299957F; }
static FERRY_DEVICE_ float __powf(float x, float y) { return __exp2f(y * __log2f(x)); }
static FERRY_DEVICE_ float __sinf(float x) { return ferry_op_approximate_sin_(x); }
static FERRY_DEVICE_ float __cosf(float x) { return ferry_op_approximate_cos_(x); }
static FERRY_DEVICE_ float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
static FERRY_DEVICE_ float __tanhf(float x) { return tanhf(x); }
static FERRY_DEVICE_ void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }

// The comparisons are those of the result's type.
#define FERRY_EXTREMES_(result, first, second, least, most)                                        \
    FERRY_YIELDING_ FERRY_BOTH_ result min(first a, second b) { return least((result)a, (result)b); } \
    FERRY_YIELDING_ FERRY_BOTH_ result max(first a, second b) { return most((result)a, (result)b); }
#define FERRY_INTEGER_EXTREMES_(result, first, second) \
    FERRY_EXTREMES_(result, first, second, __builtin_elementwise_min, __builtin_elementwise_max)
// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_SIGNS_(type)                                               \
    FERRY_INTEGER_EXTREMES_(type, type, type)                            \
    FERRY_INTEGER_EXTREMES_(unsigned type, unsigned type, unsigned type) \
    FERRY_INTEGER_EXTREMES_(unsigned type, type, unsigned type)          \
    FERRY_INTEGER_EXTREMES_(unsigned type, unsigned type, type)
// NOLINTEND(bugprone-macro-parentheses)
FERRY_SIGNS_(int) FERRY_SIGNS_(long) FERRY_SIGNS_(long long)
FERRY_EXTREMES_(float, float, float, __builtin_fminf, __builtin_fmaxf)
FERRY_EXTREMES_(double, double, double, __builtin_fmin, __builtin_fmax)
FERRY_EXTREMES_(double, float, double, __builtin_fmin, __builtin_fmax)
FERRY_EXTREMES_(double, double, float, __builtin_fmin, __builtin_fmax)
#undef FERRY_EXTREMES_
#undef FERRY_INTEGER_EXTREMES_
#undef FERRY_SIGNS_

#define FERRY_NAMED_EXTREMES_(prefix, type)                                                  \
    FERRY_YIELDING_ FERRY_BOTH_ type prefix##min(type a, type b) { return a < b ? a : b; }   \
    FERRY_YIELDING_ FERRY_BOTH_ type prefix##max(type a, type b) { return a > b ? a : b; }
FERRY_NAMED_EXTREMES_(u, unsigned) FERRY_NAMED_EXTREMES_(ll, long long)
FERRY_NAMED_EXTREMES_(ull, unsigned long long)
#undef FERRY_NAMED_EXTREMES_
// clang-format on

#endif
