// The 4-bit reals and E8M0 against their definitions, on the host and on the device.
#include <cuda_fp4.h>

#include <cmath>
#include <cstdio>

// Searches the sizes for the one that a rounding picks. A tie goes to the even code.
__host__ __device__ float rounded(float x, cudaRoundMode mode) {
    const float sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    float size = fminf(fabsf(x), 6);
    int high = 0;
    while (sizes[high] < size)
        high++;
    int low = sizes[high] == size ? high : high - 1;
    float excess = (size - sizes[low]) - (sizes[high] - size);
    bool is_high = mode == cudaRoundNearest ? excess > 0 || (excess == 0 && low % 2)
                                            : mode == (x < 0 ? cudaRoundMinInf : cudaRoundPosInf);
    return copysignf(sizes[is_high ? high : low], x);
}

__host__ __device__ int count_errors(int index) {
    float x = (float)(index - 128) / 16, near = rounded(x, cudaRoundNearest);
    int errors = 0;
    for (int mode = cudaRoundNearest; mode <= cudaRoundMinInf; mode++) {
        __half2 both = __nv_cvt_fp4x2_to_halfraw2(
            __nv_cvt_float2_to_fp4x2({3, x}, __NV_E2M1, (cudaRoundMode)mode), __NV_E2M1);
        errors += (float)both.x != 3 || (float)both.y != rounded(x, (cudaRoundMode)mode);
    }
    float4 four = (float4)__nv_fp4x4_e2m1(make_float4(1, -INFINITY, -NAN, x));
    errors += four.x != 1 || four.y != -6 || four.z != 6 || four.w != near;
    errors += (float)__nv_fp4_e2m1(x) != near || __nv_fp4x4_e2m1(float4{1, 2, -3, 0}).__x != 0xd42;
    errors += (float)__nv_fp4_e2m1(2.5 + 1e-12) != 3;
    float power = __nv_bfloat16(__nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)index));
    return errors + (index == 255 ? power == power : power != ldexpf(1, index - 127));
}

__global__ void count_all(int *errors) {
    atomicAdd(errors, count_errors((int)threadIdx.x));
}

int main() {
    int *errors, on_device = -1, on_host = 0;
    cudaMalloc(&errors, sizeof *errors);
    cudaMemset(errors, 0, sizeof *errors);
    count_all<<<1, 256>>>(errors);
    cudaError_t status = cudaMemcpy(&on_device, errors, sizeof on_device, cudaMemcpyDeviceToHost);
    for (int index = 0; index < 256; index++)
        on_host += count_errors(index);
    printf("%d errors on the host, and %d on the device\n", on_host, on_device);
    return status != cudaSuccess || on_host || on_device;
}
