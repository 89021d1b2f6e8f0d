// oneMath's BLAS, with what programs for oneMKL expect beyond it.
#ifndef FERRY_MKL_BLAS_HPP
#define FERRY_MKL_BLAS_HPP

#include "detail/cublas.hpp"

#include <oneapi/math/blas.hpp>

namespace oneapi::mkl::blas {

// A mode only permits less precision.
// clang-format off
enum class compute_mode : std::uint64_t {
    unset, float_to_bf16 = 1, float_to_bf16x2 = 2, float_to_bf16x3 = 4, float_to_tf32 = 0x10, complex_3m = 0x10000,
    any = 0xffffffff, standard = 0x2000000000000000, prefer_alternate = 0x4000000000000000, force_alternate = 0x8000000000000000,
};
// clang-format on

constexpr compute_mode operator|(compute_mode left, compute_mode right) {
    return compute_mode(static_cast<std::uint64_t>(left) | static_cast<std::uint64_t>(right));
}

} // namespace oneapi::mkl::blas

namespace oneapi::mkl::detail {

template <class Type> inline constexpr bool needs_onemath = false;
template <class Element> inline constexpr bool needs_onemath<sycl::buffer<Element>> = true;
template <backend Backend> inline constexpr bool needs_onemath<backend_selector<Backend>> = true;

// oneMath only reads its arrays of parameters, though their types do not say so.
template <class Element> Element *writable(const Element *array) {
    return const_cast<Element *>(array);
}

// cuBLAS scales sums of integers by integers.
template <class Out> auto to_scalar(scalar_of<Out> value) {
    if constexpr (std::is_integral_v<Out>) {
        if (!(value >= -0x1p31F && value < 0x1p31F) ||
            value != static_cast<float>(static_cast<Out>(value)))
            throw unimplemented("blas", "gemm", "for integers with a scalar that is no integer");
        return static_cast<Out>(value);
    } else {
        return value;
    }
}

// The library would refuse this only in the queue, where the caller cannot catch the error.
inline void require_pitch(const char *name, std::int64_t pitch, std::int64_t least) {
    if (pitch < least)
        throw invalid_argument("blas", name,
                               "a leading dimension is " + std::to_string(pitch) +
                                   ", and must be at least " + std::to_string(least));
}

template <class In, class Out> int compute_type(blas::compute_mode mode) {
    if (std::is_same_v<In, float> && (mode | blas::compute_mode::float_to_bf16) == mode)
        return COMPUTE_32F_FAST_16BF;
    if (std::is_same_v<In, float> && (mode | blas::compute_mode::float_to_tf32) == mode)
        return COMPUTE_32F_FAST_TF32;
    return element<Out>::compute;
}

} // namespace oneapi::mkl::detail

// A routine below hides all of oneMath's forms, so this passes on those for buffers and selectors.
#define FERRY_PASS_ON_(layout, name)                                                            \
    template <class... All,                                                                     \
              class = std::enable_if_t<(mkl::detail::needs_onemath<std::decay_t<All>> || ...)>> \
    auto name(All &&...all) {                                                                   \
        return math::blas::layout::name(std::forward<All>(all)...);                             \
    }
#define FERRY_ONEMATH_(name, ...)                                                         \
    [&](auto &own) -> decltype(math::blas::column_major::name(own, __VA_ARGS__, after)) { \
        return math::blas::column_major::name(own, __VA_ARGS__, after);                   \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): lists of parameters
#define FERRY_SHAPE_(Integer, star)                                                               \
    sycl::queue &queue, transpose star of_a, transpose star of_b, Integer star m, Integer star n, \
        Integer star k
#define FERRY_PRODUCT_                                                                             \
    FERRY_SHAPE_(std::int64_t, ), mkl::detail::scalar_of<Out> alpha, const In *a,                  \
        std::int64_t lda, const In *b, std::int64_t ldb, mkl::detail::scalar_of<Out> beta, Out *c, \
        std::int64_t ldc
