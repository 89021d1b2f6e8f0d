// Bursts of launches in Ferry's C kernels.
#include <ferry.h>

static ferry_queue *queue;

#define KERNEL FERRY_KERNEL
#define ID ferry_global_id(0)
#define LAUNCH(items, ...) ferry_launch(queue, ferry_range(items), __VA_ARGS__)
#define WAIT() require(ferry_wait(queue) == FERRY_OK, ferry_last_error())
#include "burst_workloads.h"

static int *allocate_cells(int count) {
    return ferry_alloc(queue, count * sizeof(int));
}

static void clear_cells(int *cells, int count) {
    ferry_fill(queue, cells, &(int){0}, sizeof(int), count);
    WAIT();
}

static int read_cell(const int *cell) {
    int value = -1;
    ferry_copy(queue, &value, cell, sizeof value);
    WAIT();
    return value;
}

int main(void) {
    queue = ferry_queue_open(NULL);
    measure_bursts();
}
