// The integer and SIMD intrinsics, against their definitions.
#include "../device/formulas.h"

#include <algorithm>
#include <functional>
#include <limits>

typedef long long wide;

static unsigned word(int index, int which) {
    static const unsigned edges[] = {0,          1,          31,         32,         0x80000000,
                                     0x7fffffff, 0xffffffff, 0x80808080, 0x7f80ff01, 0x80007fff};
    return edge_or(edges, index, which, (unsigned)random_bits());
}

template <class Part, class F> unsigned by_parts(unsigned a, unsigned b, bool sums, F function) {
    unsigned result = 0, bits = 8 * sizeof(Part);
    for (unsigned shift = 0; shift < 32; shift += bits) {
        int part = function((Part)(a >> shift), (Part)(b >> shift));
        result += sums ? part : (part & ((1U << bits) - 1)) << shift;
    }
    return result;
}

template <class Part> int clamp(int value) {
    return std::clamp<int>(value, std::numeric_limits<Part>::min(),
                           std::numeric_limits<Part>::max());
}

static unsigned permute(unsigned a, unsigned b, unsigned selector) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (uint8_t)(((uint64_t)b << 32 | a) >> 8 * (selector >> 4 * i & 7)) << 8 * i;
    return result;
}

static unsigned nth_bit(unsigned mask, int base, int offset) {
    if (offset == 0)
        return mask >> base & 1 ? base : ~0U;
    for (int left = abs(offset); base >= 0 && base < 32; base += offset > 0 ? 1 : -1)
        if (mask >> base & 1 && --left == 0)
            return base;
    return ~0U;
}

static int leading_zeros(uint64_t value, int bits) {
    return value ? leading_zeros(value >> 1, bits - 1) : bits;
}

static uint64_t reversed(uint64_t value, int bits) {
    return bits ? (value & 1) << (bits - 1) | reversed(value >> 1, bits - 1) : 0;
}

#define AB ((uint64_t)b << 32 | a)
#define BC ((uint64_t)c << 32 | b)
#define LOW24(x) ((wide)((int)((x) << 8) >> 8))
// clang-format off
#define SCALARS(X) \
    X(int, __popc(a) + 100 * __popcll(AB), __builtin_popcount(a) + 100 * __builtin_popcountll(AB), 0) \
    X(int, __clz(a) + 100 * __clzll(AB), leading_zeros(a, 32) + 100 * leading_zeros(AB, 64), 0) \
    X(int, __ffs(a) + 100 * __ffsll(AB), __builtin_ffs(a) + 100 * __builtin_ffsll(AB), 0) \
    X(uint64_t, __brev(c) ^ __brevll(AB), reversed(c, 32) ^ reversed(AB, 64), 0) \
    X(unsigned, __byte_perm(a, b, c), permute(a, b, c), 0) \
    X(int, __mulhi(a, b), (wide)(int)a * (int)b >> 32, 0) \
    X(unsigned, __umulhi(a, b), (uint64_t)a * b >> 32, 0) \
    X(wide, __mul64hi(AB, BC), (__int128)(wide)AB * (wide)BC >> 64, 0) \
    X(uint64_t, __umul64hi(AB, BC), (unsigned __int128)AB * BC >> 64, 0) \
    X(int, __mul24(a, b), LOW24(a) * LOW24(b), 0) \
    X(unsigned, __umul24(a, b), (a & 0xffffff) * (b & 0xffffff), 0) \
    X(int, __hadd((int)a, (int)b), ((wide)(int)a + (int)b) >> 1, 0) \
    X(int, __rhadd(a, b), ((wide)(int)a + (int)b + 1) >> 1, 0) \
    X(unsigned, __uhadd(a, b), ((wide)a + b) >> 1, 0) \
    X(unsigned, __urhadd(a, b), ((wide)a + b + 1) >> 1, 0) \
    X(unsigned, __sad(a, b, c), llabs((wide)(int)a - (int)b) + c, 0) \
    X(unsigned, __usad(a, b, c), llabs((wide)a - b) + c, 0) \
    X(unsigned, __funnelshift_l(a, b, c), AB << c % 32 >> 32, 0) \
    X(unsigned, __funnelshift_r(a, b, c), AB >> c % 32, 0) \
    X(unsigned, __funnelshift_lc(a, b, c % 64), AB << std::min(c % 64, 32U) >> 32, 0) \
    X(unsigned, __funnelshift_rc(a, b, c % 64), AB >> std::min(c % 64, 32U), 0) \
    X(unsigned, __fns(a, b % 32, (int)(c % 17) - 8), nth_bit(a, b % 32, (int)(c % 17) - 8), 0) \
    X(unsigned, __dp4a((int)a, (int)b, (int)c), c + by_parts<int8_t>(a, b, true, [](int x, int y) { return x * y; }), 0) \
    X(unsigned, __dp4a(a, b, c), c + by_parts<uint8_t>(a, b, true, [](int x, int y) { return x * y; }), 0) \
    X(unsigned, __dp2a_lo((int)a, (int)b, (int)c), c + (short)a * (int8_t)b + (short)(a >> 16) * (int8_t)(b >> 8), 0) \
    X(unsigned, __dp2a_hi(a, b, c), c + (a & 0xffff) * (b >> 16 & 0xff) + (a >> 16) * (b >> 24), 0) \
    X(unsigned, min((int)a, b) ^ max((int)a, (int)c), std::min(a, b) ^ std::max((int)a, (int)c), 0) \
    X(wide, abs((wide)AB | 1) ^ std::abs((long)BC | 1), llabs((wide)AB | 1) ^ labs((long)BC | 1), 0) \
    X(int, __vimax3_s32_relu(a, b, c), std::max({(int)a, (int)b, (int)c, 0}), 0) \
    X(unsigned, __viaddmin_u32(a, b, c), std::min(a + b, c), 0) \
    X(unsigned, __viaddmax_s16x2(a, b, c), by_parts<short>(by_parts<short>(a, b, false, std::plus<int>()), c, false, [](int x, int y) { return std::max(x, y); }), 0)

