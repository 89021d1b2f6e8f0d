// The same bursts of launches in CUDA.
enum { BLOCK = 256 };

#define KERNEL __global__
#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define LAUNCH(items, kernel, ...) kernel<<<(items) / BLOCK, BLOCK>>>(__VA_ARGS__)
#define WAIT() require(cudaDeviceSynchronize() == cudaSuccess, "a wait")
#include "burst_workloads.h"

static int *allocate_cells(int count) {
    int *cells = nullptr;
    cudaMalloc(&cells, count * sizeof *cells);
    return cells;
}

static void clear_cells(int *cells, int count) {
    cudaMemset(cells, 0, count * sizeof *cells);
    WAIT();
}

static int read_cell(const int *cell) {
    int value = -1;
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

int main() {
    measure_bursts();
}
