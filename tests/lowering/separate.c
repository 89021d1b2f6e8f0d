// Mapped arrays that are apart need no `restrict`: the weight is loaded once, and as read-only.
//
// SHOW: --target sm_90 --separate
// CHECK-COUNT-1: ld.global.nc
// CHECK-NOT: ld.global

void spread(const float *weight, float *out, int count) {
#pragma omp target teams distribute parallel for map(to : weight[ : 1]) \
    map(from : out[ : 2 * count])
    for (int i = 0; i < count; i++) {
        out[i] = *weight;
        out[i + count] = *weight;
    }
}
