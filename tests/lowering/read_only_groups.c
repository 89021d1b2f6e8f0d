// Barriers and local memory do not change an array that a launch has proved to be apart. An atomic
// may, since a launch does not know how far it reaches. A device variable is in global memory.
//
// SHOW: --target sm_90 --separate
// CHECK-LABEL: .entry count_
// CHECK-NOT: {{ld\.(global\.nc|b32)}}
// CHECK-LABEL: .entry reverse_
// CHECK: ld.global.nc
#include <ferry.h>

FERRY_GLOBAL int bias;

FERRY_KERNEL void reverse(const int *in, int *out) {
    FERRY_LOCAL int tile[256];
    tile[ferry_local_id(0)] = in[ferry_global_id(0)];
    ferry_barrier();
    out[ferry_global_id(0)] = tile[255 - ferry_local_id(0)];
}

FERRY_KERNEL void count(const int *in, int *out) {
    *out += 1;
    ferry_atomic_add(out + 1, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    out[2] = in[ferry_global_id(0)] + bias;
}
