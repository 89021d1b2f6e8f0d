// An argument that is both `restrict` and separate does not vouch for another one.
// SHOW: --target sm_90 --separate
#include <ferry.h>

// CHECK: .entry pick
// CHECK: selp.b64
// CHECK: ld.global.b32 [[PICKED:%r[0-9]+]],
// CHECK: st.global.b32 {{.*}}, [[PICKED]];
FERRY_KERNEL void pick(const int *restrict a, int *b, int *out, const int *choices) {
    size_t i = ferry_global_id(0);
    b[i] = 7;
    const int *either = choices[i] ? a : b;
    out[i] = either[i + choices[i + 1]];
}
