// A team of one warp shares its block with another, and waits at no barrier of the block.
//
// SHOW: --target sm_90 --group 32
// CHECK: .reqntid 32, 2, 1
// CHECK-NOT: {{bar.sync|\.local}}
// CHECK: ld.global
// CHECK-NOT: {{bar.sync|\.local}}

void sum_rows(const double *cells, double *sums, long rows, long length) {
#pragma omp target teams distribute is_device_ptr(cells, sums)
    for (long row = 0; row < rows; row++) {
        double sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < length; i++)
            sum += cells[row * length + i];
        sums[row] = sum;
    }
}