#define FERRY_BATCH_                                                                       \
    FERRY_SHAPE_(std::int64_t, ), mkl::detail::scalar_of<Out> alpha, const In *a,          \
        std::int64_t lda, std::int64_t stride_a, const In *b, std::int64_t ldb,            \
        std::int64_t stride_b, mkl::detail::scalar_of<Out> beta, Out *c, std::int64_t ldc, \
        std::int64_t stride_c, std::int64_t count
#define FERRY_GROUPS_                                                                             \
    FERRY_SHAPE_(std::int64_t, const *), const Scalar *alpha, const In *const *a,                 \
        const std::int64_t *lda, const In *const *b, const std::int64_t *ldb, const Scalar *beta, \
        Out *const *c, const std::int64_t *ldc, std::int64_t count, const std::int64_t *sizes
#define FERRY_REQUIRE_PITCHES_(name)                               \
    require_pitch(name, lda, of_a == transpose::nontrans ? m : k), \
        require_pitch(name, ldb, of_b == transpose::nontrans ? k : n), require_pitch(name, ldc, m)
#define FERRY_AFTER_ const mkl::detail::events &after = {}
// NOLINTEND(bugprone-macro-parentheses)

namespace oneapi::mkl::detail {

// cuBLAS reads 8-bit integers in fours, and refuses other products only in the queue. `sizes` and
// `steps` each have the bits of several numbers.
inline bool needs_own_kernel(const sycl::queue &queue, transpose of_b, std::int64_t sizes,
                             const void *a, const void *b, std::int64_t steps) {
    const auto addresses = reinterpret_cast<std::intptr_t>(a) | reinterpret_cast<std::intptr_t>(b);
    return sizes >= 0 && !queue.get_device().is_cpu() &&
           (addresses | steps | (of_b == transpose::nontrans ? 0 : sizes)) % 4 != 0;
}

template <class In, class Out> sycl::event multiply_bytes(FERRY_BATCH_, const events &after) {
    const auto scale = to_scalar<Out>(alpha), kept = to_scalar<Out>(beta);
    return queue.parallel_for(sycl::range<3>(count, n, m), after, [=](sycl::id<3> index) {
        const std::int64_t batch = index[0], column = index[1], row = index[2];
        const In *left = a + batch * stride_a, *right = b + batch * stride_b;
        std::int64_t sum = 0;
        for (std::int64_t i = 0; i < k; i++)
            sum += left[of_a == transpose::nontrans ? row + i * lda : i + row * lda] *
                   right[of_b == transpose::nontrans ? i + column * ldb : column + i * ldb];
        Out &result = c[batch * stride_c + row + column * ldc];
        result = static_cast<Out>(scale * sum + (kept ? kept * result : 0));
    });
}

} // namespace oneapi::mkl::detail

