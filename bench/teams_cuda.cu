// The peer of teams.c. A row goes to a block or to a warp, in several sizes, and the best counts.
#include "team_workloads.h"

#include <cub/cub.cuh>
#include <string.h>

#define CUDA(call) require((call) == cudaSuccess, #call)

template <int size> __global__ void block_rows(const double *cells, double *sums, long length) {
    __shared__ typename cub::BlockReduce<double, size>::TempStorage storage;
    double sum = 0;
    for (long i = threadIdx.x; i < length; i += size)
        sum += cells[blockIdx.x * length + i];
    sum = cub::BlockReduce<double, size>(storage).Sum(sum);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

template <int size> __global__ void warp_rows(const double *cells, double *sums, long length) {
    long row = (blockIdx.x * (long)size + threadIdx.x) / 32;
    double sum = 0;
    for (long i = threadIdx.x % 32; i < length; i += 32)
        sum += cells[row * length + i];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0)
        sums[row] = sum;
}

__global__ void advance(const double *in, double *out) {
    long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
    double x = in[i];
    ADVANCE(x);
    out[i] = x + 1;
}

static const size_t bytes = CELLS * sizeof(double);
static double *cells, *out, *d_cells, *d_out;

static void take_rows(long length) {
    CUDA(cudaMemcpy(out, d_out, bytes / length, cudaMemcpyDeviceToHost));
    check_rows(cells, out, length);
    CUDA(cudaMemset(d_out, 0, bytes / length));
}

template <int size> static void measure_rows(const char *name, long length) {
    long rows = CELLS / length;
    MEASURE(name, TIMINGS, block_rows<size><<<rows, size>>>(d_cells, d_out, length);
            CUDA(cudaDeviceSynchronize()));
    take_rows(length);
    MEASURE(name, TIMINGS, warp_rows<size><<<rows * 32 / size, size>>>(d_cells, d_out, length);
            CUDA(cudaDeviceSynchronize()));
    take_rows(length);
}

static void measure_pipeline(const char *name, const double *from, double *to) {
    enum { STREAMS = 4, SIZE = CELLS / CHUNKS };
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    auto run = [&] {
        for (long chunk = 0, first = 0; chunk < CHUNKS; chunk++, first += SIZE) {
            cudaStream_t stream = streams[chunk % STREAMS];
            CUDA(cudaMemcpyAsync(d_cells + first, from + first, bytes / CHUNKS, cudaMemcpyDefault,
                                 stream));
            advance<<<SIZE / 256, 256, 0, stream>>>(d_cells + first, d_out + first);
            CUDA(cudaMemcpyAsync(to + first, d_out + first, bytes / CHUNKS, cudaMemcpyDefault,
                                 stream));
        }
        CUDA(cudaDeviceSynchronize());
    };
    MEASURE(name, COPY_TIMINGS, run());
    check_chunks(cells, to);
}

int main() {
    cells = input_array(CELLS, 1);
    out = input_array(CELLS, 2);
    CUDA(cudaMalloc(&d_cells, bytes));
    CUDA(cudaMalloc(&d_out, bytes));
    MEASURE("map_to", COPY_TIMINGS, CUDA(cudaMemcpy(d_cells, cells, bytes, cudaMemcpyDefault));
            CUDA(cudaDeviceSynchronize()));
    MEASURE("map_from", COPY_TIMINGS, CUDA(cudaMemcpy(out, d_cells, bytes, cudaMemcpyDefault)));
    require(memcmp(out, cells, bytes) == 0, "copies");
    measure_rows<64>("long_rows", LONG_ROW);
    measure_rows<256>("long_rows", LONG_ROW);
    measure_rows<64>("short_rows", SHORT_ROW);
    measure_rows<256>("short_rows", SHORT_ROW);
    measure_pipeline("pipeline_pageable", cells, out);
    double *pinned;
    CUDA(cudaMallocHost(&pinned, 2 * bytes));
    memcpy(pinned, cells, bytes);
    measure_pipeline("pipeline_pinned", pinned, pinned + CELLS);
}
