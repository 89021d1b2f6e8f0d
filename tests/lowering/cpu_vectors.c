// On the CPU, work-items become vector lanes on both sides of a barrier, with no gather.
// SHOW: --target cpu --ir --group 64
// CHECK: define {{.*}} @ferry_run_groups
// CHECK-NOT: gather
// CHECK: fmul <{{[0-9]+}} x float>
// CHECK-NOT: gather
// CHECK: fadd <{{[0-9]+}} x float>
// CHECK-NOT: gather
#include <ferry.h>

FERRY_KERNEL void smooth(int rounds, float *values) {
    FERRY_LOCAL float copy[65];
    size_t me = ferry_local_id(0);
    for (int round = 0; round < rounds; round++) {
        float *own = &values[round * ferry_global_size(0) + ferry_global_id(0)];
        copy[me] = *own * 3;
        ferry_barrier();
        *own = copy[me] + copy[me + 1];
        ferry_barrier();
    }
}
