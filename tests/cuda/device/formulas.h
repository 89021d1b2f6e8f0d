// Compares formulas that a kernel computes with those that the host does, on many inputs. These
// tests use nothing of Ferry's own, so nvcc can build them too.
#ifndef TESTS_CUDA_DEVICE_FORMULAS_H
#define TESTS_CUDA_DEVICE_FORMULAS_H

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(...)                                                                         \
    do {                                                                                   \
        if (!(__VA_ARGS__)) {                                                              \
            fprintf(stderr, "%s:%d: failed: %s\n  %s\n", __FILE__, __LINE__, #__VA_ARGS__, \
                    cudaGetErrorString(cudaGetLastError()));                               \
            exit(1);                                                                       \
        }                                                                                  \
    } while (0)

// Returns zeroed host memory that kernels can reach.
template <class T> T *pinned(size_t count) {
    void *memory;
    CHECK(cudaMallocHost(&memory, count * sizeof(T)) == cudaSuccess);
    return (T *)memset(memory, 0, count * sizeof(T));
}

inline void finish() {
    CHECK(cudaPeekAtLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess);
}

inline uint64_t random_bits() {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

template <class To, class From> __host__ __device__ To as(From value) {
    To result{};
    memcpy((void *)&result, &value, sizeof result < sizeof value ? sizeof result : sizeof value);
    return result;
}

template <class T> bool is_close(T got, T wanted, double) {
    return got == wanted;
}

// With no error allowed, a zero must have the right sign too.
template <class T> bool is_close_real(T got, T wanted, double ulps) {
    if (isnan(got) || isnan(wanted) || ulps == 0 || isinf(wanted))
        return (isnan(got) && isnan(wanted)) || (got == wanted && signbit(got) == signbit(wanted));
    T size = fabs(wanted);
    return fabs(got - wanted) <= (ulps < 0 ? -ulps : ulps * (nextafter(size, (T)INFINITY) - size));
}

inline bool is_close(float got, float wanted, double ulps) {
    return is_close_real(got, wanted, ulps);
}

inline bool is_close(double got, double wanted, double ulps) {
    return is_close_real(got, wanted, ulps);
}

static int failures;

template <class T>
void compare(const char *text, uint64_t got, T wanted, double ulps, const uint64_t *inputs,
             int *reports) {
    if (is_close(as<T>(got), wanted, ulps) || (failures++, ++*reports > 2))
        return;
    printf("%s gives %lx (%g), not %lx (%g), for %lx %lx %lx\n", text, got, (double)as<T>(got),
           as<uint64_t>(wanted), (double)wanted, inputs[0], inputs[1], inputs[2]);
}

// A list calls its argument with the type of a result, its formula on the device, that on the host,
// and the error that is allowed: in units of the last place, or absolute if it is negative.
// The formulas have operands a, b and c, of which `make(index, which)` gives the values.
#define ON_DEVICE(type, device, host, ulps) *results++ = as<uint64_t>((type)(device));
#define ON_HOST(type, device, host, ulps) \
    compare<type>(#device, *results++, (type)(host), ulps, inputs + 3 * i, report++);
#define COUNTED(...) +1 // NOLINT(bugprone-macro-parentheses)
#define OPERANDS(type)                                                                  \
    [[maybe_unused]] type a = as<type>(inputs[3 * i]), b = as<type>(inputs[3 * i + 1]), \
                          c = as<type>(inputs[3 * i + 2])
#define TEST_FORMULAS(name, type, LIST, make, count)                           \
    __global__ void name##_kernel(const uint64_t *inputs, uint64_t *results) { \
        unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                    \
        OPERANDS(type);                                                        \
        results += i * (0 LIST(COUNTED));                                      \
        LIST(ON_DEVICE)                                                        \
    }                                                                          \
    static void name() {                                                       \
        uint64_t *inputs = pinned<uint64_t>(3 * (count)),                      \
                 *results = pinned<uint64_t>((count) * (0 LIST(COUNTED)));     \
        for (int i = 0; i < 3 * (count); i++)                                  \
            inputs[i] = as<uint64_t>((type)make(i / 3, i % 3));                \
        name##_kernel<<<(count) / 64, 64>>>(inputs, results);                  \
        finish();                                                              \
        int reports[0 LIST(COUNTED)] = {};                                     \
        for (int i = 0; i < (count); i++) {                                    \
            OPERANDS(type);                                                    \
            int *report = reports;                                             \
            LIST(ON_HOST)                                                      \
        }                                                                      \
    }

// Each of the first inputs is an edge value, and later ones are now and then.
template <class T, size_t Count> T edge_or(const T (&edges)[Count], int index, int which, T other) {
    size_t place = which == 0 ? index % Count : which == 1 ? index / Count : random_bits() % Count;
    return (size_t)index < Count * Count ? edges[place]
           : random_bits() % 8           ? other
                                         : edges[random_bits() % Count];
}

#endif
