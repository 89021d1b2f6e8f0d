// Each access has the storage class of its memory. A driver for a processor would forgive a wrong
// one.
//
// SHOW: --target spirv --group 64
// CHECK-DAG: [[FLOAT:%[0-9]+]] = OpTypeFloat 32
// CHECK-DAG: [[GLOBAL:%[0-9]+]] = OpTypePointer CrossWorkgroup [[FLOAT]]
// CHECK-DAG: [[LOCAL:%[0-9]+]] = OpTypePointer Workgroup [[FLOAT]]
// CHECK-DAG: [[STACK:%[0-9]+]] = OpTypePointer Function [[FLOAT]]
// CHECK-DAG: [[ANY:%[0-9]+]] = OpTypePointer Generic [[FLOAT]]
// CHECK-DAG: [[FIRST:%[0-9]+]] = OpConstant [[FLOAT]] 101
// CHECK-DAG: [[SECOND:%[0-9]+]] = OpConstant [[FLOAT]] 102
// CHECK-DAG: [[THIRD:%[0-9]+]] = OpConstant [[FLOAT]] 103
// CHECK-DAG: [[FOURTH:%[0-9]+]] = OpConstant [[FLOAT]] 104
// CHECK: OpFunction %
// CHECK: [[IN_GLOBAL:%[0-9]+]] = Op{{.*}}AccessChain [[GLOBAL]]
// CHECK: OpStore [[IN_GLOBAL]] [[FIRST]]
// CHECK: [[IN_LOCAL:%[0-9]+]] = Op{{.*}}AccessChain [[LOCAL]]
// CHECK: OpStore [[IN_LOCAL]] [[SECOND]]
// CHECK: [[ON_STACK:%[0-9]+]] = Op{{.*}}AccessChain [[STACK]]
// CHECK: OpStore [[ON_STACK]] [[THIRD]]
// CHECK: OpControlBarrier
// CHECK: [[ANYWHERE:%[0-9]+]] = Op{{[A-Za-z]*}} [[ANY]]
// CHECK: OpStore [[ANYWHERE]] [[FOURTH]]
#include <ferry.h>

FERRY_KERNEL void store_everywhere(float *global, float **unknown, size_t i) {
    FERRY_LOCAL float local[64];
    float own[8] = {0};
    global[i] = 101;
    local[i] = 102;
    own[i] = 103;
    ferry_barrier();
    *unknown[i] = 104;
    *global = local[1] + own[ferry_local_id(0) % 8];
}
