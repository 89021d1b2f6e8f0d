// Groups fold into the instructions that CUDA would use, and only a tangle pays for tangles.
// SHOW: --target sm_90 --group 256
// CHECK-LABEL: .entry with_tangle__ferry
// CHECK-COUNT-1: vote.sync.ballot
// CHECK-NOT: {{vote|activemask|\.local}}
// CHECK-LABEL: .entry integer_sum__ferry
// CHECK-NOT: {{vote|shfl|\.shared|\.local}}
// CHECK: redux.sync.add
// CHECK-NOT: {{vote|shfl|bar\.}}
// CHECK-LABEL: .entry float_sum__ferry
// CHECK-NOT: {{vote|\.shared|\.local}}
// CHECK-COUNT-3: shfl.sync.bfly
// CHECK-NOT: {{vote|shfl|bar\.}}
#include <ferry.h>

FERRY_KERNEL void float_sum(float *cells) {
    ferry_group eight = ferry_fixed_size_group(ferry_sub_group(), 8);
    cells[ferry_global_id(0)] = ferry_reduce(eight, cells[ferry_global_id(0)], FERRY_ADD);
}

FERRY_KERNEL void integer_sum(int *cells) {
    int value = cells[ferry_global_id(0)];
    if (cells[0] > 0)
        cells[ferry_global_id(0) + 1] = ferry_reduce(ferry_sub_group(), value, FERRY_ADD);
}

FERRY_KERNEL void with_tangle(unsigned *cells) {
    if (cells[ferry_global_id(0)] > 7)
        cells[ferry_global_id(0)] = ferry_member_id(ferry_tangle_group(ferry_sub_group()));
}
