// Implements the non-complex functions that are exact and short.
#include "device/math/math.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
#define DEFINE(type, name, parameters) type OWN(name) parameters

// These define the float and the double form of a function, from an expression for each.
#define OF_X(name, for_float, for_double) \
    DEFINE(float, name##f, (float x)) {   \
        return for_float;                 \
    }                                     \
    DEFINE(double, name, (double x)) {    \
        return for_double;                \
    }

#define OF_X_AND_Y(name, for_float, for_double)  \
    DEFINE(float, name##f, (float x, float y)) { \
        return for_float;                        \
    }                                            \
    DEFINE(double, name, (double x, double y)) { \
        return for_double;                       \
    }

#define NATIVE_UNARY(name) OF_X(name, __builtin_##name##f(x), __builtin_##name(x))
#define NATIVE_BINARY(name) OF_X_AND_Y(name, __builtin_##name##f(x, y), __builtin_##name(x, y))

#define TO_INTEGER(type, name, rounding)         \
    DEFINE(type, name##f, (float x)) {           \
        return (type)__builtin_##rounding##f(x); \
    }                                            \
    DEFINE(type, name, (double x)) {             \
        return (type)__builtin_##rounding(x);    \
    }

#define OF_EITHER_TYPE(type, f)                                                    \
    type OWN(nextafter##f)(type x, type y);                                        \
    DEFINE(type, fma##f, (type x, type y, type z)) {                               \
        return __builtin_fma##f(x, y, z);                                          \
    }                                                                              \
    DEFINE(type, rsqrt##f, (type x)) {                                             \
        return 1 / __builtin_sqrt##f(x);                                           \
    }                                                                              \
    DEFINE(type, ldexp##f, (type x, int n)) {                                      \
        return scale##f(x, n);                                                     \
    }                                                                              \
    DEFINE(type, scalbn##f, (type x, int n)) {                                     \
        return scale##f(x, n);                                                     \
    }                                                                              \
    DEFINE(type, scalbln##f, (type x, long n)) {                                   \
        return scale##f(x, n);                                                     \
    }                                                                              \
    DEFINE(type, nan##f, (const char *payload)) {                                  \
        return __builtin_nan##f("");                                               \
    }                                                                              \
    DEFINE(type, nexttoward##f, (type x, double y)) {                              \
        if (!__builtin_islessgreater((double)x, y))                                \
            return __builtin_isnan(x) ? x : (type)y;                               \
        return OWN(nextafter##f)(x, (type)(y > (double)x ? INFINITE : -INFINITE)); \
    }                                                                              \
    DEFINE(type, powi##f, (type x, int n)) {                                       \
        return (type)OWN(vector_pow)((double)x, (double)n);                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Computes x * 2^n with one rounding. A step down leaves a factor below 2^-53 to apply, so if it
// gives a subnormal, the result is zero anyway.
static double scale(double x, long n) {
    enum { MOST = 2200, HIGHEST = 1023, LOWEST = -1022, STEP_DOWN = 969, FRACTION_BITS = 52 };
    n = n > MOST ? MOST : n < -MOST ? -MOST : n;
    for (; n > HIGHEST; n -= HIGHEST)
        x *= 0x1p1023;
    for (; n < LOWEST; n += STEP_DOWN)
        x *= 0x1p-969;
    return x * __builtin_bit_cast(double, (n + HIGHEST) << FRACTION_BITS);
}

// This does the same without doubles, which many GPUs lack.
static float scalef(float x, long n) {
    enum { MOST = 300, HIGHEST = 127, LOWEST = -126, STEP_DOWN = 102, FRACTION_BITS = 23 };
    n = n > MOST ? MOST : n < -MOST ? -MOST : n;
    for (; n > HIGHEST; n -= HIGHEST)
        x *= 0x1p127F;
    for (; n < LOWEST; n += STEP_DOWN)
        x *= 0x1p-102F;
    return x * __builtin_bit_cast(float, (int)(n + HIGHEST) << FRACTION_BITS);
}

// Calls of these become instructions, so the definitions matter only if their address is taken.
NATIVE_UNARY(ceil)
NATIVE_UNARY(fabs)
NATIVE_UNARY(floor)
NATIVE_UNARY(nearbyint)
NATIVE_UNARY(rint)
NATIVE_UNARY(round)
NATIVE_UNARY(sqrt)
NATIVE_UNARY(trunc)

NATIVE_BINARY(copysign)
NATIVE_BINARY(fmax)
NATIVE_BINARY(fmin)

TO_INTEGER(long, lrint, rint)
TO_INTEGER(long, lround, round)
TO_INTEGER(long long, llrint, rint)
TO_INTEGER(long long, llround, round)

OF_EITHER_TYPE(float, f)
OF_EITHER_TYPE(double, )
