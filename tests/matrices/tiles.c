// Tiles and panels against plain products of small integers, for which every type is exact.
// Arguments select cases by their names.
#include "check.h"

enum { ITEMS = 128, STRIDE = 272, CELLS = STRIDE * STRIDE };

#define ROWS FERRY_ROW_MAJOR
#define COLUMNS FERRY_COLUMN_MAJOR
#define AT(order, stride, row, column) \
    ((order) == ROWS ? (row) * (stride) + (column) : (column) * (stride) + (row))

static ferry_queue *q;
static int failures;
static void *first, *second, *third;
static int left[CELLS], right[CELLS], start[CELLS];

static void randomize(int *numbers, int least) {
    static unsigned seed = 1;
    for (int i = 0; i < CELLS; i++)
        numbers[i] = (int)((seed = seed * 1664525 + 1013904223) >> 16) % 7 + least;
}

// clang-format off
#define CONVERTED(type, number) \
    _Generic((type *)0, ferry_bfloat16 *: ferry_to_bfloat16((float)(number)), default: (number))
// clang-format on

// Unsigned bytes get values that would be negative as signed ones.
#define FILL(memory, type, numbers)                                        \
    randomize(numbers, FERRY_TYPE_CODE_(type) == FERRY_UINT8_ ? 125 : -3); \
    for (int i = 0; i < CELLS; i++)                                        \
    ((FERRY_STORED_(type) *)(memory))[i] = CONVERTED(type, (numbers)[i])

static long length_of(ferry_layout order, int rows, int columns) {
    return order == ROWS ? columns : rows;
}

typedef struct problem {
    const char *name;
    int rows, columns, depth, stride;
    ferry_layout a, b, c;
} problem;

// Each kernel adds the product to what is there, and then twice the row less the column.
static int expected_at(problem p, int row, int column) {
    int sum = start[AT(p.c, p.stride, row, column)];
    if (row >= p.rows || column >= p.columns)
        return sum;
    for (int k = 0; k < p.depth; k++)
        sum += left[AT(p.a, p.stride, row, k)] * right[AT(p.b, p.stride, k, column)];
    return sum + 2 * row - column;
}

#define COMPARE(type, p)                                                                       \
    CHECK_OK(ferry_wait(q));                                                                   \
    for (int row = 0; row <= (p).rows; row++)                                                  \
        for (int column = 0; column <= (p).columns; column++) {                                \
            int got = (int)((type *)third)[AT((p).c, (p).stride, row, column)];                \
            if (got != expected_at(p, row, column)) {                                          \
                printf("%s, %d x %d x %d: (%d, %d) is %d, not %d\n", (p).name, (p).rows,       \
                       (p).columns, (p).depth, row, column, got, expected_at(p, row, column)); \
                failures++;                                                                    \
                return;                                                                        \
            }                                                                                  \
        }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define ADD_PLACES(sums, type)                    \
    ferry_tile_each(&sums, i) sums.elements[i] += \
        (type)(2 * (int)ferry_tile_row(&sums, i) - (int)ferry_tile_column(&sums, i))

#define RUN(name, S, A, B, p, range)                                                        \
    FILL(first, A, left);                                                                   \
    FILL(second, B, right);                                                                 \
    FILL(third, S, start);                                                                  \
    ferry_launch(q, range, name##_kernel, first, second, third, p.rows, p.columns, p.depth, \
                 p.stride);                                                                 \
    COMPARE(S, p)

#define PARAMETERS(S, A, B)                                                    \
    const FERRY_STORED_(A) * a, const FERRY_STORED_(B) * b, S *c,              \
        __attribute__((unused)) int rows, __attribute__((unused)) int columns, \
        __attribute__((unused)) int depth, int stride

