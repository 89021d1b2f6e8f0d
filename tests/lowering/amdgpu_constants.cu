// Three neighboring constants are scalar loads that the GPU has.
// SHOW: --target gfx942 -O2
// CHECK: s_load_dword
// CHECK-NOT: {{flat_load|s_load_dwordx3}}
__constant__ float3 points[64];

__global__ void kernel(float *sums, int count) {
    float sum = threadIdx.x;
    for (int i = 0; i < count; i++)
        sum = sum * points[i].x + points[i].y * points[i].z;
    sums[threadIdx.x] = sum;
}

cudaError_t set(const float3 *values) {
    return cudaMemcpyToSymbol(points, values, sizeof points);
}
