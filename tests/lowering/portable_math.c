// The portable level takes back all that -ffast-math allows.
// SHOW: --target sm_90 -O2 -ffast-math -fferry-math=portable
// CHECK-NOT: {{approx|ftz}}
// CHECK: div.rn.f32
// CHECK-NOT: {{approx|ftz}}
// CHECK: setp.nan.f32
// CHECK-NOT: {{approx|ftz}}
#include <ferry.h>
#include <math.h>

FERRY_KERNEL void exact(float *x) {
    x[0] = expf(x[0] / x[1]);
}
