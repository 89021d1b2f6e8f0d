// A team has no more threads than its longest inner loop can use, in whole sub-groups.
//
// SHOW: --target sm_90
// CHECK: .reqntid 128, 1, 1

void reverse(float *cells, int rows, int threads) {
#pragma omp target teams distribute is_device_ptr(cells)
    for (int row = 0; row < rows; row++) {
        float copy[100];
#pragma omp parallel for num_threads(threads)
        for (int i = 0; i < 100; i++)
            copy[i] = cells[row * 100 + i];
#pragma omp parallel for num_threads(threads)
        for (int i = 0; i < 50; i++)
            cells[row * 100 + i] = copy[99 - i];
    }
}
