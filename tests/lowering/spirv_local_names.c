// PoCL lets all groups share a local variable that is not named after its kernel.
// SHOW: --target spirv
// CHECK: OpEntryPoint Kernel {{%[0-9]+}} "[[KERNEL:[a-z_]+]]"
// CHECK: OpName [[TILE:%[0-9]+]] "[[KERNEL]].0"
// CHECK: [[TILE]] = OpVariable {{%[0-9]+}} Workgroup
#include <ferry.h>

FERRY_KERNEL void reverse(int *x) {
    FERRY_LOCAL int tile[64];
    tile[ferry_local_id(0)] = x[ferry_global_id(0)];
    ferry_barrier();
    x[ferry_global_id(0)] = tile[63 - ferry_local_id(0)];
}
