// A loop over a private array is unrolled whole, even if it is long, so that no stack is needed.
// SHOW: --target sm_90
// CHECK: .entry twist_
// CHECK-NOT: .local
// CHECK: ret;
#include <math.h>

void twist(int n, double *cells) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++) {
        double own[8];
        for (int j = 0; j < 8; j++)
            own[j] = cells[j * n + i];
        for (int j = 1; j < 8; j++)
            own[j] = own[j] * cos(j * own[0]) + sin(j * own[0]) * cos(own[j]);
        for (int j = 0; j < 8; j++)
            cells[j * n + i] = own[7 - j];
    }
}
