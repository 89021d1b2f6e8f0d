// A thread that has four work-items moves their floats in one access, once it knows the alignment.
//
// SHOW: --target sm_90 --width 4 --known range=1048576 --known in=aligned --known out=aligned
// CHECK: ld.global{{.*}}.v{{4.b32|2.b64}}
// CHECK: st.global.v{{4.b32|2.b64}}
#include <ferry.h>

FERRY_KERNEL void twice(const float *in, float *out) {
    out[ferry_global_id(0)] = 2 * in[ferry_global_id(0)];
}
