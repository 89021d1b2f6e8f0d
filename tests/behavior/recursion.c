// Functions that cannot be inlined, for recursion or a call through a pointer, still know their
// work-item and reach local memory.
#include "check.h"

enum { SIZE = 64, ITEMS = 5 * SIZE };

// Work-items go to different depths, and come back at different times.
static unsigned explore(unsigned node, unsigned depth, const unsigned *weights) {
    unsigned sum = weights[(node + ferry_local_id(0)) % SIZE] + (unsigned)ferry_group_id(0);
    for (unsigned child = 0; depth > 0 && child < node % 4; child++)
        sum = 3 * sum + explore(node / 2 + 7 * child + 1, depth - 1, weights);
    return sum;
}

static unsigned explore_on_host(unsigned id, unsigned node, unsigned depth) {
    unsigned sum = (node + id % SIZE) % SIZE * 5 + id / SIZE;
    for (unsigned child = 0; depth > 0 && child < node % 4; child++)
        sum = 3 * sum + explore_on_host(id, node / 2 + 7 * child + 1, depth - 1);
    return sum;
}

FERRY_LOCAL unsigned table[SIZE];

static unsigned from_table(unsigned x) {
    return table[(x + ferry_global_id(0)) % SIZE];
}

static unsigned doubled(unsigned x) {
    return 2 * x;
}

FERRY_KERNEL void walk(unsigned rounds, unsigned *out) {
    unsigned (*const volatile steps[])(unsigned) = {from_table, doubled};
    unsigned id = (unsigned)ferry_global_id(0), sum = 0;
    table[id % SIZE] = id % SIZE * 5;
    ferry_barrier();
    for (unsigned round = 0; round < rounds; round++)
        sum += explore(id + round, id % 7, table) + steps[(id + round) % 2](round);
    out[id] = sum;
}

int main(void) {
    ferry_queue *queue = open_queue();
    unsigned *out = zeroed_pinned(queue, ITEMS * sizeof *out), rounds = 9;
    ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS), SIZE), walk, rounds, out);
    if (!has_feature(queue, FERRY_FEATURE_RECURSION)) {
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "'explore' can reach itself");
        return 0;
    }
    CHECK_OK(ferry_wait(queue));
    for (unsigned id = 0; id < ITEMS; id++) {
        unsigned sum = 0;
        for (unsigned round = 0; round < rounds; round++)
            sum += explore_on_host(id, id + round, id % 7) +
                   ((id + round) % 2 ? 2 * round : (round + id) % SIZE * 5);
        CHECK(out[id] == sum);
    }
}
