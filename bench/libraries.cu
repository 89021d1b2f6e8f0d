// What calls of cuBLAS, cuFFT and cuRAND cost. Both nvcc and Ferry build this file, so the peer
// calls NVIDIA's libraries directly.
#include "cuda_timing.h"

#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

static __global__ void fill(float *values, size_t count, float value) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        values[i] = value;
}

static float *filled(size_t count, float value) {
    float *values;
    cudaMalloc(&values, count * sizeof *values);
    fill<<<256, 256>>>(values, count, value);
    return values;
}

static float value_at(const float *place) {
    float value;
    cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

static void products(cudaStream_t stream, int large) {
    const size_t area = (size_t)large * large;
    const float one = 1, zero = 0;
    float *ones = filled(area, 1), *result = filled(area, 0);
    cublasHandle_t blas;
    require(!cublasCreate(&blas) && !cublasSetStream(blas, stream), "cuBLAS");
    auto multiply = [&](int size) {
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, ones, size, ones, size,
                    &zero, result, size);
    };
    measure("large_product", 5, [&] { multiply(large); });
    require(value_at(result + area - 1) == (float)large, "the large product");
    measure("small_product", CALLS, [&] { multiply(16); });
    measure("small_product_and_wait", CALLS, [&] {
        multiply(16);
        cudaStreamSynchronize(stream);
    });
    require(value_at(result) == 16, "the small product");

    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 10; i++) {
        fill<<<1, 64, 0, stream>>>(ones, 64, (float)i);
        multiply(8);
    }
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    measure("graph_of_10_pairs", 20, [&] { cudaGraphLaunch(executable, stream); });
    require(value_at(result) == 8 * 9 * 9, "the graph");
}

static void transforms() {
    const int size = 256;
    float *ones = filled(2 * size, 1), *result = filled(2 * size, 0);
    cufftHandle plan;
    require(!cufftPlan1d(&plan, size, CUFFT_C2C, 1), "cuFFT");
    measure("small_transform", CALLS, [&] {
        cufftExecC2C(plan, (cufftComplex *)ones, (cufftComplex *)result, CUFFT_FORWARD);
    });
    require(value_at(result) == size, "the transform");
}

static void draws() {
    float *result = filled(256, 0);
    curandGenerator_t generator;
    require(!curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT), "cuRAND");
    measure("small_draw", CALLS, [&] { curandGenerateUniform(generator, result, 256); });
    require(value_at(result + 255) > 0, "the draw");
}

int main(int argc, char **argv) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    products(stream, argc > 1 ? atoi(argv[1]) : 4096);
    transforms();
    draws();
}
