// Forms of directives that Ferry rewrites. tests/random/constructs.py crosses many of them further.
#include "check.h"

#include <math.h>
#include <omp.h>

// NOLINTBEGIN(clang-analyzer-*): the analyzer does not see what directives do

// clang-tidy is clang without the rewriting, and cannot parse some of the directives.
#ifdef __clang_analyzer__
#define REWRITTEN(...)
#else
#define REWRITTEN(...) _Pragma(#__VA_ARGS__)
#endif

enum { ROWS = 6, COLUMNS = 9, COUNT = 1000 };

// So that they are no constants.
static volatile int rows = ROWS, columns = COLUMNS, three = 3;

#pragma omp declare target
static struct {
    char tag;
    double weight;
} padded = {'a', 2.5};
static const short primes[64] = {2, 3, 5};
__attribute__((visibility("hidden"))) int hidden[40] = {1};
#pragma omp end declare target

static void check_variables(void) {
    double sum = 0;
    padded.weight = 4;
    hidden[39] = 7;
    REWRITTEN(omp target update to(padded, hidden [30:10]))
#pragma omp target map(sum)
    sum = padded.weight + primes[hidden[0] + 1] + hidden[39]++ + primes[63];
    REWRITTEN(omp target update from(hidden))
    CHECK(sum == 16 && hidden[39] == 8);
}

static int count_changed(int n, int m, int cells[n][m]) {
    int count = 0;
    for (int i = 0; i < n * m; i++) {
        count += cells[i / m][i % m] == i + 1;
        cells[i / m][i % m] = 0;
    }
    return count;
}

static void set_cell(int m, int cells[][m], int index) {
    cells[index / m][index % m] = index + 1;
}

static void check_gaps(int n, int m) {
    int cells[n][m], (*matrix)[m] = cells, *flat = cells[0], *lines[ROWS], step = three;
    for (int i = 0; i < n; i++)
        lines[i] = cells[i];
#pragma omp target data map(alloc : cells)
    {
#pragma omp target
        for (int i = 0; i < n * m; i++)
            set_cell(m, (int (*)[m])flat, i);
        count_changed(n, m, cells);
#pragma omp target update from(cells[1 : n - 2][step : ])
        CHECK(cells[1][3] && !cells[1][2] && count_changed(n, m, cells) == 4 * 6);
#pragma omp target update from(flat[1 : n : step], cells[n - 1][ : 2]) nowait
#pragma omp taskwait
        CHECK(flat[16] && count_changed(n, m, cells) == ROWS + 2);
        REWRITTEN(omp target update from(cells [0:n] [0:0], cells [0:2:step][m - 1]) if (n > 0))
        CHECK(cells[3][8] && count_changed(n, m, cells) == 2);
        REWRITTEN(omp target update from((([n][m])flat)[0:n][1]))
        CHECK(cells[5][1] && count_changed(n, m, cells) == ROWS);
        REWRITTEN(omp target update from(matrix[n - 1][:]))
        CHECK(cells[5][0] && count_changed(n, m, cells) == COLUMNS);
#pragma omp target update from(lines[1 : 2][4])
        CHECK(cells[2][4] && count_changed(n, m, cells) == 2);
#pragma omp target update from(iterator(i = 0 : n : 2, long j = 2 : 0 : -1) : lines[i][j * 3 : 2])
        CHECK(cells[4][7] && count_changed(n, m, cells) == 3 * 2 * 2);
    }
}

static int bins[COLUMNS];

static void add_to(int *cells, int index) {
    cells[index]++;
}

