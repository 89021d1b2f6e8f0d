// LLVM's inference of address spaces cannot follow a mask on a pointer into local memory.
//
// SHOW: --target sm_90 --group 128 --width 4
// CHECK: st.shared
#include <ferry.h>

FERRY_KERNEL void turn(long skip, int *out) {
    int *tile = __builtin_align_up((void *)((char *)ferry_local_memory() + skip), 64);
    tile[16 * ferry_local_id(0)] = (int)ferry_local_id(0);
    ferry_barrier();
    out[ferry_global_id(0)] = tile[16 * (127 - ferry_local_id(0))];
}
