// The matrix operations of a warp, on small integers, for which every type is exact. With an
// argument, only the first two tests run.
#include "../cuda/device/formulas.h"

// A CUDA file may have C kernels too, whose header declares the same calls first.
#ifdef __FERRY__
#include <ferry.h>
#endif

// A program's own names must not clash with the header's.
struct tile_type;
extern int assign;

// Kernels with tiles often use these groups too, so the headers must get along.
#include <cooperative_groups/memcpy_async.h>
#include <cuda_bf16.h>
#include <mma.h>

using namespace nvcuda;

// A is in rows in shared memory, and B and C have the layout that `IsInRows` says.
template <int M, int N, int K, class T, class Stored, class Sum, bool IsInRows>
__global__ void multiply(const Stored *a, const Stored *b, Sum *c) {
    typedef typename std::conditional<IsInRows, wmma::row_major, wmma::col_major>::type layout;
    __shared__ __align__(32) Stored copy[M * K];
    for (int i = threadIdx.x; i < M * K; i += warpSize)
        copy[i] = a[i];
    __syncwarp();
    wmma::fragment<wmma::matrix_a, M, N, K, T, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, M, N, K, T, layout> right;
    wmma::fragment<wmma::accumulator, M, N, K, Sum> sums, old;
    wmma::load_matrix_sync(left, copy, K);
    wmma::load_matrix_sync(right, b, 32);
    wmma::load_matrix_sync(old, c, 32, IsInRows ? wmma::mem_row_major : wmma::mem_col_major);
    wmma::fill_fragment(sums, (Sum)1);
    wmma::mma_sync(sums, left, right, sums);
    for (int i = 0; i < sums.num_elements; i++)
        sums.x[i] = sums.x[i] * (Sum)2 + old.x[i];
    wmma::store_matrix_sync(c, sums, 32, IsInRows ? wmma::mem_row_major : wmma::mem_col_major);
}

template <class T> T *small_numbers() {
    T *numbers = pinned<T>(1024);
    for (int i = 0; i < 1024; i++)
        numbers[i] = (T)((int)(random_bits() % 7) - 3);
    return numbers;
}

template <int M, int N, int K, class T, class Stored, class Sum, bool IsInRows> void check() {
    Stored *a = small_numbers<Stored>(), *b = small_numbers<Stored>();
    Sum *c = small_numbers<Sum>();
    auto at = [](int row, int column) { return IsInRows ? 32 * row + column : 32 * column + row; };
    float wanted[M][N];
    for (int i = 0; i < M * N; i++) {
        float sum = 1;
        for (int k = 0; k < K; k++)
            sum += (float)a[i / N * K + k] * (float)b[at(k, i % N)];
        wanted[i / N][i % N] = 2 * sum + (float)c[at(i / N, i % N)];
    }
    multiply<M, N, K, T, Stored, Sum, IsInRows><<<1, 32>>>(a, b, c);
    finish();
    for (int i = 0; i < M * N; i++)
        CHECK((float)c[at(i / N, i % N)] == wanted[i / N][i % N]);
}

// Programs rely on which lane holds which element, and on the repeats in a factor of halves.
__global__ void list_elements(const half *numbers, const float *sums, float *held) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> own;
    wmma::load_matrix_sync(left, numbers, 16);
    wmma::load_matrix_sync(own, sums, 16, wmma::mem_row_major);
    for (int i = 0; i < 24; i++)
        held[24 * threadIdx.x + i] = i < 16 ? (float)left.x[i] : own.x[i - 16];
}

static void check_lanes() {
    half *numbers = pinned<half>(256);
    float *sums = pinned<float>(256), *held = pinned<float>(32 * 24);
    for (int i = 0; i < 256; i++)
        numbers[i] = sums[i] = (float)i;
    list_elements<<<1, 32>>>(numbers, sums, held);
    finish();
    for (int lane = 0; lane < 32; lane++)
        for (int i = 0; i < 24; i++)
            CHECK(held[24 * lane + i] ==
                  (lane / 4 + (i & 2) * 4) * 16 + lane % 4 * 2 + i % 2 + (i & 4) * 2);
}

// Only the second warp works, which in a wide sub-group is its upper half.
__global__ void saturate(int *sums) {
    if (threadIdx.x < 32)
        return;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, signed char, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, signed char, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, int> own;
    wmma::fill_fragment(left, 2);
    wmma::fill_fragment(right, 3);
    wmma::load_matrix_sync(own, sums, 16, wmma::mem_row_major);
    wmma::mma_sync(own, left, right, own, true);
    wmma::store_matrix_sync(sums, own, 16, wmma::mem_row_major);
}

static void check_saturation() {
    int *sums = pinned<int>(256);
    sums[7] = INT32_MAX - 5;
    saturate<<<1, 64>>>(sums);
    finish();
    for (int i = 0; i < 256; i++)
        CHECK(sums[i] == (i == 7 ? INT32_MAX : 96));
}

int main(int argc, char **) {
    check_lanes();
    check_saturation();
    if (argc > 1)
        return 0;
    check<8, 8, 4, double, double, double, false>();
    check<16, 16, 16, half, half, float, false>();
    check<8, 32, 16, half, half, half, true>();
    check<32, 8, 16, nv_bfloat16, nv_bfloat16, float, true>();
    check<8, 32, 16, signed char, signed char, int, false>();
    check<16, 16, 8, wmma::precision::tf32, float, float, true>();
}
