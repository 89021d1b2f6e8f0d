// <string.h>, <ctype.h>, <stdlib.h>'s arithmetic, <complex.h>'s special values and _Float16 give in
// kernels and regions what they give on the host.
#include "check.h"

#include <complex.h>
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <time.h>

enum { CASES = 400, INTEGERS = 64, COMPLEXES = 21, QUOTIENT = 19 };

typedef struct results {
    long integers[INTEGERS];
    char text[40];
    double complex wide[COMPLEXES];
    float complex narrow[COMPLEXES];
} results;

#pragma omp declare target
static long place_of(const void *found, const char *text) {
    return found ? (const char *)found - text : -1;
}

static long *use_strings(unsigned seed, long *out, char *text) {
    char a[12] = "", b[5] = "", copy[12], *rest;
    for (unsigned i = 0, bits = seed * 2654435761U; i < 11; i++, bits = bits * 69069 + 1) {
        a[i] = i < seed % 12 ? "ab,\xe9"[bits >> 30] : 0;
        b[i % 4] = i % 4 < seed % 5 ? "ab,\xe9"[bits >> 20 & 3] : 0;
    }
    int letter = (unsigned char)"ab,\xe9"[seed % 5];
#define SIGN(x) (((x) > 0) - ((x) < 0))
    *out++ = SIGN(strcmp(a, b)) + 3 * SIGN(strncmp(a, b, 2)) + 9 * SIGN(memcmp(a, b, 3)) +
             27 * SIGN(strcoll(b, a));
    *out++ = (long)(strlen(a) + 20 * strnlen(a, 4) + 400 * strspn(a, b) + 8000 * strcspn(a, b));
    *out++ = place_of(strchr(a, letter), a) + 20 * place_of(strrchr(a, letter), a);
    *out++ = place_of(strstr(a, b), a) + 20 * place_of(strpbrk(a, b), a) +
             400 * place_of(memchr(a, letter, 7), a);
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy,bugprone-not-null-terminated-result)
    strncat(strcat(strcpy(text, a), b), a, 3);
    strncpy(text + 30, b, 6);
    memmove(text + 1, text, seed % 9);
    *out++ = (long)strxfrm(text + 20, b, 8);
    for (char *word = strtok_r(strcpy(copy, a), ",", &rest); word;
         word = strtok_r(NULL, ",", &rest))
        *out = *out * 31 + place_of(word, copy) + (long)strlen(word);
    out++;
    for (char *word = strtok(strcpy(copy, a), b); word; word = strtok(NULL, b))
        *out = *out * 31 + place_of(word, copy) + (long)strlen(word);
    // NOLINTEND(clang-analyzer-security.insecureAPI.strcpy,bugprone-not-null-terminated-result)
    return out + 1;
}

static long *use_characters(int c, long *out) {
#define BOTH(test) *out++ = !test(c) + 2 * !(test)(c)
    BOTH(isalnum), BOTH(isalpha), BOTH(isblank), BOTH(iscntrl), BOTH(isdigit), BOTH(isgraph);
    BOTH(islower), BOTH(isprint), BOTH(ispunct), BOTH(isspace), BOTH(isupper), BOTH(isxdigit);
    *out++ = tolower(c) + 1000 * toupper(c);
    // NOLINTNEXTLINE(readability-redundant-parentheses): they avoid the macros
    *out++ = (tolower)(c) + 1000 * (toupper)(c);
    return out;
}

static double twice(double (*function)(double), double x) {
    return function(function(x));
}

