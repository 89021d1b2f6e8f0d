// Times calls of CUDA's APIs, for the benchmarks that both nvcc and Ferry build.
#ifndef BENCH_CUDA_TIMING_H
#define BENCH_CUDA_TIMING_H

#include <algorithm>
#include <chrono>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 7, CALLS = 400 };

static inline void require(bool holds, const char *what) {
    if (!holds || cudaPeekAtLastError()) {
        fprintf(stderr, "%s failed: %s\n", what, cudaGetErrorName(cudaGetLastError()));
        exit(1);
    }
}

// Prints the time of one of `count` calls, in the best of several rounds.
template <class Work> static void measure(const char *name, int count, Work work) {
    using clock = std::chrono::steady_clock;
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        auto start = clock::now();
        for (int i = 0; i < count; i++)
            work();
        cudaDeviceSynchronize();
        best = std::min(best, std::chrono::duration<double>(clock::now() - start).count() / count);
    }
    require(true, name);
    printf("%s %.9f\n", name, best);
}

#endif
