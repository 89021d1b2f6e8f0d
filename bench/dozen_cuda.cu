// The dozen kernels in CUDA. Where the group is open, each is tried with several, and its best
// counts.
#include "workloads.h"

#define CUDA(call) require((call) == cudaSuccess, #call)

#define KERNEL __global__
#define GLOBAL
#define LOCAL __shared__
#define LOCAL_ID(d) ((d) ? threadIdx.y : threadIdx.x)
#define GROUP_ID(d) ((d) ? blockIdx.y : blockIdx.x)
#define ID(d) (GROUP_ID(d) * ((d) ? blockDim.y : blockDim.x) + LOCAL_ID(d))
#define BARRIER __syncthreads
#define ATOMIC_ADD(counter) atomicAdd(counter, 1)
#define RSQRT rsqrtf
#define SQRT sqrtf
#define FABS fabsf
#define EXP expf
#define LOG logf

#include "dozen_kernels.h"

#include <vector>

static bool is_gpu() {
    return true;
}

static void *upload(const void *values, size_t bytes) {
    void *memory;
    CUDA(cudaMalloc(&memory, bytes));
    CUDA(cudaMemcpy(memory, values, bytes, cudaMemcpyHostToDevice));
    return memory;
}

static void download(void *to, const void *from, size_t bytes) {
    CUDA(cudaGetLastError());
    CUDA(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost));
}

static void release(void *memory) {
    CUDA(cudaFree(memory));
}

static std::vector<dim3> groups_to_try(int height, dim3 given) {
    if (given.x)
        return {given};
    if (height == 1)
        return {64, 128, 256, 512, 1024};
    return {{8, 8},  {16, 8}, {16, 16}, {32, 4},  {32, 8},  {32, 16},
            {64, 2}, {64, 4}, {128, 1}, {128, 2}, {256, 1}, {512, 1}};
}

#define RUN(kernel, width, height, group_width, group_height, ...)                       \
    for (dim3 group : groups_to_try(height, dim3(group_width, group_height)))            \
    MEASURE(#kernel, 15,                                                                 \
            kernel<<<dim3((width) / group.x, (height) / group.y), group>>>(__VA_ARGS__); \
            CUDA(cudaDeviceSynchronize()))

#include "dozen.h"

enum { CHAINS = 8, LINKS = 4096, BLOCKS = 1 << 15, THREADS = 256 };

__global__ void multiply_and_add(float factor, float *out) {
    float chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i] = threadIdx.x + i;
#pragma unroll 64
    for (int link = 0; link < LINKS; link++)
        for (float &chain : chains)
            chain = chain * factor + 0.5F;
    for (float chain : chains)
        if (chain < 0)
            *out = chain;
}

// The memory's, by its clock and width, and that of arithmetic in floats, by trying.
static void print_limits() {
    int kilohertz, bits;
    CUDA(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
    CUDA(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0));
    double least = HUGE_VAL;
    for (int round = 0; round < 5; round++) {
        double start = seconds_now();
        multiply_and_add<<<BLOCKS, THREADS>>>(0.999F, nullptr);
        CUDA(cudaDeviceSynchronize());
        least = fmin(least, seconds_now() - start);
    }
    printf("bandwidth %.0f\narithmetic %.0f\n", 2e3 * kilohertz * bits / 8,
           2.0 * CHAINS * LINKS * BLOCKS * THREADS / least);
}

int main(int argc, char **argv) {
    print_limits();
    run_dozen(argc, argv);
}
