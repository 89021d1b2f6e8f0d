// Measures the worst error of each maths function against MPFR and MPC, on the device and at the
// level that FERRY_DEVICE and FERRY_MATH name.
//
//     accuracy [samples [function]]
//
// It fails if a function is past its limit, or gets an infinity, a NaN or a zero's sign wrong. The
// last column is a hash of the results, which at the portable level is the same on every device.
#include <complex.h>
#include <ferry.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mpc.h>

// Each has its name, MPFR's, and its limit in units of the last place. The real ones' limits are
// OpenCL's, except that it sets none for lgamma.
// clang-format off
#define UNARY(X)                                                                                  \
    X(acos, acos, 4) X(acosh, acosh, 4) X(asin, asin, 4) X(asinh, asinh, 4) X(atan, atan, 5)      \
    X(atanh, atanh, 5) X(cbrt, cbrt, 2) X(cos, cos, 4) X(cosh, cosh, 4) X(erf, erf, 16)           \
    X(erfc, erfc, 16) X(exp, exp, 3) X(exp10, exp10, 3) X(exp2, exp2, 3) X(expm1, expm1, 3)       \
    X(lgamma, log_gamma, 8) X(log, log, 3) X(log10, log10, 3) X(log1p, log1p, 2) X(log2, log2, 3) \
    X(sin, sin, 4) X(sinh, sinh, 4) X(sqrt, sqrt, 0.5) X(tan, tan, 5) X(tanh, tanh, 5)            \
    X(tgamma, gamma, 16) X(sine_of_pair, sin, 4) X(cosine_of_pair, cos, 4)                        \
    X(ceil, rint_ceil, 0) X(floor, rint_floor, 0) X(rint, rint_roundeven, 0)                      \
    X(round, rint_round, 0) X(trunc, rint_trunc, 0)
#define BINARY(X)                                                                                 \
    X(atan2, atan2, 6) X(fdim, dim, 0.5) X(fmod, fmod, 0) X(hypot, hypot, 4) X(pow, pow, 16)      \
    X(remainder, remainder, 0) X(quotient, div, 0.5)
// The last number is the largest binary exponent of a sample. MPC is very slow beyond it.
#define COMPLEX(X)                                                                                \
    X(cexp, exp, 8, 8) X(clog, log, 8, 999) X(csqrt, sqrt, 8, 999) X(csin, sin, 8, 8)             \
    X(ccos, cos, 8, 8) X(ctan, tan, 16, 8) X(csinh, sinh, 8, 8) X(ccosh, cosh, 8, 8)              \
    X(ctanh, tanh, 16, 8) X(casin, asin, 8, 30) X(cacos, acos, 8, 30) X(catan, atan, 8, 30)       \
    X(casinh, asinh, 8, 30) X(cacosh, acosh, 8, 30) X(catanh, atanh, 8, 30)
#define COMPLEX_BINARY(X) X(cpow, pow, 64, 2) X(cquotient, div, 8, 999)
// clang-format on

#define HELPERS(type, f)                                               \
    static type sine_of_pair##f(type x) {                              \
        type sine, cosine;                                             \
        sincos##f(x, &sine, &cosine);                                  \
        return sine;                                                   \
    }                                                                  \
    static type cosine_of_pair##f(type x) {                            \
        type sine, cosine;                                             \
        sincos##f(x, &sine, &cosine);                                  \
        return cosine;                                                 \
    }                                                                  \
    static type quotient##f(type x, type y) {                          \
        return x / y;                                                  \
    }                                                                  \
    static type complex cquotient##f(type complex x, type complex y) { \
        return x / y;                                                  \
    }
HELPERS(float, f)
HELPERS(double, )

static int mpfr_log_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(result, &sign, x, rounding);
}

typedef struct sample {
    double complex x, y, result;
} sample;

#define KERNEL(name, wide, narrow)                                                                \
    FERRY_KERNEL void run_##name(sample *samples, bool is_float) {                                \
        sample *own = &samples[ferry_global_id(0)];                                               \
        double complex x = own->x, y = own->y;                                                    \
        own->result = is_float ? (double complex)name##f narrow : name wide;                      \
        (void)y;                                                                                  \
    }                                                                                             \
    static void launch_##name(ferry_queue *queue, size_t count, sample *samples, bool is_float) { \
        ferry_launch(queue, ferry_range(count), run_##name, samples, is_float);                   \
    }
#define UNARY_KERNEL(name, ...) KERNEL(name, (creal(x)), ((float)creal(x)))
#define BINARY_KERNEL(name, ...) \
    KERNEL(name, (creal(x), creal(y)), ((float)creal(x), (float)creal(y)))
