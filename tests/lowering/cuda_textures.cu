// Once the kernel is specialized for its texture, a fetch is a test of the index and a read-only
// load. The handle says that the texels are single floats.
//
// SHOW: --target sm_90 -O2 --known texture=4114
// CHECK-NOT: {{ld.b|cvt.rn}}
// CHECK-COUNT-3: ld.global.nc.b
// CHECK-NOT: {{ld.b|ld.global|cvt.rn}}
__global__ void copy(float *out, cudaTextureObject_t texture) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);
}
