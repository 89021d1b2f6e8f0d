// A product of two matrices of halves, on the device's matrix units.
//
//     ferry run product.c [ROWS COLUMNS DEPTH]
//
// Each work-group makes one block of the result. It streams panels of the two factors through local
// memory, and loads later ones while it multiplies the first.
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct product {
    const _Float16 *a, *b; // all three are in row-major order
    float *c;
    long rows, columns, depth;
} product;

enum { DEPTH = FERRY_PANEL_DEPTH, BAND = 16 };

static long divide_up(long count, long unit) {
    return (count + unit - 1) / unit;
}

// Groups go down a band of blocks before they go across, so that those which run together find
// each other's panels in the cache.
static void find_block(long blocks_down, long blocks_across, long *down, long *across) {
    int number = (int)ferry_group_id(0), in_band = BAND * (int)blocks_across;
    int first = number / in_band * BAND,
        height = blocks_down - first < BAND ? (int)blocks_down - first : BAND;
    *down = first + number % in_band % height;
    *across = number % in_band / height;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the name is part of declarations
#define DEFINE_PRODUCT(name, ROWS, COLUMNS, ITEMS, STAGES)                                         \
    typedef struct name##_stage {                                                                  \
        ferry_panel_a(_Float16, ROWS, FERRY_ROW_MAJOR) a;                                          \
        ferry_panel_b(_Float16, COLUMNS, FERRY_ROW_MAJOR) b;                                       \
    } name##_stage;                                                                                \
                                                                                                   \
    static void name##_load(name##_stage *stages, product p, long row, long column, int step) {    \
        name##_stage *to = &stages[(unsigned)step % STAGES];                                       \
        long k = (long)step * DEPTH;                                                               \
        if (k < p.depth) {                                                                         \
            ferry_panel_load(&to->a, p.a + row * p.depth + k, p.depth, p.rows - row, p.depth - k); \
            ferry_panel_load(&to->b, p.b + k * p.columns + column, p.columns, p.depth - k,         \
                             p.columns - column);                                                  \
        }                                                                                          \
        ferry_async_commit();                                                                      \
    }                                                                                              \
                                                                                                   \
    FERRY_KERNEL void name##_kernel(product p) {                                                   \
        name##_stage *stages = ferry_local_memory();                                               \
        long row, column;                                                                          \
        find_block(divide_up(p.rows, ROWS), divide_up(p.columns, COLUMNS), &row, &column);         \
        row *= ROWS;                                                                               \
        column *= COLUMNS;                                                                         \
        ferry_group_sums(ROWS, COLUMNS, ITEMS) sums;                                               \
        ferry_tile_fill(&sums, 0);                                                                 \
        for (int step = 0; step < STAGES - 1; step++)                                              \
            name##_load(stages, p, row, column, step);                                             \
        for (int step = 0; step < divide_up(p.depth, DEPTH); step++) {                             \
            name##_stage *now = &stages[(unsigned)step % STAGES];                                  \
            ferry_panel_wait(STAGES - 2);                                                          \
            ferry_panel_multiply(&sums, &now->a, &now->b,                                          \
                                 name##_load(stages, p, row, column, step + STAGES - 1));          \
        }                                                                                          \
        ferry_tile_store_part(&sums, p.c + row * p.columns + column, p.columns, FERRY_ROW_MAJOR,   \
                              p.rows - row, p.columns - column);                                   \
    }                                                                                              \
                                                                                                   \
    /* Returns false if the device lacks the local memory. */                                      \
    static bool name(ferry_queue *q, product p) {                                                  \
        size_t groups = divide_up(p.rows, ROWS) * divide_up(p.columns, COLUMNS),                   \
               bytes = STAGES * sizeof(name##_stage);                                              \
        ferry_shape range = ferry_with_groups(ferry_range(groups * ITEMS), ITEMS);                 \
        if (bytes > ferry_queue_device(q)->local_memory_bytes)                                     \
            return false;                                                                          \
        ferry_launch(q, ferry_with_local_memory(range, bytes), name##_kernel, p);                  \
        return true;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_PRODUCT(in_large_blocks, 128, 256, 256, 4)
DEFINE_PRODUCT(in_medium_blocks, 128, 128, 256, 2)
DEFINE_PRODUCT(in_small_blocks, 64, 64, 128, 2)

static void multiply(ferry_queue *q, product p) {
    if (!in_large_blocks(q, p) && !in_medium_blocks(q, p))
        in_small_blocks(q, p);
}

// Multiples of 1/64 from -1 to 1, whose sums of products are exact in any order up to a great
// depth.
static _Float16 *make_factor(long count, unsigned seed) {
    _Float16 *numbers = malloc(count * sizeof *numbers);
    for (long i = 0; numbers && i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        numbers[i] = (_Float16)((float)((int)(seed >> 16) % 129 - 64) / 64);
    }
    return numbers;
}

static void *on_device(ferry_queue *q, const void *data, size_t bytes) {
    void *copy = ferry_alloc(q, bytes);
    ferry_copy(q, copy, data, bytes);
    return copy;
}

// Compares elements from all over the result with plain sums, or all of them if there are few.
static long count_wrong(product p) {
    long all = p.rows * p.columns, wrong = 0;
    for (long i = all - 1; i >= 0; i -= all * p.depth < 1 << 27 ? 1 : all / 2000 | 1) {
        float sum = 0;
        for (long k = 0; k < p.depth; k++)
            sum +=
                (float)p.a[i / p.columns * p.depth + k] * (float)p.b[k * p.columns + i % p.columns];
        wrong += p.c[i] != sum;
    }
    return wrong;
}

static double seconds_for(ferry_queue *q, product p, int rounds) {
    struct timespec start, end;
    ferry_wait(q);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < rounds; i++)
        multiply(q, p);
    ferry_wait(q);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec)) /
           rounds;
}

