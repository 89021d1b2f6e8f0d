// On the CPU, only the atomic that other groups can reach takes a lock.
//
// SHOW: --target x86-64-v3 --group 64
// CHECK-NOT: {{^}}{{[[:space:]]}}lock
// CHECK: {{incl|addl}} {{.*}}(%r
// CHECK: lock
#include <ferry.h>

FERRY_KERNEL void count(const unsigned char *in, unsigned *total) {
    FERRY_LOCAL unsigned counts[64];
    counts[ferry_local_id(0)] = 0;
    ferry_barrier();
    ferry_atomic_add(&counts[in[ferry_global_id(0)] % 64], 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    ferry_barrier();
    ferry_atomic_max(total, counts[ferry_local_id(0)], FERRY_RELAXED, FERRY_SCOPE_DEVICE);
}
