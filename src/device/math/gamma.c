// Implements the gamma function and its logarithm.
//
// Stirling's series is used from 32 on, and the recurrence raises a smaller argument to that.
// tgamma loses digits to the exponential, and lgamma to cancellation near its zeros. So both use
// double-double arithmetic.
#include "device/math/math.h"

#pragma STDC FP_CONTRACT OFF

enum { STIRLING_START = 32, LARGEST_EXACT = 23, OVERFLOWS = 172, UNDERFLOWS = -190 };

// A pair is the unevaluated sum of two doubles.
typedef struct pair {
    double high, low;
} pair;

static const pair ln_2_pair = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
static const pair ln_root_2_pi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};

static pair exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

static pair normalized(double large, double small) {
    double sum = large + small;
    return (pair){sum, small - (sum - large)};
}

static pair add(pair a, pair b) {
    pair highs = exact_sum(a.high, b.high), lows = exact_sum(a.low, b.low);
    pair sum = normalized(highs.high, highs.low + lows.high);
    return normalized(sum.high, sum.low + lows.low);
}

static pair negated(pair a) {
    return (pair){-a.high, -a.low};
}

static pair multiply(pair a, pair b) {
    double product = a.high * b.high, rest = __builtin_fma(a.high, b.high, -product);
    return normalized(product, __builtin_fma(a.high, b.low, __builtin_fma(a.low, b.high, rest)));
}

static pair divide(pair a, pair b) {
    double quotient = a.high / b.high;
    return normalized(quotient, add(a, multiply(b, (pair){-quotient, 0})).high / b.high);
}

static pair inverse_of(double n) {
    return (pair){1 / n, __builtin_fma(-(1 / n), n, 1) / n};
}

// Computes log(x * 2^scale), by the series of 2 atanh((m - 1) / (m + 1)) for an m near 1.
__attribute__((noinline)) static pair log_of(pair x, int scale) {
    enum { TERMS = 20, EXACT_TERMS = 10 };
    int exponent;
    double fraction = OWN(frexp)(x.high, &exponent);
    exponent -= fraction < 0.70710678;
    pair m = {OWN(ldexp)(x.high, -exponent), OWN(ldexp)(x.low, -exponent)};
    pair s = divide(add(m, (pair){-1, 0}), add(m, (pair){1, 0})), square = multiply(s, s),
         sum = {0, 0};
#pragma unroll
    for (int k = TERMS; k > EXACT_TERMS; k--)
        sum.high = __builtin_fma(sum.high, square.high, 1.0 / (2 * k + 1));
#pragma unroll
    for (int k = EXACT_TERMS; k >= 0; k--)
        sum = add(multiply(sum, square), inverse_of(2 * k + 1));
    return add(multiply(sum, (pair){2 * s.high, 2 * s.low}),
               multiply(ln_2_pair, (pair){exponent + scale, 0}));
}

// The coefficients are B(2k) / (2k (2k - 1)), of the Bernoulli numbers.
static pair stirling(pair x) {
    static const double later[] = {77683.0 / 5796,   -174611.0 / 125400, 43867.0 / 244188,
                                   -3617.0 / 122400, 1.0 / 156,          -691.0 / 360360,
                                   1.0 / 1188,       -1.0 / 1680};
    pair inverse = divide((pair){1, 0}, x), square = multiply(inverse, inverse), sum = {0, 0};
#pragma unroll
    for (unsigned i = 0; i < sizeof later / sizeof *later; i++)
        sum.high = __builtin_fma(sum.high, square.high, later[i]);
    sum = add(multiply(sum, square), inverse_of(1260));
    sum = add(multiply(sum, square), inverse_of(-360));
    sum = add(multiply(sum, square), inverse_of(12));
    pair main = add(multiply(add(x, (pair){-0.5, 0}), log_of(x, 0)), negated(x));
    return add(add(main, ln_root_2_pi), multiply(sum, inverse));
}

// Computes log |gamma(x)|, for an x between UNDERFLOWS and OVERFLOWS that is not a pole.
__attribute__((noinline)) static pair log_gamma(double x) {
    pair product = {1, 0};
    int steps = 0, scale = 0;
    for (; x + steps < STIRLING_START; steps++) {
        pair factor = exact_sum(x, steps);
        // A subnormal argument, or many factors, would take the product out of range.
        if (__builtin_fabs(factor.high) < 0x1p-500) {
            factor.high *= 0x1p500;
            scale -= 500;
        } else if (__builtin_fabs(product.high) > 0x1p500) {
            product = (pair){product.high * 0x1p-500, product.low * 0x1p-500};
            scale += 500;
        }
        product = multiply(product, factor);
    }
    product = product.high < 0 ? negated(product) : product;
    return add(stirling(exact_sum(x, steps)), negated(log_of(product, scale)));
}

static bool is_whole(double x) {
    return x == __builtin_floor(x);
}

static int sign_of_gamma(double x) {
    return __builtin_signbit(x) && (x == 0 || (!is_whole(x) && !is_whole(__builtin_floor(x) / 2)))
               ? -1
               : 1;
}

