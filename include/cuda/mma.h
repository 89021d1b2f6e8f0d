// CUDA's matrix operations of a warp. NVIDIA's GPUs use their tensor cores.
//
// Elsewhere a lane holds a run of one row of the accumulator, that whole row of A, and one column
// of B, which the other lanes read by shuffles.
#ifndef FERRY_CUDA_MMA_H
#define FERRY_CUDA_MMA_H

#include "../sycl/detail/hide_macros.h"

#include "cuda_bf16.h"

#ifdef __CUDACC__
namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
} // namespace precision

// Rounds to ten bits of fraction, with ties away from zero.
FERRY_DEVICE_ float __float_to_tf32(float x) {
    return __builtin_isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU) : x;
}

} // namespace wmma
} // namespace nvcuda

#include "detail/tensor_cores.h"

namespace nvcuda {
namespace wmma {

template <class Use, int M, int N, int K, class T, class Layout = void> struct alignas(4) fragment {
    static_assert(M * N == 256 && M >= 8 && N >= 8 && (K == 16 || (K == 8 && M == 16)),
                  "Ferry's fragments are 16x16x16, 32x8x16 or 8x32x16, and 16x16x8 for tf32");
    typedef typename ferry_detail::tensor_type<T>::storage element_type, storage_element_type;
    enum {
        num_elements = std::is_same<Use, accumulator>::value ? 8 : K,
        num_storage_elements = num_elements
    };
    element_type x[num_elements];
};

template <class Use, int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void fill_fragment(fragment<Use, M, N, K, T, Layout> &part,
                                 typename ferry_detail::tensor_type<T>::storage value) {
#pragma unroll
    for (auto &element : part.x)
        element = value;
}

template <class Use, int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &part,
                                    const typename ferry_detail::tensor_type<T>::storage *matrix,
                                    unsigned stride) {
    constexpr bool is_a = std::is_same<Use, matrix_a>::value,
                   has_rows = std::is_same<Layout, row_major>::value;
    if (ferry_detail::has_tensor_cores())
        return ferry_detail::tensor_load<is_a ? 'a' : 'b', has_rows, M, N, K, T>(part.x, matrix,
                                                                                 stride);
    size_t line = is_a ? ferry_op_lane_() * 8 / N : ferry_op_lane_() % N;
#pragma unroll
    for (size_t k = 0; k < K; k++)
        part.x[k] = matrix[is_a == has_rows ? line * stride + k : k * stride + line];
}

} // namespace wmma
} // namespace nvcuda

namespace ferry_detail {

template <int N>
FERRY_DEVICE_ size_t place_of_sum(unsigned index, unsigned stride, nvcuda::wmma::layout_t layout) {
    size_t row = ferry_op_lane_() * 8 / N, column = ferry_op_lane_() * 8 % N + index;
    return layout == nvcuda::wmma::mem_row_major ? row * stride + column : column * stride + row;
}

// Tensor cores ignore the last bits of a float.
template <class T> FERRY_DEVICE_ auto factor_of(T value) {
    return (std::conditional_t<std::is_integral<T>::value, int, float>)value;
}

FERRY_DEVICE_ float factor_of(float value) {
    return __uint_as_float(__float_as_uint(value) & ~0x1fffU);
}

} // namespace ferry_detail

namespace nvcuda {
namespace wmma {

template <int M, int N, int K, class T>
FERRY_DEVICE_ void load_matrix_sync(fragment<accumulator, M, N, K, T> &sums, const T *matrix,
                                    unsigned stride, layout_t layout) {
    if (ferry_detail::has_tensor_cores())
        return layout == mem_row_major
                   ? ferry_detail::tensor_load<'c', true, M, N, K, T>(sums.x, matrix, stride)
                   : ferry_detail::tensor_load<'c', false, M, N, K, T>(sums.x, matrix, stride);
#pragma unroll
    for (unsigned i = 0; i < 8; i++)
        sums.x[i] = matrix[ferry_detail::place_of_sum<N>(i, stride, layout)];
}

template <int M, int N, int K, class T>
FERRY_DEVICE_ void store_matrix_sync(T *matrix, const fragment<accumulator, M, N, K, T> &sums,
                                     unsigned stride, layout_t layout) {
    if (ferry_detail::has_tensor_cores())
        return layout == mem_row_major
                   ? ferry_detail::tensor_store<true, M, N, K, T>(sums.x, matrix, stride)
                   : ferry_detail::tensor_store<false, M, N, K, T>(sums.x, matrix, stride);
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < 8; i++)
        matrix[ferry_detail::place_of_sum<N>(i, stride, layout)] = sums.x[i];
    __syncwarp();
}

template <int M, int N, int K, class D, class T, class LayoutA, class LayoutB, class C>
FERRY_DEVICE_ void mma_sync(fragment<accumulator, M, N, K, D> &d,
                            const fragment<matrix_a, M, N, K, T, LayoutA> &a,
                            const fragment<matrix_b, M, N, K, T, LayoutB> &b,
                            const fragment<accumulator, M, N, K, C> &c) {
    if (ferry_detail::has_tensor_cores())
        return ferry_detail::tensor_multiply<std::is_same<LayoutA, row_major>::value,
                                             std::is_same<LayoutB, row_major>::value, M, N, K, D, T,
                                             C>(d.x, a.x, b.x, c.x);
#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        auto column =
            ferry_detail::shuffle(~0U, b, FERRY_FROM_LANE_, ferry_op_lane_() * 8 % N + i, 32);
        decltype(ferry_detail::factor_of(a.x[0])) sum = c.x[i];
#pragma unroll
        for (int k = 0; k < K; k++)
            sum += ferry_detail::factor_of(a.x[k]) * ferry_detail::factor_of(column.x[k]);
        d.x[i] = (D)sum;
    }
}

} // namespace wmma
} // namespace nvcuda
#endif

#include "../sycl/detail/restore_macros.h"

#endif
