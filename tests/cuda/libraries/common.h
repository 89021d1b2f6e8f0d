// What the tests of cuBLAS, cuFFT and cuRAND share. NVIDIA's own toolkit passes them too.
#ifndef TESTS_CUDA_LIBRARIES_COMMON_H
#define TESTS_CUDA_LIBRARIES_COMMON_H

#include "../runtime_check.h"

#include <complex>
#include <stdlib.h>
#include <vector>

#define PASSES(...) CHECK((__VA_ARGS__) == 0)

// Not every test launches this kernel.
[[maybe_unused]] static const auto unused_kernel = append_digit;

// Ferry has then printed which library is missing.
static inline void skip_if(bool is_missing) {
    if (is_missing)
        exit(77);
}

static inline int pick(int count) {
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return (int)((state >> 8) % (unsigned)count);
}

// An array on the host, and its copy on the device.
template <class Element> struct mirrored {
    std::vector<Element> host;
    Element *device = nullptr;

    explicit mirrored(std::vector<Element> first) : host(std::move(first)) {
        OK(cudaMalloc(&device, bytes()));
        OK(cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice));
        OK(cudaDeviceSynchronize());
    }
    mirrored(const mirrored &) = delete;
    ~mirrored() {
        OK(cudaFree(device));
    }
    size_t bytes() const {
        return host.size() * sizeof(Element);
    }
    std::vector<Element> fetch() const {
        std::vector<Element> now(host.size());
        OK(cudaMemcpy(now.data(), device, bytes(), cudaMemcpyDeviceToHost));
        return now;
    }
};

// Sums of products of these are exact in every type.
template <class Element> std::vector<Element> small_integers(int count) {
    std::vector<Element> values;
    while (count--)
        values.push_back(Element((float)(pick(5) - 2)));
    return values;
}

#endif
