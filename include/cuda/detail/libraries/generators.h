// The generators of cuRAND whose algorithms are published, for kernels and for libferry:
// Marsaglia's XORWOW, Philox 4x32-10 of Salmon and others, and L'Ecuyer's MRG32k3a.
#ifndef FERRY_CUDA_DETAIL_LIBRARIES_GENERATORS_H
#define FERRY_CUDA_DETAIL_LIBRARIES_GENERATORS_H

#include "../../vector_types.h"

#include <math.h>
#include <stdint.h>

#define FERRY_RANDOM_ static __inline__ FERRY_ANYWHERE_

// Normal values come in pairs, whose second waits here.
typedef struct ferry_spare_normals {
    uint8_t has_float, has_double;
    float of_float;
    double of_double;
} ferry_spare_normals;

// XORWOW
//
// Apart from its counter it is linear over the bits. So n steps are the polynomial x^n, reduced by
// the characteristic one, applied to the state. Both have 160 bits.

typedef struct ferry_bits160 {
    uint32_t words[5];
} ferry_bits160;

typedef struct curandStateXORWOW {
    uint32_t counter;
    ferry_bits160 bits;
    ferry_spare_normals spare;
} curandStateXORWOW, curandStateXORWOW_t, curandState, curandState_t;

enum { FERRY_XORWOW_INCREMENT_ = 362437 };

FERRY_RANDOM_ ferry_bits160 ferry_xorshift_(ferry_bits160 old) {
    const uint32_t *word = old.words, mixed = word[0] ^ word[0] >> 2;
    ferry_bits160 next = {
        {word[1], word[2], word[3], word[4], word[4] ^ word[4] << 4 ^ mixed ^ mixed << 1}};
    return next;
}

FERRY_RANDOM_ ferry_bits160 ferry_times_x_(ferry_bits160 old) {
    const uint32_t modulus[5] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
    ferry_bits160 next;
    for (int i = 0; i < 5; i++)
        next.words[i] = (old.words[i] << 1 | (i ? old.words[i - 1] >> 31 : 0)) ^
                        (modulus[i] & -(old.words[4] >> 31));
    return next;
}

// Applies a polynomial to a state, or multiplies another polynomial by it.
FERRY_RANDOM_ ferry_bits160 ferry_apply_(ferry_bits160 terms, ferry_bits160 to, int is_state) {
    ferry_bits160 sum = {{0}};
#pragma GCC unroll 1
    for (int word = 0; word < 5; word++) {
        uint32_t rest = terms.words[0];
        for (int i = 0; i < 4; i++)
            terms.words[i] = terms.words[i + 1];
#pragma GCC unroll 4
        for (int bit = 0; bit < 32; bit++, rest >>= 1) {
            for (int i = 0; i < 5; i++)
                sum.words[i] ^= to.words[i] & -(rest & 1);
            to = is_state ? ferry_xorshift_(to) : ferry_times_x_(to);
        }
    }
    return sum;
}

