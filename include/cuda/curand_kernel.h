// cuRAND's generators in kernels, on every device. docs/libraries.md describes them.
#ifndef FERRY_CUDA_CURAND_KERNEL_H
#define FERRY_CUDA_CURAND_KERNEL_H

#include "curand.h"

#if defined(FERRY_TOOLKIT_LIBRARIES) || defined(CURAND_KERNEL_H_)
// The toolkit's header expects these from <cuda_runtime.h>.
#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END
#include_next <curand_kernel.h>
#else
#define CURAND_KERNEL_H_

#include "detail/libraries/generators.h"

#ifdef __cplusplus
// clang-format off
#define FERRY_GENERATOR_(name, type)                                                                                    \
    FERRY_RANDOM_ void skipahead(unsigned long long count, struct type *state) { ferry_##name##_skip_(state, count, 0); } \
    FERRY_RANDOM_ void ferry_skip_subsequences_(unsigned long long count, struct type *state) { ferry_##name##_skip_(state, count, 1); } \
    FERRY_RANDOM_ void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,  \
                                   struct type *state) {                                                                \
        struct type own;                                                                                                \
        ferry_##name##_seed_(&own, seed);                                                                               \
        ferry_skip_subsequences_(subsequence, &own);                                                                    \
        skipahead(offset, &own);                                                                                        \
        *state = own;                                                                                                   \
    }                                                                                                                   \
    FERRY_RANDOM_ unsigned curand(struct type *state) { return ferry_##name##_bits_(state); }                           \
    FERRY_RANDOM_ float curand_uniform(struct type *state) { return ferry_##name##_float_(state); }                     \
    FERRY_RANDOM_ double ferry_full_double_(struct type *state) { return ferry_##name##_double_(state); }
FERRY_GENERATOR_(xorwow, curandStateXORWOW)
FERRY_GENERATOR_(philox, curandStatePhilox4_32_10)
FERRY_GENERATOR_(mrg, curandStateMRG32k3a)
#undef FERRY_GENERATOR_

FERRY_RANDOM_ void skipahead_sequence(unsigned long long count, curandStateXORWOW *state) { ferry_skip_subsequences_(count, state); }
FERRY_RANDOM_ void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) { ferry_skip_subsequences_(count, state); }
FERRY_RANDOM_ void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a *state) { ferry_skip_subsequences_(count, state); }

FERRY_RANDOM_ double curand_uniform_double(curandStateXORWOW *state) { return ferry_full_double_(state); }
FERRY_RANDOM_ double curand_uniform_double(curandStateMRG32k3a *state) { return ferry_full_double_(state); }
FERRY_RANDOM_ double curand_uniform_double(curandStatePhilox4_32_10 *state) { return curand(state) * 0x1p-32 + 0x1p-32; }
// clang-format on

// Each defines the normal and log-normal values of one precision, for any generator.
// NOLINTBEGIN(bugprone-macro-parentheses): a type
#define FERRY_NORMALS_(real, suffix, uniform, exponential)                                       \
    template <class State> FERRY_RANDOM_ real##2 curand_normal2##suffix(State *state) {          \
        real length = uniform(state);                                                            \
        return ferry_normal_##real##s_(length, uniform(state));                                  \
    }                                                                                            \
    template <class State> FERRY_RANDOM_ real curand_normal##suffix(State *state) {              \
        if (!(state->spare.has_##real ^= 1))                                                     \
            return state->spare.of_##real;                                                       \
        real##2 pair = curand_normal2##suffix(state);                                            \
        state->spare.of_##real = pair.y;                                                         \
        return pair.x;                                                                           \
    }                                                                                            \
    template <class State>                                                                       \
    FERRY_RANDOM_ real curand_log_normal##suffix(State *state, real mean, real deviation) {      \
        return exponential(mean + deviation * curand_normal##suffix(state));                     \
    }                                                                                            \
    template <class State>                                                                       \
    FERRY_RANDOM_ real##2 curand_log_normal2##suffix(State *state, real mean, real deviation) {  \
        real##2 pair = curand_normal2##suffix(state);                                            \
        return {exponential(mean + deviation * pair.x), exponential(mean + deviation * pair.y)}; \
    }                                                                                            \
    FERRY_RANDOM_ real##4 curand_normal4##suffix(curandStatePhilox4_32_10 *state) {              \
        real##2 first = curand_normal2##suffix(state), second = curand_normal2##suffix(state);   \
        return {first.x, first.y, second.x, second.y};                                           \
    }                                                                                            \
    FERRY_RANDOM_ real##4 curand_log_normal4##suffix(curandStatePhilox4_32_10 *state, real mean, \
                                                     real deviation) {                           \
        real##2 first = curand_log_normal2##suffix(state, mean, deviation),                      \
                second = curand_log_normal2##suffix(state, mean, deviation);                     \
        return {first.x, first.y, second.x, second.y};                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_NORMALS_(float, , curand_uniform, expf)
FERRY_NORMALS_(double, _double, ferry_full_double_, exp)
#undef FERRY_NORMALS_

// Lanes that have taken different numbers of values still compute their next blocks together.
FERRY_RANDOM_ uint4 curand4(curandStatePhilox4_32_10 *state) {
    uint32_t taken = state->taken, mixed[4];
    __builtin_memcpy(mixed, state->output, sizeof mixed);
    ferry_philox_advance_(state, 1);
    for (uint32_t i = 0; i < 3; i++)
        mixed[i] = i < taken ? state->output[i] : mixed[i];
    return {ferry_philox_pick_(mixed, taken), ferry_philox_pick_(mixed, taken + 1),
            ferry_philox_pick_(mixed, taken + 2), ferry_philox_pick_(mixed, taken + 3)};
}

FERRY_RANDOM_ float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    uint4 bits = curand4(state);
    return {ferry_float_of_(bits.x), ferry_float_of_(bits.y), ferry_float_of_(bits.z),
            ferry_float_of_(bits.w)};
}

FERRY_RANDOM_ double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    uint4 bits = curand4(state);
    return {ferry_double_of_(bits.x, bits.y), ferry_double_of_(bits.z, bits.w)};
}

FERRY_RANDOM_ double4 curand_uniform4_double(curandStatePhilox4_32_10 *state) {
    double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
    return {first.x, first.y, second.x, second.y};
}

// A small mean takes Knuth's product of uniform values, and a larger one Hörmann's transformed
// rejection.
template <class State> FERRY_RANDOM_ unsigned curand_poisson(State *state, double mean) {
    if (!(mean >= 64)) {
        unsigned count = 0;
        for (float rest = expf((float)mean); (rest *= curand_uniform(state)) > 1;)
            count++;
        return count;
    }
    double width = 0.931 + 2.53 * sqrt(mean), tail = 0.02483 * width - 0.059;
    for (;;) {
        double place = ferry_full_double_(state) - 0.5, height = ferry_full_double_(state),
               edge = 0.5 - fabs(place),
               count = floor((2 * tail / edge + width) * place + mean + 0.43);
        if ((edge >= 0.07 && height <= 0.9277 - 3.6224 / (width - 2)) ||
            (count >= 0 && (edge >= 0.013 || height <= edge) &&
             log(height * (1.1239 + 1.1328 / (width - 3.4)) / (tail / (edge * edge) + width)) <=
                 count * log(mean) - mean - lgamma(count + 1)))
            return (unsigned)count;
    }
}
#endif

#endif
#endif
