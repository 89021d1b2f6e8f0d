// Loops run each iteration once, in teams and threads as the program asks.
#include "check.h"

#include <limits.h>
#include <omp.h>

enum { N = 70001 };

static int visits[N];

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// Runs a loop of `count` iterations under a directive, and checks them and the last of them.
#define CHECK_LOOP(type, count, ...)                                       \
    do {                                                                   \
        type last = 0, end = (type)(count);                                \
        memset(visits, 0, sizeof visits);                                  \
        PRAGMA(omp target __VA_ARGS__ map(visits, last) lastprivate(last)) \
        for (type i = 0; i < end; i++) {                                   \
            visits[i]++;                                                   \
            last = i + 1;                                                  \
        }                                                                  \
        for (int i = 0; i < N; i++)                                        \
            CHECK(visits[i] == (i < (count)));                             \
        CHECK((count) == 0 || last == end);                                \
    } while (0)

static void check_combined(int n) {
    CHECK_LOOP(int, n, teams distribute parallel for);
    CHECK_LOOP(unsigned, n, teams distribute parallel for simd num_teams(7) thread_limit(33));
    CHECK_LOOP(long, n, teams distribute parallel for schedule(static) num_threads(5));
    CHECK_LOOP(size_t, n, teams distribute parallel for schedule(static, 3) dist_schedule(static, 100));
    CHECK_LOOP(int, n, teams distribute parallel for dist_schedule(static) num_teams(3));
    CHECK_LOOP(int, n, teams distribute parallel for schedule(dynamic, 4));
    CHECK_LOOP(int, n, teams distribute parallel for if (parallel : n < 0));
}

static void check_partial(int n) {
    CHECK_LOOP(int, n, teams distribute);
    CHECK_LOOP(long, n, teams distribute simd num_teams(1000));
    CHECK_LOOP(int, n, parallel for);
    CHECK_LOOP(unsigned, n, parallel for schedule(guided) num_threads(70));
    CHECK_LOOP(int, n, simd);
}

static void check_collapse(void) {
    static int cube[7][11][13];
    int scratch = -1, step = 3;
#pragma omp target teams distribute parallel for collapse(3) private(scratch) firstprivate(step)
    for (int i = 6; i >= 0; i--)
        for (int j = 0; j < 33; j += 3)
            for (int k = -5; k < 8; k++) {
                scratch = i * 10000 + j * 100;
                cube[i][j / step][k + 5] += scratch + k;
            }
    for (int i = 0; i < 7 * 11 * 13; i++)
        CHECK(cube[i / 143][i / 13 % 11][i % 13] ==
              i / 143 * 10000 + i / 13 % 11 * 300 + i % 13 - 5);
    CHECK(scratch == -1);
}

static void check_geometry(int teams, int threads) {
    int wrong = 0;
    memset(visits, 0, sizeof visits);
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    dist_schedule(static, threads) schedule(static, 1) map(visits) reduction(+ : wrong)
    for (int i = 0; i < teams * threads; i++) {
        visits[omp_get_team_num() * threads + omp_get_thread_num()] = i + 1;
        wrong += omp_get_num_teams() != teams || omp_get_num_threads() != threads ||
                 omp_get_level() != 1;
    }
    CHECK(wrong == 0);
    for (int i = 0; i < teams * threads; i++)
        CHECK(visits[i] == i + 1);

    int count = 0;
#pragma omp target teams num_teams(teams) reduction(+ : count)
    count += omp_get_team_num() + omp_get_num_threads();
    CHECK(count == teams * (teams + 1) / 2);
}

#pragma omp declare target
static void add_to(int *sum, int value) {
    *sum += value;
}

static int sum_below(int n) {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
        add_to(&sum, i);
    return sum;
}
#pragma omp end declare target

static void check_parallel_region(void) {
    int ring[48], shifted[48], singles = 0, sections[2] = {0};
#pragma omp target parallel num_threads(48) map(singles)
    {
        int me = omp_get_thread_num();
        ring[me] = sum_below(me);
#pragma omp barrier
        shifted[me] = ring[(me + 1) % 48];
#pragma omp single
        singles++;
#pragma omp masked filter(5)
        singles += 10 * me;
#pragma omp sections
        {
            sections[0]++;
#pragma omp section
            sections[1] += 2;
        }
    }
    for (int i = 0; i < 48; i++)
        CHECK(shifted[i] == (i < 47 ? i * (i + 1) / 2 : 0));
    CHECK(singles == 51 && sections[0] == 1 && sections[1] == 2);
}