static void check_array_reductions(int m) {
    int *counts = calloc((size_t)m, sizeof *counts), passed[COLUMNS] = {0}, ends[COLUMNS] = {0};
    double most[COLUMNS] = {0}, sums[ROWS][COLUMNS] = {{1}};
#pragma omp target teams distribute parallel for reduction(+ : counts[ : m], bins[0 : COLUMNS]) \
    reduction(max : most[ : m]) reduction(+ : sums[0 : 2][0 : COLUMNS])
    for (int i = 0; i < COUNT; i++) {
        ++counts[i % m];
        bins[i % m] += 2;
        if (i > 0 && i > most[i % m])
            most[i % m] = i;
        sums[i % 2][0] += 0.5;
    }
    CHECK(counts[0] == 112 && counts[8] == 111 && bins[0] == 224 && most[1] == 991);
    CHECK(sums[0][0] == 251 && sums[1][0] == 250);
#pragma omp target teams distribute parallel for reduction(+ : passed[ : m])
    for (int i = 0; i < COUNT; i++)
        add_to(passed, i % m);
#pragma omp target teams distribute parallel for reduction(+ : ends[0], ends[m - 1]) \
    reduction(min : counts[1]) reduction(max : counts[7])
    for (int i = 0; i < COUNT; i++) {
        ends[0]++, ends[m - 1] += 2;
        counts[1] = i < counts[1] ? i : counts[1];
        counts[7] = i > counts[7] ? i : counts[7];
    }
    CHECK(passed[0] == 112 && ends[0] == COUNT && ends[8] == 2 * COUNT);
    CHECK(counts[1] == 0 && counts[7] == COUNT - 1 && counts[4] == 111);
    free(counts);
    unsigned char bytes[7] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bytes)
    for (int i = 0; i < 70; i++)
        bytes[i % 7]++;
    CHECK(bytes[0] == 10 && bytes[6] == 10);
}

static int total;
#pragma omp declare target(total)

static void scan_before(int *out, int count) {
#pragma omp for reduction(inscan, + : total)
    for (int i = 0; i < count; i++) {
        out[i] = total;
#pragma omp scan exclusive(total)
        total += 2;
    }
}

static void check_scans(int count) {
    int out[COUNT], sum = 10;
#ifndef __clang_analyzer__
#pragma omp target parallel for simd reduction(inscan, + : sum) map(from : out)
#endif
    for (int i = 0; i < count; i++) {
        sum += i;
        REWRITTEN(omp scan inclusive(sum))
        out[i] = sum;
    }
    CHECK(out[0] == 10 && out[100] == 5060 && sum == 10 + count * (count - 1) / 2);
#pragma omp target parallel num_threads(33) map(from : out)
    scan_before(out, count);
    CHECK(out[0] == 0 && out[count - 1] == 2 * count - 2);
}

static void check_metadirectives(void) {
    int on_host[4] = {0};
#pragma omp metadirective when(target_device = {kind(nohost)} : target map(on_host))
    on_host[0] = omp_is_initial_device();
    REWRITTEN(omp metadirective when(
        target_device = {device_num(omp_get_initial_device()), kind(gpu)} : target map(on_host)))
    on_host[1] = omp_is_initial_device();
    for (int i = 2; i < 4; i++) {
#pragma omp metadirective when(user = {condition(i > three)} : parallel) \
    when(user = {condition(i == three)} : target map(on_host))
        on_host[i] = omp_is_initial_device();
    }
    CHECK(!on_host[0] && on_host[1] && on_host[2] && !on_host[3]);
    // The host's copy of the region meets `second` first.
    int first = 1, second = 2, difference = 0;
#pragma omp target map(difference)
#pragma omp metadirective when(device = {kind(host)} : parallel num_threads(second))
    difference = first - second;
    CHECK(difference == -1);
}

// The launch has the teams of the variant that the device runs.
static void check_variants_with_teams(void) {
    int runs[COUNT] = {0}, teams = 0;
#pragma omp target map(runs)
#pragma omp metadirective when(device = {kind(nohost)} : nothing) default(teams distribute)
    for (int i = 0; i < COUNT; i++)
        runs[i]++;
    CHECK(runs[0] == 1 && runs[COUNT - 1] == 1);
#pragma omp target map(teams)
#pragma omp metadirective when(device = {arch("nvptx64")} : teams num_teams(3)) default(nothing)
    if (omp_get_team_num() == 0)
        teams = omp_get_num_teams();
    CHECK(teams == 3);
}

