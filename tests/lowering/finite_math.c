// Under -ffast-math, glibc before 2.31 gives some maths functions other names.
// SHOW: --target sm_90 -O2 -ffast-math
// CHECK: ex2.approx
#include <ferry.h>

float renamed(float x) __asm__("__expf_finite");

FERRY_KERNEL void grow(float *x) {
    x[0] = renamed(x[0]);
}
