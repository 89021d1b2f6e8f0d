// A cast promises its type's alignment, also for a declared array. Other accesses promise no more
// than the array does.
// SHOW: --target sm_90 --kernel casts
// CHECK: .shared .align 16 .b8 {{.*}}tile
// CHECK: st.shared.{{v4.b32|v2.b64}}
// CHECK: bar.sync
// CHECK: ld.shared.{{v4.b32|v2.b64}}
// CHECK: bar.sync
// CHECK: ld.shared.{{v2.b32|b64}}
// CHECK: bar.sync
// CHECK: ld.shared.b64
// CHECK: bar.sync
// CHECK-NOT: ld.shared.{{v|b64}}
struct alignas(8) pair {
    float first, second;
};
struct quad {
    float values[4];
};
struct __attribute__((packed)) loose {
    double value;
};

__global__ void casts(float4 *out, const int *at) {
    __shared__ float tile[256];
    *(float4 *)&tile[at[0]] = out[0];
    __syncthreads();
    out[1] = reinterpret_cast<float4 *>(&tile[at[1]])[0];
    __syncthreads();
    *(pair *)&out[2] = reinterpret_cast<pair &>(tile[at[2]]);
    __syncthreads();
    *(double *)&out[3] = *(double *)&tile[at[3]];
    __syncthreads();
    memcpy(&out[4], &tile[at[4]], sizeof(float4));
    *(quad *)&out[5] = *(quad *)&tile[at[5]];
    *(double *)&out[6] = ((loose *)&tile[at[6]])->value;
}
