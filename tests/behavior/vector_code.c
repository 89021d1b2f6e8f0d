// What a device's vector code does in a way of its own gives the results of one work-item at a
// time.
#include "check.h"

#include <math.h>

// From C23, which older C libraries lack. Only kernels call it.
float rsqrtf(float x);

enum { ITEMS = 1 << 14, WIDTH = 100, HEIGHT = 21, DEPTH = 3 };

typedef struct totals {
    int least, most, tickets;
    unsigned all, any, odd, lowest, highest;
    long down;
    float sum, smallest, largest;
} totals;

static int value_of(int i) {
    return (int)((unsigned)i * 2654435761U) >> 8 | 1;
}

static bool takes_part(int i) {
    return value_of(i) % 3 == 0;
}

static void update(totals *to, int i, int *tickets) {
    int value = value_of(i);
    float small = (float)(value % 8);
    __atomic_fetch_min(&to->least, value < 0 ? -value : value, __ATOMIC_RELAXED);
    __atomic_fetch_max(&to->most, value < 0 ? value : -value, __ATOMIC_SEQ_CST);
    __atomic_fetch_and(&to->all, (unsigned)value, __ATOMIC_RELAXED);
    __atomic_fetch_or(&to->any, (unsigned)value & 0xf0f0, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&to->odd, (unsigned)value, __ATOMIC_RELAXED);
    __atomic_fetch_min(&to->lowest, (unsigned)value, __ATOMIC_RELAXED);
    __atomic_fetch_max(&to->highest, (unsigned)value, __ATOMIC_RELAXED);
    __atomic_fetch_sub(&to->down, value, __ATOMIC_RELAXED);
    __atomic_fetch_add(&to->sum, small, __ATOMIC_RELAXED);
    __atomic_fetch_min(&to->smallest, small + 10, __ATOMIC_RELAXED);
    __atomic_fetch_max(&to->largest, small - 10, __ATOMIC_RELAXED);
    int count = 1 + i % 2, first = __atomic_fetch_add(&to->tickets, count, __ATOMIC_RELAXED);
    tickets[first] = tickets[first + count - 1] = 1;
}

FERRY_KERNEL void update_all(totals *to, int *tickets) {
    if (takes_part((int)ferry_global_id(0)))
        update(to, (int)ferry_global_id(0), tickets);
}

static void check_atomics(ferry_queue *queue) {
    static int own_tickets[2 * ITEMS];
    totals expected = {INT32_MAX,     INT32_MIN,      .all = ~0U,
                       .lowest = ~0U, .smallest = 99, .largest = -99},
           *got = zeroed_pinned(queue, sizeof *got);
    int *tickets = zeroed_pinned(queue, sizeof own_tickets);
    *got = expected;
    ferry_launch(queue, ferry_range(ITEMS), update_all, got, tickets);
    for (int i = 0; i < ITEMS; i++)
        if (takes_part(i))
            update(&expected, i, own_tickets);
    CHECK_OK(ferry_wait(queue));
    CHECK(memcmp(got, &expected, offsetof(totals, sum)) == 0 && got->sum == expected.sum);
    CHECK(got->smallest == expected.smallest && got->largest == expected.largest);
    CHECK(memcmp(tickets, own_tickets, sizeof own_tickets) == 0);
}

FERRY_KERNEL void mark(int (*cells)[HEIGHT + 1][WIDTH + 1]) {
    cells[ferry_global_id(2)][ferry_global_id(1)][ferry_global_id(0)] +=
        1 + (int)(ferry_group_id(0) * 100 + ferry_local_id(1));
}

