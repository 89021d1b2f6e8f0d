// CUDA's matrix operations of a warp, on Ferry's tiles.
#ifndef FERRY_CUDA_MMA_H
#define FERRY_CUDA_MMA_H

#include "../sycl/detail/hide_macros.h"

#include "cuda_bf16.h"

#ifdef __CUDACC__
#include <ferry/tile_calls.h>

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major = FERRY_ROW_MAJOR, mem_col_major = FERRY_COLUMN_MAJOR };

namespace precision {
struct tf32;
} // namespace precision

// Rounds to ten bits of fraction, with ties away from zero.
FERRY_DEVICE_ float __float_to_tf32(float x) {
    return __builtin_isfinite(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU) : x;
}

} // namespace wmma
} // namespace nvcuda

namespace ferry_detail {

template <class T> struct tile_type;

#define FERRY_TILE_TYPE_(type, stored, number) \
    template <> struct tile_type<type> {       \
        typedef stored storage;                \
        static constexpr int code = number;    \
    };
// clang-format off
FERRY_TILE_TYPE_(__half, __half, FERRY_HALF_)
FERRY_TILE_TYPE_(__nv_bfloat16, __nv_bfloat16, FERRY_BFLOAT_)
FERRY_TILE_TYPE_(nvcuda::wmma::precision::tf32, float, FERRY_TF32_)
FERRY_TILE_TYPE_(float, float, FERRY_FLOAT_)
FERRY_TILE_TYPE_(double, double, FERRY_DOUBLE_)
FERRY_TILE_TYPE_(signed char, signed char, FERRY_INT8_)
FERRY_TILE_TYPE_(unsigned char, unsigned char, FERRY_UINT8_)
FERRY_TILE_TYPE_(int, int, FERRY_INT32_)
#undef FERRY_TILE_TYPE_

template <class Use, int M, int N, int K, class T> struct fragment_tile {
    // clang-format on
    static constexpr int use = std::is_same<Use, nvcuda::wmma::matrix_a>::value ? FERRY_TILE_A_
                               : std::is_same<Use, nvcuda::wmma::matrix_b>::value
                                   ? FERRY_TILE_B_
                                   : FERRY_TILE_SUMS_;
    static constexpr int rows = use == FERRY_TILE_B_ ? K : M,
                         columns = use == FERRY_TILE_A_ ? K : N, count = rows * columns / 32;
    static constexpr unsigned kind =
        FERRY_KIND_(tile_type<T>::code, use, FERRY_OF_WARP_, rows, columns, 0);
    static_assert(FERRY_IS_TILE_SHAPE_(rows, columns) && M % 8 == 0 && N % 8 == 0 &&
                      (use == FERRY_TILE_SUMS_ ||
                       (K % 4 == 0 && K * sizeof(typename tile_type<T>::storage) % 16 == 0)),
                  "a fragment's M and N are multiples of 8, and its K of 4 elements and 16 bytes");
};

template <class Layout> FERRY_DEVICE_ nvcuda::wmma::layout_t order_of() {
    static_assert(!std::is_void<Layout>::value, "this fragment's load or store needs a layout_t");
    return std::is_same<Layout, nvcuda::wmma::row_major>::value ? nvcuda::wmma::mem_row_major
                                                                : nvcuda::wmma::mem_col_major;
}

// A program may have turned off the conversions of its narrow reals.
template <class T> FERRY_DEVICE_ void assign(T &to, T from) {
    to = from;
}

FERRY_DEVICE_ void assign(float &to, __half from) {
    to = __half2float(from);
}

FERRY_DEVICE_ void assign(__half &to, float from) {
    to = __float2half(from);
}

} // namespace ferry_detail

