// The assignment of a vector from memory to memory is one load and one store, as with nvcc.
// SHOW: --target sm_90
// CHECK: ld.global{{(.nc)?}}.{{v4.b32|v2.b64}}
// CHECK-NOT: ld.global
// CHECK: st.global.{{v4.b32|v2.b64}}
// CHECK-NOT: st.global
__global__ void copy(const float4 *from, float4 *to) {
    to[threadIdx.x] = from[threadIdx.x];
}