int main(int argc, char **argv) {
    product host = {.rows = 150, .columns = 264, .depth = 200};
    if (argc == 4)
        host = (product){.rows = strtol(argv[1], NULL, 10),
                         .columns = strtol(argv[2], NULL, 10),
                         .depth = strtol(argv[3], NULL, 10)};
    if ((argc != 1 && argc != 4) || host.rows < 1 || host.columns < 1 || host.depth < 1) {
        fprintf(stderr, "usage: %s [ROWS COLUMNS DEPTH]\n", argv[0]);
        return 2;
    }
    size_t result_bytes = host.rows * host.columns * sizeof *host.c;
    _Float16 *a = make_factor(host.rows * host.depth, 1),
             *b = make_factor(host.depth * host.columns, 2);
    host.a = a;
    host.b = b;
    host.c = malloc(result_bytes);
    ferry_queue *q = ferry_queue_open(NULL);
    if (!a || !b || !host.c || !q) {
        fprintf(stderr, "%s\n", q ? "out of memory" : ferry_last_error());
        exit(1);
    }

    product device = host;
    device.a = on_device(q, a, host.rows * host.depth * sizeof *a);
    device.b = on_device(q, b, host.depth * host.columns * sizeof *b);
    device.c = ferry_alloc(q, result_bytes);
    multiply(q, device);
    ferry_copy(q, host.c, device.c, result_bytes);
    if (ferry_wait(q) != FERRY_OK) {
        fprintf(stderr, "%s\n", ferry_last_error());
        exit(1);
    }

    double seconds = argc == 4 ? seconds_for(q, device, 20) : 0;
    long wrong = count_wrong(host);
    printf("%ld wrong on %s\n", wrong, ferry_queue_device(q)->name);
    if (seconds > 0)
        printf("%.3f ms, %.4g TFLOP/s\n", 1e3 * seconds,
               2e-12 * (double)host.rows * (double)host.columns * (double)host.depth / seconds);
    ferry_queue_close(q);
    free(a);
    free(b);
    free(host.c);
    return wrong != 0;
}
