// Lanes that return can meet no others, so these shuffles need no check and no local memory.
// SHOW: --target gfx942
// CHECK: ds_bpermute
// CHECK: .group_segment_fixed_size: 0
__global__ void sum(float *values, unsigned count) {
    if (threadIdx.x >= count)
        return;
    float value = values[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(~0U, value, distance);
    values[threadIdx.x] = __shfl_sync(~0U, value, 0);
}
