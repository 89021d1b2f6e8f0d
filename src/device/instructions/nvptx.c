// Defines the operations for which NVIDIA has instructions. These take the place of the portable
// definitions in the device library and in CUDA's headers.
#include "device/common/primitives.h"

#include <cuda/detail/library.h>

#define INTRINSIC(name) __asm__("llvm.nvvm." name)

extern const uint32_t __ferry_capability;

// All the kernel's code has the fast level of maths.
extern const bool __ferry_flushes;

unsigned ferry_op_ptx_capability_(void) {
    return __ferry_capability;
}

// Warps

unsigned ferry_warp_active_(void) {
    return __nvvm_activemask();
}

unsigned ferry_warp_ballot_(unsigned members, int predicate) {
    return __nvvm_vote_ballot_sync(members, predicate);
}

int ferry_warp_vote_(unsigned members, int predicate, int how) {
    return how == FERRY_VOTE_ALL_   ? __nvvm_vote_all_sync(members, predicate)
           : how == FERRY_VOTE_ANY_ ? __nvvm_vote_any_sync(members, predicate)
                                    : __nvvm_vote_uni_sync(members, predicate);
}

unsigned ferry_warp_shuffle_(unsigned members, unsigned value, int how, unsigned operand,
                             unsigned bounds) {
    int a = (int)value, b = (int)operand, c = (int)bounds;
    return (unsigned)(how == FERRY_FROM_BELOW_     ? __nvvm_shfl_sync_up_i32(members, a, b, c)
                      : how == FERRY_FROM_ABOVE_   ? __nvvm_shfl_sync_down_i32(members, a, b, c)
                      : how == FERRY_FROM_FLIPPED_ ? __nvvm_shfl_sync_bfly_i32(members, a, b, c)
                                                   : __nvvm_shfl_sync_idx_i32(members, a, b, c));
}

unsigned ferry_warp_match_32_(unsigned members, unsigned value) {
    return __nvvm_match_any_sync_i32(members, value);
}

unsigned ferry_warp_match_64_(unsigned members, unsigned long long value) {
    return __nvvm_match_any_sync_i64(members, (int64_t)value);
}

int ferry_op_barrier_count_(int predicate) {
    return __nvvm_bar0_popc(predicate);
}

// Time

uint64_t ferry_op_cycles_(void) {
    return (uint64_t)__nvvm_read_ptx_sreg_clock64();
}

void nanosleep(unsigned) INTRINSIC("nanosleep");

void ferry_op_sleep_(unsigned nanoseconds) {
    nanosleep(nanoseconds);
}

// Shared memory

unsigned ferry_op_shared_address_(const void *pointer) {
    return (unsigned)(uintptr_t)(const LOCAL void *)pointer;
}

void *ferry_op_shared_pointer_(unsigned address) {
    return (void *)(LOCAL void *)(uintptr_t)address;
}

// Integers

unsigned ferry_op_permute_(unsigned low, unsigned high, unsigned selector) {
    return __nvvm_prmt(low, high, selector);
}

#define DOT(name, intrinsic, ...) \
    __attribute__((const)) unsigned name(unsigned, unsigned, __VA_ARGS__) INTRINSIC(intrinsic)
DOT(signed_dot4, "idp4a.s.s", unsigned);
DOT(unsigned_dot4, "idp4a.u.u", unsigned);
DOT(signed_dot2, "idp2a.s.s", bool, unsigned);
DOT(unsigned_dot2, "idp2a.u.u", bool, unsigned);

// Only inline PTX mixes the signs, and that stays as it is on this target.
unsigned ferry_op_dot4_(unsigned a, unsigned b, unsigned sum, int signs) {
    return signs ? signed_dot4(a, b, sum) : unsigned_dot4(a, b, sum);
}

unsigned ferry_op_dot2_(unsigned a, unsigned b, unsigned sum, int signs, int is_high) {
    if (is_high)
        return signs ? signed_dot2(a, b, true, sum) : unsigned_dot2(a, b, true, sum);
    return signs ? signed_dot2(a, b, false, sum) : unsigned_dot2(a, b, false, sum);
}

unsigned ferry_op_byte_distances_(unsigned a, unsigned b) {
    __asm__("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(0));
    return a;
}

unsigned ferry_op_spread_signs_(unsigned word, unsigned bits) {
    return __nvvm_prmt(word, 0, bits == 8 ? 0xba98 : 0xbb99);
}

__attribute__((const)) unsigned find_first(unsigned, bool counts_down) INTRINSIC("flo.u.i32");

int ferry_op_first_set_(unsigned word) {
    return (int)find_first(__builtin_bitreverse32(word), true) + 1;
}

unsigned ferry_op_add_distance_(unsigned a, unsigned b, unsigned sum, int is_signed) {
    return is_signed ? (unsigned)__nvvm_sad_i((int)a, (int)b, (int)sum) : __nvvm_sad_ui(a, b, sum);
}

// Approximations

#define APPROXIMATION(name, instruction)                                \
    float ferry_op_approximate_##name##_(float x) {                     \
        return __ferry_flushes ? __nvvm_##instruction##_approx_ftz_f(x) \
                               : __nvvm_##instruction##_approx_f(x);    \
    }
APPROXIMATION(exp2, ex2)
APPROXIMATION(log2, lg2)
APPROXIMATION(sin, sin)
APPROXIMATION(cos, cos)

float ferry_op_approximate_quotient_(float x, float y) {
    return __ferry_flushes ? __nvvm_div_approx_ftz_f(x, y) : __nvvm_div_approx_f(x, y);
}

float ferry_op_saturate_(float x) {
    return __nvvm_saturate_f(x);
}

