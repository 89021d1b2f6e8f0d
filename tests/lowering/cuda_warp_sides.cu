// On the CPU, a kernel keeps its vectors if whole warps take each side of a branch with shuffles,
// or if the masks on one side name only its own lanes.
// SHOW: --target x86-64-v3 -O2
// CHECK-NOT: __ferry_hook_yield
// CHECK: ymm
// CHECK-NOT: __ferry_hook_yield
__global__ void kernel(float *values, const int *lengths) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    if (lengths[id / warpSize] > 4 || threadIdx.x < 64)
        values[id] = __shfl_xor_sync(~0U, values[id], 1);
    else
        values[id] = 2 * __shfl_xor_sync(~0U, values[id] + 1, 2);
    bool is_large = values[id] > 1;
    unsigned large = __ballot_sync(~0U, is_large);
    if (is_large)
        values[id] = __shfl_sync(large, values[id], __ffs(large) - 1);
    if (values[id] < 0) {
        unsigned active = __activemask();
        values[id] = __shfl_sync(active, values[id], __ffs(active) - 1);
    }
    values[id] += __shfl_sync(~0U, values[id], 0);
}
