// A thread's state stays in registers while a nested region saves and restores it.
//
// SHOW: --target sm_90 --ir
// CHECK: define ptx_kernel
// CHECK-NOT: alloca [
// CHECK: ret void
void sum_rows(int blocks, int rows, int columns, const float *cells, float *largest) {
#pragma omp target teams distribute
    for (int block = 0; block < blocks; block++) {
        float sums[rows];
#pragma omp parallel for
        for (int row = 0; row < rows; row++) {
            float sum = 0;
#pragma omp parallel for reduction(+ : sum)
            for (int column = 0; column < columns; column++)
                sum += cells[(block * rows + row) * columns + column];
            sums[row] = sum;
        }
        largest[block] = sums[block % rows];
    }
}
