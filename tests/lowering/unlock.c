// A loop lies between the store that frees a lock and the next barrier. Without it, ptxas may have
// the holder wait for the other lanes of its warp first, which are waiting for the lock.
// SHOW: --target sm_90
// CHECK: st.release.gpu
// CHECK-NOT: bar.sync
// CHECK: [[LOOP:\$L__BB[0-9_]+]]:
// CHECK-NOT: bar.sync
// CHECK: %clock64
// CHECK-NOT: bar.sync
// CHECK: bra [[LOOP]];
// CHECK: bar.sync
void count_threads(int *count, int *seen) {
#pragma omp target parallel
    {
#pragma omp critical
        ++*count;
#pragma omp barrier
#pragma omp masked
        *seen = *count;
    }
}
