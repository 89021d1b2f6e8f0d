// Runs the check of `ferry selftest` whose number it is given. Each is small, and tries one thing
// in which a back end can be wrong. Given "benchmark", it measures the device.
#include <assert.h>
#include <ferry.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { SKIPPED = 77, NO_SUCH_CHECK = 78, TIME_LIMIT_SECONDS = 60 };

enum { GROUP = 128, GROUPS = 6, ITEMS = GROUP * GROUPS };

static ferry_queue *queue;
static int *out; // pinned, with a zero for each work-item

static void expect_at(bool holds, const char *text) {
    if (!holds) {
        printf("  not true: %s\n  %s\n", text, ferry_last_error());
        fflush(stdout);
        _exit(1);
    }
}

#define EXPECT(...) expect_at((__VA_ARGS__), #__VA_ARGS__)
#define IN_GROUPS ferry_with_groups(ferry_range(ITEMS), GROUP)
#define RUN(...) (ferry_launch(queue, __VA_ARGS__), EXPECT(ferry_wait(queue) == FERRY_OK))
#define EXPECT_EACH(...)                 \
    for (int i = 0; i < ITEMS; i++) {    \
        EXPECT(out[i] == (__VA_ARGS__)); \
    }

static int own_id(void) {
    return (int)ferry_global_id(0);
}

static void check_memory(void) {
    int *cells = ferry_alloc(queue, ITEMS * sizeof *cells);
    ferry_fill(queue, cells, (int[]){1, 2}, 2 * sizeof *cells, ITEMS / 2);
    ferry_copy(queue, cells + 2, (int[]){7, 8}, 2 * sizeof *cells);
    ferry_event *filled = ferry_event_record(queue);
    ferry_queue *other = ferry_queue_open(NULL);
    ferry_queue_after(other, filled);
    ferry_copy(other, out, cells, ITEMS * sizeof *cells);
    EXPECT(ferry_wait(other) == FERRY_OK && ferry_wait(queue) == FERRY_OK &&
           ferry_event_done(filled));
    EXPECT_EACH(i % 2 + (i / 2 == 1 ? 7 : 1));
}

typedef struct mixed {
    char tag;
    long numbers[9];
    short last;
} mixed;

FERRY_KERNEL void number_cells(char first, mixed given, int *cells) {
    size_t i = (ferry_global_id(2) * 12 + ferry_global_id(1)) * 16 + ferry_global_id(0);
    cells[i] += first + given.tag + (int)given.numbers[i % 9] + given.last;
}

static void check_ranges(void) {
    RUN(ferry_with_groups(ferry_range(16, 12, 4), 5, 5, 3), number_cells, 1,
        (mixed){2, {0, 10, 20, 30, 40, 50, 60, 70, 80}, 300}, out);
    EXPECT_EACH(303 + i % 9 * 10);
}

FERRY_KERNEL void mirror_twice(int *cells) {
    FERRY_LOCAL int fixed[GROUP];
    int *given = ferry_local_memory(), me = (int)ferry_local_id(0);
    fixed[me] = own_id();
    ferry_barrier();
    given[me] = 2 * fixed[GROUP - 1 - me];
    ferry_barrier();
    cells[own_id()] = given[GROUP - 1 - me];
}

static void check_local_memory(void) {
    RUN(ferry_with_local_memory(IN_GROUPS, GROUP * sizeof(int)), mirror_twice, out);
    EXPECT_EACH(2 * i);
}

FERRY_KERNEL void scan_lanes(int *cells) {
    cells[own_id()] = ferry_inclusive_scan(ferry_sub_group(), 1, FERRY_ADD) +
                      1000 * ferry_reduce(ferry_work_group(), 1, FERRY_ADD);
}

static void check_groups(void) {
    RUN(IN_GROUPS, scan_lanes, out);
    EXPECT_EACH(i % GROUP % (int)ferry_queue_device(queue)->subgroup_size + 1 + 1000 * GROUP);
}

