// A tiled matrix product, for timing the `check` device. run.py gives Oclgrind the same kernel.
#include "workloads.h"

#include <ferry.h>

FERRY_KERNEL void product(int n, const float *a, const float *b, float *c) {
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

int main(int argc, char **argv) {
    int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : TILE;
    size_t count = (size_t)n * n;
    ferry_queue *queue = ferry_queue_open(NULL);
    float *a = ferry_alloc(queue, count * sizeof *a), *b = ferry_alloc(queue, count * sizeof *b);
    float *c = ferry_alloc_pinned(queue, count * sizeof *c);
    ferry_fill(queue, a, &(float){2}, sizeof *a, count);
    ferry_fill(queue, b, &(float){3}, sizeof *b, count);
    ferry_launch(queue, ferry_with_groups(ferry_range(n, n), TILE, TILE), product, n, a, b, c);
    ferry_status status = ferry_wait(queue);
    require(status == FERRY_OK, ferry_last_error());
    for (size_t i = 0; i < count; i++)
        require(c[i] == (float)(6 * n), "matrix product");
}
