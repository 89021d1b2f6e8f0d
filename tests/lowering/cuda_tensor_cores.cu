// On NVIDIA a fragment is in registers, since loops are unrolled even without an -O flag.
// SHOW: --target sm_90
// CHECK-NOT: .local
// CHECK: ld.global.v2.b32
// CHECK-NOT: .local
#include <mma.h>

using namespace nvcuda;

__global__ void scale(float *matrix) {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
    wmma::load_matrix_sync(sums, matrix, 16, wmma::mem_row_major);
    for (int i = 0; i < sums.num_elements; i++)
        sums.x[i] *= 3;
    wmma::store_matrix_sync(matrix, sums, 16, wmma::mem_row_major);
}