#define COMPLEX_KERNEL(name, ...) KERNEL(name, (x), ((float complex)x))
#define COMPLEX_BINARY_KERNEL(name, ...) KERNEL(name, (x, y), ((float complex)x, (float complex)y))
UNARY(UNARY_KERNEL)
BINARY(BINARY_KERNEL)
COMPLEX(COMPLEX_KERNEL)
COMPLEX_BINARY(COMPLEX_BINARY_KERNEL)

typedef struct function {
    const char *name;
    void (*launch)(ferry_queue *, size_t, sample *, bool);
    double limit;
    int largest_exponent; // zero for a real function
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    int (*complex_unary)(mpc_ptr, mpc_srcptr, mpc_rnd_t);
    int (*complex_binary)(mpc_ptr, mpc_srcptr, mpc_srcptr, mpc_rnd_t);
} function;

#define UNARY_ROW(name, exact, limit) {#name, launch_##name, limit, .unary = mpfr_##exact},
#define BINARY_ROW(name, exact, limit) {#name, launch_##name, limit, .binary = mpfr_##exact},
#define COMPLEX_ROW(name, exact, limit, top) \
    {#name, launch_##name, limit, top, .complex_unary = mpc_##exact},
#define COMPLEX_BINARY_ROW(name, exact, limit, top) \
    {#name, launch_##name, limit, top, .complex_binary = mpc_##exact},
static const function functions[] = {UNARY(UNARY_ROW) BINARY(BINARY_ROW) COMPLEX(COMPLEX_ROW)
                                         COMPLEX_BINARY(COMPLEX_BINARY_ROW)};

static bool is_fast, is_float;
static uint64_t seed, results_hash;

static double uniform(void) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(seed >> 11) * 0x1p-53;
}

static double in_type(double x) {
    return is_float ? (float)x : x;
}

static double with_exponent_in(int low, int high) {
    double size = ldexp(1 + uniform(), low + (int)(uniform() * (high - low)));
    return uniform() < 0.5 ? size : -size;
}

// A mix of all sizes, of those that programs use, and of the places where formulas cancel.
static double real_sample(size_t index) {
    int digits = is_float ? FLT_MANT_DIG : DBL_MANT_DIG, top = is_float ? FLT_MAX_EXP : DBL_MAX_EXP;
    if (is_fast)
        return (2 * uniform() - 1) * M_PI;
    switch (index % 8) {
    case 0:
        return with_exponent_in(-top - digits, top);
    case 1:
        return (2 * uniform() - 1) * (top + digits) * 1.05;
    case 2:
        return (int)(40 * uniform() - 20) + with_exponent_in(-digits, 0);
    case 3:
        return trunc(with_exponent_in(0, 24)) * M_PI_2;
    case 4:
        return (2 * uniform() - 1) * 30;
    case 5:
        return with_exponent_in(-30, 30);
    default:
        return with_exponent_in(-3, 3);
    }
}

static const double specials[] = {0,       -0.0,     1,        -1,        2,         -2,      0.5,
                                  -2.5,    3,        1e-40,    -0x1p-149, 0x1p-1074, -1e-310, 1e30,
                                  FLT_MAX, -DBL_MAX, INFINITY, -INFINITY, NAN};
enum { SPECIALS = sizeof specials / sizeof *specials };

static sample make_sample(const function *tested, size_t index) {
    if (!tested->largest_exponent && index / SPECIALS < SPECIALS && !is_fast)
        return (sample){in_type(specials[index % SPECIALS]), in_type(specials[index / SPECIALS]),
                        0};
    double parts[4];
    int top = tested->largest_exponent > FLT_MAX_EXP - 1 && is_float ? FLT_MAX_EXP - 1
                                                                     : tested->largest_exponent;
    top = (index % 2 || is_fast) && top > 2 ? 2 : top;
    for (size_t i = 0; i < 4; i++)
        parts[i] = in_type(top     ? with_exponent_in(-top, top)
                           : i % 2 ? 0
                                   : real_sample(i ? index / 8 : index));
    return (sample){__builtin_complex(parts[0], parts[1]), __builtin_complex(parts[2], parts[3]),
                    0};
}

// In units of the last place of `scale`. The fast level's errors are absolute below 1.
static double error_of(double got, mpfr_srcptr exact, mpfr_srcptr scale) {
    double nearest = is_float ? mpfr_get_flt(exact, MPFR_RNDN) : mpfr_get_d(exact, MPFR_RNDN);
    if (isnan(nearest) || isnan(got) || (isinf(nearest) && got == nearest) || mpfr_inf_p(exact))
        return got == nearest || (isnan(nearest) && isnan(got)) ? 0 : INFINITY;
    if (!is_fast && exact == scale && nearest == 0 && (mpfr_zero_p(exact) || got == 0))
        return got == 0 && signbit(got) == signbit(nearest) ? 0 : INFINITY;
    long lowest = is_fast ? 1 : is_float ? FLT_MIN_EXP : DBL_MIN_EXP;
    long exponent =
        mpfr_regular_p(scale) && mpfr_get_exp(scale) > lowest ? mpfr_get_exp(scale) : lowest;
    MPFR_DECL_INIT(difference, 200);
    mpfr_set_d(difference, isinf(got) ? copysign(is_float ? 0x1p128 : DBL_MAX, got) : got,
               MPFR_RNDN);
    mpfr_sub(difference, difference, exact, MPFR_RNDN);
    mpfr_mul_2si(difference, difference, (is_float ? FLT_MANT_DIG : DBL_MANT_DIG) - exponent,
                 MPFR_RNDN);
    return fabs(mpfr_get_d(difference, MPFR_RNDN));
}

// A complex error is that of the worse part, in units of the larger part's last place.
static double judge(const function *tested, const sample *point) {
    static mpc_t x, y, exact;
    if (!mpc_get_prec(x)) {
        mpc_init2(x, DBL_MANT_DIG);
        mpc_init2(y, DBL_MANT_DIG);
        mpc_init2(exact, 100);
    }
    mpc_set_d_d(x, creal(point->x), cimag(point->x), MPC_RNDNN);
    mpc_set_d_d(y, creal(point->y), cimag(point->y), MPC_RNDNN);
    mpfr_ptr real = mpc_realref(exact), imaginary = mpc_imagref(exact);
    if (tested->unary)
        tested->unary(real, mpc_realref(x), MPFR_RNDN);
    else if (tested->binary)
        tested->binary(real, mpc_realref(x), mpc_realref(y), MPFR_RNDN);
    else if (tested->complex_unary)
        tested->complex_unary(exact, x, MPC_RNDNN);
    else
        tested->complex_binary(exact, x, y, MPC_RNDNN);
    if (!tested->largest_exponent)
        return error_of(creal(point->result), real, real);
    MPFR_DECL_INIT(scale, 100);
    mpfr_set(scale, mpfr_cmpabs(real, imaginary) > 0 ? real : imaginary, MPFR_RNDN);
    return fmax(error_of(creal(point->result), real, scale),
                error_of(cimag(point->result), imaginary, scale));
}

static bool measure(ferry_queue *queue, const function *tested, sample *samples, size_t count) {
    seed = 1;
    for (size_t i = 0; i < count; i++)
        samples[i] = make_sample(tested, i);
    tested->launch(queue, count, samples, is_float);
    if (ferry_wait(queue) != FERRY_OK) {
        fprintf(stderr, "%s\n", ferry_last_error());
        exit(1);
    }
    double worst = 0;
    const sample *culprit = samples;
    for (const sample *point = samples; point < samples + count; point++) {
        double error = judge(tested, point);
        culprit = error > worst ? point : culprit;
        worst = fmax(worst, error);
        uint64_t bits[2];
        memcpy(bits, &point->result, sizeof bits);
        results_hash =
            ((results_hash ^ results_hash >> 32 ^ bits[0]) * 0x9e3779b97f4a7c15U ^ bits[1]) *
            0x2545f4914f6cdd1dU;
    }
    printf(" %8.2f", worst);
    if (is_fast || worst <= tested->limit)
        return true;
    fprintf(stderr, "%s for %s is %g off at (%a, %a), (%a, %a), where it gives (%a, %a)\n",
            tested->name, is_float ? "float" : "double", worst, creal(culprit->x),
            cimag(culprit->x), creal(culprit->y), cimag(culprit->y), creal(culprit->result),
            cimag(culprit->result));
    return false;
}

int main(int argc, char **argv) {
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 200000;
    const char *level = getenv("FERRY_MATH");
    is_fast = level && strcasestr(level, "fast");
    ferry_queue *queue = ferry_queue_open(NULL);
    sample *samples = count >= 100 ? ferry_alloc_pinned(queue, count * sizeof *samples) : NULL;
    if (!samples) {
        fprintf(stderr, "%s\n",
                count < 100 ? "usage: accuracy [samples, from 100 [function]]"
                            : ferry_last_error());
        return 2;
    }
    bool is_within = true;
    printf("%-16s %8s %8s %8s  %s\n", "function", "limit", "float", "double", "hash");
    for (const function *next = functions; next < functions + sizeof functions / sizeof *next;
         next++) {
        if (argc > 2 && strcmp(argv[2], next->name) != 0)
            continue;
        printf("%-16s %8g", next->name, next->limit);
        results_hash = 0;
        for (int type = 0; type < 2; type++) {
            is_float = type == 0;
            is_within &= measure(queue, next, samples, next->largest_exponent ? count / 10 : count);
        }
        printf("  %08lx\n", results_hash >> 32);
    }
    return !is_within;
}