// Skips values, or subsequences of 2^67 values.
FERRY_RANDOM_ void ferry_xorwow_skip_(curandStateXORWOW *state, uint64_t count,
                                      int of_subsequences) {
    // These are x^(2^67) and its repeated squares.
    // clang-format off
    static const ferry_bits160 leaps[24] = {
        {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}},
        {{0x5f39c379, 0x95e20ba6, 0x20e9ff72, 0x1244ce5e, 0xe8fd228f}},
        {{0xa7474d19, 0x37c549e0, 0x140877d2, 0x24c43924, 0xcd52ebec}},
        {{0xe0360ec5, 0xb1c96c24, 0xdbb91766, 0x666ff5dc, 0xf19a7e52}},
        {{0xfcc8f692, 0x35aa698a, 0x04ebbf85, 0x448304b0, 0x082f3fd5}},
        {{0x48c289bd, 0xe851cf98, 0x845ad581, 0xfd70752a, 0x2c3e63f6}},
        {{0xe502f5b3, 0x77859d31, 0x97e1cbb3, 0xea09047a, 0x61d5f37e}},
        {{0xb89326d0, 0x5a8655a9, 0xfb6e98f5, 0x02102162, 0x7e6fcf6f}},
        {{0xb3a15db4, 0xc6df3330, 0x1a8be751, 0xf1e4b221, 0x6bb61c05}},
        {{0x133de1d0, 0x361e4422, 0xc6131fcf, 0xd9719f45, 0x9658a164}},
        {{0x19e2bee8, 0xf8974218, 0x4e65536a, 0xa2570336, 0xe9b88082}},
        {{0x7863644b, 0x2a21ce84, 0x112e86f1, 0xed01ce0e, 0xba143e84}},
        {{0x0e2cae2e, 0xd1011279, 0x58923768, 0x2bf650ba, 0xc985bcda}},
        {{0x213a286a, 0x6596b510, 0x6fc10eae, 0x38a13547, 0x11c7749e}},
        {{0x146281e7, 0xa45b4452, 0xafa8c695, 0x74a0ac94, 0x4b250e0a}},
        {{0x2306bc52, 0x790f3b4c, 0x2fe473b9, 0xbc81d7c0, 0x093efe98}},
        {{0x89658c8b, 0xf3914315, 0xa73fe84b, 0x3c5fadb6, 0xadba8dd6}},
        {{0x09e49814, 0x09caf5ed, 0x6b2460d9, 0x1b9981c1, 0x2d1fefc3}},
        {{0x82161afc, 0x9bb13c55, 0xfd20d7fb, 0x306d90b9, 0x92bf386f}},
        {{0x96d32350, 0x0e081864, 0x69faa798, 0xe7faecf5, 0xf1f951be}},
        {{0x3e9058c1, 0x71da9705, 0xe2cb1f2b, 0x73456536, 0xbd6501b6}},
        {{0x990ffc6e, 0xbfdd1b5d, 0xc83e520b, 0xe972936a, 0xac79abb9}},
        {{0xb1321eb5, 0xb06d01a2, 0x51532012, 0x8fb59962, 0x141d3b0b}},
        {{0x3257dfe1, 0xd8a3d601, 0x3a58c735, 0x845f36e4, 0x0112c611}},
    };
    // clang-format on
    ferry_bits160 leap = {{2}};
    state->counter += of_subsequences ? 0 : (uint32_t)count * FERRY_XORWOW_INCREMENT_;
    for (int bit = 0; count; bit++, count >>= 1) {
        if (of_subsequences && bit < 24)
            leap = leaps[bit];
        else if (bit)
            leap = ferry_apply_(leap, leap, 0);
        if (count & 1)
            state->bits = ferry_apply_(leap, state->bits, 1);
    }
}

FERRY_RANDOM_ void ferry_xorwow_seed_(curandStateXORWOW *state, uint64_t seed) {
    uint32_t low = 1099087573U * ((uint32_t)seed ^ 0xaad26b49),
             high = 2591861531U * ((uint32_t)(seed >> 32) ^ 0xf7dcefdd);
    curandStateXORWOW first = {
        6615241 + low + high,
        {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}},
        {0, 0, 0, 0}};
    *state = first;
}

FERRY_RANDOM_ uint32_t ferry_xorwow_next_(curandStateXORWOW *state) {
    state->bits = ferry_xorshift_(state->bits);
    return state->bits.words[4] + (state->counter += FERRY_XORWOW_INCREMENT_);
}

// Philox

typedef struct curandStatePhilox4_32_10 {
    uint64_t block, subsequence, key;
    uint32_t output[4], taken;
    ferry_spare_normals spare;
} curandStatePhilox4_32_10, curandStatePhilox4_32_10_t;

FERRY_RANDOM_ uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
        uint64_t first = (uint64_t)counter.x * 0xd2511f53, third = (uint64_t)counter.z * 0xcd9e8d57;
        counter = make_uint4((uint32_t)(third >> 32) ^ counter.y ^ key.x, (uint32_t)third,
                             (uint32_t)(first >> 32) ^ counter.w ^ key.y, (uint32_t)first);
    }
    return counter;
}

