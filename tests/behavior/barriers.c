// Local memory and barriers.
#include "check.h"

enum { TILE = 8, SIDE = 40, GROUP = 96, GROUPS = 5, ITEMS = GROUP * GROUPS };

FERRY_KERNEL void multiply(int n, const float *a, const float *b, float *c) {
    FERRY_LOCAL float left[TILE][TILE], right[TILE][TILE];
    size_t x = ferry_local_id(0), y = ferry_local_id(1);
    size_t column = ferry_global_id(0), row = ferry_global_id(1);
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

__attribute__((noinline)) static int scan(int value) {
    FERRY_LOCAL int sums[GROUP];
    size_t me = ferry_local_id(0);
    sums[me] = value;
    for (size_t step = 1; step < ferry_local_size(0); step *= 2) {
        ferry_barrier();
        int before = me >= step ? sums[me - step] : 0;
        ferry_barrier();
        sums[me] += before;
    }
    return sums[me];
}

// A private array, and a pointer into it, live across barriers in a called function.
FERRY_KERNEL void scan_twice(int *out) {
    int own[5];
    size_t me = ferry_local_id(0);
    for (int i = 0; i < 5; i++)
        own[i] = (int)me * i;
    int *chosen = &own[me % 5];
    *chosen += scan(1);
    out[ferry_global_id(0)] = scan(2) + own[me % 5] + own[(me + 1) % 5];
}

FERRY_KERNEL void reverse(size_t per_item, int *out) {
    FERRY_LOCAL char first;
    int *all = ferry_local_memory();
    size_t me = ferry_local_id(0), count = per_item * ferry_local_size(0);
    if (me == 0)
        first = 3;
    for (size_t i = me; i < count; i += ferry_local_size(0))
        all[i] = (int)i;
    ferry_barrier();
    out[ferry_global_id(0)] = all[count - 1 - me] + first + (int)((size_t)all % 16);
}

// `restrict` must not let the second read be taken from the first.
FERRY_KERNEL void reread(int *restrict cells, int *restrict out) {
    size_t group = ferry_group_id(0);
    int before = cells[group];
    ferry_barrier();
    if (ferry_local_id(0) == 1)
        cells[ferry_global_id(0) / GROUP] = before + 5;
    ferry_barrier();
    out[ferry_global_id(0)] = cells[group] - before;
}

// The last work-item's index wraps round, next to an unsigned one that does not.
FERRY_KERNEL void rotate(int *out) {
    FERRY_LOCAL int ring[65];
    unsigned me = (unsigned)ferry_local_id(0), start = (unsigned)ferry_group_id(0) * 64 + 3;
    ring[me] = (int)me;
    if (me == 0)
        ring[64] = -1;
    ferry_barrier();
    out[start + me] = ring[(me + 1) % 64];
}

static void check_product(ferry_queue *queue) {
    size_t bytes = sizeof(float) * SIDE * SIDE;
    float *a = zeroed_pinned(queue, bytes), *b = zeroed_pinned(queue, bytes),
          *c = zeroed_pinned(queue, bytes);
    for (int i = 0; i < SIDE * SIDE; i++) {
        a[i] = (float)(i % 7);
        b[i] = (float)(i % 11);
    }
    ferry_launch(queue, ferry_with_groups(ferry_range(SIDE, SIDE), TILE, TILE), multiply, SIDE, a,
                 b, c);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < SIDE * SIDE; i++) {
        float sum = 0;
        for (int k = 0; k < SIDE; k++)
            sum += a[i / SIDE * SIDE + k] * b[k * SIDE + i % SIDE];
        CHECK(c[i] == sum);
    }
}

// No barrier follows the broadcasts. That is a race, which `check` reports but no GPU loses.
FERRY_KERNEL void reuse_broadcast(int *out, int chosen) {
    FERRY_LOCAL int cells[64];
    int me = (int)ferry_local_id(0), *dynamic = ferry_local_memory();
    cells[me] = me;
    dynamic[me] = 1;
    ferry_barrier();
    for (int half = (int)ferry_local_size(0) / 2; half; half /= 2) {
        if (me < half)
            dynamic[me] += dynamic[me + half];
        ferry_barrier();
    }
    int sum = cells[chosen];
    if (me % 2)
        sum += dynamic[0];
    cells[me] = dynamic[me] = ferry_shuffle_xor(ferry_sub_group(), sum, 0);
    ferry_barrier();
    out[ferry_global_id(0)] = cells[me] + dynamic[me];
}

static void check_broadcast(ferry_queue *queue, int *out) {
    enum { SIZE = 64 };
    ferry_shape range = ferry_with_groups(ferry_range(SIZE), SIZE);
    ferry_launch(queue, ferry_with_local_memory(range, SIZE * sizeof(int)), reuse_broadcast, out,
                 SIZE / 4);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < SIZE; i++)
        CHECK(out[i] == 2 * (SIZE / 4 + i % 2 * SIZE));
}

int main(void) {
    ferry_queue *queue = open_queue();
    check_product(queue);
    int *out = zeroed_pinned(queue, ITEMS * sizeof *out);
    ferry_shape range = ferry_with_groups(ferry_range(ITEMS), GROUP);

    if (runs_on(queue, "cpu"))
        check_broadcast(queue, out);

    // The later sizes share one variant, which knows none of them.
    static const int sizes[] = {GROUP, 1, 2, 3, 5, 8, 16, 32, 40, 48, 60, 80};
    for (size_t which = 0; which < sizeof sizes / sizeof *sizes; which++) {
        ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS), sizes[which]), scan_twice, out);
        CHECK_OK(ferry_wait(queue));
        for (int i = 0; i < ITEMS; i++) {
            int me = i % sizes[which];
            CHECK(out[i] == 3 * (me + 1) + me * (me % 5) + me * ((me + 1) % 5));
        }
    }

    // The second is more than CUDA gives without being asked.
    for (size_t per_item = 1; per_item <= 150; per_item += 149) {
        ferry_launch(queue, ferry_with_local_memory(range, per_item * GROUP * sizeof(int)), reverse,
                     per_item, out);
        CHECK_OK(ferry_wait(queue));
        for (int i = 0; i < ITEMS; i++)
            CHECK(out[i] == (int)per_item * GROUP - 1 - i % GROUP + 3);
    }

    ferry_launch(queue, ferry_with_groups(ferry_range(128), 64), rotate, out);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < 128; i++)
        CHECK(out[3 + i] == (i + 1) % 64);

    int *cells = ferry_alloc(queue, GROUPS * sizeof *cells);
    ferry_fill(queue, cells, &(int){10}, sizeof(int), GROUPS);
    ferry_launch(queue, range, reread, cells, out);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS; i++)
        CHECK(out[i] == 5);
}