// The last sub-group works, on factors in global memory or on copies in local memory.
#define TILES(name, S, A, B, M, N, K, a_order, b_order, c_order, is_local)                    \
    FERRY_KERNEL void name##_kernel(PARAMETERS(S, A, B)) {                                    \
        FERRY_LOCAL _Alignas(16) FERRY_STORED_(A) a_copy[M * K];                              \
        FERRY_LOCAL _Alignas(16) FERRY_STORED_(B) b_copy[K * N];                              \
        long a_stride = length_of(a_order, M, K), b_stride = length_of(b_order, K, N);        \
        for (long i = 0; is_local && i < (long)M * K / a_stride; i++)                         \
            ferry_joint_async_copy(ferry_work_group(), a_copy + i * a_stride, a + i * stride, \
                                   a_stride * sizeof *a);                                     \
        for (long i = 0; is_local && i < (long)K * N / b_stride; i++)                         \
            ferry_joint_async_copy(ferry_work_group(), b_copy + i * b_stride, b + i * stride, \
                                   b_stride * sizeof *b);                                     \
        ferry_async_commit();                                                                 \
        ferry_async_wait(0);                                                                  \
        ferry_barrier();                                                                      \
        if (ferry_local_id(0) < ITEMS - ferry_lane_count())                                   \
            return;                                                                           \
        ferry_tile_a(A, M, K) x;                                                              \
        ferry_tile_b(B, K, N) y;                                                              \
        ferry_tile_sums(S, M, N) sums;                                                        \
        ferry_tile_load(&x, is_local ? a_copy : a, is_local ? a_stride : stride, a_order);    \
        ferry_tile_load(&y, is_local ? b_copy : b, is_local ? b_stride : stride, b_order);    \
        ferry_tile_load(&sums, c, stride, c_order);                                           \
        ferry_tile_multiply(&sums, &x, &y);                                                   \
        ADD_PLACES(sums, S);                                                                  \
        ferry_tile_store(&sums, c, stride, c_order);                                          \
    }                                                                                         \
    static void name(void) {                                                                  \
        problem p = {#name, M, N, K, STRIDE, a_order, b_order, c_order};                      \
        RUN(name, S, A, B, p, ferry_with_groups(ferry_range(ITEMS), ITEMS))                   \
    }

// Both of these run on whole tiles, on ragged ones, and with an odd stride.
#define RUN_RAGGED(name, S, A, B, M, N, K, a_order, b_order, c_order, range)                   \
    static void name##_with(problem p) {                                                       \
        RUN(name, S, A, B, p, range)                                                           \
    }                                                                                          \
    static void name(void) {                                                                   \
        name##_with((problem){#name, M, N, K, STRIDE, a_order, b_order, c_order});             \
        name##_with((problem){#name, M - 3, N - 5, K - 9, STRIDE, a_order, b_order, c_order}); \
        name##_with((problem){#name, M, N - 1, K - 1, STRIDE - 1, a_order, b_order, c_order}); \
    }

#define PARTS(name, S, A, B, M, N, K, a_order, b_order, c_order)         \
    FERRY_KERNEL void name##_kernel(PARAMETERS(S, A, B)) {               \
        if (ferry_local_id(0) >= ferry_lane_count())                     \
            return;                                                      \
        ferry_tile_a(A, M, K) x;                                         \
        ferry_tile_b(B, K, N) y;                                         \
        ferry_tile_sums(S, M, N) sums;                                   \
        ferry_tile_load_part(&x, a, stride, a_order, rows, depth);       \
        ferry_tile_load_part(&y, b, stride, b_order, depth, columns);    \
        ferry_tile_load_part(&sums, c, stride, c_order, rows, columns);  \
        ferry_tile_multiply(&sums, &x, &y);                              \
        ADD_PLACES(sums, S);                                             \
        ferry_tile_store_part(&sums, c, stride, c_order, rows, columns); \
    }                                                                    \
    RUN_RAGGED(name, S, A, B, M, N, K, a_order, b_order, c_order,        \
               ferry_with_groups(ferry_range(ITEMS), ITEMS))