// Directed rounding

#define ROUNDED(before, after, ...)                                           \
    (rounding == FERRY_ROUND_rn_   ? __nvvm_##before##_rn##after(__VA_ARGS__) \
     : rounding == FERRY_ROUND_rz_ ? __nvvm_##before##_rz##after(__VA_ARGS__) \
     : rounding == FERRY_ROUND_ru_ ? __nvvm_##before##_rp##after(__VA_ARGS__) \
                                   : __nvvm_##before##_rm##after(__VA_ARGS__))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define OPERATION(type, name, parameters, value) \
    type ferry_op_##name##_ parameters {         \
        return value;                            \
    }
#define CONVERSIONS(real, name, letter, integer, integer_name, letters)  \
    OPERATION(integer, name##_to_##integer_name, (real x, int rounding), \
              (integer)ROUNDED(letter##2##letters, , x))                 \
    OPERATION(real, integer_name##_to_##name, (integer x, int rounding), \
              ROUNDED(letters##2##letter, , x))
#define ARITHMETIC(real, name, letter)                                                         \
    OPERATION(real, add_##name, (real a, real b, int rounding), ROUNDED(add, _##letter, a, b)) \
    OPERATION(real, mul_##name, (real a, real b, int rounding), ROUNDED(mul, _##letter, a, b)) \
    OPERATION(real, div_##name, (real a, real b, int rounding), ROUNDED(div, _##letter, a, b)) \
    OPERATION(real, rcp_##name, (real a, int rounding), ROUNDED(rcp, _##letter, a))            \
    OPERATION(real, sqrt_##name, (real a, int rounding), ROUNDED(sqrt, _##letter, a))          \
    OPERATION(real, fma_##name, (real a, real b, real c, int rounding),                        \
              ROUNDED(fma, _##letter, a, b, c))                                                \
    CONVERSIONS(real, name, letter, int, s32, i)                                               \
    CONVERSIONS(real, name, letter, unsigned, u32, ui)                                         \
    CONVERSIONS(real, name, letter, long long, s64, ll)                                        \
    CONVERSIONS(real, name, letter, unsigned long long, u64, ull)
// NOLINTEND(bugprone-macro-parentheses)

ARITHMETIC(float, f32, f)
ARITHMETIC(double, f64, d)
OPERATION(float, f64_to_f32, (double value, int rounding), ROUNDED(d2f, , value))

// Pairs of 16-bit reals. The code generator makes up for what an older GPU lacks.

typedef __bf16 bfloat_pair __attribute__((ext_vector_type(2)));
typedef float float_pair __attribute__((ext_vector_type(2)));

#define PAIR(word) __builtin_bit_cast(bfloat_pair, word)
#define SINGLE(word) __builtin_bit_cast(__bf16, (uint16_t)(word))
#define IN_FORM(formula)                                                         \
    (form & FERRY_LOW_HALF_ONLY_ ? __builtin_bit_cast(uint16_t, formula(SINGLE)) \
                                 : __builtin_bit_cast(uint32_t, formula(PAIR)))
#define BINARY(name, formula)                                              \
    uint32_t ferry_op_bfloat_##name##_(uint32_t a, uint32_t b, int form) { \
        if (form & FERRY_MAY_FUSE_) {                                      \
            _Pragma("clang fp contract(fast)") return IN_FORM(formula);    \
        }                                                                  \
        return IN_FORM(formula);                                           \
    }
#define SUM(of) (of(a) + of(b))
#define PRODUCT(of) (of(a) * of(b))
#define LEAST(of) __builtin_elementwise_minimumnum(of(a), of(b))
#define MOST(of) __builtin_elementwise_maximumnum(of(a), of(b))
#define FUSED(of) __builtin_elementwise_fma(of(a), of(b), of(c))

BINARY(add, SUM)
BINARY(multiply, PRODUCT)
BINARY(least, LEAST)
BINARY(most, MOST)

uint32_t ferry_op_bfloat_fma_(uint32_t a, uint32_t b, uint32_t c, int form) {
    return IN_FORM(FUSED);
}

uint32_t ferry_op_bfloat_of_(float x) {
    return __builtin_bit_cast(uint16_t, (__bf16)x);
}

uint32_t ferry_op_bfloats_of_(float low, float high) {
    return __builtin_bit_cast(uint32_t,
                              __builtin_convertvector((float_pair){low, high}, bfloat_pair));
}

// C has no atomics on these types. The address is generic, as the instruction's default is.
uint32_t ferry_op_add_to_halves_(uint32_t *address, uint32_t pair) {
    __asm__ volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
                     : "=r"(pair)
                     : "l"(address), "r"(pair)
                     : "memory");
    return pair;
}

uint32_t ferry_op_add_to_bfloats_(uint32_t *address, uint32_t pair) {
    uint32_t old;
    if (__ferry_capability >= 90) {
        __asm__ volatile("atom.add.noftz.bf16x2 %0, [%1], %2;"
                         : "=r"(old)
                         : "l"(address), "r"(pair)
                         : "memory");
        return old;
    }
    old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old, ferry_op_bfloat_add_(old, pair, 0), false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    return old;
}

uint32_t ferry_op_add_to_bfloat_(uint16_t *address, uint32_t value) {
    uint16_t old;
    if (__ferry_capability >= 90) {
        __asm__ volatile("atom.add.noftz.bf16 %0, [%1], %2;"
                         : "=h"(old)
                         : "l"(address), "h"((uint16_t)value)
                         : "memory");
        return old;
    }
    old = __atomic_load_n(address, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(address, &old,
                                        (uint16_t)ferry_op_bfloat_add_(old, value, 0), false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
    return old;
}
