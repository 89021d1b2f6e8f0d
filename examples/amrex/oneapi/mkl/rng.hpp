// The few classes of oneMKL that AMReX uses, on the header-only generators of oneMath. The numbers
// are not those that oneMKL would give. docs/conformance.md says how to build AMReX with this.
#pragma once

#include <oneapi/math/rng/device.hpp>
#include <utility>

namespace oneapi::mkl::rng::device {
using namespace math::rng::device;

template <class Engine> struct engine_accessor {
    Engine *engines;
    Engine load(std::size_t i) const {
        return engines[i];
    }
    void store(const Engine &engine, std::size_t i) const {
        engines[i] = engine;
    }
};

// Holds an engine for each work-item. They draw from parts of one sequence that lie 2^64 apart.
template <class Engine> struct engine_descriptor {
    sycl::queue queue;
    Engine *engines;
    engine_descriptor(sycl::queue q, sycl::range<1> count, std::uint64_t seed, std::uint64_t offset)
        : queue(q), engines(sycl::malloc_device<Engine>(count[0], q)) {
        q.parallel_for(count, [=, all = engines](std::size_t i) {
             all[i] = Engine(seed, {0, i * offset});
         }).wait();
    }
    ~engine_descriptor() {
        sycl::free(engines, queue);
    }
    engine_accessor<Engine> get_access(sycl::handler &) {
        return {engines};
    }
};
} // namespace oneapi::mkl::rng::device

namespace oneapi::mkl::rng {
using device::gaussian, device::uniform;

struct philox4x32x10 {
    sycl::queue queue;
    std::uint64_t seed, used = 0;
    philox4x32x10(sycl::queue q, std::uint64_t start) : queue(q), seed(start) {}
};

template <class Distribution, class T>
sycl::event generate(Distribution distribution, philox4x32x10 &source, std::size_t count, T *out) {
    return source.queue.parallel_for(
        count, [=, seed = source.seed,
                first = std::exchange(source.used, source.used + count)](std::size_t i) {
            device::philox4x32x10<> engine(seed, {0, first + i});
            Distribution own = distribution;
            out[i] = device::generate(own, engine);
        });
}
} // namespace oneapi::mkl::rng
