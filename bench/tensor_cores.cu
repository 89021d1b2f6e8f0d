// Kernels that use CUDA's `wmma`, for both nvcc and Ferry to build. Each checks its result.
#include <cuda_pipeline.h>
#include <mma.h>
#include <stdio.h>
#include <stdlib.h>
#include <type_traits>

using namespace nvcuda::wmma;

enum { SIZE = 4096, ROUNDS = 5, SAMPLES = 200 };

// Each warp makes one tile, straight from global memory. A is in rows.
template <class T, class Stored, class Sum, int Side, int Depth, class Layout>
__global__ void direct(const Stored *a, const Stored *b, Sum *c) {
    size_t row = (blockIdx.y * blockDim.y + threadIdx.y) * Side,
           column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * Side;
    fragment<matrix_a, Side, Side, Depth, T, row_major> left;
    fragment<matrix_b, Side, Side, Depth, T, Layout> right;
    fragment<accumulator, Side, Side, Depth, Sum> sums;
    fill_fragment(sums, (Sum)0);
    for (int k = 0; k < SIZE; k += Depth) {
        load_matrix_sync(left, a + row * SIZE + k, SIZE);
        load_matrix_sync(
            right,
            b + (std::is_same<Layout, row_major>::value ? k * SIZE + column : column * SIZE + k),
            SIZE);
        mma_sync(sums, left, right, sums);
    }
    store_matrix_sync(c + row * SIZE + column, sums, SIZE, mem_row_major);
}

enum { BLOCK = 128, ROW_BYTES = 64, PADDED_BYTES = ROW_BYTES + 16, THREADS = 128 };

template <class T, bool IsAsync>
__device__ void load_rows(unsigned char (*to)[PADDED_BYTES], const T *from) {
#pragma unroll
    for (int i = 0; i < BLOCK * 4; i += THREADS) {
        int row = (i + threadIdx.x) / 4, chunk = threadIdx.x % 4;
        const int4 *source = (const int4 *)(from + row * SIZE) + chunk;
        if (IsAsync)
            __pipeline_memcpy_async((int4 *)to[row] + chunk, source, sizeof(int4));
        else
            ((int4 *)to[row])[chunk] = *source;
    }
}

// Each warp makes 64 x 64 sums from two stages of shared memory. B is in columns.
template <class T, class Stored, class Sum, int Depth, bool IsAsync>
__global__ __launch_bounds__(THREADS) void staged(const Stored *a, const Stored *b, Sum *c) {
    enum { STEP = ROW_BYTES / sizeof *a, STRIDE = PADDED_BYTES / sizeof *a };
    __shared__ __align__(32) unsigned char stages[2][2][BLOCK][PADDED_BYTES];
    int row = threadIdx.x / 64 * 64, column = threadIdx.x / 32 % 2 * 64;
    a += (size_t)blockIdx.y * BLOCK * SIZE;
    b += (size_t)blockIdx.x * BLOCK * SIZE;
    c += (size_t)(blockIdx.y * BLOCK + row) * SIZE + blockIdx.x * BLOCK + column;
    fragment<accumulator, 16, 16, Depth, Sum> sums[4][4];
#pragma unroll
    for (int i = 0; i < 16; i++)
        fill_fragment(sums[i / 4][i % 4], (Sum)0);
    load_rows<Stored, IsAsync>(stages[0][0], a);
    load_rows<Stored, IsAsync>(stages[0][1], b);
    for (int step = 0; step < SIZE / STEP; step++) {
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        if (step + 1 < SIZE / STEP) {
            load_rows<Stored, IsAsync>(stages[~step & 1][0], a + (step + 1) * STEP);
            load_rows<Stored, IsAsync>(stages[~step & 1][1], b + (step + 1) * STEP);
        }
#pragma unroll
        for (int k = 0; k < STEP; k += Depth) {
            fragment<matrix_a, 16, 16, Depth, T, row_major> left[4];
            fragment<matrix_b, 16, 16, Depth, T, col_major> right[4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                load_matrix_sync(left[i], (Stored *)stages[step & 1][0][row + 16 * i] + k, STRIDE);
                load_matrix_sync(right[i], (Stored *)stages[step & 1][1][column + 16 * i] + k,
                                 STRIDE);
            }
#pragma unroll
            for (int i = 0; i < 16; i++)
                mma_sync(sums[i / 4][i % 4], left[i / 4], right[i % 4], sums[i / 4][i % 4]);
        }
    }
#pragma unroll
    for (int i = 0; i < 16; i++)
        store_matrix_sync(c + i / 4 * 16 * SIZE + i % 4 * 16, sums[i / 4][i % 4], SIZE,
                          mem_row_major);
}

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(cudaGetLastError()));
    exit(1);
}

// The numbers are -1, 0 and 1, at random, so that even sums of halves are exact.
static __host__ __device__ int number_at(size_t index) {
    unsigned bits = (unsigned)index * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return (int)((bits ^ bits >> 13) % 3) - 1;
}

template <class Stored> __global__ void fill(Stored *to) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = (Stored)(float)number_at(i);
}

template <class Stored, class Sum>
void measure(const char *name, void (*kernel)(const Stored *, const Stored *, Sum *), int side,
             bool b_has_rows) {
    const size_t count = (size_t)SIZE * SIZE;
    Stored *a;
    Sum *c;
    require(!cudaMalloc(&a, 2 * count * sizeof *a) && !cudaMalloc(&c, count * sizeof *c), name);
    fill<<<2 * count / 256, 256>>>(a);
    dim3 grid(SIZE / BLOCK, SIZE / BLOCK), block(THREADS);
    if (side)
        grid = dim3(SIZE / side / 4, SIZE / side / 4), block = dim3(128, 4);
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (int round = 0; round < ROUNDS; round++) {
        cudaEventRecord(start);
        kernel<<<grid, block>>>(a, a + count, c);
        cudaEventRecord(end);
        float milliseconds = 0;
        require(!cudaEventSynchronize(end) && !cudaEventElapsedTime(&milliseconds, start, end),
                name);
        printf("%s %g\n", name, milliseconds / 1e3);
    }
    for (size_t i = 0; i < count; i += count / SAMPLES | 1) {
        Sum got;
        int sum = 0;
        for (size_t k = 0; k < SIZE; k++)
            sum += number_at(i / SIZE * SIZE + k) *
                   number_at(count + (b_has_rows ? k * SIZE + i % SIZE : i % SIZE * SIZE + k));
        require(!cudaMemcpy(&got, c + i, sizeof got, cudaMemcpyDeviceToHost) &&
                    (float)got == (float)sum,
                name);
    }
    cudaFree(a);
    cudaFree(c);
}

int main() {
    typedef signed char byte;
    measure("direct-half", direct<half, half, float, 16, 16, col_major>, 16, false);
    measure("direct-half-rows", direct<half, half, float, 16, 16, row_major>, 16, true);
    measure("direct-double", direct<double, double, double, 8, 4, col_major>, 8, false);
    measure("staged-half", staged<half, half, float, 16, false>, 0, false);
    measure("async-half", staged<half, half, float, 16, true>, 0, false);
    measure("async-half-sums", staged<half, half, half, 16, true>, 0, false);
    measure("async-bfloat16", staged<nv_bfloat16, nv_bfloat16, float, 16, true>, 0, false);
    measure("async-tf32", staged<precision::tf32, float, float, 8, true>, 0, false);
    measure("async-bytes", staged<byte, byte, int, 16, true>, 0, false);
}
