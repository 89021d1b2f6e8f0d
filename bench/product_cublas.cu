// The peer of examples/product.c: cuBLAS on the same numbers, with the same types and rounds.
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

enum { ROUNDS = 20, SAMPLES = 200 };

static std::vector<half> make_factor(size_t count, unsigned seed) {
    std::vector<half> numbers(count);
    for (half &number : numbers) {
        seed = seed * 1664525 + 1013904223;
        number = (float)((int)(seed >> 16) % 129 - 64) / 64;
    }
    return numbers;
}

static half *on_device(const std::vector<half> &numbers) {
    half *copy = nullptr;
    cudaMalloc(&copy, numbers.size() * sizeof *copy);
    cudaMemcpy(copy, numbers.data(), numbers.size() * sizeof *copy, cudaMemcpyHostToDevice);
    return copy;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return fprintf(stderr, "usage: %s ROWS COLUMNS DEPTH\n", argv[0]), 2;
    size_t rows = strtoul(argv[1], nullptr, 10), columns = strtoul(argv[2], nullptr, 10),
           depth = strtoul(argv[3], nullptr, 10);
    std::vector<half> left = make_factor(rows * depth, 1), right = make_factor(depth * columns, 2);
    half *a = on_device(left), *b = on_device(right);
    float *c = nullptr, one = 1, zero = 0, milliseconds = 0;
    cudaMalloc(&c, rows * columns * sizeof *c);
    cublasHandle_t library;
    cudaEvent_t start, end;
    int wrong = cublasCreate(&library) || cudaEventCreate(&start) || cudaEventCreate(&end);
    for (int round = -1; round < ROUNDS && !wrong; round++) {
        if (round == 0)
            cudaEventRecord(start);
        wrong = cublasGemmEx(library, CUBLAS_OP_N, CUBLAS_OP_N, (int)columns, (int)rows, (int)depth,
                             &one, b, CUDA_R_16F, (int)columns, a, CUDA_R_16F, (int)depth, &zero, c,
                             CUDA_R_32F, (int)columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    }
    if (wrong || cudaEventRecord(end) || cudaEventSynchronize(end) ||
        cudaEventElapsedTime(&milliseconds, start, end))
        return fprintf(stderr, "cuBLAS has failed\n"), 1;
    for (size_t i = 0; i < rows * columns; i += rows * columns / SAMPLES | 1) {
        float sum = 0, got = 0;
        for (size_t k = 0; k < depth; k++)
            sum += (float)left[i / columns * depth + k] * (float)right[k * columns + i % columns];
        wrong += cudaMemcpy(&got, c + i, sizeof got, cudaMemcpyDeviceToHost) || got != sum;
    }
    printf("%d wrong\n%.3f ms, %.4g TFLOP/s\n", wrong, milliseconds / ROUNDS,
           2e-9 * (double)(rows * columns * depth) * ROUNDS / milliseconds);
    return wrong != 0;
}
