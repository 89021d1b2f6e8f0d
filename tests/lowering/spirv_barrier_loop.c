// For PoCL, the barriers of a kernel become the three of one loop. Only a value that outlives a
// barrier goes through memory, and a failed assertion needs no vote.
// SHOW: --target spirv-pocl
// CHECK-NOT: OpGroupUMax
// CHECK: OpControlBarrier
// CHECK-DAG: OpStore {{.*}} Volatile
// CHECK-DAG: OpControlBarrier
// CHECK-DAG: OpControlBarrier
// CHECK-NOT: OpControlBarrier
// CHECK-NOT: OpGroupUMax
#include <assert.h>
#include <ferry.h>

FERRY_KERNEL void rotate(int *x) {
    int own = x[ferry_local_id(0)];
    assert(own > 0);
#pragma unroll
    for (unsigned step = 1; step < 6; step++) {
        ferry_barrier();
        x[(ferry_local_id(0) + step) % 64] += own;
    }
}
