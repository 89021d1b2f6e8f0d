// CUDA's 8-bit reals, which are for storage: they convert to and from wider ones.
#ifndef FERRY_CUDA_FP8_H
#define FERRY_CUDA_FP8_H

#include "../sycl/detail/hide_macros.h"

// Libraries test these names to see whether the header has been included.
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
#include "cuda_bf16.h"

// E4M3 has no infinity, and one NaN of each sign.
FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_fp8_of_(float x, int is_e5m2,
                                                               int saturates) {
    FERRY_UNFUSED_
    const unsigned lost = is_e5m2 ? 21 : 20, least = is_e5m2 ? 113 : 121,
                   most = is_e5m2 ? 0x7b : 0x7e;
    unsigned bits = ferry_detail::bits_as<unsigned>(x), size = bits & 0x7fffffff;

    // Adding this rounds a number to a multiple of the smallest subnormal.
    unsigned magic = (least + lost) << 23;
    float sum = ferry_detail::bits_as<float>(size) + ferry_detail::bits_as<float>(magic);
    unsigned code =
        size < least << 23
            ? ferry_detail::bits_as<unsigned>(sum) - magic
            : (size - ((least - 1) << 23) + (1 << (lost - 1)) - 1 + (size >> lost & 1)) >> lost;
    if (size > 0x7f800000)
        return 0x7f;
    return bits >> 31 << 7 | (code <= most ? code : saturates ? most : most + 1);
}

FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_fp8s_of_(float x, float y, int is_e5m2,
                                                                int saturates) {
#ifdef __CUDA_ARCH__
    if (saturates && ferry_op_ptx_capability_() >= 90) {
        unsigned short both;
        if (is_e5m2)
            __asm__("cvt.rn.satfinite.e5m2x2.f32 %0, %2, %1;" : "=h"(both) : "f"(x), "f"(y));
        else
            __asm__("cvt.rn.satfinite.e4m3x2.f32 %0, %2, %1;" : "=h"(both) : "f"(x), "f"(y));
        return both;
    }
#endif
    return ferry_op_fp8_of_(x, is_e5m2, saturates) | ferry_op_fp8_of_(y, is_e5m2, saturates) << 8;
}

// Converts two values to halves, which hold them exactly.
FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_widen_fp8s_(unsigned two, int is_e5m2) {
#ifdef __CUDA_ARCH__
    if (!is_e5m2 && ferry_op_ptx_capability_() >= 90) {
        __asm__("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(two) : "h"((unsigned short)two));
        return two;
    }
#endif
    unsigned spread = (two & 0xff) << 8 | (two & 0xff00) << 16;
    unsigned halves = ferry_detail::half_format::mul_rn(
        (spread & 0x80008000) | (spread & 0x7f007f00) >> 1, 0x5c005c00U);
    unsigned nans = ((spread & 0x7f007f00) + 0x01000100) >> 15 & 0x10001;
    return is_e5m2 ? spread : halves | nans * 0x7fff;
}

// clang-format off
namespace ferry_detail {
FERRY_BOTH_ float odd_float(__half a) { return __half2float(a); }
FERRY_BOTH_ float odd_float(__nv_bfloat16 a) { return __bfloat162float(a); }
FERRY_BOTH_ float odd_float(__half_raw a) { return __half2float(a); }
FERRY_BOTH_ float odd_float(__nv_bfloat16_raw a) { return __bfloat162float(a); }
FERRY_BOTH_ float odd_float(bool a) { return a; }
} // namespace ferry_detail

#define FERRY_TO_FP8_(name, type, pair_name, pair, cast)                                           \
    static FERRY_BOTH_ __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(                                \
        type x, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {                    \
        return (__nv_fp8_storage_t)ferry_op_fp8s_of_(ferry_detail::odd_float(x), 0, kind, saturation); \
    }                                                                                              \
    static FERRY_BOTH_ __nv_fp8x2_storage_t __nv_cvt_##pair_name##_to_fp8x2(                       \
        pair both, __nv_saturation_t saturation, __nv_fp8_interpretation_t kind) {                 \
        return (__nv_fp8x2_storage_t)ferry_op_fp8s_of_(ferry_detail::odd_float(cast(both).x),      \
            ferry_detail::odd_float(cast(both).y), kind, saturation);                              \
    }
FERRY_TO_FP8_(float, float, float2, float2, )
FERRY_TO_FP8_(double, double, double2, double2, )
FERRY_TO_FP8_(halfraw, __half_raw, halfraw2, __half2_raw, __half2)
FERRY_TO_FP8_(bfloat16raw, __nv_bfloat16_raw, bfloat16raw2, __nv_bfloat162_raw, __nv_bfloat162)
#undef FERRY_TO_FP8_
// clang-format on

static FERRY_BOTH_ __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t both,
                                                          __nv_fp8_interpretation_t kind) {
    return ferry_detail::bits_as<__half2_raw>(ferry_op_widen_fp8s_(both, kind));
}

