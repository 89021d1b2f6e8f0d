// The peer of math.c, with a heap of the same size.
#include "math_workloads.h"

#define CUDA(call) require((call) == cudaSuccess, #call)

#define KERNEL(name, count, result, expected)                                        \
    __global__ void name(const body *__restrict__ bodies, float *__restrict__ out) { \
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;                    \
        out[i] = (float)(result);                                                    \
    }
WORKLOADS(KERNEL)

static body *bodies, *d_bodies;
static float *out, *d_out;

static void run_all(int size) {
#define TIME(name, count, result, expected)                                      \
    CUDA(cudaMemset(d_out, 255, (count) * sizeof *out));                         \
    MEASURE(#name, TIMINGS, name<<<(count) / size, size>>>(d_bodies, d_out);     \
            CUDA(cudaDeviceSynchronize()));                                      \
    CUDA(cudaMemcpy(out, d_out, (count) * sizeof *out, cudaMemcpyDeviceToHost)); \
    CHECK_SAMPLE(name, count, expected);
    WORKLOADS(TIME)
}

int main() {
    CUDA(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
    bodies = input_bodies();
    out = (float *)malloc(OPTIONS * sizeof *out);
    CUDA(cudaMalloc(&d_bodies, BODIES * sizeof *bodies));
    CUDA(cudaMalloc(&d_out, OPTIONS * sizeof *out));
    CUDA(cudaMemcpy(d_bodies, bodies, BODIES * sizeof *bodies, cudaMemcpyHostToDevice));
#define RUN_ALL(size) run_all(size);
    EACH_SIZE(RUN_ALL)
}