namespace oneapi::mkl::blas::column_major {

using namespace math::blas::column_major;

FERRY_PASS_ON_(column_major, dot)
FERRY_PASS_ON_(column_major, gemm)
FERRY_PASS_ON_(column_major, gemm_batch)
FERRY_PASS_ON_(column_major, omatadd)
FERRY_PASS_ON_(column_major, omatcopy)
FERRY_PASS_ON_(column_major, trsm_batch)

template <class In, class Out>
sycl::event dot(sycl::queue &queue, std::int64_t n, const In *x, std::int64_t step_x, const In *y,
                std::int64_t step_y, Out *result, FERRY_AFTER_) {
    using namespace mkl::detail;
    return either(queue, FERRY_ONEMATH_(dot, n, x, step_x, y, step_y, result), [&] {
        return submit(
            "dot", queue, after,
            [=](void *handle) {
                return ferry_cublasDotEx(handle, to_cublas(n), x, element<In>::type,
                                         to_cublas(step_x), y, element<In>::type, to_cublas(step_y),
                                         result, element<Out>::type, element<scalar_of<Out>>::type);
            },
            true);
    });
}

template <class In, class Out> sycl::event gemm(FERRY_PRODUCT_, compute_mode mode, FERRY_AFTER_) {
    using namespace mkl::detail;
    const int compute = compute_type<In, Out>(mode), in = element<In>::type,
              out = element<Out>::type;
    FERRY_REQUIRE_PITCHES_("gemm");
    if constexpr (std::is_same_v<In, std::int8_t>)
        if (needs_own_kernel(queue, of_b, m | n | k, a, b, lda | ldb))
            return multiply_bytes(queue, of_a, of_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c,
                                  ldc, 0, 1, after);
    auto other = [&] {
        return submit(
            "gemm", queue, after,
            [=, alpha = to_scalar<Out>(alpha), beta = to_scalar<Out>(beta)](void *handle) {
                return ferry_cublasGemmEx(handle, to_cublas(of_a), to_cublas(of_b), to_cublas(m),
                                          to_cublas(n), to_cublas(k), &alpha, a, in, to_cublas(lda),
                                          b, in, to_cublas(ldb), &beta, c, out, to_cublas(ldc),
                                          compute, -1);
            });
    };
    if (compute != element<Out>::compute && queue.get_backend() == sycl::backend::ext_oneapi_cuda)
        return other();
    return either(queue,
                  FERRY_ONEMATH_(gemm, of_a, of_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),
                  other);
}

template <class In, class Out> sycl::event gemm(FERRY_PRODUCT_, FERRY_AFTER_) {
    return gemm(queue, of_a, of_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
                compute_mode::unset, after);
}

template <class In, class Out> sycl::event gemm_batch(FERRY_BATCH_, FERRY_AFTER_) {
    using namespace mkl::detail;
    const int in = element<In>::type, out = element<Out>::type;
    FERRY_REQUIRE_PITCHES_("gemm_batch");
    if constexpr (std::is_same_v<In, std::int8_t>)
        if (count > 0 &&
            needs_own_kernel(queue, of_b, m | n | k, a, b, lda | ldb | stride_a | stride_b))
            return multiply_bytes(queue, of_a, of_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                                  stride_b, beta, c, ldc, stride_c, count, after);
    return either(queue,
                  FERRY_ONEMATH_(gemm_batch, of_a, of_b, m, n, k, alpha, a, lda, stride_a, b, ldb,
                                 stride_b, beta, c, ldc, stride_c, count),
                  [&] {
                      return submit("gemm_batch", queue, after,
                                    [=, alpha = to_scalar<Out>(alpha),
                                     beta = to_scalar<Out>(beta)](void *handle) {
                                        return ferry_cublasGemmStridedBatchedEx(
                                            handle, to_cublas(of_a), to_cublas(of_b), to_cublas(m),
                                            to_cublas(n), to_cublas(k), &alpha, a, in,
                                            to_cublas(lda), stride_a, b, in, to_cublas(ldb),
                                            stride_b, &beta, c, out, to_cublas(ldc), stride_c,
                                            to_cublas(count), element<Out>::compute, -1);
                                    });
                  });
}

template <class In, class Out, class Scalar> sycl::event gemm_batch(FERRY_GROUPS_, FERRY_AFTER_) {
    using namespace mkl::detail;
    const int in = element<In>::type, out = element<Out>::type;
    auto call = [=](void *handle) {
        int status = 0;
        for (std::int64_t i = 0, first = 0; i < count && !status; first += sizes[i++]) {
            const auto scale = to_scalar<Out>(alpha[i]), kept = to_scalar<Out>(beta[i]);
            status = ferry_cublasGemmBatchedEx(
                handle, to_cublas(of_a[i]), to_cublas(of_b[i]), to_cublas(m[i]), to_cublas(n[i]),
                to_cublas(k[i]), &scale, a + first, in, to_cublas(lda[i]), b + first, in,
                to_cublas(ldb[i]), &kept, c + first, out, to_cublas(ldc[i]), to_cublas(sizes[i]),
                element<Out>::compute, -1);
        }
        return status;
    };
    return either(queue,
                  FERRY_ONEMATH_(gemm_batch, writable(of_a), writable(of_b), writable(m),
                                 writable(n), writable(k), writable(alpha), writable(a),
                                 writable(lda), writable(b), writable(ldb), writable(beta),
                                 writable(c), writable(ldc), count, writable(sizes)),
                  [&] { return submit("gemm_batch", queue, after, call); });
}

template <class Element>
sycl::event omatadd(sycl::queue &queue, transpose of_a, transpose of_b, std::int64_t m,
                    std::int64_t n, mkl::detail::scalar_of<Element> alpha, const Element *a,
                    std::int64_t lda, mkl::detail::scalar_of<Element> beta, const Element *b,
                    std::int64_t ldb, Element *c, std::int64_t ldc, FERRY_AFTER_) {
    using namespace mkl::detail;
    return either(
        queue, FERRY_ONEMATH_(omatadd, of_a, of_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc), [&] {
            return submit("omatadd", queue, after, [=](void *handle) {
                return element<Element>::geam(handle, to_cublas(of_a), to_cublas(of_b),
                                              to_cublas(m), to_cublas(n), &alpha, a, to_cublas(lda),
                                              &beta, b, to_cublas(ldb), c, to_cublas(ldc));
            });
        });
}

template <class Element>
sycl::event omatcopy(sycl::queue &queue, transpose of_a, std::int64_t m, std::int64_t n,
                     mkl::detail::scalar_of<Element> alpha, const Element *a, std::int64_t lda,
                     Element *b, std::int64_t ldb, FERRY_AFTER_) {
    const bool is_turned = of_a != transpose::nontrans;
    return mkl::detail::either(
        queue, FERRY_ONEMATH_(omatcopy, of_a, m, n, alpha, a, lda, b, ldb), [&] {
            return omatadd(queue, of_a, transpose::nontrans, is_turned ? n : m, is_turned ? m : n,
                           alpha, a, lda, 0, b, ldb, b, ldb, after);
        });
}

// oneMath's back ends for cuBLAS and Netlib lack this form.
template <class Element>
sycl::event trsm_batch(sycl::queue &queue, side from, uplo half, transpose operation, diag diagonal,
                       std::int64_t rows, std::int64_t columns, std::common_type_t<Element> alpha,
                       const Element *left, std::int64_t left_pitch, std::int64_t left_stride,
                       Element *right, std::int64_t right_pitch, std::int64_t right_stride,
                       std::int64_t count, FERRY_AFTER_) {
    std::vector<sycl::event> latest = after;
    for (std::int64_t index = 0; index < count; index++)
        latest = {trsm(queue, from, half, operation, diagonal, rows, columns, alpha,
                       left + index * left_stride, left_pitch, right + index * right_stride,
                       right_pitch, latest)};
    return queue.ext_oneapi_submit_barrier(latest);
}

template <class... Rest> sycl::event trsm_batch(sycl::queue &queue, side *from, Rest &&...rest) {
    return math::blas::column_major::trsm_batch(queue, from, std::forward<Rest>(rest)...);
}

} // namespace oneapi::mkl::blas::column_major