static void check_serial_code_around_parallel(int length) {
    int rows[20];
#pragma omp target teams distribute map(from : rows)
    for (int row = 0; row < 20; row++) {
        int sum = row, own[16];
        for (int i = 0; i < length; i++)
            own[i] = i * row;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < length; i++)
            add_to(&sum, own[i]);
        rows[row] = sum + sum_below(4);
    }
    for (int row = 0; row < 20; row++)
        CHECK(rows[row] == row + row * length * (length - 1) / 2 + 6);
}

// Only the device knows how long these loops are. The first is heavy, so has a thread for each
// iteration.
static void check_bound_changed_on_device(int on_host, int on_device) {
    struct {
        int count;
    } bound = {on_host};
    int sum = 7;
    memset(visits, 0, sizeof visits);
#pragma omp target data map(to : bound)
    {
#pragma omp target
        bound.count = on_device;
#pragma omp target teams distribute parallel for thread_limit(32)
        for (int i = 0; i < bound.count; i++)
            for (int k = 0; k <= i % 3; k++)
                visits[i] += omp_get_thread_num() < 32;
#pragma omp target teams distribute parallel for thread_limit(32) reduction(+ : sum)
        for (int i = 0; i < bound.count; i++)
            sum += omp_get_thread_num() < 32;
    }
    CHECK(sum == 7 + on_device);
    for (int i = 0; i < N; i++)
        CHECK(visits[i] == (i < on_device ? i % 3 + 1 : 0));
}

// An index that wraps round, next to an unsigned one that does not.
static void check_ring(unsigned row) {
    int ring[65], out[200];
    for (int i = 0; i < 65; i++)
        ring[i] = i;
#pragma omp target
    for (unsigned i = 0, start = row * 64 + 3; i < 64; i++)
        out[start + i] = ring[(i + 1) % 64];
    CHECK(out[row * 64 + 3 + 62] == 63 && out[row * 64 + 3 + 63] == 0);
}

// The counter must not wrap on its way past the end.
static void check_longest_loops(int n) {
    long count = 0;
#pragma omp target teams distribute parallel for reduction(+ : count)
    for (int i = 0; i < n; i++)
        count += i >= n - 1000 || i < 0;
    CHECK(count == 1000);
    unsigned m = 2U * (unsigned)n;
#pragma omp target teams distribute parallel for reduction(+ : count)
    for (unsigned i = 0; i < m; i++)
        count += i < 10;
    CHECK(count == 1010);
}

// Clang takes each of these loops for one of about 2^32 iterations.
static void check_crossed_bounds(int first, int end) {
    int ran = 0;
#pragma omp target teams distribute parallel for collapse(2) map(ran)
    for (int i = first; i < end; i++)
        for (int j = first; j < end; j += 2)
            ran = 1;
    CHECK(!ran);
}

// Long blocks start where vectors are aligned, and still cover the loop once.
static void check_aligned_blocks(int n) {
    int *owners = calloc((size_t)n, sizeof *owners), last = 0, teams = 1;
#pragma omp target teams distribute num_teams(7) lastprivate(last) map(owners[ : n], last)
    for (int i = 0; i < n; i++) {
        owners[i] += omp_get_team_num() + 1;
        last = i;
    }
    for (int i = 1; i < n; i++) {
        teams += owners[i] != owners[i - 1];
        CHECK(owners[i] == teams && (owners[i] == owners[i - 1] || i % 16 == 0));
    }
    CHECK(owners[0] == 1 && teams == 7 && last == n - 1);
    free(owners);
}

int main(void) {
    static const int counts[] = {0, 1, 255, 1000, N};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        check_combined(counts[i]);
        check_partial(counts[i]);
    }
    check_collapse();
    check_aligned_blocks(7 * 1024 + 99);
    check_crossed_bounds(9, 0);
    check_ring(1);
    check_bound_changed_on_device(5000, 5000);
    check_bound_changed_on_device(5000, 70);
    check_bound_changed_on_device(70, 5000);
    check_bound_changed_on_device(0, 1);
    check_geometry(1, 1);
    check_geometry(5, 37);
    check_geometry(60, 1024);
    check_parallel_region();
    check_serial_code_around_parallel(9);
    check_longest_loops(INT_MAX);
}
