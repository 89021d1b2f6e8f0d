// The arithmetic of the two 16-bit formats, on their bits. A pair has its first value in the low
// half of a word.
#ifndef FERRY_CUDA_DETAIL_NARROW_FORMATS_H
#define FERRY_CUDA_DETAIL_NARROW_FORMATS_H

#include "base.h"

#include <type_traits>

#ifdef __CUDACC__
#include "../device_functions.h"
#endif

#ifdef __clang__
#define FERRY_UNFUSED_ _Pragma("clang fp contract(off)")
#else
#define FERRY_UNFUSED_
#endif

namespace ferry_detail {

typedef unsigned short bits16;

// Rounding to odd keeps what a second rounding, to at least two bits fewer, needs to be right.
// `error` has the sign of what the nearest float lacks.
template <class T> FERRY_BOTH_ float round_to_odd(float nearest, T error) {
    unsigned bits = bits_as<unsigned>(nearest);
    bool is_too_large = bits >> 31 ? error > 0 : error < 0;
    return error > 0 || error < 0 ? bits_as<float>((bits - is_too_large) | 1) : nearest;
}

FERRY_BOTH_ float odd_float(float value) {
    return value;
}

FERRY_BOTH_ float odd_float(double value) {
    return round_to_odd((float)value, value - (float)value);
}

template <class Integer> FERRY_BOTH_ float odd_float(Integer value) {
    unsigned long long size = value < 0 ? 0 - (unsigned long long)value : value;
    unsigned long long lost = size >> 24 ? ~0ULL >> (24 + __builtin_clzll(size)) : 0;
    float kept = (float)((size | ((size & lost) + lost)) & ~lost);
    return sizeof value <= 2 ? (float)value : value < 0 ? -kept : kept;
}

FERRY_BOTH_ float bfloat_at(unsigned pair, int index) {
    return bits_as<float>(index ? pair & 0xffff0000 : pair << 16);
}

FERRY_BOTH_ float odd_fma(float a, float b, float c) {
    FERRY_UNFUSED_
    float nearest = __builtin_fmaf(a, b, c), product = a * b, part = nearest - product;
    return round_to_odd(nearest, (product - (nearest - part)) + (c - part));
}

} // namespace ferry_detail

FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_bfloat_of_(float x) {
    unsigned bits = ferry_detail::bits_as<unsigned>(x);
    return bits << 1 > 0xff000000 ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_bfloats_of_(float low, float high) {
    return ferry_op_bfloat_of_(low) | ferry_op_bfloat_of_(high) << 16;
}

// A float has over twice the digits, so a sum or a product that is rounded twice is still right.
// The last operand tells a target's own version what it may leave out.
#define FERRY_BFLOATS_(name, parameters, formula)                                        \
    FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_bfloat_##name##_ parameters { \
        return ferry_op_bfloats_of_(formula(0), formula(1));                             \
    }
#define FERRY_AT_(pair, index) ferry_detail::bfloat_at(pair, index)
#define FERRY_SUM_(i) FERRY_AT_(a, i) + FERRY_AT_(b, i)
#define FERRY_PRODUCT_(i) FERRY_AT_(a, i) * FERRY_AT_(b, i)
#define FERRY_FUSED_(i) ferry_detail::odd_fma(FERRY_AT_(a, i), FERRY_AT_(b, i), FERRY_AT_(c, i))
#define FERRY_LEAST_(i) __builtin_fminf(FERRY_AT_(a, i), FERRY_AT_(b, i))
#define FERRY_MOST_(i) __builtin_fmaxf(FERRY_AT_(a, i), FERRY_AT_(b, i))
// clang-format off
FERRY_BFLOATS_(add, (unsigned a, unsigned b, int), FERRY_SUM_)
FERRY_BFLOATS_(multiply, (unsigned a, unsigned b, int), FERRY_PRODUCT_)
FERRY_BFLOATS_(fma, (unsigned a, unsigned b, unsigned c, int), FERRY_FUSED_)
FERRY_BFLOATS_(least, (unsigned a, unsigned b, int), FERRY_LEAST_)
FERRY_BFLOATS_(most, (unsigned a, unsigned b, int), FERRY_MOST_)
// clang-format on
#undef FERRY_BFLOATS_
#undef FERRY_AT_
#undef FERRY_SUM_
#undef FERRY_PRODUCT_
#undef FERRY_FUSED_
#undef FERRY_LEAST_
#undef FERRY_MOST_

