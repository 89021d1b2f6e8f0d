// Large private arrays, in launches that are small enough to stay plain and large enough to widen.
#include "check.h"

#include <pthread.h>

#define PICK_FROM(name, count)                                    \
    FERRY_KERNEL void name(int filled, const int *at, int *out) { \
        size_t i = ferry_global_id(0);                            \
        int table[count];                                         \
        for (int k = 0; k < filled; k++)                          \
            table[k] = k * k + (int)i;                            \
        out[i] = table[*at];                                      \
    }

// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): `*at` is below `filled`
PICK_FROM(pick_small, 9000)
PICK_FROM(pick_large, 160 << 10)
PICK_FROM(pick_huge, 5 << 18)
// NOLINTEND(clang-analyzer-core.uninitialized.Assign)

enum { FEW = 1000, MANY = 1 << 20, AT = 3 };

static ferry_queue *queue;
static int *at, *out;

static void check_picked(int count) {
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < count; i++)
        CHECK(out[i] == AT * AT + i);
    memset(out, 0, (size_t)count * sizeof *out);
}

// A thread that waits may run the kernel itself.
static void *pick_huge_often(void *unused) {
    for (int round = 0; round < 20; round++) {
        ferry_launch(queue, ferry_range(1), pick_huge, 8, at, out);
        check_picked(1);
    }
    return unused;
}

int main(void) {
    queue = open_queue();
    if (!runs_on(queue, "cpu")) {
        puts("only `cpu` has stacks of this size");
        return SKIPPED;
    }
    at = zeroed_pinned(queue, sizeof *at);
    out = zeroed_pinned(queue, MANY * sizeof *out);
    *at = AT;
    ferry_launch(queue, ferry_range(FEW), pick_small, 8, at, out);
    check_picked(FEW);
    ferry_launch(queue, ferry_range(MANY), pick_large, 8, at, out);
    check_picked(MANY);

    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 << 20);
    CHECK(pthread_create(&thread, &attributes, pick_huge_often, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
    return ferry_queue_close(queue);
}
