// An ordered atomic and a fence name both kinds of memory: 0x300, and 4 for release or 16 for
// sequential consistency. Scope 1 is the device, and 2 the work-group.
//
// SHOW: --target spirv --ir
// CHECK: __spirv_AtomicIAdd{{.*}}(ptr addrspace(1) %{{[0-9]+}}, i32 1, i32 772, i32 5)
// CHECK: __spirv_MemoryBarrier{{.*}}(i32 2, i32 784)
#include <ferry.h>

FERRY_KERNEL void publish(int *count) {
    ferry_atomic_add(count, 5, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    ferry_atomic_fence(FERRY_SEQ_CST, FERRY_SCOPE_WORK_GROUP);
}