namespace ferry_detail {

// The arithmetic of both formats takes a `bits16` for one value, or an `unsigned` for two.

// clang-format off
struct bfloat_format {
    static constexpr bits16 infinity = 0x7f80, one = 0x3f80;

    static FERRY_BOTH_ float widen(bits16 a) { return bfloat_at(a, 0); }
    static FERRY_BOTH_ float comparable(bits16 a) { return widen(a); }
    template <class T> static FERRY_BOTH_ bits16 nearest(T x) { return (bits16)ferry_op_bfloat_of_(odd_float(x)); }
    static FERRY_BOTH_ unsigned nearest(float x, float y) { return ferry_op_bfloats_of_(x, y); }

    template <class B> static FERRY_BOTH_ int form(B) { return sizeof(B) == 2 ? FERRY_LOW_HALF_ONLY_ : 0; }
    template <class B> static FERRY_BOTH_ B negate(B a) { return (B)(a ^ 0x80008000); }
    template <class B> static FERRY_BOTH_ B add(B a, B b) { return (B)ferry_op_bfloat_add_(a, b, form(a) | FERRY_MAY_FUSE_); }
    template <class B> static FERRY_BOTH_ B sub(B a, B b) { return fma(b, (B)0xbf80bf80, a); }
    template <class B> static FERRY_BOTH_ B mul(B a, B b) { return (B)ferry_op_bfloat_multiply_(a, b, form(a) | FERRY_MAY_FUSE_); }
    template <class B> static FERRY_BOTH_ B add_rn(B a, B b) { return (B)ferry_op_bfloat_add_(a, b, form(a)); }
    template <class B> static FERRY_BOTH_ B sub_rn(B a, B b) { return sub(a, b); }
    template <class B> static FERRY_BOTH_ B mul_rn(B a, B b) { return (B)ferry_op_bfloat_multiply_(a, b, form(a)); }
    template <class B> static FERRY_BOTH_ B fma(B a, B b, B c) { return (B)ferry_op_bfloat_fma_(a, b, c, form(a)); }
    template <class B> static FERRY_BOTH_ B least(B a, B b) { return (B)ferry_op_bfloat_least_(a, b, form(a)); }
    template <class B> static FERRY_BOTH_ B most(B a, B b) { return (B)ferry_op_bfloat_most_(a, b, form(a)); }
};

struct half_format {
    static constexpr bits16 infinity = 0x7c00, one = 0x3c00;

    typedef _Float16 pair __attribute__((vector_size(4)));
    static FERRY_BOTH_ _Float16 of(bits16 a) { return bits_as<_Float16>(a); }
    static FERRY_BOTH_ pair of(unsigned a) { return bits_as<pair>(a); }
    static FERRY_BOTH_ bits16 bits(_Float16 a) { return bits_as<bits16>(a); }
    static FERRY_BOTH_ unsigned bits(pair a) { return bits_as<unsigned>(a); }

    static FERRY_BOTH_ float widen(bits16 a) { return (float)of(a); }
    static FERRY_BOTH_ _Float16 comparable(bits16 a) { return of(a); }
    static FERRY_BOTH_ bits16 nearest(double x) { return bits((_Float16)odd_float(x)); }
    template <class T> static FERRY_BOTH_ bits16 nearest(T x) { return bits((_Float16)(float)x); }

