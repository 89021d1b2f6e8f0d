// On NVIDIA, groups of one narrow sub-group may share a warp. Those that only pad it return early.
// SHOW: --target sm_90 --group 16 --known range=1616 --regroup 128,1,1
// CHECK: .reqntid 128, 1, 1
// CHECK: setp.{{.*}}, 161{{[56]}};
// CHECK-COUNT-4: shfl.sync.bfly.b32 {{.*}}, 4127, %r
#include <ferry.h>

FERRY_KERNEL void rows(float *cells) {
    ferry_require_subgroup_size(16);
    cells[ferry_global_id(0)] =
        ferry_reduce(ferry_sub_group(), cells[ferry_global_id(0)], FERRY_ADD);
}
