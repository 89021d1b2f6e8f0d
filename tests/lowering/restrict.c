// `restrict` makes loads movable, unless the kernel may be told that others have written.
// SHOW: --target sm_90
// CHECK-LABEL: .entry alone__ferry
// CHECK: ld.global.nc
// CHECK-LABEL: .entry together__ferry
// CHECK: bar.sync
// CHECK-COUNT-1: ld.global.nc
// CHECK-NOT: ld.global.nc
// CHECK-LABEL: .entry told__ferry
// CHECK-NOT: ld.global.nc
#include <ferry.h>

FERRY_KERNEL void told(const float *restrict in, float *restrict out, const int *flag) {
    if (__atomic_load_n(flag, __ATOMIC_ACQUIRE))
        out[ferry_global_id(0)] = in[ferry_global_id(0)];
}

FERRY_KERNEL void together(const float *restrict in, float *restrict out) {
    ferry_barrier();
    out[ferry_global_id(0)] += in[ferry_global_id(0)];
}

FERRY_KERNEL void alone(const float *restrict in, float *restrict out) {
    out[ferry_global_id(0)] = in[ferry_global_id(0)];
}