FERRY_RANDOM_ void ferry_philox_advance_(curandStatePhilox4_32_10 *state, uint64_t blocks) {
    uint64_t low = state->block += blocks, high = state->subsequence += low < blocks;
    uint4 output = curand_Philox4x32_10(
        make_uint4((uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)),
        make_uint2((uint32_t)state->key, (uint32_t)(state->key >> 32)));
    state->output[0] = output.x, state->output[1] = output.y;
    state->output[2] = output.z, state->output[3] = output.w;
}

FERRY_RANDOM_ void ferry_philox_skip_(curandStatePhilox4_32_10 *state, uint64_t count,
                                      int of_subsequences) {
    uint64_t values = of_subsequences ? 0 : count;
    uint32_t taken = state->taken + (uint32_t)values % 4;
    state->subsequence += of_subsequences ? count : 0;
    state->taken = taken % 4;
    ferry_philox_advance_(state, values / 4 + taken / 4);
}

FERRY_RANDOM_ void ferry_philox_seed_(curandStatePhilox4_32_10 *state, uint64_t seed) {
    curandStatePhilox4_32_10 first = {0, 0, seed, {0}, 0, {0, 0, 0, 0}};
    *state = first;
    ferry_philox_advance_(state, 0);
}

// A subscript that varies would keep the state out of registers.
FERRY_RANDOM_ uint32_t ferry_philox_pick_(const uint32_t *four, uint32_t index) {
    uint32_t first = four[0], second = four[1], third = four[2], fourth = four[3];
    return index & 2 ? (index & 1 ? fourth : third) : (index & 1 ? second : first);
}

FERRY_RANDOM_ uint32_t ferry_philox_next_(curandStatePhilox4_32_10 *state) {
    uint32_t value = ferry_philox_pick_(state->output, state->taken);
    if (!(state->taken = (state->taken + 1) % 4))
        ferry_philox_advance_(state, 1);
    return value;
}

// MRG32k3a

typedef struct curandStateMRG32k3a {
    uint32_t parts[2][3];
    ferry_spare_normals spare;
} curandStateMRG32k3a, curandStateMRG32k3a_t;

#define FERRY_MRG_MODULUS_(part) ((part) ? UINT64_C(4294944443) : UINT64_C(4294967087))

// A matrix is its three columns.
FERRY_RANDOM_ void ferry_mrg_multiply_(const uint32_t *matrix, uint32_t *vector, int part) {
    uint64_t sums[3] = {0};
    for (int i = 0; i < 9; i++)
        sums[i % 3] += (uint64_t)matrix[i] * vector[i / 3] % FERRY_MRG_MODULUS_(part);
    for (int i = 0; i < 3; i++)
        vector[i] = (uint32_t)(sums[i] % FERRY_MRG_MODULUS_(part));
}

// Skips values, or subsequences of 2^76 values.
FERRY_RANDOM_ void ferry_mrg_skip_(curandStateMRG32k3a *state, uint64_t count,
                                   int of_subsequences) {
    // clang-format off
    static const uint32_t matrices[2][2][9] = {
        {{0, 0, 4294156359, 1, 0, 1403580, 0, 1, 0}, {0, 0, 4293573854, 1, 0, 0, 0, 1, 527612}},
        {{82758667, 3672831523, 3672091415, 1871391091, 69195019, 3528743235, 4127413238, 1871391091, 69195019},
         {1511326704, 4292754251, 3859662829, 3759209742, 1511326704, 4292754251, 1610795712, 3889917532, 3708466080}},
    };
    // clang-format on
    for (int part = 0; part < 2; part++) {
        uint32_t leap[9], earlier[9];
        __builtin_memcpy(leap, matrices[of_subsequences][part], sizeof leap);
        for (uint64_t rest = count; rest; rest >>= 1) {
            if (rest & 1)
                ferry_mrg_multiply_(leap, state->parts[part], part);
            __builtin_memcpy(earlier, leap, sizeof leap);
            for (int column = 0; rest > 1 && column < 9; column += 3)
                ferry_mrg_multiply_(earlier, leap + column, part);
        }
    }
}