#define SET(value) _Pragma("omp target map(seen)") seen = (value)
#define SET_EITHER(is_first) \
    if (is_first) {          \
        SET(1);              \
    } else {                 \
        SET(2);              \
    }

static void check_regions_of_one_line(void) {
    int seen = 0;
    SET_EITHER(false) // NOLINT(bugprone-branch-clone): the regions differ
    CHECK(seen == 2);
}

#define SIZE(operand) ((long)sizeof(operand))
#define BYTES(array) SIZE((array))
#define CLEAR(array) memset(&(array), 0, sizeof(array))
#define ELEMENTS(array) (sizeof(array) / sizeof(array)[0])

// In these uses, an array of variable length differs from a pointer to its first element.
static void check_whole_local_arrays(int length) {
    long got[6], row[1] = {-1};
#pragma omp target map(from : got)
    {
        long row[length], *first = row, twice[2 * sizeof row / sizeof *row],
                          bytes = (long)sizeof row;
#pragma omp parallel for shared(row)
        for (int j = 0; j < length; j++)
            row[j] = j + 1;
        got[0] = first[0] + length * row[1] + (length & row[2] & 0);
        CLEAR(row);
        got[1] = row[0] + row[length - 1];
        got[2] = (long)ELEMENTS(twice);
        for (char row = 0; row < 1; row++)
            got[3] = (long)sizeof(row);
        got[4] = bytes + BYTES(row);
        got[5] = (char *)(length ? &row : NULL) == (char *)first;
    }
    CHECK(got[0] == 2L * length + row[0] + 2 && got[1] == 0 && got[2] == 2L * length);
    CHECK(got[3] == 1 && got[4] == 2 * (long)sizeof(long) * length && got[5]);
}

// The longer arrays come from the heap.
static void check_local_arrays(int length) {
    long sums[ROWS], shared[length];
#pragma omp target teams distribute parallel for map(from : sums)
    for (int i = 0; i < ROWS; i++) {
        long own[length], pairs[length][2];
        memset(own, 0, sizeof own);
        for (int j = 0; j < length; j++)
            pairs[j][1] = own[length - 1 - j] + i;
        sums[i] = pairs[length - 1][1] + (long)sizeof(own);
    }
    CHECK(sums[ROWS - 1] == ROWS - 1 + length * (long)sizeof(long));
#pragma omp target teams distribute map(from : sums)
    for (int i = 0; i < ROWS; i++) {
        long row[length];
#pragma omp parallel for
        for (int j = 0; j < length; j++)
            row[j] = i + j;
        sums[i] = row[length - 1];
    }
    CHECK(sums[ROWS - 1] == ROWS + length - 2);
#pragma omp target private(shared) map(from : sums)
#pragma omp parallel num_threads(ROWS)
    {
        shared[omp_get_thread_num()] = omp_get_thread_num() + 1;
#pragma omp barrier
        sums[omp_get_thread_num()] = shared[ROWS - 1 - omp_get_thread_num()];
    }
    CHECK(sums[0] == ROWS && sums[ROWS - 1] == 1);
    ferry_queue *queue = open_queue();
    bool has_dynamic_stack = is_built_in(queue) || runs_on(queue, "cuda");
    ferry_queue_close(queue);
    if (!has_dynamic_stack || length > COLUMNS)
        return;
#pragma omp target teams distribute private(shared) map(from : sums)
    for (int i = 0; i < ROWS; i++) {
#pragma omp parallel for
        for (int j = 0; j < length; j++)
            shared[j] = (long)i * j;
        sums[i] = shared[length - 1];
    }
    CHECK(sums[ROWS - 1] == (ROWS - 1L) * (length - 1));
}

// Each section waits for a later one, in its own way.
static void check_waiting_sections(void) {
    int stage = 0, flag = 0;
#pragma omp target map(stage, flag)
#pragma omp parallel sections
    {
#pragma omp section
        for (int seen = 0; seen < 2;) {
#pragma omp critical
            seen = stage;
        }
#pragma omp section
        {
            for (int seen = 0; !seen;) {
#pragma omp atomic capture
                seen = flag += 0;
            }
#pragma omp critical
            stage++;
        }
#pragma omp section
        {
#pragma omp critical
            stage++;
#pragma omp atomic write
            flag = 1;
        }
    }
    CHECK(stage == 2);
}