double OWN(tgamma)(double x) {
    if (x == 0)
        return 1 / x;
    if (!(x < OVERFLOWS))
        return x * INFINITE;
    if (x < 0 && is_whole(x))
        return NOT_A_NUMBER;
    if (x < UNDERFLOWS)
        return sign_of_gamma(x) * 0.0;
    if (x <= LARGEST_EXACT && is_whole(x)) {
        double factorial = 1;
        for (int k = 2; k < (int)x; k++)
            factorial *= k;
        return factorial;
    }
    pair exponent = log_gamma(x);
    double size = OWN(exp)(exponent.high);
    return sign_of_gamma(x) * (size < INFINITE ? __builtin_fma(size, exponent.low, size) : size);
}

// This is a Chebyshev fit of log(gamma(2 + t)) / t for |t| up to 1/2, highest power first.
static const double terms_near_two[] = {
    0x1.2703c6effc4ebp-22, -0x1.37fd97eeee99dp-21, 0x1.f038cb2f6a913p-21, -0x1.08fccc794a9c7p-19,
    0x1.2620de1c78d97p-18, -0x1.3d4ce65b1d70bp-17, 0x1.5808af19fa483p-16, -0x1.78d8f868f383fp-15,
    0x1.a127cd91ac95bp-14, -0x1.d3fd6a9087d23p-13, 0x1.0b36af5972ed1p-11, -0x1.38ac5bfce42c1p-10,
    0x1.7add6eadfcc7bp-9,  -0x1.e404fc21d8fe7p-8,  0x1.51322ac7d8333p-6,  -0x1.13e001a557555p-4,
    0x1.4a34cc4a60fa6p-2,  0x1.b0ee6072093cep-2};

// These are the coefficients of Stirling's series that plain doubles need from 10 on.
static const double plain_stirling_terms[] = {1.0 / 156,  -691.0 / 360360, 1.0 / 1188, -1.0 / 1680,
                                              1.0 / 1260, -1.0 / 360,      1.0 / 12};

#define SERIES(terms, x) series(terms, sizeof(terms) / sizeof(double), x)
INLINE double series(const double *terms, unsigned count, double x) {
    double sum = terms[0];
#pragma unroll
    for (unsigned i = 1; i < count; i++)
        sum = __builtin_fma(sum, x, terms[i]);
    return sum;
}

// Little cancels for a positive argument, once the recurrence has moved a small one next to 2.
static double positive_log_gamma(double x) {
    enum { PLAIN_STIRLING_START = 10 };
    if (x >= PLAIN_STIRLING_START)
        return __builtin_fma(x - 0.5, OWN(log)(x) - 1,
                             ln_root_2_pi.high - 0.5 +
                                 SERIES(plain_stirling_terms, 1 / (x * x)) / x);
    double whole = __builtin_rint(x), t = x - whole;
    double factors = whole == 0 ? __builtin_fma(x, x, x) : whole == 1 ? x : 1;
    for (int k = 2; k < (int)whole; k++)
        factors *= t + k;
    return __builtin_fma(t, SERIES(terms_near_two, t), (whole < 2 ? -1 : 1) * OWN(log)(factors));
}

double OWN(lgamma)(double x) {
    if (!(x <= 0))
        return __builtin_isfinite(x) ? positive_log_gamma(x) : x;
    if (is_whole(x))
        return INFINITE;
    if (x > -STIRLING_START)
        return log_gamma(x).high;
    // Far from the zeros, the reflection formula cancels nothing.
    double sine = OWN(sin)(pi * (x - __builtin_rint(x)));
    return OWN(log)(pi / __builtin_fabs(x * sine)) - positive_log_gamma(-x);
}

double OWN(lgamma_r)(double x, int *sign) {
    *sign = sign_of_gamma(x);
    return OWN(lgamma)(x);
}

// For a float result, plain doubles have enough digits to spare.
static double log_gamma_for_float(double x) {
    if (x > 0)
        return positive_log_gamma(x);
    return OWN(log)(pi / __builtin_fabs(x * OWN(sin)(pi * (x - __builtin_rint(x))))) -
           positive_log_gamma(-x);
}

float OWN(lgammaf)(float x) {
    if (!__builtin_isfinite(x))
        return __builtin_fabsf(x);
    return x <= 0 && is_whole((double)x) ? __builtin_inff() : (float)log_gamma_for_float((double)x);
}

float OWN(lgammaf_r)(float x, int *sign) {
    *sign = sign_of_gamma((double)x);
    return OWN(lgammaf)(x);
}

float OWN(tgammaf)(float x) {
    if (x == 0)
        return 1 / x;
    if (!(x < OVERFLOWS))
        return x * __builtin_inff();
    if (x < 0 && is_whole((double)x))
        return __builtin_nanf("");
    return (float)(sign_of_gamma((double)x) * OWN(exp)(log_gamma_for_float((double)x)));
}