// The rows of neighboring groups run together, and the last group in each dimension is partial.
static void check_tiles(ferry_queue *queue) {
    int (*cells)[HEIGHT + 1][WIDTH + 1] = zeroed_pinned(queue, (DEPTH + 1) * sizeof *cells);
    ferry_launch(queue, ferry_with_groups(ferry_range(WIDTH, HEIGHT, DEPTH), 8, 4, 2), mark, cells);
    CHECK_OK(ferry_wait(queue));
    for (int z = 0; z <= DEPTH; z++)
        for (int y = 0; y <= HEIGHT; y++)
            for (int x = 0; x <= WIDTH; x++)
                CHECK(cells[z][y][x] ==
                      (x < WIDTH && y < HEIGHT && z < DEPTH ? 1 + x / 8 * 100 + y % 4 : 0));
}

FERRY_KERNEL void invert_roots(const float *in, float *out) {
    out[ferry_global_id(0)] = rsqrtf(in[ferry_global_id(0)]);
}

static void check_roots(ferry_queue *queue) {
    static const float specials[] = {0, -0.0F, INFINITY, -INFINITY, NAN, -1, 0x1p-149F, 1, 4};
    float *in = zeroed_pinned(queue, ITEMS * sizeof *in),
          *out = zeroed_pinned(queue, ITEMS * sizeof *out);
    for (int i = 0; i < ITEMS; i++)
        in[i] = ldexpf((float)abs(value_of(i)), i % 250 - 150);
    memcpy(in, specials, sizeof specials);
    ferry_launch(queue, ferry_range(ITEMS - 1), invert_roots, in, out);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS - 1; i++) {
        double exact = 1 / sqrt((double)in[i]);
        CHECK(isnan(exact) ? isnan(out[i])
                           : out[i] == exact || fabs(out[i] / exact - 1) <= 0x1p-22);
    }
}

typedef struct division {
    int64_t a, b, results[8];
} division;

static void divide(division *own) {
    int64_t a = own->a, b = own->b, *out = own->results;
    *out++ = (int)a / (int)b, *out++ = (int)a % (int)b;
    *out++ = (unsigned)a / (unsigned)b, *out++ = (unsigned)a % (unsigned)b;
    *out++ = a / b, *out++ = a % b;
    *out++ = (int64_t)((uint64_t)a / (uint64_t)b), *out = (int64_t)((uint64_t)a % (uint64_t)b);
}

FERRY_KERNEL void divide_all(division *all) {
    divide(&all[ferry_global_id(0)]);
}

// Neighbors have operands of the same size, and dividends lie next to multiples of their divisors.
static void check_divisions(ferry_queue *queue) {
    division *all = zeroed_pinned(queue, ITEMS * sizeof *all);
    for (int i = 0; i < ITEMS; i++) {
        int64_t b = value_of(i) >> i / 64 % 20 | 2, a = (int64_t)abs(value_of(i + 1))
                                                        << i / 256 % 16;
        b = i < ITEMS / 2 ? labs(b) : b;
        all[i] = (division){a * b + i % 3 - 1, b == -1 ? 1 : b, {0}};
    }
    ferry_launch(queue, ferry_range(ITEMS), divide_all, all);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS; i++) {
        division expected = all[i];
        divide(&expected);
        CHECK(memcmp(&expected, &all[i], sizeof expected) == 0);
    }
    if (!is_built_in(queue))
        return;
    all[ITEMS / 3].b = 0;
    ferry_launch(queue, ferry_range(ITEMS), divide_all, all);
    CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_FAULT, "by zero");
}

static int mix_row(int i, int columns, const int *in) {
    int row = i / columns, column = i % columns;
    return column < columns / 2 ? in[i + 1] - row : in[row] * column;
}

FERRY_KERNEL void mix_rows(int columns, const int *in, int *out) {
    out[ferry_global_id(0)] = mix_row((int)ferry_global_id(0), columns, in);
}

