// The problems that every version of the benchmark solves, and how their results are checked.
//
// Each version prints lines of "name seconds". A result that fails its check ends the program.
#ifndef BENCH_WORKLOADS_H
#define BENCH_WORKLOADS_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TILE = 16, EMPTY_LAUNCHES = 2000 };

typedef struct problem {
    long length; // of the arrays of doubles: the cube of `side`
    int side;    // of the stencil's grid
    int order;   // of the float matrices
    int rounds;
} problem;

// All are many times the size of the caches, apart from the matrices.
static inline problem problem_for(bool is_gpu) {
    problem large = {512L * 512 * 512, 512, 4096, 21}, small = {320L * 320 * 320, 320, 768, 11};
    return is_gpu ? large : small;
}

// Small whole numbers, so that every order of summing gives the same result.
static inline double input_value(long index, int which) {
    return (double)(((unsigned long)index * 2654435761U + (unsigned long)which * 40503U) >> 13 &
                    15);
}

static inline unsigned mixed(long index, int which) {
    unsigned long bits =
        ((unsigned long)index + 0x9e3779b9UL * (unsigned long)which) * 0x9e3779b97f4a7c15UL;
    return (unsigned)(((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9UL) >> 36);
}

static inline double *input_array(long length, int which) {
    double *values = (double *)malloc((size_t)length * sizeof *values);
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (long i = 0; i < length; i++)
        values[i] = input_value(i, which);
    return values;
}

static inline float *input_matrix(int order, int which) {
    float *values = (float *)malloc((size_t)order * (size_t)order * sizeof *values);
    for (long i = 0; i < (long)order * order; i++)
        values[i] = (float)input_value(i, which);
    return values;
}

#define TRIAD_SCALAR 3.0
#define STENCIL(in, i, row, plane)                                                 \
    (0.25 * (in)[i] + 0.125 * ((in)[(i) - 1] + (in)[(i) + 1] + (in)[(i) - (row)] + \
                               (in)[(i) + (row)] + (in)[(i) - (plane)] + (in)[(i) + (plane)]))

static inline void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "wrong result: %s\n", what);
        exit(1);
    }
}

static inline void check_copy(problem size, const double *b, const double *out) {
    for (long i = 0; i < size.length; i++)
        require(out[i] == b[i], "copy");
}

static inline void check_triad(problem size, const double *b, const double *c, const double *out) {
    for (long i = 0; i < size.length; i++)
        require(out[i] == b[i] + TRIAD_SCALAR * c[i], "triad");
}

static inline void check_dot(problem size, const double *b, const double *c, double result) {
    double sum = 0;
    for (long i = 0; i < size.length; i++)
        sum += b[i] * c[i];
    require(result == sum, "dot");
}

static inline void check_stencil(problem size, const double *in, const double *out) {
    long n = size.side;
    for (long z = 1; z < n - 1; z++)
        for (long y = 1; y < n - 1; y++)
            for (long i = (z * n + y) * n + 1; i < (z * n + y + 1) * n - 1; i++)
                require(out[i] == STENCIL(in, i, n, n * n), "stencil");
}

// Freivalds' test: C times a vector is A times B times that vector.
static inline void check_product(problem size, const float *a, const float *b, const float *c) {
    long n = size.order;
    double *through_b = (double *)calloc((size_t)n, sizeof *through_b);
    for (long i = 0; i < n * n; i++)
        through_b[i / n] += (double)b[i] * (1 + input_value(i % n, 9));
    for (long row = 0; row < n; row++) {
        double left = 0, right = 0;
        for (long k = 0; k < n; k++) {
            left += (double)a[row * n + k] * through_b[k];
            right += (double)c[row * n + k] * (1 + input_value(k, 9));
        }
        require(left == right, "matrix product");
    }
    free(through_b);
}

// Near the set's edge, rounding decides the count.
static inline void check_escape_times(int n, int limit, const int *out) {
    int wrong = 0;
    for (int probe = 0; probe < 5000; probe++) {
        const long row = mixed(probe, 1) % n, column = mixed(probe, 2) % n;
        int count = 0;
        for (double x = 0, y = 0; count < limit && x * x + y * y <= 4; count++) {
            double next = x * x - y * y + 3.0 * (double)column / n - 2;
            y = 2 * x * y + 3.0 * (double)row / n - 1.5;
            x = next;
        }
        wrong += out[row * n + column] != count;
    }
    require(wrong < 50, "Mandelbrot");
}

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline int compare_seconds(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Prints the median time of `work`, which must wait for the device, on the host's clock. A version
// that tries several settings prints a name several times, and the best counts.
#define MEASURE(name, rounds, ...)                                           \
    do {                                                                     \
        double *times_ = (double *)calloc((size_t)(rounds), sizeof(double)); \
        for (int round_ = -2; round_ < (rounds); round_++) {                 \
            double start_ = seconds_now();                                   \
            __VA_ARGS__;                                                     \
            times_[round_ < 0 ? 0 : round_] = seconds_now() - start_;        \
        }                                                                    \
        qsort(times_, (size_t)(rounds), sizeof(double), compare_seconds);    \
        printf("%s %.9f\n", name, times_[(rounds) / 2]);                     \
        free(times_);                                                        \
    } while (0)

#endif
