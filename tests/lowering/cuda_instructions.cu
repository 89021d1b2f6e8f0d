// On NVIDIA, CUDA's intrinsics are single instructions, and a pair of halves stays in one register.
// SHOW: --target sm_90 -O2
#include <cuda_bf16.h>

// CHECK-DAG: ld.global.nc.b32
// CHECK-DAG: ex2.approx.f32
// CHECK-DAG: add.rz.f32
// CHECK-DAG: cvt.rni.s32.f32
// CHECK-DAG: dp4a.s32.s32
// CHECK-DAG: shfl.sync.down.b32 {{.*}}, 1, 4127, -1;
// CHECK-DAG: atom.global.add.f32
// CHECK-NOT: {{atom.*cas|prmt|mov.b32.*[{]}}
// CHECK: fma.rn.bf16x2
// CHECK-NOT: {{atom.*cas|prmt|mov.b32.*[{]}}
__global__ void kernel(float *reals, nv_bfloat162 *pairs, int count) {
    int whole = __float2int_rn(__fadd_rz(__expf(__ldg(&reals[threadIdx.x])), 1));
    atomicAdd(reals, (float)__shfl_down_sync(~0U, __dp4a(whole, whole, 0), 1, 16));
    nv_bfloat162 sum = pairs[0], factor = pairs[1];
#pragma nounroll
    for (int i = 0; i < count; i++)
        sum = sum * factor + factor;
    pairs[2] = sum;
}
