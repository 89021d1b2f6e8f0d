// A thread takes several iterations only of a loop that does little more than move a few elements.
// SHOW: --target sm_90 --after plan-openmp
// CHECK-LABEL: 'copy'
// CHECK-NOT: has_one_iteration=1
// CHECK-LABEL: 'smooth'
// CHECK: has_one_iteration=1
// CHECK-LABEL: 'decay'
// CHECK: has_one_iteration=1
#include <math.h>

void copy(int n, const float *from, float *to) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        to[i] = from[i];
}

void smooth(int n, const float *from, float *to) {
#pragma omp target teams distribute parallel for
    for (int i = 2; i < n; i++)
        to[i] = from[i - 2] + from[i - 1] + from[i + 1] + from[i + 2];
}

void decay(int n, float *cells) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        cells[i] = expf(-cells[i]);
}
