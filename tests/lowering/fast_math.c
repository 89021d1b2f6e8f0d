// The fast level takes the hardware's approximations for floats, and keeps doubles exact.
// SHOW: --target sm_90 -fferry-math=Fast
// CHECK-DAG: sin.approx.ftz.f32
// CHECK-DAG: ex2.approx.ftz.f32
// CHECK-DAG: rsqrt.approx.ftz.f32
// CHECK-DAG: div.rn.f64
// CHECK-NOT: call
#include <ferry.h>
#include <math.h>

FERRY_KERNEL void rough(float *x, double *y) {
    x[0] = sinf(x[0]) + expf(x[1]) + 1 / sqrtf(x[2]);
    y[0] /= y[1];
}
