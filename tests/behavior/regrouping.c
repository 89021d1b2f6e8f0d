// A GPU may run a kernel in other groups than the program's, with a tile of work-items for each
// thread. Each work-item still runs once, with the ids that the program has asked for.
#include "check.h"

enum { GUARD = 4096, SIDE = 8, MATRIX = 3 * SIDE, LANES = 16 };

static inline void visit(unsigned *visits, size_t x, size_t y, size_t z) {
    const size_t wanted[] = {x, y, z};
    size_t index = 0;
    bool is_right = true;
    for (unsigned d = 3; d-- > 0;) {
        size_t id = ferry_global_id(d), size = ferry_global_size(d);
        is_right &= ferry_local_size(d) == wanted[d] && ferry_local_id(d) == id % wanted[d] &&
                    ferry_group_id(d) == id / wanted[d] &&
                    ferry_group_count(d) == (size + wanted[d] - 1) / wanted[d];
        index = index * size + id;
    }
    visits[index] += is_right ? 1 : 100;
}

// A kernel is specialized only a few times, so the shapes are dealt out to two.
FERRY_KERNEL void visit_even(unsigned *visits, size_t x, size_t y, size_t z) {
    visit(visits, x, y, z);
}

FERRY_KERNEL void visit_odd(unsigned *visits, size_t x, size_t y, size_t z) {
    visit(visits, x, y, z);
}

FERRY_KERNEL void transpose(const int *in, int *out) {
    FERRY_LOCAL int tile[SIDE][SIDE];
    size_t x = ferry_local_id(0), y = ferry_local_id(1);
    tile[y][x] = in[ferry_global_id(1) * MATRIX + ferry_global_id(0)];
    ferry_barrier();
    out[(ferry_group_id(0) * SIDE + y) * MATRIX + ferry_group_id(1) * SIDE + x] = tile[x][y];
}

// A GPU may put several such groups into one warp. Their loops differ in length.
FERRY_KERNEL void sum_rows(const unsigned *cells, unsigned *sums) {
    ferry_require_subgroup_size(LANES);
    size_t row = ferry_group_id(1) * ferry_group_count(0) + ferry_group_id(0);
    unsigned sum = 0;
    for (size_t i = ferry_local_id(0); i < row; i += LANES)
        sum += cells[i];
    sum = ferry_reduce(ferry_sub_group(), sum, FERRY_ADD);
    sum += ferry_shuffle(ferry_sub_group(), (unsigned)ferry_local_id(0), row % LANES);
    if (ferry_is_leader(ferry_sub_group()))
        sums[row] += sum;
}

static void check_shape(ferry_queue *queue, ferry_shape shape, bool is_odd) {
    const size_t total = shape.size[0] * shape.size[1] * shape.size[2], *group = shape.group;
    unsigned *visits = zeroed_pinned(queue, (total + GUARD) * sizeof *visits);
    if (is_odd)
        ferry_launch(queue, shape, visit_odd, visits, group[0], group[1], group[2]);
    else
        ferry_launch(queue, shape, visit_even, visits, group[0], group[1], group[2]);
    CHECK_OK(ferry_wait(queue));
    for (size_t i = 0; i < total + GUARD; i++)
        CHECK(visits[i] == (i < total));
}

// The first is split and the second merged. The others are drawn, and may end in a partial group.
static void check_shapes(ferry_queue *queue) {
    check_shape(queue, ferry_with_groups(ferry_range(768), 256), false);
    check_shape(queue, ferry_with_groups(ferry_range(84, 5), 12, 1), true);
    unsigned seed = 1;
    for (int round = 0; round < 4; round++) {
        size_t x = 2 * (size_t)(1 + rand_r(&seed) % 9), y = 2 * (size_t)(1 + rand_r(&seed) % 3),
               z = 1 + (size_t)round / 2;
        ferry_shape range = ferry_range(1 + rand_r(&seed) % 90, 2 + rand_r(&seed) % 20, 2 * z - 1);
        check_shape(queue, ferry_with_groups(range, x, y, z), round % 2);
    }
}

static void check_transpose(ferry_queue *queue) {
    int *in = zeroed_pinned(queue, sizeof(int[MATRIX][MATRIX])),
        *out = zeroed_pinned(queue, sizeof(int[MATRIX][MATRIX]));
    for (int i = 0; i < MATRIX * MATRIX; i++)
        in[i] = i;
    ferry_launch(queue, ferry_with_groups(ferry_range(MATRIX, MATRIX), SIDE, SIDE), transpose, in,
                 out);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < MATRIX * MATRIX; i++)
        CHECK(out[i] == i % MATRIX * MATRIX + i / MATRIX);
}

// The odd number of groups in a row leaves the hardware's last group partly filled. There are
// enough of them that no GPU splits its groups.
static void check_rows(ferry_queue *queue) {
    enum { ACROSS = 1001, DOWN = 11, ROWS = ACROSS * DOWN, ITEMS = ACROSS * LANES };
    unsigned *cells = zeroed_pinned(queue, ROWS * sizeof *cells),
             *sums = zeroed_pinned(queue, (ROWS + GUARD) * sizeof *sums);
    for (unsigned i = 0; i < ROWS; i++)
        cells[i] = i;
    ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS, DOWN), LANES, 1), sum_rows, cells,
                 sums);
    CHECK_OK(ferry_wait(queue));
    for (unsigned i = 0; i < ROWS + GUARD; i++)
        CHECK(sums[i] == (i < ROWS ? i * (i - 1) / 2 + i % LANES : 0));
}

int main(int argc, char **argv) {
    ferry_queue *queue = open_queue();
    if (has_role(argc, argv, "run")) {
        check_shapes(queue);
        check_transpose(queue);
        return 0;
    }
    if (has_role(argc, argv, "rows")) {
        check_rows(queue);
        return 0;
    }
    if (is_built_in(queue)) {
        puts("only a GPU's form of a kernel is regrouped");
        return SKIPPED;
    }
    const char *log = expect_child(
        "run", SETTINGS("FERRY_SPECIALIZE=eager", "FERRY_WIDTH=2", "FERRY_LOG=1"), 0, "");
    CHECK(strstr(log, "12 x 1 x 1 groups of 32 x 1 x 1") && strstr(log, "2 x 5 x 1 groups of 32"));
    CHECK(strstr(log, "3 x 3 x 1 groups of 4 x 4 x 1"));
    if (runs_on(queue, "cuda")) {
        log = expect_child("rows", SETTINGS("FERRY_SPECIALIZE=eager", "FERRY_LOG=1"), 0, "");
        CHECK(strstr(log, "groups of 128 x 1 x 1"));
    }
    return 0;
}
