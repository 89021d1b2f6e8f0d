// On the CPU, a kernel keeps its vectors if the lanes that skip a shuffle can meet no others later.
// SHOW: --target x86-64-v3 -O2
// CHECK-NOT: __ferry_hook_yield
// CHECK: ymm
// CHECK-NOT: __ferry_hook_yield
static __device__ float warp_sum(float value) {
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0U, value, distance);
    return value;
}

__global__ void kernel(float *values, unsigned warps, int count) {
    __shared__ float sums[32];
    sums[threadIdx.x / 32] = warp_sum(values[threadIdx.x]);
    __syncthreads();
    if (threadIdx.x / 32 == 0)
        values[threadIdx.x] = warp_sum(sums[threadIdx.x]);
    if (threadIdx.x < 32 * warps)
        values[threadIdx.x] = warp_sum(values[threadIdx.x]);
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += 32)
        values[i] = __shfl_sync(__activemask(), values[i], 0);
    values[0] = warp_sum(values[1]);
}
