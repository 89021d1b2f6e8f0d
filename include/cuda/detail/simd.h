// CUDA's intrinsics for two 16-bit or four 8-bit integers in a word, and those of three operands.
#ifndef FERRY_CUDA_DETAIL_SIMD_H
#define FERRY_CUDA_DETAIL_SIMD_H

#include "base.h"

#include <type_traits>

// Fills each part of 8 or 16 bits with its top bit.
FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_spread_signs_(unsigned word, unsigned bits) {
    unsigned full = (1U << bits) - 1;
    return (word >> (bits - 1) & ~0U / full) * full;
}

namespace ferry_detail {

// These work on all parts of a word at once. A comparison sets the top bit of each part for which
// it holds. Flipping the top bits, with `sign`, orders signed parts as unsigned ones.
template <int Count, bool IsSigned = false> struct parts {
    typedef unsigned word;
    static constexpr word bits = 32 / Count, full = (1U << bits) - 1, ones = ~0U / full,
                          tops = ones << (bits - 1), sign = IsSigned ? tops : 0;

    // clang-format off
    static FERRY_BOTH_ word as_ones(word holds) { return (holds & tops) >> (bits - 1); }
    static FERRY_BOTH_ word as_mask(word holds) { return ferry_op_spread_signs_(holds, bits); }
    static FERRY_BOTH_ word select(word holds, word a, word b) { return b ^ ((a ^ b) & as_mask(holds)); }
    static FERRY_BOTH_ word half_of_difference(word a, word b) { return ((a ^ b) & ~ones) >> 1; }

    static FERRY_BOTH_ word add(word a, word b) { return ((a & ~tops) + (b & ~tops)) ^ ((a ^ b) & tops); }
    static FERRY_BOTH_ word sub(word a, word b) { return ((a | tops) - (b & ~tops)) ^ (~(a ^ b) & tops); }
    static FERRY_BOTH_ word hadd(word a, word b) { return (a & b) + half_of_difference(a, b); }

    static FERRY_BOTH_ word ne(word a, word b) { return (((a ^ b) & ~tops) + ~tops) | (a ^ b); }
    static FERRY_BOTH_ word eq(word a, word b) { return ~ne(a, b); }
    static FERRY_BOTH_ word gt(word a, word b) { return hadd(a ^ sign, ~b ^ sign); }
    static FERRY_BOTH_ word lt(word a, word b) { return gt(b, a); }
    static FERRY_BOTH_ word le(word a, word b) { return ~gt(a, b); }
    static FERRY_BOTH_ word ge(word a, word b) { return ~gt(b, a); }

    // Some GPUs compare pairs in one instruction.
    typedef typename std::conditional<IsSigned, short, unsigned short>::type pair __attribute__((ext_vector_type(2)));
    static FERRY_BOTH_ word least(word a, word b) { return Count == 4 ? select(gt(a, b), b, a) : bits_as<word>(__builtin_elementwise_min(bits_as<pair>(a), bits_as<pair>(b))); }
    static FERRY_BOTH_ word most(word a, word b) { return Count == 4 ? select(gt(a, b), a, b) : bits_as<word>(__builtin_elementwise_max(bits_as<pair>(a), bits_as<pair>(b))); }
    static FERRY_BOTH_ word distance(word a, word b) { return sub(most(a, b), least(a, b)); }
    static FERRY_BOTH_ word limit_of(word a) { return ~tops + as_ones(a); }
    // clang-format on

    static FERRY_BOTH_ word add_saturated(word a, word b) {
        word sum = add(a, b);
        return IsSigned ? select(~(a ^ b) & (a ^ sum), limit_of(a), sum)
                        : sum | as_mask(hadd(a, b));
    }

    static FERRY_BOTH_ word sub_saturated(word a, word b) {
        word rest = sub(a, b);
        return IsSigned ? select((a ^ b) & (a ^ rest), limit_of(a), rest)
                        : rest & as_mask(gt(a, b));
    }

    // A tie is rounded away from zero.
    static FERRY_BOTH_ word average(word a, word b) {
        word low = hadd(a ^ sign, b ^ sign) ^ sign;
        return add(low, (a ^ b) & as_ones(~(low & sign)));
    }

    static FERRY_BOTH_ word total(word a) {
        word pairs = Count == 2 ? a : (a & 0xff00ff) + (a >> 8 & 0xff00ff);
        return (pairs & 0xffff) + (pairs >> 16);
    }
};

} // namespace ferry_detail

FERRY_OPERATION_ __device__ unsigned ferry_op_byte_distances_(unsigned a, unsigned b) {
    return ferry_detail::parts<4>::distance(a, b);
}

// Being templates with `P` for a parameter, the functions cost nothing until they are used.
#define FERRY_SIMD_(name, count, is_signed, parameters, ...)   \
    template <class P = ferry_detail::parts<count, is_signed>> \
    FERRY_DEVICE_ unsigned __v##name##count parameters {       \
        return __VA_ARGS__;                                    \
    }
#define FERRY_UNARY_(name, ...)                           \
    FERRY_SIMD_(name, 2, true, (unsigned a), __VA_ARGS__) \
    FERRY_SIMD_(name, 4, true, (unsigned a), __VA_ARGS__)
