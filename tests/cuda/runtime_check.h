// What the tests of CUDA's runtime API share. They also build with nvcc, whose runtime is the
// reference, and go on after a failure so that one run shows all differences.
#ifndef TESTS_CUDA_RUNTIME_CHECK_H
#define TESTS_CUDA_RUNTIME_CHECK_H

#include <cuda_runtime.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int failures;

static inline void check_at(bool holds, const char *text, int line) {
    if (!holds)
        fprintf(stderr, "line %d: failed: %s\n", line, text);
    failures += !holds;
}

// An error is also remembered, unless it only says that work is not over.
static inline void expect_at(cudaError_t wanted, cudaError_t got, const char *text, int line) {
    cudaError_t kept = cudaGetLastError();
    bool holds = got == wanted && kept == (wanted == cudaErrorNotReady ? cudaSuccess : wanted);
    if (!holds)
        fprintf(stderr, "line %d: %s gave %s and left %s, not %s\n", line, text,
                cudaGetErrorName(got), cudaGetErrorName(kept), cudaGetErrorName(wanted));
    failures += !holds;
}

#define CHECK(...) check_at((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define EXPECT(error, ...) expect_at(error, (__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define OK(...) EXPECT(cudaSuccess, __VA_ARGS__)

// The order of several launches shows in the result.
static __global__ void append_digit(int *number, int digit) {
    *number = 10 * *number + digit;
}

static inline int *new_number(void) {
    int *number = NULL;
    OK(cudaMalloc(&number, sizeof *number));
    OK(cudaMemset(number, 0, sizeof *number));
    OK(cudaDeviceSynchronize());
    return number;
}

// Returns the number and clears it, after all work on the device.
static inline int take_number(int *number) {
    int value = -1;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost));
    OK(cudaMemset(number, 0, sizeof value));
    OK(cudaDeviceSynchronize());
    return value;
}

#endif
