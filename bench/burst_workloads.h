// Bursts of short launches, each followed by one wait. The includer defines KERNEL, ID, LAUNCH()
// and WAIT(), and the three functions on memory that are declared below.
#ifndef BENCH_BURST_WORKLOADS_H
#define BENCH_BURST_WORKLOADS_H

#include "workloads.h"

enum { SMALL = 1 << 12, LARGE = 1 << 22, LAUNCHES = 1200, SHORT_BURST = 20, ROUNDS = 7 };
enum { RADIUS = 12, FIRST_BURST = 4000 };

static int *allocate_cells(int count);
static void clear_cells(int *cells, int count);
static int read_cell(const int *cell);

KERNEL void add(int n, const int *in, int *out, int amount) {
    int i = (int)ID;
    if (i < n)
        out[i] = in[n - 1 - i] + amount;
}

KERNEL void negate(int n, int *cells) {
    int i = (int)ID;
    if (i < n)
        cells[i] = -cells[i];
}

KERNEL void smooth(int n, int radius, const int *in, int *out) {
    int i = (int)ID, sum = 0;
    for (int j = -radius; j <= radius; j++)
        sum += in[(i + j + n) % n];
    out[i] = sum / (2 * radius + 1) + 1;
}

static void add_repeatedly(int n, int *a, int *b, int launches, int growth) {
    for (int i = 0; i < launches; i++)
        LAUNCH(n, add, n, i % 2 ? b : a, i % 2 ? a : b, 1 + growth * i);
    WAIT();
}

static void take_turns(int *a, int *b) {
    for (int i = 0; i < LAUNCHES / 3; i++) {
        LAUNCH(SMALL, add, SMALL, a, b, 1);
        LAUNCH(SMALL, negate, SMALL, b);
        LAUNCH(SMALL, add, SMALL, b, a, 8);
    }
    WAIT();
}

// MEASURE() runs its work twice more than it counts.
#define MEASURE_BURST(name, gain, ...)                            \
    do {                                                          \
        clear_cells(a, LARGE);                                    \
        MEASURE(name, ROUNDS, __VA_ARGS__);                       \
        require(read_cell(a + 1) == (ROUNDS + 2) * (gain), name); \
    } while (0)

// This one is timed only once, so it gains from specializing only if that happens within the burst.
static void measure_first_burst(int *a, int *b) {
    clear_cells(a, LARGE);
    double start = seconds_now();
    for (int i = 0; i < FIRST_BURST; i++)
        LAUNCH(LARGE, smooth, LARGE, RADIUS, i % 2 ? b : a, i % 2 ? a : b);
    WAIT();
    printf("first_burst %.9f\n", seconds_now() - start);
    require(read_cell(a) == FIRST_BURST, "first_burst");
}

static void measure_bursts(void) {
    int *a = allocate_cells(LARGE), *b = allocate_cells(LARGE);
    MEASURE_BURST("same_arguments", LAUNCHES, add_repeatedly(SMALL, a, b, LAUNCHES, 0));
    MEASURE_BURST("new_arguments", LAUNCHES * (LAUNCHES + 1) / 2,
                  add_repeatedly(SMALL, a, b, LAUNCHES, 1));
    MEASURE_BURST("three_kernels", 0, take_turns(a, b));
    MEASURE_BURST("short_bursts", LAUNCHES,
                  for (int i = 0; i < LAUNCHES / SHORT_BURST; i++)
                      add_repeatedly(SMALL, a, b, SHORT_BURST, 0));
    MEASURE_BURST("large_launches", LAUNCHES, add_repeatedly(LARGE, a, b, LAUNCHES, 0));
    measure_first_burst(a, b);
}

#endif