#define PANELS(name, T, M, N, items, a_order, b_order, c_order)                       \
    typedef struct name##_panels {                                                    \
        ferry_panel_a(T, M, a_order) a;                                               \
        ferry_panel_b(T, N, b_order) b;                                               \
    } name##_panels;                                                                  \
    FERRY_KERNEL void name##_kernel(PARAMETERS(float, T, T)) {                        \
        name##_panels *both = ferry_local_memory();                                   \
        ferry_group_sums(M, N, items) sums;                                           \
        ferry_panel_load(&both->a, a, stride, rows, depth);                           \
        ferry_panel_load(&both->b, b, stride, depth, columns);                        \
        ferry_async_commit();                                                         \
        ferry_tile_load_part(&sums, c, stride, c_order, rows, columns);               \
        ferry_panel_wait(0);                                                          \
        ferry_panel_multiply(&sums, &both->a, &both->b);                              \
        ADD_PLACES(sums, float);                                                      \
        ferry_tile_store_part(&sums, c, stride, c_order, rows, columns);              \
    }                                                                                 \
    RUN_RAGGED(name, float, T, T, M, N, FERRY_PANEL_DEPTH, a_order, b_order, c_order, \
               ferry_with_local_memory(ferry_with_groups(ferry_range(items), items),  \
                                       sizeof(name##_panels)))
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
#define CASES(X)                                                                                \
    X(TILES, halves_local, float, _Float16, _Float16, 16, 16, 16, ROWS, ROWS, ROWS, true)       \
    X(TILES, padded, int32_t, uint8_t, int8_t, 5, 3, 7, COLUMNS, ROWS, COLUMNS, false) \
    X(TILES, halves_global, float, _Float16, _Float16, 16, 16, 16, COLUMNS, COLUMNS, COLUMNS, false) \
    X(TILES, halves_narrow, _Float16, _Float16, _Float16, 32, 8, 16, ROWS, ROWS, ROWS, false)   \
    X(TILES, halves_shallow, _Float16, _Float16, _Float16, 8, 32, 8, COLUMNS, COLUMNS, ROWS, true) \
    X(TILES, halves_large, float, _Float16, _Float16, 32, 32, 32, COLUMNS, COLUMNS, ROWS, true) \
    X(TILES, halves_uneven, float, _Float16, _Float16, 24, 16, 24, ROWS, COLUMNS, ROWS, true)   \
    X(TILES, bfloats, float, ferry_bfloat16, ferry_bfloat16, 8, 16, 16, ROWS, ROWS, ROWS, true)                 \
    X(TILES, tf32_local, float, ferry_tf32, ferry_tf32, 16, 16, 8, ROWS, COLUMNS, ROWS, true)   \
    X(TILES, tf32_global, float, ferry_tf32, ferry_tf32, 16, 8, 12, COLUMNS, ROWS, ROWS, false) \
    X(TILES, floats, float, float, float, 16, 16, 4, ROWS, ROWS, COLUMNS, false)                \
    X(TILES, doubles, double, double, double, 8, 8, 4, ROWS, COLUMNS, ROWS, false)              \
    X(TILES, doubles_large, double, double, double, 16, 16, 8, COLUMNS, ROWS, COLUMNS, true)    \
    X(TILES, bytes_local, int32_t, int8_t, int8_t, 16, 16, 16, ROWS, COLUMNS, ROWS, true)       \
    X(TILES, bytes_deep, int32_t, int8_t, uint8_t, 16, 16, 32, ROWS, COLUMNS, ROWS, true)       \
    X(TILES, bytes_unsigned, int32_t, uint8_t, uint8_t, 8, 16, 48, ROWS, ROWS, ROWS, false)     \
    X(PARTS, parts, float, _Float16, _Float16, 16, 16, 16, ROWS, ROWS, ROWS)                    \
    X(PANELS, panels_small, ferry_bfloat16, 64, 64, 128, ROWS, ROWS, ROWS)                              \
    X(PANELS, panels_wide, _Float16, 128, 256, 256, ROWS, ROWS, ROWS)                           \
    X(PANELS, panels_turned, ferry_bfloat16, 128, 128, 256, COLUMNS, COLUMNS, COLUMNS)
// clang-format on

#define DEFINE(form, ...) form(__VA_ARGS__)
#define CALL(form, name, ...)         \
    if (is_wanted(#name, argc, argv)) \
        name();
CASES(DEFINE)

static bool is_wanted(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}

int main(int argc, char **argv) {
    q = open_queue();
    first = zeroed_pinned(q, CELLS * sizeof(double));
    second = zeroed_pinned(q, CELLS * sizeof(double));
    third = zeroed_pinned(q, CELLS * sizeof(double));
    CASES(CALL)
    ferry_queue_close(q);
    return failures != 0;
}
