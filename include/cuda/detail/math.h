// The C library's maths in device code. The compiler binds each built-in function for the device.
// Most overloads of <cmath> are constexpr, and so serve device code as they are.
#ifndef FERRY_CUDA_DETAIL_MATH_H
#define FERRY_CUDA_DETAIL_MATH_H

#include "base.h"

#define FERRY_FORM_(result, name, parameters, arguments) \
    static FERRY_DEVICE_ result name parameters {        \
        return __builtin_##name arguments;               \
    }
#define FERRY_ROUNDER_(result, name)             \
    FERRY_FORM_(result, name##f, (float x), (x)) \
    FERRY_FORM_(result, name, (double x), (x))
#define FERRY_UNARY_(name)                      \
    FERRY_FORM_(float, name##f, (float x), (x)) \
    FERRY_FORM_(double, name, (double x), (x))
#define FERRY_WITH_(name, narrow, wide)                      \
    FERRY_FORM_(float, name##f, (float x, narrow y), (x, y)) \
    FERRY_FORM_(double, name, (double x, wide y), (x, y))
#define FERRY_BINARY_(name) FERRY_WITH_(name, float, double)

// clang-format off
FERRY_UNARY_(acos)    FERRY_UNARY_(acosh)  FERRY_UNARY_(asin)   FERRY_UNARY_(asinh)
FERRY_UNARY_(atan)    FERRY_UNARY_(atanh)  FERRY_UNARY_(cbrt)   FERRY_UNARY_(ceil)
FERRY_UNARY_(cos)     FERRY_UNARY_(cosh)   FERRY_UNARY_(erf)    FERRY_UNARY_(erfc)
FERRY_UNARY_(exp)     FERRY_UNARY_(exp2)   FERRY_UNARY_(exp10)  FERRY_UNARY_(expm1)
FERRY_UNARY_(fabs)    FERRY_UNARY_(floor)  FERRY_UNARY_(lgamma) FERRY_UNARY_(log)
FERRY_UNARY_(log10)   FERRY_UNARY_(log1p)  FERRY_UNARY_(log2)   FERRY_UNARY_(logb)
FERRY_UNARY_(rint)    FERRY_UNARY_(round)  FERRY_UNARY_(sin)    FERRY_UNARY_(sinh)
FERRY_UNARY_(sqrt)    FERRY_UNARY_(tan)    FERRY_UNARY_(tanh)   FERRY_UNARY_(tgamma)
FERRY_UNARY_(trunc)   FERRY_UNARY_(nearbyint)
FERRY_BINARY_(atan2)  FERRY_BINARY_(fdim)  FERRY_BINARY_(fmax)  FERRY_BINARY_(copysign)
FERRY_BINARY_(fmin)   FERRY_BINARY_(fmod)  FERRY_BINARY_(hypot) FERRY_BINARY_(nextafter)
FERRY_BINARY_(pow)    FERRY_BINARY_(remainder)
FERRY_ROUNDER_(long, lrint)        FERRY_ROUNDER_(long, lround)        FERRY_ROUNDER_(int, ilogb)
FERRY_ROUNDER_(long long, llrint)  FERRY_ROUNDER_(long long, llround)
FERRY_WITH_(ldexp, int, int)       FERRY_WITH_(scalbn, int, int)       FERRY_WITH_(scalbln, long, long)
FERRY_WITH_(frexp, int *, int *)   FERRY_WITH_(modf, float *, double *)
FERRY_FORM_(float, fmaf, (float x, float y, float z), (x, y, z))
FERRY_FORM_(double, fma, (double x, double y, double z), (x, y, z))
FERRY_FORM_(float, remquof, (float x, float y, int *quotient), (x, y, quotient))
FERRY_FORM_(double, remquo, (double x, double y, int *quotient), (x, y, quotient))
FERRY_FORM_(void, sincosf, (float x, float *sine, float *cosine), (x, sine, cosine))
FERRY_FORM_(void, sincos, (double x, double *sine, double *cosine), (x, sine, cosine))
FERRY_FORM_(float, nanf, (const char *), (""))
FERRY_FORM_(double, nan, (const char *), (""))
FERRY_FORM_(int, abs, (int x), (x))
FERRY_FORM_(long, labs, (long x), (x))
FERRY_FORM_(long long, llabs, (long long x), (x))

#undef FERRY_FORM_
#undef FERRY_ROUNDER_
#undef FERRY_UNARY_
#undef FERRY_WITH_
#undef FERRY_BINARY_

// These are the overloads that the C++ library lacks, or has only for the host.
static FERRY_DEVICE_ long abs(long x) { return labs(x); }
static FERRY_DEVICE_ long long abs(long long x) { return llabs(x); }
static FERRY_DEVICE_ float frexp(float x, int *exponent) { return frexpf(x, exponent); }
static FERRY_DEVICE_ float modf(float x, float *whole) { return modff(x, whole); }
static FERRY_DEVICE_ float remquo(float x, float y, int *quotient) { return remquof(x, y, quotient); }
static FERRY_DEVICE_ float exp10(float x) { return exp10f(x); }
static FERRY_DEVICE_ void sincos(float x, float *sine, float *cosine) { sincosf(x, sine, cosine); }

#define FERRY_TEST_(narrow, wide, test)                              \
    static FERRY_DEVICE_ int narrow(float x) { return test(x); }     \
    static FERRY_DEVICE_ int wide(double x) { return test(x); }
FERRY_TEST_(__isnanf, __isnan, __builtin_isnan)      FERRY_TEST_(__isinff, __isinf, __builtin_isinf)
FERRY_TEST_(__finitef, __finite, __builtin_isfinite) FERRY_TEST_(__signbitf, __signbit, __builtin_signbit)
#undef FERRY_TEST_
// clang-format on

#include <math.h>
#include <stdlib.h>

    // An earlier header may have included <cstdlib>, before these had their device forms.
    // NOLINTBEGIN(bugprone-std-namespace-modification,cert-dcl58-cpp): as <cstdlib> does
    namespace std {
    using ::abs;
    using ::labs;
    using ::llabs;
} // namespace std
// NOLINTEND(bugprone-std-namespace-modification,cert-dcl58-cpp)

#include "extra_math.h"

#endif