FERRY_KERNEL void scan_some_lanes(int *cells) {
    if (own_id() % 3 == 0)
        cells[own_id()] = ferry_inclusive_scan(ferry_tangle_group(ferry_sub_group()), 1, FERRY_ADD);
}

static void check_tangles(void) {
    RUN(IN_GROUPS, scan_some_lanes, out);
    EXPECT_EACH(i % 3 ? 0 : i % GROUP % (int)ferry_queue_device(queue)->subgroup_size / 3 + 1);
}

typedef struct counters {
    int sum, most;
    float real;
    unsigned char small[4];
} counters;

FERRY_KERNEL void count_together(counters *all) {
    ferry_atomic_add(&all->sum, 2, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    ferry_atomic_max(&all->most, own_id(), FERRY_SEQ_CST, FERRY_SCOPE_DEVICE);
    ferry_atomic_add(&all->real, 0.5F, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    __atomic_fetch_add(&all->small[own_id() % 4], 1, __ATOMIC_RELAXED);
}

static void check_atomics(void) {
    counters *all = ferry_alloc(queue, sizeof *all), got = {0};
    ferry_copy(queue, all, &got, sizeof got);
    RUN(IN_GROUPS, count_together, all);
    ferry_copy(queue, &got, all, sizeof got);
    EXPECT(got.sum == 2 * ITEMS && got.most == ITEMS - 1 && got.real == ITEMS / 2.0F &&
           got.small[3] == ITEMS / 4);
}

#define FORMULA(suffix, x)                                            \
    (sin##suffix(x) + exp##suffix((x) / 100) * log##suffix((x) + 1) + \
     pow##suffix(x, 0.25F) / sqrt##suffix((x) + 2))

FERRY_KERNEL void evaluate_floats(float *values) {
    values[own_id()] = FORMULA(f, (float)own_id());
}

FERRY_KERNEL void evaluate_doubles(double *values) {
    values[own_id()] = FORMULA(, (double)own_id());
}

static void check_floats(void) {
    float *values = ferry_alloc_pinned(queue, ITEMS * sizeof *values);
    RUN(ferry_range(ITEMS), evaluate_floats, values);
    for (int i = 0; i < ITEMS; i++)
        EXPECT(fabsf(values[i] - FORMULA(f, (float)i)) <= 1e-5F * (1 + fabsf(values[i])));
}

static void check_doubles(void) {
    double *values = ferry_alloc_pinned(queue, ITEMS * sizeof *values);
    RUN(ferry_range(ITEMS), evaluate_doubles, values);
    for (int i = 0; i < ITEMS; i++)
        EXPECT(fabs(values[i] - FORMULA(, (double)i)) <= 1e-13 * (1 + fabs(values[i])));
}

FERRY_GLOBAL int steps[] = {3, 4};
FERRY_GLOBAL int *step = &steps[1];

static int add_step(int x) {
    return x + *step;
}

static int negate(int x) {
    return -x;
}

FERRY_KERNEL void call_either(int *cells) {
    static int (*const functions[])(int) = {add_step, negate};
    cells[own_id()] = functions[own_id() % 2](own_id());
}

static void check_variables(void) {
    ferry_copy(queue, ferry_device_address(queue, steps), (int[]){5, 6}, sizeof steps);
    RUN(ferry_range(ITEMS), call_either, out);
    EXPECT_EACH(i % 2 ? -i : i + 6);
}

static int fibonacci(int n) { // NOLINT(misc-no-recursion)
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

FERRY_KERNEL void recurse(int *cells) {
    cells[own_id()] = fibonacci(own_id() % 9);
}

static void check_recursion(void) {
    RUN(ferry_range(ITEMS), recurse, out);
    EXPECT_EACH(fibonacci(i % 9));
}

FERRY_KERNEL void greet(void) {
    printf("%s %d\n", "item", own_id() + 41);
}

static void check_printing(void) {
    int screen = dup(STDOUT_FILENO), file = memfd_create("output", 0);
    char text[16] = "";
    EXPECT(screen >= 0 && file >= 0 && dup2(file, STDOUT_FILENO) >= 0);
    ferry_launch(queue, ferry_range(1), greet);
    ferry_status status = ferry_wait(queue);
    fflush(stdout);
    dup2(screen, STDOUT_FILENO);
    EXPECT(status == FERRY_OK && pread(file, text, sizeof text - 1, 0) > 0 &&
           strcmp(text, "item 41\n") == 0);
}

FERRY_KERNEL void use_heap(int *cells) {
    int *volatile block = malloc(sizeof *block * (1 + own_id() % 20));
    if (block)
        block[own_id() % 20] = own_id();
    ferry_barrier();
    cells[own_id()] = block ? block[own_id() % 20] : -1;
    free(block);
}

static void check_heap(void) {
    RUN(IN_GROUPS, use_heap, out);
    EXPECT_EACH(i);
}

FERRY_KERNEL void assert_other_id(int wrong) {
    assert(own_id() != wrong);
}

static void check_assertion(void) {
    ferry_launch(queue, ferry_range(ITEMS), assert_other_id, 77);
    EXPECT(ferry_wait(queue) == FERRY_ERROR_FAULT && strstr(ferry_last_error(), "work-item 77"));
}

static void check_openmp_loop(void) {
    int cells[ITEMS], sum = 0;
#pragma omp target teams distribute parallel for map(from : cells) reduction(+ : sum)
    for (int i = 0; i < ITEMS; i++)
        sum += cells[i] = i;
    EXPECT(sum == ITEMS * (ITEMS - 1) / 2 && cells[ITEMS - 1] == ITEMS - 1);
}

static void check_openmp_teams(void) {
    int sums[GROUPS], entered = 0;
#pragma omp target teams distribute map(from : sums) map(entered) thread_limit(GROUP)
    for (int row = 0; row < GROUPS; row++) {
        int sum = row;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < GROUP; i++) {
            sum += 2;
#pragma omp critical
            entered++;
        }
        sums[row] = sum;
    }
    EXPECT(entered == ITEMS && sums[0] == 2 * GROUP && sums[GROUPS - 1] == 2 * GROUP + GROUPS - 1);
}

enum { CHAINS = 8, CHAIN_LENGTH = 64 };
#define LARGE ((size_t)1 << 23)

static float *on_host, *on_device; // with LARGE numbers, and three times as many

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Returns the shortest time that the work and a wait take, in a third of a second of tries.
static double best_seconds(void (*submit)(void)) {
    double best = INFINITY, end = INFINITY;
    while (now() < end) {
        double start = now();
        submit();
        EXPECT(ferry_wait(queue) == FERRY_OK);
        best = fmin(best, now() - start);
        end = fmin(end, now() + 0.3);
    }
    return best;
}

FERRY_KERNEL void do_nothing(void) {}

FERRY_KERNEL void triad(const float *a, const float *b, float *result) {
    result[ferry_global_id(0)] = a[ferry_global_id(0)] + 3 * b[ferry_global_id(0)];
}

// Each chain converges on twice its input.
FERRY_KERNEL void multiply_add(const float *a, float *result) {
    float input = a[ferry_global_id(0)], chains[CHAINS], sum = 0;
#pragma unroll
    for (int k = 0; k < CHAINS; k++)
        chains[k] = input * (float)k;
#pragma unroll
    for (int i = 0; i < CHAIN_LENGTH * CHAINS; i++)
        chains[i % CHAINS] = chains[i % CHAINS] * 0.5F + input;
#pragma unroll
    for (int k = 0; k < CHAINS; k++)
        sum += chains[k];
    result[ferry_global_id(0)] = sum;
}

static void submit_nothing(void) {
    ferry_launch(queue, ferry_range(1), do_nothing);
}

static void submit_copy(void) {
    ferry_copy(queue, on_device, on_host, LARGE * sizeof *on_host);
}

static void submit_triad(void) {
    ferry_launch(queue, ferry_range(LARGE), triad, on_device, on_device + LARGE,
                 on_device + 2 * LARGE);
}

static void submit_arithmetic(void) {
    ferry_launch(queue, ferry_range(LARGE), multiply_add, on_device, on_device + 2 * LARGE);
}

static void expect_results(float factor, float offset) {
    ferry_copy(queue, on_host, on_device + 2 * LARGE, LARGE * sizeof *on_host);
    EXPECT(ferry_wait(queue) == FERRY_OK);
    for (size_t i = 0; i < LARGE; i++)
        EXPECT(fabsf(on_host[i] - (factor * (float)(i % 100) + offset)) < 0.01F);
}

static void measure(void) {
    const double gigabytes = 1e-9 * LARGE * sizeof(float);
    on_host = ferry_alloc_pinned(queue, LARGE * sizeof(float));
    on_device = ferry_alloc(queue, 3 * LARGE * sizeof(float));
    EXPECT(on_host && on_device);
    for (size_t i = 0; i < LARGE; i++)
        on_host[i] = (float)(i % 100);
    ferry_fill(queue, on_device + LARGE, &(float){2}, sizeof(float), LARGE);
    printf("  %9.1f microseconds for a launch and a wait\n", 1e6 * best_seconds(submit_nothing));
    printf("  %9.1f GB a second from pinned memory\n", gigabytes / best_seconds(submit_copy));
    printf("  %9.1f GB a second in a triad of 96 MiB\n",
           3 * gigabytes / best_seconds(submit_triad));
    expect_results(1, 6);
    printf("  %9.1f GFLOPS in float\n",
           2e-9 * LARGE * CHAINS * CHAIN_LENGTH / best_seconds(submit_arithmetic));
    expect_results(2 * CHAINS, 0);
}

static const struct check {
    const char *name;
    void (*run)(void);
    unsigned needs; // of ferry_feature
} checks[] = {
    {"copies, fills and events", check_memory, 0},
    {"ranges and arguments", check_ranges, 0},
    {"local memory and barriers", check_local_memory, 0},
    {"sub-groups and work-groups", check_groups, 0},
    {"a non-uniform group", check_tangles, 0},
    {"atomics", check_atomics, 0},
    {"maths in float", check_floats, 0},
    {"maths in double", check_doubles, FERRY_FEATURE_DOUBLE},
    {"variables and function pointers", check_variables, 0},
    {"recursion", check_recursion, FERRY_FEATURE_RECURSION},
    {"printf", check_printing, FERRY_FEATURE_ATOMIC64},
    {"malloc", check_heap, FERRY_FEATURE_ATOMIC64},
    {"assert", check_assertion, 0},
    {"an OpenMP loop with a reduction", check_openmp_loop, 0},
    {"OpenMP teams with serial code and 'critical'", check_openmp_teams, 0},
};

int main(int argc, char **argv) {
    static const struct check benchmark = {"a short benchmark", measure, 0};
    unsigned long index = argc == 2 ? strtoul(argv[1], NULL, 10) : (unsigned long)-1;
    if (index >= sizeof checks / sizeof *checks)
        return NO_SUCH_CHECK;
    const struct check *chosen = strcmp(argv[1], "benchmark") == 0 ? &benchmark : &checks[index];
    printf("check: %s\n", chosen->name);
    fflush(stdout);
    alarm(TIME_LIMIT_SECONDS);
    queue = ferry_queue_open(NULL);
    out = ferry_alloc_pinned(queue, ITEMS * sizeof *out);
    EXPECT(out != NULL);
    memset(out, 0, ITEMS * sizeof *out);
    if (chosen->needs & ~ferry_queue_device(queue)->features) {
        puts("  the device lacks a feature that it needs");
        return SKIPPED;
    }
    chosen->run();
}
