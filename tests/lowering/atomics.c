// Orders and scopes reach the instructions, which LLVM alone would make relaxed and device-wide.
// SHOW: --target sm_80
// CHECK: atom.global.add.u32
// CHECK: atom.acquire.cta.max.u32
// CHECK: atom.release.gpu.add.f32
// CHECK: atom.relaxed.sys.exch.b64
// CHECK: fence.sc.sys; atom.acq_rel.sys.add.u32
// CHECK: ld.acquire.gpu
// CHECK: fence.acq_rel.cta
#include <ferry.h>
#include <stdatomic.h>

FERRY_KERNEL void signal_all(unsigned *count, float *sum, double *real, atomic_int *standard) {
    count[1] = ferry_atomic_add(count, 1, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    ferry_atomic_max(count, 2, FERRY_ACQUIRE, FERRY_SCOPE_WORK_GROUP);
    ferry_atomic_sub(sum, 3, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    real[1] = ferry_atomic_exchange(real, 4, FERRY_RELAXED, FERRY_SCOPE_SYSTEM);
    atomic_fetch_sub(standard, 5);
    count[2] = ferry_atomic_load(count, FERRY_ACQUIRE, FERRY_SCOPE_DEVICE);
    ferry_atomic_fence(FERRY_ACQ_REL, FERRY_SCOPE_SUB_GROUP);
}
