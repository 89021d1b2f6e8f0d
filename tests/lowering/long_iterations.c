// A loop with a loop inside gets small groups, unless the program asks for a size and can tell.
// SHOW: --target sm_90
// CHECK: .entry free_
// CHECK: .reqntid 128, 1, 1
// CHECK: .entry counted_
// CHECK: .reqntid 256, 1, 1
#include <omp.h>

void free_size(int n, int *steps) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        for (int left = i; left > 1; left /= 3)
            steps[i]++;
}

void counted_size(int n, int *steps) {
#pragma omp target teams distribute parallel for num_threads(256)
    for (int i = 0; i < n; i++)
        for (int left = i; left > 1; left /= 3)
            steps[i] += omp_get_num_threads();
}
