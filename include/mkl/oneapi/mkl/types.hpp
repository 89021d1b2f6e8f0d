// Makes oneMKL's namespace stand for oneMath's.
#ifndef FERRY_MKL_TYPES_HPP
#define FERRY_MKL_TYPES_HPP

#if !__has_include(<oneapi/math/detail/config.hpp>)
#error \
    "<oneapi/mkl.hpp> needs oneMath: build it as Ferry's docs/libraries.md says, and set ONEMATH_ROOT"
#endif

#include <oneapi/math/types.hpp>

namespace oneapi::mkl {
using namespace math;
}

#endif
