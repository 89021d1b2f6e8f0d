// `restrict` makes loads movable, unless work-items can signal to each other.
// SHOW: --target sm_90
// CHECK-LABEL: .entry alone__ferry
// CHECK: ld.global.nc
// CHECK-LABEL: .entry together__ferry
// CHECK-NOT: ld.global.nc
#include <ferry.h>

FERRY_KERNEL void together(const float *restrict in, float *restrict out) {
    ferry_barrier();
    out[ferry_global_id(0)] = in[ferry_global_id(0)];
}

FERRY_KERNEL void alone(const float *restrict in, float *restrict out) {
    out[ferry_global_id(0)] = in[ferry_global_id(0)];
}
