// CUDA's integer intrinsics.
#ifndef FERRY_CUDA_DETAIL_INTEGERS_H
#define FERRY_CUDA_DETAIL_INTEGERS_H

#include "base.h"

#define FERRY_IS_(result, name, parameters, ...)  \
    static FERRY_DEVICE_ result name parameters { \
        return (result)(__VA_ARGS__);             \
    }
#define FERRY_U64_ unsigned long long
#define FERRY_WORD_(vector) __builtin_bit_cast(unsigned, vector)
#define FERRY_DOTS_(type, shorts, bytes, signs)                                             \
    FERRY_IS_(type, __dp4a, (type a, type b, type c), ferry_op_dot4_(a, b, c, signs))       \
    FERRY_IS_(type, __dp2a_lo, (type a, type b, type c), ferry_op_dot2_(a, b, c, signs, 0)) \
    FERRY_IS_(type, __dp2a_hi, (type a, type b, type c), ferry_op_dot2_(a, b, c, signs, 1)) \
    FERRY_IS_(type, __dp4a, (bytes a, bytes b, type c),                                     \
              ferry_op_dot4_(FERRY_WORD_(a), FERRY_WORD_(b), c, signs))                     \
    FERRY_IS_(type, __dp2a_lo, (shorts a, bytes b, type c),                                 \
              ferry_op_dot2_(FERRY_WORD_(a), FERRY_WORD_(b), c, signs, 0))                  \
    FERRY_IS_(type, __dp2a_hi, (shorts a, bytes b, type c),                                 \
              ferry_op_dot2_(FERRY_WORD_(a), FERRY_WORD_(b), c, signs, 1))

FERRY_OPERATION_ __device__ int ferry_op_first_set_(unsigned word) {
    return __builtin_ffs((int)word);
}

FERRY_OPERATION_ __device__ unsigned ferry_op_add_distance_(unsigned a, unsigned b, unsigned sum,
                                                            int is_signed) {
    return sum + ((is_signed ? (int)a < (int)b : a < b) ? b - a : a - b);
}

// clang-format off
FERRY_IS_(int, __popc, (unsigned x), __builtin_popcount(x))
FERRY_IS_(int, __popcll, (FERRY_U64_ x), __builtin_popcountll(x))
FERRY_IS_(int, __clz, (int x), __builtin_clzg((unsigned)x, 32))
FERRY_IS_(int, __clzll, (long long x), __builtin_clzg((FERRY_U64_)x, 64))
FERRY_IS_(int, __ffs, (int x), ferry_op_first_set_(x))
FERRY_IS_(int, __ffsll, (long long x), __builtin_ffsll(x))
FERRY_IS_(unsigned, __brev, (unsigned x), __builtin_bitreverse32(x))
FERRY_IS_(FERRY_U64_, __brevll, (FERRY_U64_ x), __builtin_bitreverse64(x))
FERRY_IS_(unsigned, __byte_perm, (unsigned x, unsigned y, unsigned s), ferry_op_permute_(x, y, s & 0x7777))

FERRY_IS_(int, __mulhi, (int x, int y), (long long)x * y >> 32)
FERRY_IS_(unsigned, __umulhi, (unsigned x, unsigned y), (FERRY_U64_)x * y >> 32)
FERRY_IS_(long long, __mul64hi, (long long x, long long y), (__int128)x * y >> 64)
FERRY_IS_(FERRY_U64_, __umul64hi, (FERRY_U64_ x, FERRY_U64_ y), (unsigned __int128)x * y >> 64)
FERRY_IS_(int, __mul24, (int x, int y), (unsigned)((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8))
FERRY_IS_(unsigned, __umul24, (unsigned x, unsigned y), (x & 0xffffff) * (y & 0xffffff))

FERRY_IS_(int, __hadd, (int x, int y), (x & y) + ((x ^ y) >> 1))
FERRY_IS_(int, __rhadd, (int x, int y), (x | y) - ((x ^ y) >> 1))
FERRY_IS_(unsigned, __uhadd, (unsigned x, unsigned y), (x & y) + ((x ^ y) >> 1))
FERRY_IS_(unsigned, __urhadd, (unsigned x, unsigned y), (x | y) - ((x ^ y) >> 1))
FERRY_IS_(unsigned, __sad, (int x, int y, unsigned z), ferry_op_add_distance_(x, y, z, true))
FERRY_IS_(unsigned, __usad, (unsigned x, unsigned y, unsigned z), ferry_op_add_distance_(x, y, z, false))

FERRY_IS_(unsigned, __funnelshift_l, (unsigned low, unsigned high, unsigned n), __builtin_elementwise_fshl(high, low, n))
FERRY_IS_(unsigned, __funnelshift_r, (unsigned low, unsigned high, unsigned n), __builtin_elementwise_fshr(high, low, n))
FERRY_IS_(unsigned, __funnelshift_lc, (unsigned low, unsigned high, unsigned n), n < 32 ? __funnelshift_l(low, high, n) : low)
FERRY_IS_(unsigned, __funnelshift_rc, (unsigned low, unsigned high, unsigned n), n < 32 ? __funnelshift_r(low, high, n) : high)

FERRY_DOTS_(int, short2, char4, 3)
FERRY_DOTS_(unsigned, ushort2, uchar4, 0)
// clang-format on

#undef FERRY_IS_
#undef FERRY_U64_
#undef FERRY_WORD_
#undef FERRY_DOTS_

namespace ferry_detail {

// Returns the position of the set bit that has `rank` others below it, which must exist.
FERRY_DEVICE_ unsigned select_bit(unsigned bits, unsigned rank) {
    unsigned position = 0;
    for (unsigned step = 16; step > 0; step /= 2)
        position += (unsigned)__popc(bits & ((1U << (position + step)) - 1)) <= rank ? step : 0;
    return position;
}

} // namespace ferry_detail

// Finds the set bit number `offset` from `base` on, upwards or downwards.
FERRY_YIELDING_ FERRY_DEVICE_ unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? base : ~0U;
    unsigned bits = offset > 0 ? mask >> base : __brev(mask) >> (31 - base);
    unsigned rank = offset > 0 ? offset - 1 : ~offset;
    if (rank >= (unsigned)__popc(bits))
        return ~0U;
    unsigned distance = ferry_detail::select_bit(bits, rank);
    return offset > 0 ? base + distance : base - distance;
}

#endif