static FERRY_BOTH_ __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                      __nv_fp8_interpretation_t kind) {
    return {__nv_cvt_fp8x2_to_halfraw2(x, kind).x};
}

// E8M0 is a power of two. Its least value is a subnormal bfloat16.
static FERRY_BOTH_ __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    return {(unsigned short)(x == 0xff ? 0x7fff : x ? x << 7 : 0x40)};
}

namespace ferry_detail {

template <class Pair>
FERRY_BOTH_ unsigned narrow_pair(const Pair &both, __nv_fp8_interpretation_t kind) {
    return ferry_op_fp8s_of_(odd_float(both.x), odd_float(both.y), kind, __NV_SATFINITE);
}

FERRY_BOTH_ __half2 widen_pair(unsigned both, __nv_fp8_interpretation_t kind) {
    return __nv_cvt_fp8x2_to_halfraw2((__nv_fp8x2_storage_t)both, kind);
}

template <class T> FERRY_BOTH_ T small_real_as(float value) {
    return std::is_integral<T>::value && !std::is_same<T, bool>::value
               ? (T)to_integer<typename std::conditional<std::is_integral<T>::value, T, int>::type>(
                     value)
               : (T)value;
}

} // namespace ferry_detail

// The classes of one, two and four values. cuda_fp4.h uses this too.
// clang-format off
#define FERRY_SMALL_REALS_(stem, name, kind)                                                       \
    struct stem##_##name {                                                                         \
        stem##_storage_t __x;                                                                      \
        stem##_##name() = default;                                                                 \
        template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>    \
        FERRY_BOTH_ explicit stem##_##name(T a)                                                    \
            : __x((stem##_storage_t)ferry_detail::narrow_pair(float2{ferry_detail::odd_float(a), 0}, kind)) {} \
        FERRY_BOTH_ explicit stem##_##name(__half a) : stem##_##name(__half2float(a)) {}           \
        FERRY_BOTH_ explicit stem##_##name(__nv_bfloat16 a) : stem##_##name(__bfloat162float(a)) {} \
        FERRY_BOTH_ explicit operator __half() const { return ferry_detail::widen_pair(__x, kind).x; } \
        FERRY_BOTH_ explicit operator float() const { return __half2float(ferry_detail::widen_pair(__x, kind).x); } \
        FERRY_BOTH_ explicit operator __nv_bfloat16() const { return __float2bfloat16((float)*this); } \
        template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>    \
        FERRY_BOTH_ explicit operator T() const { return ferry_detail::small_real_as<T>((float)*this); } \
    };                                                                                             \
    struct stem##x2_##name {                                                                       \
        stem##x2_storage_t __x;                                                                    \
        stem##x2_##name() = default;                                                               \
        template <class Pair, class = decltype(Pair().y)> FERRY_BOTH_ explicit stem##x2_##name(const Pair &a) \
            : __x((stem##x2_storage_t)ferry_detail::narrow_pair(a, kind)) {}                       \
        FERRY_BOTH_ explicit operator __half2() const { return ferry_detail::widen_pair(__x, kind); } \
        FERRY_BOTH_ explicit operator float2() const { return __half22float2(ferry_detail::widen_pair(__x, kind)); } \
    };                                                                                             \
    struct stem##x4_##name {                                                                       \
        stem##x4_storage_t __x;                                                                    \
        stem##x4_##name() = default;                                                               \
        template <class Pair> FERRY_BOTH_ explicit stem##x4_##name(const Pair &low, const Pair &high) \
            : __x((stem##x4_storage_t)(ferry_detail::narrow_pair(low, kind) |                      \
                                       ferry_detail::narrow_pair(high, kind) << 4 * sizeof __x)) {} \
        FERRY_BOTH_ explicit stem##x4_##name(float4 a) : stem##x4_##name(float2{a.x, a.y}, float2{a.z, a.w}) {} \
        FERRY_BOTH_ explicit stem##x4_##name(double4 a) : stem##x4_##name(double2{a.x, a.y}, double2{a.z, a.w}) {} \
        FERRY_BOTH_ explicit operator float4() const {                                             \
            float2 low = __half22float2(ferry_detail::widen_pair(__x, kind)),                      \
                   high = __half22float2(ferry_detail::widen_pair(__x >> 4 * sizeof __x, kind));   \
            return {low.x, low.y, high.x, high.y};                                                 \
        }                                                                                          \
    };
FERRY_SMALL_REALS_(__nv_fp8, e4m3, __NV_E4M3)
FERRY_SMALL_REALS_(__nv_fp8, e5m2, __NV_E5M2)
// clang-format on
#endif

#include "../sycl/detail/restore_macros.h"

#endif
