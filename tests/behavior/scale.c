// A million launches leave memory flat, and 100,000 mappings can be live at once.
#include "check.h"

#include <malloc.h>
#include <omp.h>

FERRY_KERNEL void increment(int *cell) {
    ++*cell;
}

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void check_launches(void) {
    // A GPU's driver takes some megabytes for the graphs that replay the first launches.
    enum { WARM_UP = 400000, LAUNCHES = 1000000 };
    ferry_queue *queue = open_queue();
    int *cell = ferry_alloc(queue, sizeof *cell), count = 0;
    ferry_copy(queue, cell, &count, sizeof count);
    size_t before = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        if (i == WARM_UP)
            before = heap_bytes();
        CHECK_OK(ferry_launch(queue, ferry_range(1), increment, cell));
    }
    ferry_copy(queue, &count, cell, sizeof count);
    CHECK(count == LAUNCHES);
    CHECK(heap_bytes() < before + (1 << 20));
}

static void check_mappings(void) {
    enum { COUNT = 100000, STEP = 7919 };
    static int cells[COUNT][2];
    for (long i = 0; i < COUNT; i++) {
        int *cell = cells[i * STEP % COUNT];
        cell[0] = (int)(i * STEP % COUNT);
#pragma omp target enter data map(to : cell[ : 1])
    }
    for (int i = 0; i < COUNT; i += 97) {
        int *cell = cells[i];
#pragma omp target
        cell[0] *= 2;
    }
    for (int i = 0; i < COUNT; i++) {
        int *cell = cells[i];
        cell[0] = -1;
#pragma omp target exit data map(from : cell[ : 1])
        CHECK(cell[0] == (i % 97 ? i : 2 * i) && !omp_target_is_present(cell, 0));
    }
}

int main(void) {
    check_launches();
    check_mappings();
}
