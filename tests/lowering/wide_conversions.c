// NVIDIA has no library for conversions of integers between 64 and 128 bits.
// SHOW: --target sm_90
// CHECK: .entry round_trip
// CHECK-NOT: call
// CHECK: ret;
#include <ferry.h>

FERRY_KERNEL void round_trip(_BitInt(100) * whole, float *real) {
    float old = *real;
    *real = (float)*whole;
    *whole = (_BitInt(100))old;
}