#define FERRY_BINARY_(name, is_signed, ...)                                \
    FERRY_SIMD_(name, 2, is_signed, (unsigned a, unsigned b), __VA_ARGS__) \
    FERRY_SIMD_(name, 4, is_signed, (unsigned a, unsigned b), __VA_ARGS__)
#define FERRY_SIGNS_(name, suffix, ...)               \
    FERRY_BINARY_(name##s##suffix, true, __VA_ARGS__) \
    FERRY_BINARY_(name##u##suffix, false, __VA_ARGS__)
#define FERRY_ORDER_(test)                               \
    FERRY_SIGNS_(cmp##test, , P::as_mask(P::test(a, b))) \
    FERRY_SIGNS_(set##test, , P::as_ones(P::test(a, b)))
#define FERRY_EQUALITY_(test)                                  \
    FERRY_BINARY_(cmp##test, false, P::as_mask(P::test(a, b))) \
    FERRY_BINARY_(set##test, false, P::as_ones(P::test(a, b)))
#define FERRY_DISTANCE_ \
    (P::bits == 8 ? ferry_op_byte_distances_(a ^ P::sign, b ^ P::sign) : P::distance(a, b))

// clang-format off
FERRY_UNARY_(neg, P::sub(0, a))            FERRY_UNARY_(negss, P::sub_saturated(0, a))
FERRY_UNARY_(abs, P::distance(a, 0))       FERRY_UNARY_(absss, P::select(a, P::sub_saturated(0, a), a))
FERRY_BINARY_(add, false, P::add(a, b))    FERRY_SIGNS_(add, s, P::add_saturated(a, b))
FERRY_BINARY_(sub, false, P::sub(a, b))    FERRY_SIGNS_(sub, s, P::sub_saturated(a, b))
FERRY_SIGNS_(min, , P::least(a, b))        FERRY_SIGNS_(max, , P::most(a, b))
FERRY_SIGNS_(avg, , P::average(a, b))      FERRY_BINARY_(haddu, false, P::hadd(a, b))
FERRY_SIGNS_(absdiff, , FERRY_DISTANCE_)   FERRY_SIGNS_(sad, , P::total(FERRY_DISTANCE_))
FERRY_ORDER_(lt) FERRY_ORDER_(le) FERRY_ORDER_(gt) FERRY_ORDER_(ge)
FERRY_EQUALITY_(eq) FERRY_EQUALITY_(ne)

#undef FERRY_SIMD_
#undef FERRY_UNARY_
#undef FERRY_BINARY_
#undef FERRY_SIGNS_
#undef FERRY_ORDER_
#undef FERRY_EQUALITY_
#undef FERRY_DISTANCE_

// The functions for dynamic programming. `V` is the word's type, or a vector of its two halves.
#define FERRY_V_(word) __builtin_bit_cast(V, word)
#define FERRY_DYNAMIC_(name, type, vector, parameters, ...)                  \
    template <class V = vector> FERRY_BOTH_ type __vi##name parameters {    \
        return __builtin_bit_cast(type, (V)__VA_ARGS__);                    \
    }
#define FERRY_THREE_(extreme, code, relu, finish, type, vector)                                \
    FERRY_DYNAMIC_(extreme##3_##code##relu, type, vector, (type a, type b, type c),            \
        finish(__builtin_elementwise_##extreme(                                                \
            __builtin_elementwise_##extreme(FERRY_V_(a), FERRY_V_(b)), FERRY_V_(c))))          \
    FERRY_DYNAMIC_(add##extreme##_##code##relu, type, vector, (type a, type b, type c),        \
        finish(__builtin_elementwise_##extreme(                                                \
            FERRY_V_(__is_integral(V) ? (unsigned)a + b        \
                                                 : ferry_detail::parts<2>::add(a, b)), FERRY_V_(c))))
#define FERRY_RELU_(value) __builtin_elementwise_max(value, V{})
#define FERRY_EXTREME_(extreme, width, type, signed_vector, unsigned_vector)                   \
    FERRY_THREE_(extreme, u##width, , , unsigned, unsigned_vector)                             \
    FERRY_THREE_(extreme, s##width, , , type, signed_vector)                                   \
    FERRY_THREE_(extreme, s##width, _relu, FERRY_RELU_, type, signed_vector)                   \
    FERRY_DYNAMIC_(extreme##_s##width##_relu, type, signed_vector, (type a, type b),           \
                   FERRY_RELU_(__builtin_elementwise_##extreme(FERRY_V_(a), FERRY_V_(b))))
#define FERRY_HALVES_(type) type __attribute__((ext_vector_type(2)))
FERRY_EXTREME_(min, 32, int, int, unsigned)
FERRY_EXTREME_(max, 32, int, int, unsigned)
FERRY_EXTREME_(min, 16x2, unsigned, FERRY_HALVES_(short), FERRY_HALVES_(unsigned short))
FERRY_EXTREME_(max, 16x2, unsigned, FERRY_HALVES_(short), FERRY_HALVES_(unsigned short))
// clang-format on

#undef FERRY_V_
#undef FERRY_DYNAMIC_
#undef FERRY_THREE_
#undef FERRY_RELU_
#undef FERRY_EXTREME_
#undef FERRY_HALVES_

#endif
