// A CUDA launch has only whole blocks, so the kernel tests no range. A constant that the host never
// names is folded, and the product is fused with the sum in the next statement.
//
// SHOW: --target sm_90
// CHECK-NOT: setp
// CHECK: fma.rn.f32 {{.*}}, 0f40400000
__constant__ float weights[] = {2, 3};

__global__ void scale(float *values) {
    float product = values[blockIdx.x * blockDim.x + threadIdx.x] * weights[1];
    values[threadIdx.x] = product + 1;
}