#define PARTS(X, call, Part, sums, ...) \
    X(unsigned, call, by_parts<Part>(a, b, sums, [](int x, [[maybe_unused]] int y) { typedef Part P [[maybe_unused]]; return (int)(__VA_ARGS__); }), 0)
#define SIGNED(X, name, operands, sums, ...) \
    PARTS(X, name##2 operands, short, sums, __VA_ARGS__) PARTS(X, name##4 operands, int8_t, sums, __VA_ARGS__)
#define UNSIGNED(X, name, sums, ...) \
    PARTS(X, name##2(a, b), uint16_t, sums, __VA_ARGS__) PARTS(X, name##4(a, b), uint8_t, sums, __VA_ARGS__)
#define BOTH(X, name, suffix, sums, ...) \
    SIGNED(X, name##s##suffix, (a, b), sums, __VA_ARGS__) UNSIGNED(X, name##u##suffix, sums, __VA_ARGS__)
#define ORDER(X, name, sign) BOTH(X, __vcmp##name, , false, -(x sign y)) BOTH(X, __vset##name, , false, x sign y)
#define VECTORS(X) \
    SIGNED(X, __vneg, (a), false, -x)             SIGNED(X, __vnegss, (a), false, clamp<P>(-x)) \
    SIGNED(X, __vabs, (a), false, abs(x))         SIGNED(X, __vabsss, (a), false, clamp<P>(abs(x))) \
    UNSIGNED(X, __vadd, false, x + y)             BOTH(X, __vadd, s, false, clamp<P>(x + y)) \
    UNSIGNED(X, __vsub, false, x - y)             BOTH(X, __vsub, s, false, clamp<P>(x - y)) \
    BOTH(X, __vmin, , false, std::min(x, y))      BOTH(X, __vmax, , false, std::max(x, y)) \
    BOTH(X, __vabsdiff, , false, abs(x - y))      BOTH(X, __vsad, , true, abs(x - y)) \
    UNSIGNED(X, __vhaddu, false, (x + y) / 2)     BOTH(X, __vavg, , false, (x + y + (x + y >= 0)) >> 1) \
    UNSIGNED(X, __vcmpeq, false, -(x == y))       UNSIGNED(X, __vsetne, false, x != y) \
    ORDER(X, lt, <) ORDER(X, le, <=) ORDER(X, gt, >) ORDER(X, ge, >=)
// clang-format on

TEST_FORMULAS(scalars, unsigned, SCALARS, word, 1024)
TEST_FORMULAS(vectors, unsigned, VECTORS, word, 1024)

int main() {
    scalars();
    vectors();
    return failures > 0;
}
