// The problems of the maths benchmark. Ferry and CUDA compile these same functions.
#ifndef BENCH_MATH_WORKLOADS_H
#define BENCH_MATH_WORKLOADS_H

#include "workloads.h"

#ifdef __CUDACC__
#define BOTH_SIDES static __host__ __device__ inline
#else
#define BOTH_SIDES static inline
#endif

enum {
    OPTIONS = 1 << 24,
    SCENARIOS = 8,
    BODIES = 1 << 17,
    POINTS = 1 << 22,
    WAVES = 64,
    TIMINGS = 9
};
enum { ALLOCATORS = 1 << 16, ALLOCATIONS = 8, CHECKED_STEP = 4099 };

// The group sizes that each version tries.
#define EACH_SIZE(apply) apply(128) apply(256) apply(512)

typedef struct __attribute__((aligned(16))) body {
    float x, y, z, mass;
} body;

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type

// Abramowitz and Stegun's formula 26.2.17 gives the normal distribution. Each option is priced for
// several volatilities, or memory would set the pace.
#define FORMULAS(type, f)                                                                         \
    BOTH_SIDES type normal##f(type d) {                                                           \
        type k = 1 / (1 + (type)0.2316419 * fabs##f(d));                                          \
        type series =                                                                             \
            k *                                                                                   \
            ((type)0.31938153 +                                                                   \
             k * ((type) - 0.356563782 +                                                          \
                  k * ((type)1.781477937 + k * ((type) - 1.821255978 + k * (type)1.330274429)))); \
        type tail = (type)0.3989422804 * exp##f((type) - 0.5 * d * d) * series;                   \
        return d > 0 ? 1 - tail : tail;                                                           \
    }                                                                                             \
    BOTH_SIDES type price##f(type seed) {                                                         \
        type sum = 0, rate = (type)0.02;                                                          \
        for (int i = 0; i < SCENARIOS; i++) {                                                     \
            type stock = 20 + 10 * seed + (type)i, strike = 30 - 8 * seed,                        \
                 years = seed + (type)0.25 * (type)(i + 1);                                       \
            type volatility = (type)0.2 + (type)0.02 * (type)i,                                   \
                 spread = volatility * sqrt##f(years);                                            \
            type d =                                                                              \
                (log##f(stock / strike) + (rate + volatility * volatility / 2) * years) / spread; \
            sum += stock * normal##f(d) - strike * exp##f(-rate * years) * normal##f(d - spread); \
        }                                                                                         \
        return sum;                                                                               \
    }                                                                                             \
    BOTH_SIDES type waves##f(type seed) {                                                         \
        type sum = 0;                                                                             \
        for (int k = 1; k <= WAVES; k++)                                                          \
            sum += sin##f(seed * (type)k) * cos##f(seed + (type)0.1 * (type)k);                   \
        return sum;                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

FORMULAS(float, f)
FORMULAS(double, )

// Returns the sum of the force's three parts.
BOTH_SIDES float force_on(const body *bodies, size_t index) {
    body own = bodies[index];
    float x = 0, y = 0, z = 0;
    for (int i = 0; i < BODIES; i++) {
        body other = bodies[i];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01F);
        float pull = other.mass * inverse * inverse * inverse;
        x += dx * pull;
        y += dy * pull;
        z += dz * pull;
    }
    return x + y + z;
}

// Holds two blocks of up to 256 bytes at a time. Returns how many it got and found unspoiled.
BOTH_SIDES float churn(unsigned id) {
    volatile unsigned *older = NULL;
    int good = 0;
    for (unsigned i = 0; i <= ALLOCATIONS; i++) {
        volatile unsigned *block =
            i < ALLOCATIONS ? (unsigned *)malloc(16 + (id + i) * 2654435761U % 241) : NULL;
        if (block)
            *block = id;
        good += older && *older == id;
        free((void *)older);
        older = block;
    }
    return (float)good;
}

BOTH_SIDES float seed_of(size_t index) {
    return (float)((unsigned)index * 2654435761U >> 8) / (1 << 24);
}

static inline body *input_bodies(void) {
    body *bodies = (body *)aligned_alloc(sizeof(body), BODIES * sizeof *bodies);
    for (size_t i = 0; i < BODIES; i++) {
        body next = {seed_of(i), seed_of(i * i), seed_of(i * i * i + 7), 1.0F / BODIES};
        bodies[i] = next;
    }
    return bodies;
}

// Each is a name, a count, the result for `i`, and what the host expects.
// clang-format off
#define WORKLOADS(X)                                                       \
    X(black_scholes, OPTIONS, pricef(seed_of(i)), price(seed_of(i)))       \
    X(black_scholes_double, OPTIONS, price(seed_of(i)), price(seed_of(i))) \
    X(n_body, BODIES, force_on(bodies, i), force_on(bodies, i))            \
    X(sines, POINTS, wavesf(seed_of(i)), waves(seed_of(i)))                \
    X(sines_double, POINTS, waves(seed_of(i)), waves(seed_of(i)))          \
    X(malloc_and_free, ALLOCATORS, churn((unsigned)i), ALLOCATIONS)
// clang-format on

#define CHECK_SAMPLE(name, count, expected)            \
    for (size_t i = 0; i < (count); i += CHECKED_STEP) \
    require(fabs(out[i] - (expected)) <= 1e-3 * (1 + fabs((double)out[i])), #name)

#endif