// oneMath's back end for cuBLAS has little of this layout. In it, a matrix is the transpose of one
// in the other layout, so the factors of a product change places.
namespace oneapi::mkl::blas::row_major {

namespace own_ = math::blas::row_major;
using column_major::asum, column_major::axpby, column_major::axpy, column_major::axpy_batch,
    column_major::copy, column_major::copy_batch, column_major::dot, column_major::dotc,
    column_major::dotu, column_major::iamax, column_major::iamin, column_major::nrm2,
    column_major::rot, column_major::rotg, column_major::rotm, column_major::rotmg,
    column_major::scal, column_major::sdsdot, column_major::swap;
using own_::dgmm_batch, own_::gbmv, own_::gemm_bias, own_::gemmt, own_::gemv_batch, own_::ger,
    own_::gerc, own_::geru, own_::hbmv, own_::hemm, own_::hemv, own_::her, own_::her2, own_::her2k,
    own_::herk, own_::hpmv, own_::hpr, own_::hpr2, own_::imatcopy, own_::imatcopy_batch,
    own_::omatadd_batch, own_::omatcopy2, own_::omatcopy_batch, own_::sbmv, own_::spmv, own_::spr,
    own_::spr2, own_::symm, own_::symv, own_::syr, own_::syr2, own_::syr2k, own_::syrk,
    own_::syrk_batch, own_::tbmv, own_::tbsv, own_::tpmv, own_::tpsv, own_::trmm, own_::trmv,
    own_::trsm, own_::trsm_batch, own_::trsv;

FERRY_PASS_ON_(row_major, gemm)
FERRY_PASS_ON_(row_major, gemm_batch)
FERRY_PASS_ON_(row_major, gemv)
FERRY_PASS_ON_(row_major, omatadd)
FERRY_PASS_ON_(row_major, omatcopy)

template <class In, class Out> sycl::event gemm(FERRY_PRODUCT_, compute_mode mode, FERRY_AFTER_) {
    return column_major::gemm(queue, of_b, of_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc, mode,
                              after);
}

template <class In, class Out> sycl::event gemm(FERRY_PRODUCT_, FERRY_AFTER_) {
    return column_major::gemm(queue, of_b, of_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc,
                              after);
}

template <class In, class Out> sycl::event gemm_batch(FERRY_BATCH_, FERRY_AFTER_) {
    return column_major::gemm_batch(queue, of_b, of_a, n, m, k, alpha, b, ldb, stride_b, a, lda,
                                    stride_a, beta, c, ldc, stride_c, count, after);
}

template <class In, class Out, class Scalar> sycl::event gemm_batch(FERRY_GROUPS_, FERRY_AFTER_) {
    return column_major::gemm_batch(queue, of_b, of_a, n, m, k, alpha, b, ldb, a, lda, beta, c, ldc,
                                    count, sizes, after);
}

// The other layout has no operation that only conjugates.
template <class Element>
sycl::event gemv(sycl::queue &queue, transpose of_a, std::int64_t m, std::int64_t n,
                 std::common_type_t<Element> alpha, const Element *a, std::int64_t lda,
                 const Element *x, std::int64_t step_x, std::common_type_t<Element> beta,
                 Element *y, std::int64_t step_y, FERRY_AFTER_) {
    if (of_a == transpose::conjtrans && !std::is_floating_point_v<Element>)
        return own_::gemv(queue, of_a, m, n, alpha, a, lda, x, step_x, beta, y, step_y, after);
    return column_major::gemv(queue,
                              of_a == transpose::nontrans ? transpose::trans : transpose::nontrans,
                              n, m, alpha, a, lda, x, step_x, beta, y, step_y, after);
}

template <class Element>
sycl::event omatadd(sycl::queue &queue, transpose of_a, transpose of_b, std::int64_t m,
                    std::int64_t n, mkl::detail::scalar_of<Element> alpha, const Element *a,
                    std::int64_t lda, mkl::detail::scalar_of<Element> beta, const Element *b,
                    std::int64_t ldb, Element *c, std::int64_t ldc, FERRY_AFTER_) {
    return column_major::omatadd(queue, of_a, of_b, n, m, alpha, a, lda, beta, b, ldb, c, ldc,
                                 after);
}

template <class Element>
sycl::event omatcopy(sycl::queue &queue, transpose of_a, std::int64_t m, std::int64_t n,
                     mkl::detail::scalar_of<Element> alpha, const Element *a, std::int64_t lda,
                     Element *b, std::int64_t ldb, FERRY_AFTER_) {
    return column_major::omatcopy(queue, of_a, n, m, alpha, a, lda, b, ldb, after);
}

} // namespace oneapi::mkl::blas::row_major

namespace oneapi::mkl::blas {
using namespace column_major;
}

#undef FERRY_PASS_ON_
#undef FERRY_ONEMATH_
#undef FERRY_SHAPE_
#undef FERRY_PRODUCT_
#undef FERRY_BATCH_
#undef FERRY_GROUPS_
#undef FERRY_REQUIRE_PITCHES_
#undef FERRY_AFTER_

#endif
