// Maths is bound after constants are folded, although clang leaves these as calls.
// SHOW: --target sm_90 --ir -O0
// CHECK: store double 1.000000e+00
// CHECK-NOT: {{call.*__(own|nv)_}}
// CHECK: fmul float
// CHECK-NOT: {{fma|call.*__(own|nv)_}}
#include <ferry.h>
#include <math.h>

static double turn(double quarters) {
    return sin(quarters * M_PI_2);
}

FERRY_KERNEL void folded(double *y, float *x) {
    y[0] = turn(1);
    x[0] = powf(x[0], 2);
}
