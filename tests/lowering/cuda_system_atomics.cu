// A counter that the host updates too needs the system's scope.
// SHOW: --target sm_80
// CHECK: atom.relaxed.sys.inc.u32
// CHECK: atom.relaxed.sys.dec.u32
// CHECK: atom.global.inc.u32
__global__ void count(unsigned *counters) {
    atomicInc_system(counters, 17);
    atomicDec_system(counters + 1, 137);
    atomicInc(counters + 2, 3);
}
