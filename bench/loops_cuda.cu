// The peer on a GPU. Each kernel is tried with several group sizes and grids, and its best counts.
#include "workloads.h"

#define CUDA(call) require((call) == cudaSuccess, #call)

// With a grid that covers the array, these loops run once.
#define EACH(i, n)                                                      \
    for (long i = blockIdx.x * (long)blockDim.x + threadIdx.x; i < (n); \
         i += gridDim.x * (long)blockDim.x)

__global__ void empty() {}

__global__ void copy(long n, const double *__restrict__ b, double *__restrict__ a) {
    EACH(i, n) a[i] = b[i];
}

__global__ void triad(long n, const double *__restrict__ b, const double *__restrict__ c,
                      double *__restrict__ a) {
    EACH(i, n) a[i] = b[i] + TRIAD_SCALAR * c[i];
}

__global__ void dot(long n, const double *__restrict__ b, const double *__restrict__ c,
                    double *sums) {
    __shared__ double of_warps[32];
    double sum = 0;
    EACH(i, n) sum += b[i] * c[i];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (unsigned warp = 1; warp < blockDim.x / 32; warp++)
            sum += of_warps[warp];
        sums[blockIdx.x] = sum;
    }
}

__global__ void stencil(int n, const double *__restrict__ in, double *__restrict__ out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x + 1,
        y = blockIdx.y * blockDim.y + threadIdx.y + 1,
        z = blockIdx.z * blockDim.z + threadIdx.z + 1;
    int i = (z * n + y) * n + x;
    if (x < n - 1 && y < n - 1 && z < n - 1)
        out[i] = STENCIL(in, i, n, n * n);
}

__global__ void product(int n, const float *__restrict__ a, const float *__restrict__ b,
                        float *__restrict__ c) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x,
        row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

static cudaStream_t stream;

static void wait() {
    CUDA(cudaStreamSynchronize(stream));
}

template <typename T> static T *on_device(const T *values, long count) {
    T *copy;
    CUDA(cudaMalloc(&copy, count * sizeof(T)));
    CUDA(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice));
    CUDA(cudaDeviceSynchronize());
    return copy;
}

template <typename T> static T *fetch(T *to, const T *from, long count) {
    CUDA(cudaGetLastError());
    CUDA(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDeviceToHost));
    return to;
}

static void run_arrays(problem size, int units) {
    long n = size.length;
    double *out = input_array(n, 0), *b = input_array(n, 1), *c = input_array(n, 2), *sums, sum = 0;
    double *d_a = on_device(out, n), *d_b = on_device(b, n), *d_c = on_device(c, n);
    CUDA(cudaMallocHost(&sums, 64 * units * sizeof *sums));
    const int sizes[] = {128, 256, 512, 1024};
    for (int threads : sizes)
        for (int each : {1, 2, 4, 8, 32})
            MEASURE("copy", size.rounds,
                    copy<<<n / threads / each, threads, 0, stream>>>(n, d_b, d_a);
                    wait());
    check_copy(size, b, fetch(out, d_a, n));
    for (int threads : sizes)
        for (int each : {1, 2, 4, 8, 32})
            MEASURE("triad", size.rounds,
                    triad<<<n / threads / each, threads, 0, stream>>>(n, d_b, d_c, d_a);
                    wait());
    check_triad(size, b, c, fetch(out, d_a, n));
    for (int threads : sizes) {
        for (int groups : {2 * units, 4 * units, 8 * units, 16 * units, 64 * units})
            MEASURE("dot", size.rounds, dot<<<groups, threads, 0, stream>>>(n, d_b, d_c, sums);
                    wait(); sum = 0; for (int i = 0; i < groups; i++) sum += sums[i]);
        check_dot(size, b, c, sum);
    }
    unsigned inner = size.side - 2;
    for (dim3 group : {dim3(256, 1, 1), dim3(128, 2, 1), dim3(64, 4, 1), dim3(32, 8, 1),
                       dim3(64, 2, 2), dim3(32, 4, 4), dim3(128, 1, 1), dim3(128, 4, 1)}) {
        dim3 grid((inner + group.x - 1) / group.x, (inner + group.y - 1) / group.y,
                  (inner + group.z - 1) / group.z);
        MEASURE("stencil", size.rounds, stencil<<<grid, group, 0, stream>>>(size.side, d_b, d_a);
                wait());
    }
    check_stencil(size, b, fetch(out, d_a, n));
}

static void run_product(problem size) {
    int n = size.order;
    float *a = input_matrix(n, 1), *b = input_matrix(n, 2), *c = input_matrix(n, 3);
    float *d_a = on_device(a, n * n), *d_b = on_device(b, n * n), *d_c = on_device(c, n * n);
    MEASURE("product", size.rounds,
            product<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE), 0, stream>>>(n, d_a, d_b, d_c);
            wait());
    check_product(size, a, b, fetch(c, d_c, n * n));
}

int main() {
    int units;
    CUDA(cudaDeviceGetAttribute(&units, cudaDevAttrMultiProcessorCount, 0));
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MEASURE("empty", EMPTY_LAUNCHES, empty<<<1, 1, 0, stream>>>(); wait());
    run_arrays(problem_for(true), units);
    run_product(problem_for(true));
}
