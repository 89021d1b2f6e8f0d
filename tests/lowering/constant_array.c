// Once its only store has turned out dead, an array is its constant, which is not local memory.
//
// SHOW: --target sm_90
// CHECK-NOT: ld.local
// CHECK: ld.global
// CHECK-NOT: ld.local
#include <ferry.h>

FERRY_KERNEL void pick(int changes, unsigned index, unsigned *out) {
    unsigned own[3] = {1, 2, 3};
    if (changes)
        own[index % 3] = 0;
    else
        *out = own[index % 3];
}
