// CUDA's 4-bit reals, which are for storage. E2M1 has a sign and the sizes 0, 0.5, 1, 1.5, 2, 3, 4
// and 6. A pair has its first value in the low half of a byte.
#ifndef FERRY_CUDA_FP4_H
#define FERRY_CUDA_FP4_H

#include "../sycl/detail/hide_macros.h"

#include "cuda_fp8.h"

// Libraries test these names to see whether the header has been included.
#define __CUDA_FP4_H__
#define __CUDA_FP4_TYPES_EXIST__

typedef unsigned char __nv_fp4_storage_t;
typedef unsigned char __nv_fp4x2_storage_t;
typedef unsigned short __nv_fp4x4_storage_t;
typedef enum __nv_fp4_interpretation_t { __NV_E2M1 } __nv_fp4_interpretation_t;
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#ifdef __cplusplus
namespace ferry_detail {

// Each digit is twice a size.
FERRY_BOTH_ float fp4_size(unsigned code) {
    return (float)(0xc8643210U >> 4 * (code & 7) & 15) / 2;
}

// It saturates, and a NaN becomes the largest value.
FERRY_BOTH_ unsigned fp4_of(float x, cudaRoundMode rounding) {
    unsigned bits = bits_as<unsigned>(x), sign = bits >> 31, code = 0;
    float size = __builtin_fabsf(x);
    bool rounds_away = rounding == (sign ? cudaRoundMinInf : cudaRoundPosInf);
    for (unsigned below = 0; below < 7; below++) {
        float low = fp4_size(below), high = fp4_size(below + 1), middle = (low + high) / 2;
        if (rounding == cudaRoundNearest)
            code += below % 2 ? size >= middle : size > middle;
        else
            code += rounds_away ? size > low : size >= high;
    }
    return bits << 1 > 0xff000000 ? 7 : sign << 3 | code;
}

template <class Pair>
FERRY_BOTH_ unsigned narrow_pair(const Pair &both, __nv_fp4_interpretation_t,
                                 cudaRoundMode rounding = cudaRoundNearest) {
    return fp4_of(odd_float(both.x), rounding) | fp4_of(odd_float(both.y), rounding) << 4;
}

// Each byte of the constant is the upper one of a size as a half.
FERRY_BOTH_ unsigned half_of_fp4(unsigned code) {
    return (code & 8) << 12 | (unsigned)(0x464442403e3c3800ULL >> 8 * (code & 7) & 0xff) << 8;
}

FERRY_BOTH_ __half2 widen_pair(unsigned both, __nv_fp4_interpretation_t) {
    return bits_as<__half2_raw>(half_of_fp4(both) | half_of_fp4(both >> 4) << 16);
}

} // namespace ferry_detail

// clang-format off
#define FERRY_TO_FP4_(name, type, pair_name, pair, cast)                                           \
    static FERRY_BOTH_ __nv_fp4_storage_t __nv_cvt_##name##_to_fp4(                                \
        type x, __nv_fp4_interpretation_t, cudaRoundMode rounding) {                               \
        return (__nv_fp4_storage_t)ferry_detail::fp4_of(ferry_detail::odd_float(x), rounding);     \
    }                                                                                              \
    static FERRY_BOTH_ __nv_fp4x2_storage_t __nv_cvt_##pair_name##_to_fp4x2(                       \
        pair both, __nv_fp4_interpretation_t kind, cudaRoundMode rounding) {                       \
        return (__nv_fp4x2_storage_t)ferry_detail::narrow_pair(cast(both), kind, rounding);        \
    }
FERRY_TO_FP4_(float, float, float2, float2, )
FERRY_TO_FP4_(double, double, double2, double2, )
FERRY_TO_FP4_(halfraw, __half_raw, halfraw2, __half2_raw, __half2)
FERRY_TO_FP4_(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __nv_bfloat162)
#undef FERRY_TO_FP4_
// clang-format on

static FERRY_BOTH_ __half2_raw __nv_cvt_fp4x2_to_halfraw2(__nv_fp4x2_storage_t both,
                                                          __nv_fp4_interpretation_t kind) {
    return ferry_detail::widen_pair(both, kind);
}

static FERRY_BOTH_ __half_raw __nv_cvt_fp4_to_halfraw(__nv_fp4_storage_t x,
                                                      __nv_fp4_interpretation_t kind) {
    return {__nv_cvt_fp4x2_to_halfraw2(x, kind).x};
}

FERRY_SMALL_REALS_(__nv_fp4, e2m1, __NV_E2M1)
#endif

#include "../sycl/detail/restore_macros.h"

#endif
