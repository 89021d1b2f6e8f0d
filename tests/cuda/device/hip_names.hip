// What HIP's device code has beyond CUDA's: operations without masks, and operators on vectors.
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

// A program may have its own version of an operator or a function.
__device__ float2 operator*(float2 a, float2 b) {
    return hipCmulf(a, b);
}

__device__ double atomicAdd(double *address, double value) {
    return *address = value;
}

__global__ void kernel(float *results) {
    int lane = (int)__lane_id(), sum = lane;
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_xor(sum, distance);
    unsigned long long odd = __ballot(hipThreadIdx_x % 2);
    int4 mixed = 2 * make_int4(1, 2, 3, lane) - make_int4(0, 0, 0, 1);
    float2 square = make_float2(0, 1) * make_float2(0, 1) / 2;
    double own = 1;
    if (sum == 496 && odd == 0xaaaaaaaa && mixed.w == 2 * lane - 1 && square == float2{-0.5F, 0} &&
        atomicAdd(&own, 2.0) == 2)
        unsafeAtomicAdd(&results[0], (float)__hip_fp8_e4m3(__hip_bfloat16(0.51F)));
    atomicMax(&results[1], (float)lane + 0.5F);
}

int main() {
    float *results, found[2] = {};
    hipMalloc(&results, sizeof found);
    hipMemset(results, 0, sizeof found);
    kernel<<<1, 64>>>(results);
    hipMemcpy(found, results, sizeof found, hipMemcpyDeviceToHost);
    printf("%g %g\n", found[0], found[1]);
    return found[0] != 32 || found[1] != 31.5F;
}
