// oneMath's LAPACK, and the batches of least squares that it lacks.
#ifndef FERRY_MKL_LAPACK_HPP
#define FERRY_MKL_LAPACK_HPP

#include "detail/cublas.hpp"

#include <oneapi/math/lapack.hpp>

namespace oneapi::mkl::lapack {

using namespace math::lapack;

// The scratchpad holds the addresses of all matrices, and room to align them.
template <class Element>
std::int64_t gels_batch_scratchpad_size(sycl::queue &, transpose, std::int64_t, std::int64_t,
                                        std::int64_t, std::int64_t, std::int64_t, std::int64_t,
                                        std::int64_t, std::int64_t count) {
    return 4 * count + 1;
}

// The matrices must have full rank.
template <class Element>
sycl::event gels_batch(sycl::queue &queue, transpose of_a, std::int64_t m, std::int64_t n,
                       std::int64_t columns, Element *a, std::int64_t lda, std::int64_t stride_a,
                       Element *b, std::int64_t ldb, std::int64_t stride_b, std::int64_t count,
                       Element *scratchpad, std::int64_t room,
                       const mkl::detail::events &after = {}) {
    using namespace mkl::detail;
    if (count < 0 || room <= 4 * count)
        throw lapack::invalid_argument("gels_batch", "for the size of the batch or the scratchpad",
                                       count < 0 ? -11 : -13);
    if (of_a != transpose::nontrans || m < n)
        throw unimplemented("lapack", "gels_batch",
                            "for matrices that are transposed or wider than high");
    auto **lists = reinterpret_cast<Element **>(
        scratchpad + (reinterpret_cast<std::uintptr_t>(scratchpad) % sizeof a != 0));
    sycl::event listed = queue.parallel_for(
        sycl::range<1>(static_cast<std::size_t>(count)), after, [=](sycl::id<1> index) {
            const auto member = static_cast<std::int64_t>(index[0]);
            lists[member] = a + member * stride_a;
            lists[count + member] = b + member * stride_b;
        });
    return submit("gels_batch", queue, {listed}, [=](void *handle) {
        int problem;
        return element<Element>::gels(handle, 0, to_cublas(m), to_cublas(n), to_cublas(columns),
                                      lists, to_cublas(lda), lists + count, to_cublas(ldb),
                                      &problem, nullptr, to_cublas(count));
    });
}

} // namespace oneapi::mkl::lapack

#endif
