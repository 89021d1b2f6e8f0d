// Gives oneMKL's namespace the types of oneMath's.
#ifndef FERRY_MKL_TYPES_HPP
#define FERRY_MKL_TYPES_HPP

#if !__has_include(<oneapi/math/detail/config.hpp>)
#error \
    "<oneapi/mkl.hpp> needs oneMath: build it as Ferry's docs/libraries.md says, and set ONEMATH_ROOT"
#endif

#include <oneapi/math/detail/backend_selector.hpp>
#include <oneapi/math/exceptions.hpp>
#include <oneapi/math/types.hpp>

// A using-directive would make `blas` and `lapack` ambiguous, since oneMKL's hold more.
namespace oneapi::mkl {
using math::bfloat16, math::transpose, math::uplo, math::diag, math::side, math::offset,
    math::layout, math::index_base, math::job, math::jobsvd, math::generate, math::compz,
    math::direct, math::storev, math::rangev, math::order, math::backend, math::backend_selector,
    math::exception, math::unsupported_device, math::host_bad_alloc, math::device_bad_alloc,
    math::unimplemented, math::invalid_argument, math::uninitialized, math::computation_error,
    math::batch_error;
}

#endif