static void check_region_variables(void) {
    enum { THREADS = 40 };
    int next = 0, flag = 0, place, taken[COUNT] = {0}, seen[THREADS], board[THREADS];
#pragma omp target teams distribute parallel for map(taken)
    for (int i = 0; i < COUNT; i++) {
#pragma omp atomic capture
        place = next++;
        taken[place]++;
    }
    CHECK(next == 0 && taken[0] == 1 && taken[COUNT - 1] == 1);
#pragma omp target teams num_teams(1) thread_limit(THREADS) private(board) map(from : seen)
#pragma omp parallel num_threads(THREADS)
    {
        int own = omp_get_thread_num();
        board[own] = own;
#pragma omp single
        flag = 100;
        seen[own] = flag + board[THREADS - 1 - own];
    }
    CHECK(flag == 0 && seen[0] == 100 + THREADS - 1 && seen[THREADS - 1] == 100);
}

static void check_one_thread(int one) {
    int sums[ROWS] = {0};
#pragma omp target teams distribute thread_limit(64) map(sums)
    for (int i = 0; i < ROWS; i++) {
#pragma omp parallel for num_threads(one)
        for (int j = 0; j < COUNT; j++)
            sums[i]++;
    }
    CHECK(sums[ROWS - 1] == COUNT);
}

static void check_implied_maps(int count) {
    int last = 0, stepped = 0, results[4];
    struct {
        int scale, *data;
    } view = {3, results};
    // NOLINTNEXTLINE(readability-redundant-parentheses): clang has made them
#pragma omp target parallel for lastprivate(last) linear(stepped : 2)
    for (int i = 0; i < count; i++)
        last = i, stepped += 2;
    CHECK(last == count - 1 && stepped == 2 * count);
#pragma omp target map(view.data[ : 4])
    view.data[3] = view.scale;
    CHECK(results[3] == 3 && view.data == results);
    for (view.scale = 0; view.scale < 4; view.scale++) {
        int place = view.scale;
#pragma omp target nowait firstprivate(view) map(from : results[place : 1])
        results[place] = view.scale;
    }
#pragma omp taskwait
    CHECK(results[0] == 0 && results[2] == 2);
}

static void check_threads_of_plain_regions(void) {
    int pivot = 0, rounds = 0, next = 0, seen[COUNT];
    double change = 1;
#pragma omp target parallel num_threads(8) map(from : seen)
    {
        if (omp_get_thread_num() == 1)
            pivot = 3;
        while (change > 0.3) {
#pragma omp barrier
#pragma omp single
            change = 0, rounds++;
#pragma omp for reduction(max : change)
            for (int i = 0; i < COUNT; i++) {
                seen[i] = pivot * rounds;
                change = fmax(change, 1.0 / rounds);
            }
        }
    }
    CHECK(seen[0] == 12 && seen[COUNT - 1] == 12);
#pragma omp target parallel for ordered map(from : seen)
    for (int i = 0; i < COUNT; i++) {
#pragma omp ordered
        seen[next++] = i;
    }
    CHECK(seen[COUNT - 1] == COUNT - 1);
}

static void check_loop_counts(int n) {
    int triples = 0, pairs = 0, steps = 0, inner;
#pragma omp target teams distribute parallel for collapse(3) reduction(+ : triples)
    for (int i = 0; i < n; i++)
        for (int j = i + 1; j < n; j++)
            for (inner = j + 1; inner < n; inner++)
                triples++;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : pairs)
    for (size_t i = 0; i < (size_t)n; i++)
        for (size_t j = i; j > 0; j--)
            pairs++;
#pragma omp target parallel loop collapse(2) lastprivate(inner)
    for (int i = 0; i < 4; i++)
        for (inner = i; inner < n; inner++)
            continue;
    CHECK(inner == n);
