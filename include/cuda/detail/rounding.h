// Arithmetic and conversions with a rounding direction in their names, and the casts of bits.
#ifndef FERRY_CUDA_DETAIL_ROUNDING_H
#define FERRY_CUDA_DETAIL_ROUNDING_H

#include "base.h"

#define FERRY_IN_DIRECTION_(direction, result, name, operation, parameters, ...) \
    static FERRY_DEVICE_ result name##_##direction parameters {                  \
        return ferry_op_##operation##_(__VA_ARGS__, FERRY_ROUND_##direction##_); \
    }
#define FERRY_ROUNDED_(...)              \
    FERRY_IN_DIRECTION_(rn, __VA_ARGS__) \
    FERRY_IN_DIRECTION_(rz, __VA_ARGS__) \
    FERRY_IN_DIRECTION_(ru, __VA_ARGS__) \
    FERRY_IN_DIRECTION_(rd, __VA_ARGS__)
#define FERRY_ARITHMETIC_(real, code, letter, fma)                             \
    FERRY_ROUNDED_(real, __##letter##add, add_##code, (real x, real y), x, y)  \
    FERRY_ROUNDED_(real, __##letter##sub, add_##code, (real x, real y), x, -y) \
    FERRY_ROUNDED_(real, __##letter##mul, mul_##code, (real x, real y), x, y)  \
    FERRY_ROUNDED_(real, __##letter##div, div_##code, (real x, real y), x, y)  \
    FERRY_ROUNDED_(real, __##letter##rcp, rcp_##code, (real x), x)             \
    FERRY_ROUNDED_(real, __##letter##sqrt, sqrt_##code, (real x), x)           \
    FERRY_ROUNDED_(real, fma, fma_##code, (real x, real y, real z), x, y, z)
#define FERRY_CONVERSIONS_(real, code, integer, name, integer_code)                   \
    FERRY_ROUNDED_(integer, __##real##2##name, code##_to_##integer_code, (real x), x) \
    FERRY_ROUNDED_(real, __##name##2##real, integer_code##_to_##code, (integer x), x)
#define FERRY_FOR_REAL_(real, code, letter, fma)        \
    FERRY_ARITHMETIC_(real, code, letter, fma)          \
    FERRY_CONVERSIONS_(real, code, int, int, s32)       \
    FERRY_CONVERSIONS_(real, code, unsigned, uint, u32) \
    FERRY_CONVERSIONS_(real, code, long long, ll, s64)  \
    FERRY_CONVERSIONS_(real, code, unsigned long long, ull, u64)
#define FERRY_CAST_(to, name, from)        \
    static FERRY_DEVICE_ to name(from x) { \
        return __builtin_bit_cast(to, x);  \
    }

// clang-format off
FERRY_FOR_REAL_(float, f32, f, __fmaf)
FERRY_FOR_REAL_(double, f64, d, __fma)
FERRY_ROUNDED_(float, __fmaf_ieee, fma_f32, (float x, float y, float z), x, y, z)
FERRY_ROUNDED_(float, __double2float, f64_to_f32, (double x), x)

FERRY_CAST_(int, __float_as_int, float)                FERRY_CAST_(float, __int_as_float, int)
FERRY_CAST_(unsigned, __float_as_uint, float)          FERRY_CAST_(float, __uint_as_float, unsigned)
FERRY_CAST_(long long, __double_as_longlong, double)   FERRY_CAST_(double, __longlong_as_double, long long)

static FERRY_DEVICE_ float __frsqrt_rn(float x) { return (float)__drcp_rn(__dsqrt_rn(x)); }
static FERRY_DEVICE_ int __double2hiint(double x) { return (int)(__double_as_longlong(x) >> 32); }
static FERRY_DEVICE_ int __double2loint(double x) { return (int)__double_as_longlong(x); }
// clang-format on

static FERRY_DEVICE_ double __hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, (unsigned long long)high << 32 | (unsigned)low);
}

#undef FERRY_IN_DIRECTION_
#undef FERRY_ROUNDED_
#undef FERRY_ARITHMETIC_
#undef FERRY_CONVERSIONS_
#undef FERRY_FOR_REAL_
#undef FERRY_CAST_

#endif