FERRY_RANDOM_ void ferry_mrg_seed_(curandStateMRG32k3a *state, uint64_t seed) {
    uint64_t low = seed ? (uint32_t)seed ^ 0x55555555 : 1,
             high = seed ? seed >> 32 ^ 0xaaaaaaaa : 1;
    __builtin_memset(state, 0, sizeof *state);
    for (int i = 0; i < 6; i++)
        state->parts[i / 3][i % 3] =
            (uint32_t)((i % 2 ? high : low) * 12345 % FERRY_MRG_MODULUS_(i / 3));
}

// The result is from 1 to the first modulus.
FERRY_RANDOM_ uint32_t ferry_mrg_next_(curandStateMRG32k3a *state) {
    uint32_t *one = state->parts[0], *two = state->parts[1];
    const uint64_t first = FERRY_MRG_MODULUS_(0), second = FERRY_MRG_MODULUS_(1);
    uint64_t left = (UINT64_C(1403580) * one[1] + 810728 * (first - one[0])) % first,
             right = (UINT64_C(527612) * two[2] + 1370589 * (second - two[0])) % second;
    one[0] = one[1], one[1] = one[2], one[2] = (uint32_t)left;
    two[0] = two[1], two[1] = two[2], two[2] = (uint32_t)right;
    return (uint32_t)(left > right ? left - right : left + first - right);
}

// Distributions. Uniform values exclude 0 and include 1.

FERRY_RANDOM_ float ferry_float_of_(uint32_t bits) {
    return (float)bits * 0x1p-32F + 0x1p-33F;
}

FERRY_RANDOM_ double ferry_double_of_(uint32_t low, uint32_t high) {
    return (double)(low ^ (uint64_t)high << 21) * 0x1p-53 + 0x1p-54;
}

// Defines the uniform values of a generator that gives 32 bits.
#define FERRY_UNIFORMS_(name, type)                                   \
    FERRY_RANDOM_ uint32_t ferry_##name##_bits_(struct type *state) { \
        return ferry_##name##_next_(state);                           \
    }                                                                 \
    FERRY_RANDOM_ float ferry_##name##_float_(struct type *state) {   \
        return ferry_float_of_(ferry_##name##_next_(state));          \
    }                                                                 \
    FERRY_RANDOM_ double ferry_##name##_double_(struct type *state) { \
        uint32_t low = ferry_##name##_next_(state);                   \
        return ferry_double_of_(low, ferry_##name##_next_(state));    \
    }
FERRY_UNIFORMS_(xorwow, curandStateXORWOW)
FERRY_UNIFORMS_(philox, curandStatePhilox4_32_10)
#undef FERRY_UNIFORMS_

FERRY_RANDOM_ uint32_t ferry_mrg_bits_(curandStateMRG32k3a *state) {
    return (uint32_t)(ferry_mrg_next_(state) * 1.000000048662);
}

FERRY_RANDOM_ double ferry_mrg_double_(curandStateMRG32k3a *state) {
    return ferry_mrg_next_(state) * 2.3283065498378288e-10;
}

FERRY_RANDOM_ float ferry_mrg_float_(curandStateMRG32k3a *state) {
    return (float)ferry_mrg_double_(state);
}

// Box and Muller's method turns two uniform values into two normal ones.
FERRY_RANDOM_ float2 ferry_normal_floats_(float length, float turn) {
    float radius = sqrtf(-2 * logf(length)), angle = 6.2831855F * turn;
#ifdef __CUDA_ARCH__
    return make_float2(radius * __sinf(angle), radius * __cosf(angle));
#else
    return make_float2(radius * sinf(angle), radius * cosf(angle));
#endif
}

FERRY_RANDOM_ double2 ferry_normal_doubles_(double length, double turn) {
    double radius = sqrt(-2 * log(length)), angle = 6.283185307179586 * turn;
    return make_double2(radius * sin(angle), radius * cos(angle));
}

#endif