#pragma omp target teams distribute parallel for collapse(2) lastprivate(inner) map(inner)
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            inner = i + j;
    CHECK(inner == 2 * (n - 1));
    double half = n / 2.0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : steps)
    for (int i = 0; i < half; i++)
        for (int j = 0; j <= n * 0.25; j++)
            steps++;
    CHECK(triples == 84 && pairs == 36 && steps == 5 * 3);
}

// With `one` as 1, the first two nests have no iteration at all.
static void check_dependent_loops(int one) {
    enum { DEPTH = 2 };
    int none = 0, unequal = 0, named = 0, reversed = 0;
#pragma omp target parallel map(none, unequal, named, reversed)
    {
#pragma omp for collapse(2) reduction(+ : none)
        for (size_t i = 0; i < (size_t)one; i++)
            for (size_t j = i + 1; j < (size_t)one; j++)
                none++;
#pragma omp for collapse(2) reduction(+ : none)
        for (int i = 0; i < 100 * one; i++)
            for (int j = i + 200; j <= one; j += 3)
                none++;
#pragma omp for collapse(2) reduction(+ : unequal)
        for (int i = 0; i < 10 * one; i++)
            for (int j = i; j != 10 * one; j++)
                unequal++;
#pragma omp for collapse(DEPTH) reduction(+ : named)
        for (unsigned i = 0; i < 10; i++) {
            int weight = one;
            for (unsigned j = i; j > 0; j--)
                named += weight;
        }
#pragma omp for reduction(+ : reversed)
        for (int i = 0; 2.5 * one > i; i++)
            reversed++;
    }
    CHECK(none == 0 && unequal == 55 && named == 45 && reversed == 3);
}

// In each loop, a constant less the step wraps round in 32 bits.
static void check_unsigned_steps(size_t count, unsigned step) {
    static const size_t limit = 21;
    int seen[5] = {0};
#pragma omp target parallel map(seen) reduction(+ : seen)
    {
#pragma omp for
        for (unsigned i = 0; i < count; i += 4)
            seen[0]++;
#pragma omp for
        for (unsigned i = 0; i < count; i = 4 + i)
            seen[1]++;
#pragma omp for
        for (unsigned i = 1; i < count; i += step)
            seen[2]++;
#pragma omp for
        for (long i = (long)count; i > 0; i -= step)
            seen[3]++;
#pragma omp for collapse(2)
        for (unsigned i = 0; i <= count; i++)
            for (unsigned j = 0; j <= limit; ++j)
                seen[4]++;
    }
    CHECK(seen[0] == 6 && seen[1] == 6 && seen[2] == 5 && seen[3] == 6 && seen[4] == 22 * 22);
}

// Fused, the product leaves a trace of its rounding, and the device has an iteration more.
static void count_up_to(int *cells, double a, double b, double c) {
    for (int round = 0; round < 3; round++, c += a * b - c) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < 1 + (int)ceil(a * b - c); i++)
            cells[i]++;
    }
}

static void check_rounded_bounds(void) {
    int cells[COLUMNS] = {0};
#pragma omp target data map(cells)
    count_up_to(cells, 1 + 0x1p-30 * three, 1 + 0x1p-30 * three, 0.5);
    CHECK(cells[0] == 3 && cells[1] >= 1 && cells[2] == 0);
}

int main(void) {
    check_variables();
    check_gaps(rows, columns);
    check_array_reductions(columns);
    check_scans(COUNT - three);
    check_metadirectives();
    check_variants_with_teams();
    check_regions_of_one_line();
    check_whole_local_arrays(columns);
    check_local_arrays(columns);
    check_local_arrays(COUNT + three);
    check_waiting_sections();
    check_region_variables();
    check_one_thread(three - 2);
    check_implied_maps(COUNT - three);
    check_threads_of_plain_regions();
    check_loop_counts(columns);
    check_dependent_loops(three - 2);
    check_unsigned_steps(7 * (size_t)three, three + 1);
    check_rounded_bounds();
}

// NOLINTEND(clang-analyzer-*)