    template <class B> static FERRY_BOTH_ B negate(B a) { return bits(-of(a)); }
    template <class B> static FERRY_BOTH_ B add(B a, B b) { return bits(of(a) + of(b)); }
    template <class B> static FERRY_BOTH_ B sub(B a, B b) { return bits(of(a) - of(b)); }
    template <class B> static FERRY_BOTH_ B mul(B a, B b) { return bits(of(a) * of(b)); }
    template <class B> static FERRY_BOTH_ B add_rn(B a, B b) { FERRY_UNFUSED_ return bits(of(a) + of(b)); }
    template <class B> static FERRY_BOTH_ B sub_rn(B a, B b) { FERRY_UNFUSED_ return bits(of(a) - of(b)); }
    template <class B> static FERRY_BOTH_ B mul_rn(B a, B b) { FERRY_UNFUSED_ return bits(of(a) * of(b)); }

#ifdef __CUDA_ARCH__
    typedef float floats __attribute__((vector_size(8)));
    static FERRY_BOTH_ unsigned nearest(float x, float y) { return bits(__builtin_convertvector((floats){x, y}, pair)); }
    template <class B> static FERRY_BOTH_ B least(B a, B b) { return bits(__builtin_elementwise_minimumnum(of(a), of(b))); }
    template <class B> static FERRY_BOTH_ B most(B a, B b) { return bits(__builtin_elementwise_maximumnum(of(a), of(b))); }
#else
    static FERRY_BOTH_ unsigned nearest(float x, float y) { return nearest(x) | (unsigned)nearest(y) << 16; }
    static FERRY_BOTH_ float high(unsigned a) { return widen((bits16)(a >> 16)); }
    template <class B> static FERRY_BOTH_ B least(B a, B b) { return (B)nearest(__builtin_fminf(widen((bits16)a), widen((bits16)b)), __builtin_fminf(high(a), high(b))); }
    template <class B> static FERRY_BOTH_ B most(B a, B b) { return (B)nearest(__builtin_fmaxf(widen((bits16)a), widen((bits16)b)), __builtin_fmaxf(high(a), high(b))); }
#endif
#ifdef __CUDACC__
    template <class B> static FERRY_DEVICE_ B fma(B a, B b, B c) { return bits(__builtin_elementwise_fma(of(a), of(b), of(c))); }
#endif
};
// clang-format on

// `direction` is 0 toward zero, and otherwise the sign of the infinity.
template <class Format, class T> FERRY_BOTH_ bits16 round_toward(T value, int direction) {
    float wide = odd_float(value);
    bits16 nearest = Format::nearest(wide);
    float size = __builtin_fabsf(Format::widen(nearest)), wanted = __builtin_fabsf(wide);
    bool rounds_out = direction == (nearest >> 15 ? -1 : 1);
    return (bits16)(rounds_out ? nearest + (size < wanted) : nearest - (size > wanted));
}

// Truncates and saturates, as the device's conversions do.
template <class Integer> FERRY_BOTH_ Integer to_integer(float value) {
    const Integer top = (Integer)(1ULL << (8 * sizeof(Integer) - 1)), least = top < 0 ? top : 0;
    if (value != value)
        return sizeof(Integer) == 8 ? top : 0;
    return value >= (float)(Integer)~least ? (Integer)~least
           : value <= (float)least         ? least
                                           : (Integer)value;
}

} // namespace ferry_detail

#ifdef __CUDACC__
#define FERRY_ADD_TO_PAIR_(name, format)                                               \
    FERRY_OPERATION_ __device__ unsigned name(unsigned *address, unsigned pair) {      \
        unsigned old = ferry_atomic_load(address, FERRY_RELAXED, FERRY_SCOPE_DEVICE);  \
        while (!ferry_atomic_compare_exchange(address, &old,                           \
                                              ferry_detail::format::add_rn(old, pair), \
                                              FERRY_RELAXED, FERRY_SCOPE_DEVICE))      \
            ;                                                                          \
        return old;                                                                    \
    }
FERRY_ADD_TO_PAIR_(ferry_op_add_to_halves_, half_format)
FERRY_ADD_TO_PAIR_(ferry_op_add_to_bfloats_, bfloat_format)
#undef FERRY_ADD_TO_PAIR_

FERRY_OPERATION_ __device__ unsigned ferry_op_add_to_bfloat_(unsigned short *address,
                                                             unsigned value) {
    unsigned short old = ferry_atomic_load(address, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    while (!ferry_atomic_compare_exchange(
        address, &old, ferry_detail::bfloat_format::add_rn(old, (unsigned short)value),
        FERRY_RELAXED, FERRY_SCOPE_DEVICE))
        ;
    return old;
}

namespace ferry_detail {

// clang-format off
FERRY_DEVICE_ unsigned add_atomically(half_format, unsigned *p, unsigned a) { return ferry_op_add_to_halves_(p, a); }
FERRY_DEVICE_ unsigned add_atomically(bfloat_format, unsigned *p, unsigned a) { return ferry_op_add_to_bfloats_(p, a); }
FERRY_DEVICE_ bits16 add_atomically(bfloat_format, bits16 *p, bits16 a) { return (bits16)ferry_op_add_to_bfloat_(p, a); }
// clang-format on

FERRY_DEVICE_ bits16 add_atomically(half_format, bits16 *p, bits16 a) {
    return half_format::bits(
        ferry_atomic_add((_Float16 *)p, half_format::of(a), FERRY_RELAXED, FERRY_SCOPE_DEVICE));
}

} // namespace ferry_detail
#endif

#endif
