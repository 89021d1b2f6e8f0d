// With its radius known, a filter has no loop left.
//
// SHOW: --target sm_90 --known radius=2
// CHECK-COUNT-5: ld.global
// CHECK-NOT: {{ld.global|bra}}
// CHECK: st.global
#include <ferry.h>

FERRY_KERNEL void blur(int radius, const float *in, float *out) {
    float sum = 0;
    for (int k = -radius; k <= radius; k++)
        sum += in[ferry_global_id(0) + k];
    out[ferry_global_id(0)] = sum;
}
