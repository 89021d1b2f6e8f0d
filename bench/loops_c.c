// The benchmark as C kernels.
#include "workloads.h"

#include <ferry.h>
#include <string.h>

enum { SEVERAL = 4, DOT_GROUP = 256, DOT_GROUPS_PER_UNIT = 8 };

FERRY_KERNEL void empty(void) {}

FERRY_KERNEL void copy(const double *b, double *a) {
    size_t i = ferry_global_id(0);
    a[i] = b[i];
}

// Tuned as the CUDA version is, with several loads in flight.
FERRY_KERNEL void copy_several(const double *restrict b, double *restrict a) {
    for (size_t part = 0; part < SEVERAL; part++) {
        size_t i = part * ferry_global_size(0) + ferry_global_id(0);
        a[i] = b[i];
    }
}

FERRY_KERNEL void triad(const double *b, const double *c, double *a) {
    size_t i = ferry_global_id(0);
    a[i] = b[i] + TRIAD_SCALAR * c[i];
}

// As on any GPU, neighboring work-items read neighboring elements.
FERRY_KERNEL void dot_across(size_t n, const double *b, const double *c, double *sums) {
    FERRY_LOCAL double partial[DOT_GROUP];
    size_t me = ferry_local_id(0);
    double sum = 0;
    for (size_t i = ferry_global_id(0); i < n; i += ferry_global_size(0))
        sum += b[i] * c[i];
    partial[me] = sum;
    for (size_t half = DOT_GROUP / 2; half > 0; half /= 2) {
        ferry_barrier();
        if (me < half)
            partial[me] += partial[me + half];
    }
    if (me == 0)
        sums[ferry_group_id(0)] = partial[0];
}

// As on any CPU, each work-item reads a run of its own.
FERRY_KERNEL void dot_along(size_t n, const double *b, const double *c, double *sums) {
    size_t me = ferry_global_id(0), count = ferry_global_size(0);
    double sum = 0;
#pragma clang loop vectorize(enable)
    for (size_t i = n * me / count; i < n * (me + 1) / count; i++)
        sum += b[i] * c[i];
    sums[me] = sum;
}

FERRY_KERNEL void stencil(size_t n, const double *in, double *out) {
    size_t i = ((ferry_global_id(2) + 1) * n + ferry_global_id(1) + 1) * n + ferry_global_id(0) + 1;
    out[i] = STENCIL(in, i, n, n * n);
}

FERRY_KERNEL void product(int n, const float *a, const float *b, float *c) {
    FERRY_LOCAL float left[TILE][TILE], right[TILE][TILE];
    int x = (int)ferry_local_id(0), y = (int)ferry_local_id(1);
    int column = (int)ferry_global_id(0), row = (int)ferry_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        ferry_barrier();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        ferry_barrier();
    }
    c[row * n + column] = sum;
}

static ferry_queue *queue;

static void wait(void) {
    ferry_status status = ferry_wait(queue);
    require(status == FERRY_OK, ferry_last_error());
}

#define RUN(...) (ferry_launch(queue, __VA_ARGS__), wait())

static void *on_device(const void *values, size_t bytes) {
    void *memory = ferry_alloc(queue, bytes);
    ferry_copy(queue, memory, values, bytes);
    return memory;
}

static void *fetch(void *to, const void *from, size_t bytes) {
    ferry_copy(queue, to, from, bytes);
    wait();
    return to;
}

static double dot(size_t n, const double *b, const double *c, double *sums, size_t groups) {
    if (strcmp(ferry_queue_device(queue)->target, "cpu") != 0)
        RUN(ferry_with_groups(ferry_range(groups * DOT_GROUP), DOT_GROUP), dot_across, n, b, c,
            sums);
    else
        RUN(ferry_range(groups), dot_along, n, b, c, sums);
    double sum = 0;
    for (size_t i = 0; i < groups; i++)
        sum += sums[i];
    return sum;
}

static void run_arrays(problem size) {
    size_t n = (size_t)size.length, bytes = n * sizeof(double), side = (size_t)size.side;
    size_t groups = (size_t)DOT_GROUPS_PER_UNIT * ferry_queue_device(queue)->compute_units;
    double *out = input_array(size.length, 0), *b = input_array(size.length, 1),
           *c = input_array(size.length, 2);
    double *d_a = on_device(out, bytes), *d_b = on_device(b, bytes), *d_c = on_device(c, bytes);
    double *sums = ferry_alloc_pinned(queue, groups * sizeof *sums), sum = 0;
    MEASURE("copy", size.rounds, RUN(ferry_range(n), copy, d_b, d_a));
    check_copy(size, b, fetch(out, d_a, bytes));
    ferry_copy(queue, d_a, d_c, bytes);
    MEASURE("copy", size.rounds, RUN(ferry_range(n / SEVERAL), copy_several, d_b, d_a));
    check_copy(size, b, fetch(out, d_a, bytes));
    MEASURE("triad", size.rounds, RUN(ferry_range(n), triad, d_b, d_c, d_a));
    check_triad(size, b, c, fetch(out, d_a, bytes));
    MEASURE("dot", size.rounds, sum = dot(n, d_b, d_c, sums, groups));
    check_dot(size, b, c, sum);
    MEASURE("stencil", size.rounds,
            RUN(ferry_range(side - 2, side - 2, side - 2), stencil, side, d_b, d_a));
    check_stencil(size, b, fetch(out, d_a, bytes));
    free(out);
    free(b);
    free(c);
}

static void run_product(problem size) {
    int n = size.order;
    size_t bytes = sizeof(float) * (size_t)n * (size_t)n;
    float *a = input_matrix(n, 1), *b = input_matrix(n, 2), *c = input_matrix(n, 3);
    float *d_a = on_device(a, bytes), *d_b = on_device(b, bytes), *d_c = on_device(c, bytes);
    MEASURE("product", size.rounds,
            RUN(ferry_with_groups(ferry_range(n, n), TILE, TILE), product, n, d_a, d_b, d_c));
    check_product(size, a, b, fetch(c, d_c, bytes));
    free(a);
    free(b);
    free(c);
}

int main(void) {
    queue = ferry_queue_open(NULL);
    wait();
    problem size = problem_for(ferry_queue_device(queue)->is_gpu);
    MEASURE("empty", EMPTY_LAUNCHES, RUN(ferry_range(1), empty));
    run_arrays(size);
    run_product(size);
}
