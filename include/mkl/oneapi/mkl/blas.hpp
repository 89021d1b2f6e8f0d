// oneMath's BLAS, with what programs for oneMKL expect beyond it.
#ifndef FERRY_MKL_BLAS_HPP
#define FERRY_MKL_BLAS_HPP

#include "types.hpp"

#include <oneapi/math/blas.hpp>

namespace oneapi::math::blas {

using namespace column_major;

// oneMath's back ends for cuBLAS and Netlib lack this form.
template <class Element>
sycl::event trsm_batch(sycl::queue &queue, side from, uplo half, transpose operation, diag diagonal,
                       std::int64_t rows, std::int64_t columns, std::common_type_t<Element> alpha,
                       const Element *left, std::int64_t left_pitch, std::int64_t left_stride,
                       Element *right, std::int64_t right_pitch, std::int64_t right_stride,
                       std::int64_t count, const std::vector<sycl::event> &after = {}) {
    std::vector<sycl::event> latest = after;
    for (std::int64_t index = 0; index < count; index++)
        latest = {trsm(queue, from, half, operation, diagonal, rows, columns, alpha,
                       left + index * left_stride, left_pitch, right + index * right_stride,
                       right_pitch, latest)};
    return queue.ext_oneapi_submit_barrier(latest);
}

// It hides oneMath's forms for groups and for buffers, so this passes those on.
template <class... Rest>
auto trsm_batch(sycl::queue &queue, Rest &&...rest) -> std::enable_if_t<
    std::is_pointer_v<std::decay_t<std::tuple_element_t<0, std::tuple<Rest...>>>> ||
        std::is_class_v<std::decay_t<std::tuple_element_t<7, std::tuple<Rest...>>>>,
    decltype(column_major::trsm_batch(queue, std::forward<Rest>(rest)...))> {
    return column_major::trsm_batch(queue, std::forward<Rest>(rest)...);
}

} // namespace oneapi::math::blas

#endif
