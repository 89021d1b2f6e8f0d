// The benchmark in OpenMP. With ON_HOST, the same loops are plain host OpenMP: the peer on the CPU.
#include "workloads.h"

#include <omp.h>
#include <string.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef ON_HOST
#define LOOP(...) PRAGMA(omp parallel for __VA_ARGS__)
#define TARGET(...)
#else
#define LOOP(...) PRAGMA(omp target teams distribute parallel for __VA_ARGS__)
#define TARGET(...) PRAGMA(omp target __VA_ARGS__)
#endif

static bool is_gpu;

static void touch(double *a) {
    LOOP(num_threads(1))
    for (int i = 0; i < 1; i++)
        if (!a)
            __builtin_trap();
}

static void copy(long n, const double *b, double *a) {
    LOOP(simd)
    for (long i = 0; i < n; i++)
        a[i] = b[i];
}

static void triad(long n, const double *b, const double *c, double *a) {
    LOOP(simd)
    for (long i = 0; i < n; i++)
        a[i] = b[i] + TRIAD_SCALAR * c[i];
}

static double dot(long n, const double *b, const double *c) {
    double sum = 0;
    LOOP(simd reduction(+ : sum))
    for (long i = 0; i < n; i++)
        sum += b[i] * c[i];
    return sum;
}

// A GPU wants a thread for each point, and a CPU a row for each thread.
static void stencil(int n, const double *in, double *out) {
    if (is_gpu) {
        LOOP(collapse(3))
        for (int z = 1; z < n - 1; z++)
            for (int y = 1; y < n - 1; y++)
                for (int x = 1; x < n - 1; x++) {
                    int i = (z * n + y) * n + x;
                    out[i] = STENCIL(in, i, n, n * n);
                }
        return;
    }
    LOOP(collapse(2))
    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++) {
#pragma omp simd
            for (int i = (z * n + y) * n + 1; i < (z * n + y + 1) * n - 1; i++)
                out[i] = STENCIL(in, i, n, n * n);
        }
}

#ifndef ON_HOST
// Another way for a GPU, with no division for each point.
static void stencil_by_teams(int n, const double *in, double *out) {
#pragma omp target teams distribute collapse(2)
    for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++) {
#pragma omp parallel for
            for (int i = (z * n + y) * n + 1; i < (z * n + y + 1) * n - 1; i++)
                out[i] = STENCIL(in, i, n, n * n);
        }
}

// A team for each tile of the result, and a thread for each element, as in CUDA.
static void product_by_teams(int n, const float *a, const float *b, float *c) {
    int tiles = n / TILE;
#pragma omp target teams num_teams(tiles *tiles) thread_limit(TILE *TILE)
    {
        float left[TILE][TILE], right[TILE][TILE];
#pragma omp parallel
        {
            int x = omp_get_thread_num() % TILE, y = omp_get_thread_num() / TILE;
            int column = omp_get_team_num() % tiles * TILE + x,
                row = omp_get_team_num() / tiles * TILE + y;
            float sum = 0;
            for (int start = 0; start < n; start += TILE) {
                left[y][x] = a[row * n + start + x];
                right[y][x] = b[(start + y) * n + column];
#pragma omp barrier
                for (int k = 0; k < TILE; k++)
                    sum += left[y][k] * right[k][x];
#pragma omp barrier
            }
            c[row * n + column] = sum;
        }
    }
}
#endif

// The same tiles, one to a thread.
static void product_by_loops(int n, const float *a, const float *b, float *c) {
    LOOP(collapse(2))
    for (int top = 0; top < n; top += TILE)
        for (int side = 0; side < n; side += TILE) {
            float sums[TILE][TILE] = {{0}}, left[TILE][TILE], right[TILE][TILE];
            for (int start = 0; start < n; start += TILE) {
                for (int y = 0; y < TILE; y++) {
                    memcpy(left[y], &a[(top + y) * n + start], sizeof left[y]);
                    memcpy(right[y], &b[(start + y) * n + side], sizeof right[y]);
                }
                for (int y = 0; y < TILE; y++)
                    for (int k = 0; k < TILE; k++) {
#pragma omp simd
                        for (int x = 0; x < TILE; x++)
                            sums[y][x] += left[y][k] * right[k][x];
                    }
            }
            for (int y = 0; y < TILE; y++)
                memcpy(&c[(top + y) * n + side], sums[y], sizeof sums[y]);
        }
}

static void run_arrays(problem size) {
    long n = size.length;
    double *a = input_array(n, 0), *b = input_array(n, 1), *c = input_array(n, 2), sum = 0;
    TARGET(enter data map(to : a[:n], b[:n], c[:n]))
    MEASURE("empty", EMPTY_LAUNCHES, touch(a));
    MEASURE("copy", size.rounds, copy(n, b, a));
    TARGET(update from(a[:n]))
    check_copy(size, b, a);
    MEASURE("triad", size.rounds, triad(n, b, c, a));
    TARGET(update from(a[:n]))
    check_triad(size, b, c, a);
    MEASURE("dot", size.rounds, sum = dot(n, b, c));
    check_dot(size, b, c, sum);
    MEASURE("stencil", size.rounds, stencil(size.side, b, a));
#ifndef ON_HOST
    if (is_gpu) {
        TARGET(update from(a[:n]))
        check_stencil(size, b, a);
        copy(n, c, a);
        MEASURE("stencil", size.rounds, stencil_by_teams(size.side, b, a));
    }
#endif
    TARGET(exit data map(from : a[:n]) map(release : b[:n], c[:n]))
    check_stencil(size, b, a);
    free(a);
    free(b);
    free(c);
}

static void run_product(problem size) {
    int n = size.order;
    float *a = input_matrix(n, 1), *b = input_matrix(n, 2), *c = input_matrix(n, 3);
    void (*product)(int, const float *, const float *, float *) = product_by_loops;
#ifndef ON_HOST
    product = is_gpu ? product_by_teams : product;
#endif
    TARGET(data map(to : a[:n * n], b[:n * n]) map(c[:n * n]))
    MEASURE("product", size.rounds, product(n, a, b, c));
    check_product(size, a, b, c);
    free(a);
    free(b);
    free(c);
}

int main(int argc, char **argv) {
    is_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    run_arrays(problem_for(is_gpu));
    run_product(problem_for(is_gpu));
}
