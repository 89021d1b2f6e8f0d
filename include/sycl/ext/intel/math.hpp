// The common functions of Intel's device maths library, which its migration tool writes for CUDA's
// intrinsics. Those with a rounding direction in their names work only in kernels.
#ifndef FERRY_SYCL_INTEL_MATH_HPP
#define FERRY_SYCL_INTEL_MATH_HPP

#include <sycl/detail/hide_macros.h>

#include <cuda/detail/library.h>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/math.hpp>

namespace sycl::detail {

// Applies the function to each pair of the 8-bit or 16-bit parts of two words.
template <class Part, class Function> unsigned map_parts(unsigned a, unsigned b, Function compute) {
    unsigned result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(Part))
        result |= unsigned{static_cast<std::make_unsigned_t<Part>>(
                      compute(static_cast<Part>(a >> shift), static_cast<Part>(b >> shift)))}
                  << shift;
    return result;
}

template <class Part> int saturated(int value) {
    return sycl::clamp(value, int{std::numeric_limits<Part>::min()},
                       int{std::numeric_limits<Part>::max()});
}

} // namespace sycl::detail

namespace sycl::ext::intel::math {

using sycl::ceil, sycl::copysign, sycl::exp10, sycl::floor, sycl::rint, sycl::rsqrt, sycl::sqrt,
    sycl::trunc;

template <class T> T inv(T x) {
    return T(1) / x;
}
template <class T> T rcbrt(T x) {
    return math::inv(sycl::cbrt(x));
}
template <class T> T saturate(T x) {
    return x > 0 ? sycl::fmin(x, T(1)) : T(0);
}

template <class = void> int double2hiint(double x) {
    return static_cast<int>(__builtin_bit_cast(std::uint64_t, x) >> 32);
}
template <class = void> int double2loint(double x) {
    return static_cast<int>(__builtin_bit_cast(std::uint64_t, x));
}
template <class = void> double hiloint2double(int high, int low) {
    return __builtin_bit_cast(double, static_cast<std::uint64_t>(high) << 32 |
                                          static_cast<std::uint32_t>(low));
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declarations
#define FERRY_IN_DIRECTION_(direction, result, name, operation, parameters, ...) \
    template <class = void> result name##_##direction parameters {               \
        return ferry_op_##operation##_(__VA_ARGS__, FERRY_ROUND_##direction##_); \
    }
#define FERRY_DIRECTED_(...)             \
    FERRY_IN_DIRECTION_(rn, __VA_ARGS__) \
    FERRY_IN_DIRECTION_(rz, __VA_ARGS__) \
    FERRY_IN_DIRECTION_(ru, __VA_ARGS__) FERRY_IN_DIRECTION_(rd, __VA_ARGS__)
#define FERRY_INTEGER_(real, code, integer, name, integer_code)                    \
    FERRY_DIRECTED_(integer, real##2##name, code##_to_##integer_code, (real x), x) \
    FERRY_DIRECTED_(real, name##2##real, integer_code##_to_##code, (integer x), x)
#define FERRY_REAL_(real, code, letter, fused)                                  \
    FERRY_DIRECTED_(real, letter##add, add_##code, (real a, real b), a, b)      \
    FERRY_DIRECTED_(real, letter##sub, add_##code, (real a, real b), a, -b)     \
    FERRY_DIRECTED_(real, letter##mul, mul_##code, (real a, real b), a, b)      \
    FERRY_DIRECTED_(real, letter##div, div_##code, (real a, real b), a, b)      \
    FERRY_DIRECTED_(real, letter##rcp, rcp_##code, (real a), a)                 \
    FERRY_DIRECTED_(real, letter##sqrt, sqrt_##code, (real a), a)               \
    FERRY_DIRECTED_(real, fused, fma_##code, (real a, real b, real c), a, b, c) \
    FERRY_INTEGER_(real, code, int, int, s32)                                   \
    FERRY_INTEGER_(real, code, unsigned, uint, u32)                             \
    FERRY_INTEGER_(real, code, long long, ll, s64)                              \
    FERRY_INTEGER_(real, code, unsigned long long, ull, u64)
#define FERRY_CONVERT_(to, name, from)        \
    template <class = void> to name(from x) { \
        return x;                             \
    }
#define FERRY_BITS_(real, real_name, integer, integer_name)                 \
    template <class = void> integer real_name##_as_##integer_name(real x) { \
        return __builtin_bit_cast(integer, x);                              \
    }                                                                       \
    template <class = void> real integer_name##_as_##real_name(integer x) { \
        return __builtin_bit_cast(real, x);                                 \
    }
#define FERRY_PARTS_OF_(name, part, ...)                              \
    template <class = void> unsigned name(unsigned x, unsigned y) {   \
        return sycl::detail::map_parts<part>(x, y, [](int a, int b) { \
            using Part [[maybe_unused]] = part;                       \
            return __VA_ARGS__;                                       \
        });                                                           \
    }
#define FERRY_UNSIGNED_(name, ...)                       \
    FERRY_PARTS_OF_(name##2, std::uint16_t, __VA_ARGS__) \
    FERRY_PARTS_OF_(name##4, std::uint8_t, __VA_ARGS__)
#define FERRY_EITHER_(with_sign, without, ...)               \
    FERRY_PARTS_OF_(with_sign##2, std::int16_t, __VA_ARGS__) \
    FERRY_PARTS_OF_(with_sign##4, std::int8_t, __VA_ARGS__) FERRY_UNSIGNED_(without, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
FERRY_REAL_(float, f32, f, fmaf)
FERRY_REAL_(double, f64, d, fma)
FERRY_DIRECTED_(float, double2float, f64_to_f32, (double x), x)

FERRY_CONVERT_(half, float2half_rn, float)                 FERRY_CONVERT_(float, half2float, half)
FERRY_CONVERT_(half, double2half, double)                  FERRY_CONVERT_(float, bfloat162float, oneapi::bfloat16)
FERRY_CONVERT_(oneapi::bfloat16, float2bfloat16, float)    FERRY_CONVERT_(oneapi::bfloat16, float2bfloat16_rn, float)

FERRY_BITS_(float, float, int, int)                        FERRY_BITS_(float, float, unsigned, uint)
FERRY_BITS_(half, half, short, short)                      FERRY_BITS_(half, half, unsigned short, ushort)
FERRY_BITS_(oneapi::bfloat16, bfloat16, short, short)      FERRY_BITS_(oneapi::bfloat16, bfloat16, unsigned short, ushort)
FERRY_BITS_(double, double, long long, longlong)

FERRY_UNSIGNED_(vadd, a + b)                               FERRY_UNSIGNED_(vsub, a - b)
FERRY_UNSIGNED_(vcmpeq, -(a == b))                         FERRY_UNSIGNED_(vcmpne, -(a != b))
FERRY_EITHER_(vcmpgts, vcmpgtu, -(a > b))                  FERRY_EITHER_(vcmpges, vcmpgeu, -(a >= b))
FERRY_EITHER_(vcmplts, vcmpltu, -(a < b))                  FERRY_EITHER_(vcmples, vcmpleu, -(a <= b))
FERRY_EITHER_(vmaxs, vmaxu, a > b ? a : b)                 FERRY_EITHER_(vmins, vminu, a < b ? a : b)
FERRY_EITHER_(vabsdiffs, vabsdiffu, a > b ? a - b : b - a)
FERRY_EITHER_(vaddss, vaddus, sycl::detail::saturated<Part>(a + b))
FERRY_EITHER_(vsubss, vsubus, sycl::detail::saturated<Part>(a - b))
// clang-format on

#undef FERRY_IN_DIRECTION_
#undef FERRY_DIRECTED_
#undef FERRY_INTEGER_
#undef FERRY_REAL_
#undef FERRY_CONVERT_
#undef FERRY_BITS_
#undef FERRY_PARTS_OF_
#undef FERRY_UNSIGNED_
#undef FERRY_EITHER_

} // namespace sycl::ext::intel::math

#include <sycl/detail/restore_macros.h>

#endif
