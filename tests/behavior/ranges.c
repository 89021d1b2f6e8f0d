// Every work-item of a range runs exactly once, with the right ids, and no other does.
#include "check.h"

enum { GUARD = 2048 };

FERRY_KERNEL void count(unsigned *visits) {
    size_t index = 0;
    bool consistent = ferry_global_id(3) == 0 && ferry_global_size(7) == 1;
    for (unsigned d = 3; d-- > 0;) {
        size_t id = ferry_global_id(d), size = ferry_local_size(d);
        consistent &=
            id == ferry_group_id(d) * size + ferry_local_id(d) && ferry_local_id(d) < size;
        consistent &= ferry_group_count(d) == (ferry_global_size(d) + size - 1) / size;
        index = index * ferry_global_size(d) + id;
    }
    visits[index] += consistent ? 1 : 100;
}

FERRY_KERNEL void report_group(size_t *sizes) {
    if (ferry_global_id(0) + ferry_global_id(1) + ferry_global_id(2) == 0)
        for (unsigned d = 0; d < 3; d++)
            sizes[d] = ferry_local_size(d);
}

FERRY_KERNEL void mark_far(size_t wanted, size_t *found) {
    if (ferry_global_id(0) == wanted)
        *found = wanted;
}

FERRY_KERNEL void nothing(void) {}

static void check_range(ferry_queue *queue, ferry_shape range) {
    size_t total = range.size[0] * range.size[1] * range.size[2];
    size_t bytes = (total + GUARD) * sizeof(unsigned);
    unsigned *visits = ferry_alloc(queue, bytes), *seen = malloc(bytes);
    ferry_fill(queue, visits, &(unsigned){0}, sizeof(unsigned), total + GUARD);
    CHECK_OK(ferry_launch(queue, range, count, visits));
    ferry_copy(queue, seen, visits, bytes);
    CHECK_OK(ferry_wait(queue));
    for (size_t i = 0; i < total + GUARD; i++)
        CHECK(seen[i] == (i < total));
    ferry_free(queue, visits);
    free(seen);
}

int main(void) {
    ferry_queue *queue = open_queue();
    static const size_t sizes[][3] = {{0, 1, 1},    {1, 1, 1},  {257, 1, 1}, {100003, 1, 1},
                                      {5, 0, 3},    {33, 7, 1}, {1, 300, 1}, {70, 9, 11},
                                      {1, 1, 1000}, {3, 500, 2}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        check_range(queue, ferry_range(sizes[i][0], sizes[i][1], sizes[i][2]));

    check_range(queue, ferry_with_groups(ferry_range(1000), 1024));
    check_range(queue, ferry_with_groups(ferry_range(37, 21), 8, 4));
    check_range(queue, ferry_with_groups(ferry_range(9, 10, 11), 2, 3, 4));
    // More groups than one CUDA launch has in these dimensions.
    check_range(queue, ferry_with_groups(ferry_range(2, 70000), 2, 1));
    check_range(queue, ferry_with_groups(ferry_range(1, 2, 140001), 1, 1, 2));
    // More sizes than get a variant of their own.
    for (size_t size = 1; size < 40; size += 3)
        check_range(queue, ferry_with_groups(ferry_range(500, 3), size, 2));

    size_t *answer = zeroed_pinned(queue, 3 * sizeof *answer);
    ferry_launch(queue, ferry_with_groups(ferry_range(64, 6, 2), 32, 3, 2), report_group, answer);
    CHECK_OK(ferry_wait(queue));
    CHECK(answer[0] == 32 && answer[1] == 3 && answer[2] == 2);

    size_t far = ((size_t)1 << 32) + 5;
    ferry_launch(queue, ferry_range(far + 1), mark_far, far, answer);
    ferry_launch(queue, ferry_range(1), nothing);
    if (runs_on(queue, "check"))
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_ARGUMENT, "2^32 work-items");
    else
        CHECK(ferry_wait(queue) == FERRY_OK && answer[0] == far);
    CHECK_OK(ferry_queue_close(queue));
}
