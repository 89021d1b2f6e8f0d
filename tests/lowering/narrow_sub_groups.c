// On NVIDIA, a warp holds two sub-groups of 16, each of which exchanges values in its own segment.
// SHOW: --target sm_90 --group 256
// CHECK: %laneid
// CHECK-COUNT-4: shfl.sync.bfly.b32 {{.*}}, 4127, %r
// CHECK-NOT: shfl
#include <ferry.h>

FERRY_KERNEL void halves(float *cells) {
    ferry_require_subgroup_size(16);
    cells[ferry_global_id(0)] =
        ferry_reduce(ferry_sub_group(), cells[ferry_global_id(0)], FERRY_ADD);
}