// Vectors lie within one row, or span several. The launch is large enough to be vectorized at once.
static void check_rows(ferry_queue *queue) {
    enum { CELLS = 8 * ITEMS + 5 };
    static const int widths[] = {1, 3, 16, 33, 1000, CELLS};
    int *in = zeroed_pinned(queue, (CELLS + 1) * sizeof *in),
        *out = zeroed_pinned(queue, CELLS * sizeof *out);
    for (int i = 0; i <= CELLS; i++)
        in[i] = value_of(i) % 1000;
    for (size_t which = 0; which < sizeof widths / sizeof *widths; which++) {
        ferry_launch(queue, ferry_range(CELLS), mix_rows, widths[which], in, out);
        CHECK_OK(ferry_wait(queue));
        for (int i = 0; i < CELLS; i++)
            CHECK(out[i] == mix_row(i, widths[which], in));
    }
}

enum { SWITCHES = 4, SWITCHED_ITEMS = 256 };

// The chain of comparisons becomes a switch, and each arm changes one of several values.
static unsigned count_kinds(unsigned kinds) {
    unsigned first = 0, second = 1, third = 2;
    for (; kinds; kinds >>= 2) {
        unsigned kind = kinds & 3;
        if (kind == 0)
            first += kinds;
        else if (kind == 1)
            second *= 3;
        else if (kind == 2)
            third ^= first;
    }
    return first + 100 * second + 10000 * third;
}

// Two cases share an arm, and one has none. The shift would be undefined for the other kinds.
static unsigned share_arms(unsigned kind, unsigned value) {
    switch (kind) {
    case 1:
    case 7:
        return value * 5 + 1;
    case 4:
        return value;
    case 12:
        return value << (kind * 40 - value % 8 - 470);
    default:
        return value ^ 0x55;
    }
}

static unsigned choose_address(unsigned kind, unsigned step, const unsigned *values) {
    switch (kind) {
    case 2:
        values += step;
        break;
    case 5:
        values += 3;
        break;
    case 9:
        values += 7;
        break;
    default:
        break;
    }
    return *values;
}

// The divisor is zero in another arm.
static unsigned divide_in_arm(unsigned kind, unsigned value) {
    switch (kind) {
    case 3:
        return value + 9;
    case 6:
    case 11:
        return value / (kind - 3);
    default:
        return value;
    }
}

static void run_switches(unsigned i, const unsigned *values, unsigned *results) {
    unsigned kind = values[i] % 16;
    results[0] = count_kinds(values[i]);
    results[1] = share_arms(kind, values[i]);
    results[2] = choose_address(kind, i % 4, values + i / 2);
    results[3] = divide_in_arm(kind, values[i]);
}

FERRY_KERNEL void take_arms(const unsigned *values, unsigned (*results)[SWITCHES]) {
    unsigned i = (unsigned)ferry_global_id(0);
    run_switches(i, values, results[i]);
}

// A GPU computes all the arms of a small switch, and selects among their results.
static void check_switches(ferry_queue *queue) {
    unsigned *values = zeroed_pinned(queue, SWITCHED_ITEMS * sizeof *values);
    unsigned (*results)[SWITCHES] = zeroed_pinned(queue, SWITCHED_ITEMS * sizeof *results);
    for (unsigned i = 0; i < SWITCHED_ITEMS; i++)
        values[i] = i * 37 % SWITCHED_ITEMS;
    ferry_launch(queue, ferry_range(SWITCHED_ITEMS), take_arms, values, results);
    CHECK_OK(ferry_wait(queue));
    for (unsigned i = 0; i < SWITCHED_ITEMS; i++) {
        unsigned expected[SWITCHES];
        run_switches(i, values, expected);
        CHECK(memcmp(results[i], expected, sizeof expected) == 0);
    }
}

int main(void) {
    ferry_queue *queue = open_queue();
    if (is_built_in(queue)) // not every device has atomics on pinned memory
        check_atomics(queue);
    check_tiles(queue);
    check_roots(queue);
    if (runs_on(queue, "cpu"))
        check_rows(queue);
    check_divisions(queue);
    check_switches(queue);
}
