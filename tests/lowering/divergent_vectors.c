// A loop that each work-item leaves in its own time runs in vectors, under a mask.
//
// SHOW: --target cpu --width 8 --ir
// CHECK: phi <8 x i1>
// CHECK: fmul <8 x float>
#include <ferry.h>

FERRY_KERNEL void halve(float *values) {
    float value = values[ferry_global_id(0)];
    while (value > 1)
        value *= 0.4F;
    values[ferry_global_id(0)] = value;
}
