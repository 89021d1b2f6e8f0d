// The inputs of the dozen kernels, their launches, and the checks of their results.
//
// Whoever includes this has defined is_gpu(), upload(), download(), release() and
// RUN(kernel, width, height, group width, group height, arguments...), which prints the kernel's
// time. Groups of 0 x 0 are open.
#ifndef BENCH_DOZEN_H
#define BENCH_DOZEN_H

#include <string.h>

// On the host as `name`, and on the device as `d_name`. The value is in terms of `i`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define ARRAY(type, name, count, value)                         \
    const size_t name##_bytes = (size_t)(count) * sizeof(type); \
    type *name = (type *)malloc(name##_bytes);                  \
    for (long i = 0; i < (long)(count); i++)                    \
        name[i] = (type)(value);                                \
    type *d_##name = (type *)upload(name, name##_bytes)
#define FETCH(name) download(name, d_##name, name##_bytes)
#define DROP(name) (free(name), release(d_##name))

#define TRIAD(type, n)                                        \
    ARRAY(type, a, n, -1);                                    \
    ARRAY(type, b, n, mixed(i, 1) % 64);                      \
    ARRAY(type, c, n, mixed(i, 2) % 64);                      \
    RUN(triad_##type, n, 1, 0, 0, n, (type)3, d_b, d_c, d_a); \
    note_work("triad_" #type, 3 * a_bytes, 2.0 * (n));        \
    FETCH(a);                                                 \
    for (int i = 0; i < (n); i++)                             \
        require(a[i] == b[i] + 3 * c[i], "triad");            \
    DROP(a), DROP(b), DROP(c)
// NOLINTEND(bugprone-macro-parentheses)

// The least that a kernel must move and compute. A fused product and sum are two operations.
static inline void note_work(const char *name, size_t bytes, double operations) {
    printf("%s.bytes %zu\n%s.operations %.0f\n", name, bytes, name, operations);
}

static inline int sized(int on_gpu, int on_cpu) {
    return is_gpu() ? on_gpu : on_cpu;
}

// Costly results are checked at so many places, spread over all of them.
enum { PROBES = 500 };

static inline void run_invert(void) {
    const int n = sized(1 << 29, 1 << 26);
    ARRAY(unsigned char, in, n, i * 7 + (i >> 11));
    ARRAY(unsigned char, out, n, 0);
    RUN(invert, n, 1, 0, 0, n, d_in, d_out);
    note_work("invert", 2 * in_bytes, n);
    FETCH(out);
    for (int i = 0; i < n; i++)
        require(out[i] == 255 - in[i], "invert");
    DROP(in), DROP(out);
}

static inline void run_float_triad(void) {
    const int n = sized(1 << 27, 1 << 24);
    TRIAD(float, n);
}

static inline void run_double_triad(void) {
    const int n = sized(1 << 26, 1 << 23);
    TRIAD(double, n);
}

static inline void run_convolve(void) {
    const int n = sized(8192, 2048), radius = 2, side = 2 * radius + 1, pitch = n + 2 * radius;
    ARRAY(float, weights, side *side, mixed(i, 1) % 8);
    ARRAY(float, in, (long)pitch *pitch, mixed(i, 2) % 64);
    ARRAY(float, out, (long)n *n, -1);
    RUN(convolve, n, n, 0, 0, n, radius, d_weights, d_in, d_out);
    note_work("convolve", in_bytes + out_bytes, 2.0 * side * side * n * n);
    FETCH(out);
    for (int i = 0; i < n * n; i += i < n ? 1 : 37) {
        float sum = 0;
        for (int k = 0; k < side * side; k++)
            sum += weights[k] * in[(i / n + k / side) * pitch + i % n + k % side];
        require(out[i] == sum, "convolution");
    }
    DROP(weights), DROP(in), DROP(out);
}

static inline void run_stencil(void) {
    const int n = sized(8192, 4096);
    ARRAY(float, in, (long)n *n, mixed(i, 1) % 64);
    ARRAY(float, out, (long)n *n, -1);
    RUN(stencil, n, n, 0, 0, n, d_in, d_out);
    note_work("stencil", 2 * in_bytes, 6.0 * n * n);
    FETCH(out);
    for (int y = 0, i = 0; y < n; y++)
        for (int x = 0; x < n; x++, i++)
            require(out[i] == (x == 0 || y == 0 || x == n - 1 || y == n - 1
                                   ? -1
                                   : 0.5F * in[i] +
                                         0.125F * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n])),
                    "stencil");
    DROP(in), DROP(out);
}

static inline void run_product(void) {
    const int n = sized(4096, 512);
    ARRAY(float, a, (long)n *n, mixed(i, 1) % 16);
    ARRAY(float, b, (long)n *n, mixed(i, 2) % 16);
    ARRAY(float, c, (long)n *n, -1);
    RUN(product, n, n, 16, 16, n, d_a, d_b, d_c);
    note_work("product", 3 * a_bytes, 2.0 * n * n * n);
    FETCH(c);
    for (int probe = 0; probe < PROBES; probe++) {
        long row = mixed(probe, 3) % n, column = mixed(probe, 4) % n;
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[(long)k * n + column];
        require(c[row * n + column] == sum, "matrix product");
    }
    DROP(a), DROP(b), DROP(c);
}

static inline void run_nbody(void) {
    const int n = sized(1 << 17, 1 << 12);
    ARRAY(float, bodies, 4L * n, mixed(i, 1) % 1024 / 1024.0);
    ARRAY(float, pull, 3L * n, NAN);
    RUN(nbody, n, 1, 0, 0, n, 0.01F, d_bodies, d_pull);
    note_work("nbody", bodies_bytes + pull_bytes, 19.0 * n * n);
    FETCH(pull);
    for (int probe = 0; probe < PROBES / 5; probe++) {
        const long i = mixed(probe, 2) % n, axis = probe % 3;
        double sum = 0, size = 0;
        for (long j = 0; j < n; j++) {
            double squared = 0.01;
            for (int d = 0; d < 3; d++)
                squared += pow(bodies[4 * j + d] - bodies[4 * i + d], 2);
            double term = bodies[4 * j + 3] * (bodies[4 * j + axis] - bodies[4 * i + axis]) /
                          (squared * sqrt(squared));
            sum += term;
            size += fabs(term);
        }
        require(fabs(pull[3 * i + axis] - sum) < 1e-4 * size, "n-body");
    }
    DROP(bodies), DROP(pull);
}

// Rows of 5 to 11 elements near the diagonal, as from a mesh.
static inline void run_sparse(void) {
    const int n = sized(1 << 23, 1 << 20);
    ARRAY(int, starts, n + 1, i ? starts[i - 1] + 5 + mixed(i, 1) % 7 : 0);
    ARRAY(int, columns, starts[n], (i / 8 + mixed(i, 2) % 512) % n);
    ARRAY(float, values, starts[n], mixed(i, 3) % 16);
    ARRAY(float, x, n, mixed(i, 4) % 16);
    ARRAY(float, y, n, -1);
    RUN(sparse, n, 1, 0, 0, n, d_starts, d_columns, d_values, d_x, d_y);
    note_work("sparse", 3 * x_bytes + 2 * values_bytes, 2.0 * starts[n]);
    FETCH(y);
    for (int row = 0; row < n; row++) {
        for (int k = starts[row]; k < starts[row + 1]; k++)
            y[row] -= values[k] * x[columns[k]];
        require(y[row] == 0, "sparse product");
    }
    DROP(starts), DROP(columns), DROP(values), DROP(x), DROP(y);
}

static inline void run_histogram(void) {
    const int n = sized(1 << 28, 1 << 23), each = 64;
    ARRAY(unsigned char, in, n, mixed(i, 1));
    ARRAY(unsigned, out, n / each, 0);
    RUN(histogram, n / each, 1, 256, 1, each, d_in, d_out);
    note_work("histogram", in_bytes + out_bytes, n);
    FETCH(out);
    for (int i = 0; i < n; i++)
        out[i / (256 * each) * 256 + in[i]]--;
    for (int i = 0; i < n / each; i++)
        require(out[i] == 0, "histogram");
    DROP(in), DROP(out);
}

static inline void run_reduce(void) {
    const int n = sized(1 << 27, 1 << 24), each = 16;
    ARRAY(float, in, n, mixed(i, 1) % 16);
    ARRAY(float, sums, n / each / 256, -1);
    RUN(reduce, n / each, 1, 256, 1, each, d_in, d_sums);
    note_work("reduce", in_bytes, n);
    FETCH(sums);
    for (int i = 0; i < n; i++)
        sums[i / (256 * each)] -= in[i];
    for (int i = 0; i < n / each / 256; i++)
        require(sums[i] == 0, "reduction");
    DROP(in), DROP(sums);
}

static inline void run_options(void) {
    const int n = sized(1 << 26, 1 << 21);
    ARRAY(float, price, n, 5 + mixed(i, 1) % 100 / 4.0);
    ARRAY(float, strike, n, 1 + mixed(i, 2) % 100);
    ARRAY(float, years, n, 0.25 + mixed(i, 3) % 40 / 4.0);
    ARRAY(float, call, n, NAN);
    RUN(options, n, 1, 0, 0, n, 0.02F, 0.3F, d_price, d_strike, d_years, d_call);
    note_work("options", 4 * call_bytes, 55.0 * n);
    FETCH(call);
    for (int i = 0; i < n; i += 1009) {
        const double time = years[i], spread = 0.3 * sqrt(time),
                     d1 = (log((double)price[i] / strike[i]) + 0.065 * time) / spread;
        require(fabs(call[i] -
                     0.5 * (price[i] * erfc(-d1 / M_SQRT2) -
                            strike[i] * exp(-0.02 * time) * erfc((spread - d1) / M_SQRT2))) < 1e-4,
                "Black-Scholes");
    }
    DROP(price), DROP(strike), DROP(years), DROP(call);
}

static inline void run_mandelbrot(void) {
    const int n = sized(8192, 1024), limit = 256;
    ARRAY(int, out, (long)n *n, -1);
    RUN(mandelbrot, n, n, 0, 0, n, limit, 3.0F / (float)n, d_out);
    FETCH(out);
    check_escape_times(n, limit, out);
    double rounds = 0;
    for (int i = 0; i < n * n; i++)
        rounds += out[i];
    note_work("mandelbrot", out_bytes, 8 * rounds);
    DROP(out);
}

// All, or those whose names are arguments.
static inline void run_dozen(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } all[] = {{"invert", run_invert},
               {"triad_float", run_float_triad},
               {"triad_double", run_double_triad},
               {"convolve", run_convolve},
               {"stencil", run_stencil},
               {"product", run_product},
               {"nbody", run_nbody},
               {"sparse", run_sparse},
               {"histogram", run_histogram},
               {"reduce", run_reduce},
               {"options", run_options},
               {"mandelbrot", run_mandelbrot}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        bool is_wanted = argc == 1;
        for (int j = 1; j < argc; j++)
            is_wanted |= strcmp(argv[j], all[i].name) == 0;
        if (is_wanted)
            all[i].run();
    }
}

#endif
