// A kernel that requires a width of sub-groups gets it, or fails at its own launch.
#include "check.h"

enum { ITEMS = 128 };

#define WIDTH_KERNEL(lanes)                                                      \
    FERRY_KERNEL void count_##lanes(int *out) {                                  \
        ferry_require_subgroup_size(lanes);                                      \
        out[ferry_global_id(0)] = ferry_reduce(ferry_sub_group(), 1, FERRY_ADD); \
    }
WIDTH_KERNEL(2)
WIDTH_KERNEL(8)
WIDTH_KERNEL(32)
WIDTH_KERNEL(64)
WIDTH_KERNEL(128)

FERRY_KERNEL void undecided(unsigned lanes) {
    ferry_require_subgroup_size(lanes);
}

static void expect_width(ferry_queue *queue, const int *out, int lanes) {
    const ferry_device *device = ferry_queue_device(queue);
    if (device->subgroup_sizes && !(device->subgroup_sizes & (unsigned)lanes)) {
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "needs sub-groups of");
        CHECK(strstr(ferry_last_error(), "kernel 'count_") &&
              strstr(ferry_last_error(), device->id));
        return;
    }
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS; i++)
        CHECK(out[i] == lanes);
}

#define CHECK_WIDTH(lanes)                                                                  \
    (ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS), ITEMS), count_##lanes, out), \
     expect_width(queue, out, lanes))

int main(void) {
    ferry_queue *queue = open_queue();
    int *out = zeroed_pinned(queue, ITEMS * sizeof *out);
    CHECK_WIDTH(2);
    CHECK_WIDTH(8);
    CHECK_WIDTH(32);
    CHECK_WIDTH(64);
    CHECK_WIDTH(128);
    ferry_launch(queue, ferry_range(1), undecided, 8);
    CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "one constant");
}