static void use_numbers(int n, long *out) {
    div_t small = div(n - 200, -7);
    ldiv_t large = ldiv(n * -9000000000L, 11);
    *out++ = small.quot * 100L + small.rem + abs(n - 77) * 100000L;
    *out++ = large.quot + large.rem + labs(-n * 5000000000L) + lldiv(n, 3).rem + imaxabs(-n);
    int quotient;
    *out++ = (long)(8 * remquo(n * 1.25, -3.5, &quotient));
    *out++ = quotient % 8 + (long)(8 * remquof(-(float)n, 2.5F, &quotient)) * 100;
    *out++ = (long)scalbln(n, n % 2 ? 4 : -5000000000L) + isnan(nan("")) + isnan(nanf(""));
    *out++ = lround(tgamma(n % 15 + 1)) + lroundf(tgammaf((float)(n % 10 + 1)));
    *out++ = (long)(1000 * lgamma_r(-n - 0.5, &quotient)) * quotient;
    *out++ = (long)(1e9 * twice(n % 2 ? sin : floor, n / 7.0));
    _Float16 half = (_Float16)(n / 7.0), other = (_Float16)(3 - n);
    half *= other;
    half += (_Float16)0.1F;
    half /= other == 0 ? (_Float16)1 : other;
    *out++ = (long)(4096 * (double)half) + (half < other) +
             (long)(16 * (float)__builtin_elementwise_sqrt((_Float16)n));
}

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type
#define USE_COMPLEX(type, f)                                                        \
    static void use_complex##f(type x, type y, type u, type complex *out) {         \
        type complex z = __builtin_complex(x, y), w = __builtin_complex(u, x);      \
        const type complex all[COMPLEXES] = {                                       \
            cexp##f(z),                                                             \
            clog##f(z),                                                             \
            csqrt##f(z),                                                            \
            csin##f(z),                                                             \
            ccos##f(z),                                                             \
            ctan##f(z),                                                             \
            csinh##f(z),                                                            \
            ccosh##f(z),                                                            \
            ctanh##f(z),                                                            \
            casin##f(z),                                                            \
            cacos##f(z),                                                            \
            catan##f(z),                                                            \
            casinh##f(z),                                                           \
            cacosh##f(z),                                                           \
            catanh##f(z),                                                           \
            cproj##f(z),                                                            \
            conj##f(z),                                                             \
            __builtin_complex(cabs##f(z), carg##f(z)),                              \
            z * w,                                                                  \
            z / w,                                                                  \
            isfinite(x + y) && x != 0 ? cpow##f(z, (type)0.3 - (type)0.7 * I) : 0}; \
        memcpy(out, all, sizeof all);                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
USE_COMPLEX(double, )
USE_COMPLEX(float, f)

static void evaluate(int index, results *out) {
    const double values[] = {0, -0.0, 1, -1, 0.5, -2.5, INFINITY, -INFINITY, NAN};
    double x = values[index % 9], y = values[index / 9 % 9], u = values[(size_t)index / 81 * 2];
    use_numbers(index, use_characters(index % 257 - 1,
                                      use_strings((unsigned)index, out->integers, out->text)));
    use_complex(x, y, u, out->wide);
    use_complexf((float)x, (float)y, (float)u, out->narrow);
}
#pragma omp end declare target

FERRY_KERNEL void evaluate_all(results *out) {
    evaluate((int)ferry_global_id(0), &out[ferry_global_id(0)]);
}

// Annex G leaves some signs open, but only where the argument or the other part is not finite.
static bool is_close(double got, double wanted, bool has_sign) {
    if (!has_sign)
        got = copysign(got, wanted);
    if (!isfinite(wanted) || wanted == 0)
        return isnan(wanted) ? isnan(got) : got == wanted && signbit(got) == signbit(wanted);
    return fabs(got - wanted) <= 1e-5 * fabs(wanted);
}

static void compare_complex(int index, int which, double complex got, double complex wanted) {
    int x = index % 9, y = index / 9 % 9;
    bool is_open = x == 8 || y == 8 || (x >= 6 && y >= 6 && which <= 8) || isnan(creal(wanted)) ||
                   isnan(cimag(wanted));
    // Nor does it say which zero a quotient has.
    is_open |= which == QUOTIENT && got == wanted;
    // Where the host's library fuses products, a part that is 0 comes out as a rounding error.
    if (which == QUOTIENT && cabs(got - wanted) < 1e-6 * cabs(wanted))
        return;
    if (is_close(creal(got), creal(wanted), !is_open) &&
        is_close(cimag(got), cimag(wanted), !is_open))
        return;
    fprintf(stderr, "case %d, function %d: (%g, %g), not (%g, %g)\n", index, which, creal(got),
            cimag(got), creal(wanted), cimag(wanted));
    exit(1);
}

static void compare(results *got) {
    for (int i = 0; i < CASES; i++) {
        results wanted = {0};
        evaluate(i, &wanted);
        for (int j = 0; j < INTEGERS; j++) {
            if (got[i].integers[j] != wanted.integers[j])
                fprintf(stderr, "case %d, result %d: %ld, not %ld\n", i, j, got[i].integers[j],
                        wanted.integers[j]);
            CHECK(got[i].integers[j] == wanted.integers[j]);
        }
        CHECK(memcmp(got[i].text, wanted.text, sizeof wanted.text) == 0);
        for (int j = 0; j < COMPLEXES; j++) {
            compare_complex(i, j, got[i].wide[j], wanted.wide[j]);
            compare_complex(i, j, got[i].narrow[j], wanted.narrow[j]);
        }
    }
    memset(got, 0, CASES * sizeof *got);
}

FERRY_KERNEL void step_toward(double to, float *values) {
    values[1] = nexttowardf(values[0], to);
    values[2] = nexttowardf(values[0], 0.1L);
    // NOLINTNEXTLINE(performance-type-promotion-in-math-fn): what is tested
    values[0] = (float)nexttoward(values[0], 1.0L);
}

FERRY_KERNEL void take_time(long *elapsed) {
    clock_t start = clock();
    for (uint64_t end = ferry_clock() + 20000000; ferry_clock() < end;) {
    }
    *elapsed = clock() - start;
}

int main(void) {
    ferry_queue *queue = open_queue();
    results *got = zeroed_pinned(queue, CASES * sizeof *got);
    ferry_launch(queue, ferry_range(CASES), evaluate_all, got);
    CHECK_OK(ferry_wait(queue));
    compare(got);
#pragma omp target teams distribute parallel for map(got[ : CASES])
    for (int i = 0; i < CASES; i++)
        evaluate(i, &got[i]);
    compare(got);

    float *values = zeroed_pinned(queue, 3 * sizeof *values);
    values[0] = 1;
    ferry_launch(queue, ferry_range(1), step_toward, 1 + 1e-12, values);
    CHECK_OK(ferry_wait(queue));
    CHECK(values[0] == 1 && values[1] == 1 + FLT_EPSILON && values[2] == 1 - FLT_EPSILON / 2);

    double start = omp_get_wtime();
    ferry_launch(queue, ferry_range(1), take_time, got->integers);
    if (!has_feature(queue, FERRY_FEATURE_CLOCK)) {
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "uses a clock");
        return 0;
    }
    CHECK_OK(ferry_wait(queue));
    double seconds = (double)got->integers[0] / CLOCKS_PER_SEC;
    CHECK(seconds >= 0.0199 && seconds <= omp_get_wtime() - start);
}
