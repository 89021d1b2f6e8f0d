// rocWMMA's names, with a shape and a type that CUDA lacks, and a layout in the sums' type.
#include "../cuda/device/formulas.h"

#include <rocwmma/rocwmma.hpp>

using rocwmma::float32_t;

__global__ void square(const float32_t *matrix, float32_t *result) {
    rocwmma::fragment<rocwmma::matrix_a, 16, 16, 4, float32_t, rocwmma::row_major> left;
    rocwmma::fragment<rocwmma::matrix_b, 16, 16, 4, float32_t, rocwmma::col_major> right;
    rocwmma::fragment<rocwmma::accumulator, 16, 16, 4, float32_t, rocwmma::row_major> sums;
    rocwmma::fill_fragment(sums, 0.0F);
    rocwmma::load_matrix_sync(left, matrix, 4);
    rocwmma::load_matrix_sync(right, matrix, 4);
    rocwmma::mma_sync(sums, left, right, sums);
    rocwmma::store_matrix_sync(result, sums, 16);
}

int main() {
    float *matrix = pinned<float>(64), *result = pinned<float>(256);
    for (int i = 0; i < 64; i++)
        matrix[i] = (float)(i >> 2);
    square<<<1, rocwmma::Constants::AMDGCN_WAVE_SIZE>>>(matrix, result);
    finish();
    for (int i = 0; i < 256; i++)
        CHECK(result[i] == (float)(4 * (i >> 4) * (i % 16)));
}
