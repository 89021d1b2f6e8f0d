// Implements the rest of the real functions for every device, and follows vector.h in its includer.
// The float forms use no doubles, which many GPUs lack.
//
// The includer also defines these Chebyshev fits, highest power first:
//
//     small_erf_terms  erf(x) / x - 1 in powers of x^2, for |x| up to 1
//     erfc_terms       (1 + 2x) e^(x^2) erfc(x) in powers of (x - 4) / (x + 4), from 1/2 to
//     erfc_bound
#ifndef FERRY_DEVICE_MATH_GENERAL_H
#define FERRY_DEVICE_MATH_GENERAL_H

#define SQRT __builtin_elementwise_sqrt
#define POWER_OF_TWO(n) REAL((word)(BIAS + (n)) << FRACTION_BITS)

#define AS_VECTOR(name)                 \
    real NAMED(name)(real x) {          \
        return NAMED(vector_##name)(x); \
    }

AS_VECTOR(acos)
AS_VECTOR(asin)
AS_VECTOR(atan)
AS_VECTOR(cosh)
AS_VECTOR(exp10)
AS_VECTOR(exp2)
AS_VECTOR(expm1)
AS_VECTOR(log10)
AS_VECTOR(log1p)
AS_VECTOR(log2)
AS_VECTOR(sinh)
AS_VECTOR(tan)
AS_VECTOR(tanh)

real NAMED(atan2)(real y, real x) {
    return NAMED(vector_atan2)(y, x);
}

real NAMED(pow)(real x, real y) {
    return NAMED(vector_pow)(x, y);
}

// The parts of a number

INLINE bool is_ordinary(real x) {
    return x != 0 && ABS(x) < infinity;
}

real NAMED(frexp)(real x, int *exponent) {
    bool is_tiny = ABS(x) < POWER_OF_TWO(1 - BIAS);
    word bits = BITS(is_tiny ? x * POWER_OF_TWO(FRACTION_BITS) : x);
    int biased = (int)((bits & BITS(infinity)) >> FRACTION_BITS);
    *exponent = is_ordinary(x) ? biased - (BIAS - 1) - (is_tiny ? FRACTION_BITS : 0) : 0;
    return is_ordinary(x) ? REAL((bits & ~BITS(infinity)) | BITS(0.5)) : x;
}

// The results for zero and for a NaN are those of the program's <math.h>.
int NAMED(ilogb)(real x) {
    int exponent;
    NAMED(frexp)(x, &exponent);
    return is_ordinary(x) ? exponent - 1 : ABS(x) == infinity ? __INT_MAX__ : -__INT_MAX__ - 1;
}

real NAMED(logb)(real x) {
    return is_ordinary(x) ? (real)NAMED(ilogb)(x) : x == 0 ? -infinity : ABS(x);
}

real NAMED(modf)(real x, real *whole) {
    *whole = __builtin_elementwise_trunc(x);
    return WITH_SIGN(choose(ABS(x) == infinity, 0, x - *whole), x);
}

real NAMED(nextafter)(real x, real y) {
    if (!__builtin_islessgreater(x, y))
        return x == y ? y : x + y;
    if (x == 0)
        return WITH_SIGN(REAL(1), y);
    return REAL((x < y) == (x > 0) ? BITS(x) + 1 : BITS(x) - 1);
}

real NAMED(fdim)(real x, real y) {
    return choose(x <= y, 0, x - y);
}

// Roots

// Arguments far from 1 are scaled, so that their squares stay in range.
real NAMED(hypot)(real x, real y) {
    enum { FAR = BIAS / 3, STEP = 3 * BIAS / 4 };
    bool is_first_larger = ABS(x) > ABS(y);
    real large = choose(is_first_larger, ABS(x), ABS(y)), small = choose(is_first_larger, y, x);
    int shift = large > POWER_OF_TWO(FAR) ? -STEP : large < POWER_OF_TWO(-FAR) ? STEP : 0;
    large *= POWER_OF_TWO(shift);
    small *= POWER_OF_TWO(shift);
    real length = SQRT(FMA(large, large, small * small)) * POWER_OF_TWO(-shift);
    return choose(ABS(x) == infinity || ABS(y) == infinity, infinity, length);
}

// Newton's method starts within 6% of the root. Its residual is exact, and so is a cube's root.
real NAMED(cbrt)(real x) {
    enum { STEPS = sizeof(real) == sizeof(float) ? 3 : 4 };
    int exponent;
    real fraction = NAMED(frexp)(ABS(x), &exponent);
    int third = (exponent + 3 * BIAS) / 3 - BIAS;
    real cube = fraction * POWER_OF_TWO(exponent - 3 * third), root = FMA(cube, 0.24, 0.72);
#pragma unroll
    for (int i = 0; i < STEPS; i++) {
        pair square = product((pair){root, 0}, root);
        root -= FMA(square.low, root, FMA(square.high, root, -cube)) / (3 * square.high);
    }
    return choose(is_ordinary(x), WITH_SIGN(root * POWER_OF_TWO(third), x), x);
}

// Inverse hyperbolic functions

// Returns log(1 + sum). Where x is so large that the sum would be 2x, that may have overflowed.
INLINE real log_of_sum(real x, real sum) {
    bool is_large = x > POWER_OF_TWO(FRACTION_BITS + 1);
    return NAMED(vector_log1p)(choose(is_large, x, sum)) + choose(is_large, ln_2_parts[0], 0);
}

real NAMED(asinh)(real x) {
    return WITH_SIGN(log_of_sum(ABS(x), FMA(x, x / (1 + SQRT(FMA(x, x, 1))), ABS(x))), x);
}

real NAMED(acosh)(real x) {
    real past = x - 1;
    return choose(x < 1, not_a_number, log_of_sum(x, past + SQRT(FMA(past, past, 2 * past))));
}

real NAMED(atanh)(real x) {
    return WITH_SIGN(NAMED(vector_log1p)(2 * ABS(x) / (1 - ABS(x))) / 2, x);
}

// Error functions

INLINE real small_erf(real x) {
    return FMA(POLYNOMIAL(small_erf_terms, x * x), x, x);
}

// The result is zero from erfc_bound on.
INLINE real large_erfc(real x) {
    x = choose(x > erfc_bound, erfc_bound, x);
    real scaled = POLYNOMIAL(erfc_terms, (x - 4) / (x + 4)) / FMA(2, x, 1);
    return scaled * exp_of_pair(product((pair){-x, 0}, x));
}

real NAMED(erf)(real x) {
    return ABS(x) < 1 ? small_erf(x) : WITH_SIGN(1 - large_erfc(ABS(x)), x);
}

real NAMED(erfc)(real x) {
    if (ABS(x) < (real)0.5)
        return 1 - small_erf(x);
    real tail = large_erfc(ABS(x));
    return choose(x < 0, 2 - tail, tail);
}

#endif