namespace nvcuda {
namespace wmma {

// As with nvcc, a factor of halves has at least 16 elements, of which the later ones are repeats.
template <class Use, int M, int N, int K, class T, class Layout = void>
struct alignas(16) fragment {
    typedef ferry_detail::fragment_tile<Use, M, N, K, T> tile_;
    typedef typename ferry_detail::tile_type<T>::storage element_type, storage_element_type;
    enum {
        num_elements =
            std::is_same<T, __half>::value && tile_::use != FERRY_TILE_SUMS_ && tile_::count < 16
                ? 16
                : tile_::count,
        num_storage_elements = num_elements
    };
    element_type x[num_elements];
};

template <class Use, int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void fill_fragment(fragment<Use, M, N, K, T, Layout> &part,
                                 typename ferry_detail::tile_type<T>::storage value) {
#pragma unroll
    for (auto &element : part.x)
        element = value;
}

template <class Use, int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &part,
                                    const typename ferry_detail::tile_type<T>::storage *matrix,
                                    unsigned stride, layout_t layout) {
    typedef ferry_detail::fragment_tile<Use, M, N, K, T> tile;
    ferry_warp_tiles_();
    ferry_tile_load_(part.x, tile::kind, matrix, stride, layout);
#pragma unroll
    for (int i = tile::count; i < part.num_elements; i++)
        part.x[i] = part.x[i - tile::count];
}

template <class Use, int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void load_matrix_sync(fragment<Use, M, N, K, T, Layout> &part,
                                    const typename ferry_detail::tile_type<T>::storage *matrix,
                                    unsigned stride) {
    load_matrix_sync(part, matrix, stride, ferry_detail::order_of<Layout>());
}

template <int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void store_matrix_sync(T *matrix,
                                     const fragment<accumulator, M, N, K, T, Layout> &sums,
                                     unsigned stride, layout_t layout) {
    ferry_warp_tiles_();
    ferry_tile_store_(sums.x, ferry_detail::fragment_tile<accumulator, M, N, K, T>::kind, matrix,
                      stride, layout);
}

// In rocWMMA, an accumulator's type may have the layout.
template <int M, int N, int K, class T, class Layout>
FERRY_DEVICE_ void store_matrix_sync(T *matrix,
                                     const fragment<accumulator, M, N, K, T, Layout> &sums,
                                     unsigned stride) {
    store_matrix_sync(matrix, sums, stride, ferry_detail::order_of<Layout>());
}

// The sums are made in the wider of the two accumulators' types.
template <int M, int N, int K, class D, class A, class B, class C, class LayoutA, class LayoutB,
          class LayoutC, class LayoutD>
FERRY_DEVICE_ void mma_sync(fragment<accumulator, M, N, K, D, LayoutD> &d,
                            const fragment<matrix_a, M, N, K, A, LayoutA> &a,
                            const fragment<matrix_b, M, N, K, B, LayoutB> &b,
                            const fragment<accumulator, M, N, K, C, LayoutC> &c) {
    using ferry_detail::fragment_tile;
    using ferry_detail::tile_type;
    typedef typename std::conditional<(sizeof(D) > sizeof(C)), D, C>::type sum;
    static_assert(
        FERRY_IS_PRODUCT_OF_TYPES_(tile_type<sum>::code, tile_type<A>::code, tile_type<B>::code),
        FERRY_PRODUCT_TYPES_);
    fragment<accumulator, M, N, K, sum> sums;
#pragma unroll
    for (int i = 0; i < sums.num_elements; i++)
        ferry_detail::assign(sums.x[i], c.x[i]);
    ferry_warp_tiles_();
    ferry_tile_multiply_(sums.x, fragment_tile<accumulator, M, N, K, sum>::kind, a.x,
                         fragment_tile<matrix_a, M, N, K, A>::kind, b.x,
                         fragment_tile<matrix_b, M, N, K, B>::kind);
#pragma unroll
    for (int i = 0; i < sums.num_elements; i++)
        ferry_detail::assign(d.x[i], sums.x[i]);
}

template <int M, int N, int K, class A, class B>
FERRY_DEVICE_ void mma_sync(fragment<accumulator, M, N, K, int> &d, const A &a, const B &b,
                            const fragment<accumulator, M, N, K, int> &c, bool saturates) {
    fragment<accumulator, M, N, K, int> product = {};
    mma_sync(product, a, b, product);
#pragma unroll
    for (int i = 0; i < product.num_elements; i++)
        d.x[i] = saturates ? __builtin_elementwise_add_sat(c.x[i], product.x[i])
                           : (int)((unsigned)c.x[i] + (unsigned)product.x[i]);
}

} // namespace wmma
} // namespace nvcuda
#endif

#include "../sycl/detail/restore_macros.h"

#endif
