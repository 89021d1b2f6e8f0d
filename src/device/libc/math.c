// <math.h> for float and double: from the hardware where it is exact, else from libclc.
//
// This file is linked apart from the rest, late, and only into kernels that need it.

// libclc's functions carry OpenCL's overloaded names, which clang mangles as it does these.
#define CLC __attribute__((overloadable, const))
#define CLC_WRITING __attribute__((overloadable))

// The C names would clash with those overloads, so they are given as labels.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
#define DEFINE(type, name, parameters)       \
    type c_##name parameters __asm__(#name); \
    type c_##name parameters

#define UNARY(name)                     \
    CLC float name(float);              \
    CLC double name(double);            \
    DEFINE(float, name##f, (float x)) { \
        return name(x);                 \
    }                                   \
    DEFINE(double, name, (double x)) {  \
        return name(x);                 \
    }

// libclc indexes a table by (int)x, and counts on that conversion to saturate, as only a GPU's
// does. Both types have overflowed long before the bound.
#define BOUNDED(name, x) \
    (__builtin_isnan(x) ? (x) : name((x) > 999 ? 999 : (x) < -999 ? -999 : (x)))
#define HYPERBOLIC(name)                \
    CLC float name(float);              \
    CLC double name(double);            \
    DEFINE(float, name##f, (float x)) { \
        return BOUNDED(name, x);        \
    }                                   \
    DEFINE(double, name, (double x)) {  \
        return BOUNDED(name, x);        \
    }

// libclc's float forms give zero for a subnormal result. Below `lowest` that is found as a square.
#define EXPONENTIAL(name, lowest)                    \
    CLC float name(float);                           \
    CLC double name(double);                         \
    DEFINE(float, name##f, (float x)) {              \
        float root = name(x < (lowest) ? x / 2 : x); \
        return x < (lowest) ? root * root : root;    \
    }                                                \
    DEFINE(double, name, (double x)) {               \
        return name(x);                              \
    }

#define BINARY(name)                             \
    CLC float name(float, float);                \
    CLC double name(double, double);             \
    DEFINE(float, name##f, (float x, float y)) { \
        return name(x, y);                       \
    }                                            \
    DEFINE(double, name, (double x, double y)) { \
        return name(x, y);                       \
    }

// libclc's float forms lose subnormals.
#define EXACT_IN_DOUBLE(name)                     \
    CLC double name(double, double);              \
    DEFINE(float, name##f, (float x, float y)) {  \
        return (float)name((double)x, (double)y); \
    }                                             \
    DEFINE(double, name, (double x, double y)) {  \
        return name(x, y);                        \
    }

#define NATIVE_UNARY(name)              \
    DEFINE(float, name##f, (float x)) { \
        return __builtin_##name##f(x);  \
    }                                   \
    DEFINE(double, name, (double x)) {  \
        return __builtin_##name(x);     \
    }

#define NATIVE_BINARY(name)                      \
    DEFINE(float, name##f, (float x, float y)) { \
        return __builtin_##name##f(x, y);        \
    }                                            \
    DEFINE(double, name, (double x, double y)) { \
        return __builtin_##name(x, y);           \
    }

#define TO_INTEGER(type, name, rounding)         \
    DEFINE(type, name##f, (float x)) {           \
        return (type)__builtin_##rounding##f(x); \
    }                                            \
    DEFINE(type, name, (double x)) {             \
        return (type)__builtin_##rounding(x);    \
    }

#define OF_EITHER_TYPE(type, f)                                     \
    CLC int ilogb(type);                                            \
    CLC_WRITING type frexp(type, int *);                            \
    CLC_WRITING type modf(type, type *);                            \
    CLC_WRITING type sincos(type, type *);                          \
    DEFINE(type, fma##f, (type x, type y, type z)) {                \
        return __builtin_fma##f(x, y, z);                           \
    }                                                               \
    DEFINE(type, ldexp##f, (type x, int n)) {                       \
        return (type)scale((double)x, n);                           \
    }                                                               \
    DEFINE(type, scalbn##f, (type x, int n)) {                      \
        return (type)scale((double)x, n);                           \
    }                                                               \
    DEFINE(int, ilogb##f, (type x)) {                               \
        return __builtin_isnan(x) ? GLIBC_ILOGB_NAN : ilogb(x);     \
    }                                                               \
    DEFINE(type, frexp##f, (type x, int *exponent)) {               \
        return frexp(x, exponent);                                  \
    }                                                               \
    DEFINE(type, modf##f, (type x, type * whole)) {                 \
        return modf(x, whole);                                      \
    }                                                               \
    DEFINE(void, sincos##f, (type x, type * sine, type * cosine)) { \
        *sine = sincos(x, cosine);                                  \
    }                                                               \
    DEFINE(type, __powi##f, (type x, int n)) {                      \
        return (type)pow((double)x, (double)n);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

// FP_ILOGBNAN as the program's <math.h> has it. OpenCL's is INT_MAX.
enum { GLIBC_ILOGB_NAN = -__INT_MAX__ - 1 };

// x times 2 to the n, rounded once; libclc's ldexp() mistreats NaNs and subnormals. A step down
// leaves 53 more to go, so if it reaches the subnormals, the result is zero either way.
static double scale(double x, int n) {
    enum { MOST = 2200, HIGHEST = 1023, LOWEST = -1022, STEP_DOWN = 969, FRACTION_BITS = 52 };
    n = n > MOST ? MOST : n < -MOST ? -MOST : n;
    for (; n > HIGHEST; n -= HIGHEST)
        x *= 0x1p1023;
    for (; n < LOWEST; n += STEP_DOWN)
        x *= 0x1p-969;
    return x * __builtin_bit_cast(double, (long)(n + HIGHEST) << FRACTION_BITS);
}

UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(cos)
HYPERBOLIC(cosh)
UNARY(erf)
EXPONENTIAL(exp, -87)
EXPONENTIAL(exp10, -37.9F)
EXPONENTIAL(exp2, -126)
UNARY(expm1)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(sin)
HYPERBOLIC(sinh)
UNARY(tan)
UNARY(tanh)

// The float form gives zero for a subnormal result.
CLC float erfc(float);
CLC double erfc(double);

DEFINE(float, erfcf, (float x)) {
    return x > 9 ? (float)erfc((double)x) : erfc(x);
}

DEFINE(double, erfc, (double x)) {
    return erfc(x);
}

BINARY(atan2)
BINARY(fdim)
BINARY(hypot)
BINARY(nextafter)
BINARY(pow)

EXACT_IN_DOUBLE(fmod)
EXACT_IN_DOUBLE(remainder)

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
