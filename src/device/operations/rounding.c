// Implements directed rounding, for devices that only round to nearest. Each operation finds out
// on which side of the nearest result the exact one lies, and then steps to the neighbor if needed.
#include "device/common/primitives.h"

#include <cuda/detail/library.h>

#pragma clang fp contract(off)

// The exact computations take floats as doubles.
#pragma clang diagnostic ignored "-Wdouble-promotion"

// A term that is this many binades below another only matters by its sign.
enum { NEGLIGIBLE = 300, EXPONENT_OF_ZERO = -5000 };

INLINE double split(double value, int *exponent) {
    double fraction = __builtin_frexp(value, exponent);
    *exponent = value == 0 ? EXPONENT_OF_ZERO : *exponent;
    return fraction;
}

// Adds `*b` to `*a`, and leaves the rounding error in `*b`.
INLINE void add_exactly(double *a, double *b) {
    double sum = *a + *b, part = sum - *a;
    *b = (*a - (sum - part)) + (*b - part);
    *a = sum;
}

// Returns a number with the sign of the terms' exact sum, by Shewchuk's growing expansion.
INLINE double sign_of_sum(double terms[4]) {
    double sign = 0;
#pragma unroll
    for (int next = 1; next < 4; next++)
#pragma unroll
        for (int i = 0; i < next; i++)
            add_exactly(&terms[next], &terms[i]);
#pragma unroll
    for (int i = 0; i < 4; i++)
        sign = terms[i] != 0 ? terms[i] : sign;
    return sign;
}

// Returns a number with the sign of a * b + c - nearest, or zero if an operand is not finite.
// Scaling keeps the terms from overflowing and underflowing.
INLINE double excess(double a, double b, double c, double nearest) {
    if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || !__builtin_isfinite(c))
        return 0;
    if (!__builtin_isfinite(nearest))
        return -nearest;
    int a_exponent, b_exponent, c_exponent;
    a = split(a, &a_exponent);
    b = split(b, &b_exponent);
    c = split(c, &c_exponent);
    int scale = __builtin_elementwise_max(a_exponent + b_exponent, c_exponent);
    a = __builtin_ldexp(a, __builtin_elementwise_max(a_exponent + b_exponent - scale, -NEGLIGIBLE));
    c = __builtin_ldexp(c, __builtin_elementwise_max(c_exponent - scale, -NEGLIGIBLE));
    return sign_of_sum(
        (double[]){a * b, __builtin_fma(a, b, -(a * b)), c, -__builtin_ldexp(nearest, -scale)});
}

INLINE double excess_of_quotient(double a, double b, double nearest) {
    if (__builtin_isinf(nearest))
        return __builtin_isfinite(a) && b != 0 ? -nearest : 0;
    return b < 0 ? excess(nearest, b, -a, 0) : excess(-nearest, b, a, 0);
}

// Returns what to add to the bits of the nearest result. A zero has the sign of the exact one.
INLINE int step_of(bool is_negative, bool is_below, bool is_above, int rounding) {
    bool rounds_out = rounding == (is_negative ? FERRY_ROUND_rd_ : FERRY_ROUND_ru_);
    if (rounding == FERRY_ROUND_rn_)
        return 0;
    return rounds_out ? (is_negative ? is_below : is_above) : -(is_negative ? is_above : is_below);
}

// The usual direction must not even compile the rest.
#define DIRECT(name, nearest, rest)          \
    (rounding == FERRY_ROUND_rn_ ? (nearest) \
                                 : step_##name(nearest, (rest) < 0, (rest) > 0, rounding))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// An exact sum of zero is negative when rounded down, unless both terms are positive zeros.
#define ARITHMETIC(real, name, bits)                                                           \
    INLINE real step_##name(real nearest, bool is_below, bool is_above, int rounding) {        \
        bits old = __builtin_bit_cast(bits, nearest);                                          \
        return __builtin_bit_cast(real, old + step_of(old < 0, is_below, is_above, rounding)); \
    }                                                                                          \
    real ferry_op_fma_##name##_(real a, real b, real c, int rounding) {                        \
        real nearest = rounding == FERRY_ROUND_rd_ ? -__builtin_elementwise_fma(-a, b, -c)     \
                                                   : __builtin_elementwise_fma(a, b, c);       \
        return DIRECT(name, nearest, excess(a, b, c, nearest));                                \
    }                                                                                          \
    real ferry_op_add_##name##_(real a, real b, int rounding) {                                \
        real nearest = rounding == FERRY_ROUND_rd_ ? -(-a - b) : a + b;                        \
        return DIRECT(name, nearest, excess(a, 1, b, nearest));                                \
    }                                                                                          \
    real ferry_op_mul_##name##_(real a, real b, int rounding) {                                \
        return DIRECT(name, a * b, excess(a, b, 0, a * b));                                    \
    }                                                                                          \
    real ferry_op_div_##name##_(real a, real b, int rounding) {                                \
        return DIRECT(name, a / b, excess_of_quotient(a, b, a / b));                           \
    }                                                                                          \
    real ferry_op_rcp_##name##_(real a, int rounding) {                                        \
        return ferry_op_div_##name##_(1, a, rounding);                                         \
    }                                                                                          \
    real ferry_op_sqrt_##name##_(real a, int rounding) {                                       \
        real nearest = __builtin_elementwise_sqrt(a);                                          \
        return DIRECT(name, nearest, excess(-nearest, nearest, a, 0));                         \
    }

// Conversions to integers saturate. As in PTX, a NaN gives zero from `float` to 32 bits, and
// otherwise only the top bit.
#define CONVERSIONS(real, name, integer, integer_name)                                          \
    integer ferry_op_##name##_to_##integer_name##_(real value, int rounding) {                  \
        const integer top = (integer)(1ULL << (8 * sizeof top - 1)), least = top < 0 ? top : 0; \
        real whole = rounding == FERRY_ROUND_rn_   ? __builtin_elementwise_rint(value)          \
                     : rounding == FERRY_ROUND_ru_ ? __builtin_elementwise_ceil(value)          \
                     : rounding == FERRY_ROUND_rd_ ? __builtin_elementwise_floor(value)         \
                                                   : value;                                     \
        if (__builtin_isnan(value))                                                             \
            return sizeof value + sizeof top == 8 ? 0 : top;                                    \
        return whole >= (real)~least ? ~least : whole <= (real)least ? least : (integer)whole;  \
    }                                                                                           \
    real ferry_op_##integer_name##_to_##name##_(integer value, int rounding) {                  \
        real nearest = (real)value;                                                             \
        integer back = ferry_op_##name##_to_##integer_name##_(nearest, FERRY_ROUND_rz_);        \
        bool is_beyond =                                                                        \
            nearest >= (real)(1ULL << (8 * sizeof value - 1)) * ((integer) - 1 < 0 ? 1 : 2);    \
        return step_##name(nearest, is_beyond || value<back, value> back, rounding);            \
    }
// NOLINTEND(bugprone-macro-parentheses)

ARITHMETIC(float, f32, int32_t)
ARITHMETIC(double, f64, int64_t)
FERRY_EACH_INTEGER_(CONVERSIONS, float, f32)
FERRY_EACH_INTEGER_(CONVERSIONS, double, f64)

float ferry_op_f64_to_f32_(double value, int rounding) {
    float nearest = (float)value;
    return step_f32(nearest, value<(double)nearest, value>(double) nearest, rounding);
}
