// What a fetch from a texture costs, beside a plain load. Both nvcc and Ferry build this file.
#include <algorithm>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <vector>

enum { BLOCK = 256, ROUNDS = 12, LAUNCHES = 40, TAPS = 8 };

__global__ void load(const float *__restrict__ in, float *__restrict__ out, int count) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int tap = 0; tap < count; tap++)
        sum += in[i ^ 32 * tap];
    out[i] = sum;
}

__global__ void fetch(cudaTextureObject_t in, float *__restrict__ out, int count) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int tap = 0; tap < count; tap++)
        sum += tex1Dfetch<float>(in, i ^ 32 * tap);
    out[i] = sum;
}

__global__ void sample(cudaTextureObject_t in, float *__restrict__ out, int side, int count) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    float sum = 0;
    for (int tap = 0; tap < count; tap++)
        sum += tex2D<float>(in, (float)(i % side + tap) + 0.25F, (float)(i / side) + 0.75F);
    out[i] = sum;
}

// Prints the time of a launch, in the best of several rounds. Every input is 1.
template <class Launch>
static void measure(const char *name, const float *out, size_t size, int taps, Launch launch) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    float best = INFINITY, milliseconds;
    for (int round = 0; round < ROUNDS; round++) {
        cudaEventRecord(start);
        for (int i = 0; i < LAUNCHES; i++)
            launch();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&milliseconds, start, stop);
        best = std::min(best, milliseconds);
    }
    std::vector<float> results(size);
    if (cudaMemcpy(results.data(), out, size * sizeof *out, cudaMemcpyDeviceToHost) ||
        (size_t)std::count(results.begin(), results.end(), (float)taps) != size) {
        fprintf(stderr, "%s failed: %s\n", name, cudaGetErrorName(cudaGetLastError()));
        exit(1);
    }
    cudaMemset((void *)out, 0, size * sizeof *out);
    printf("%s_%d %.9f\n", name, taps, best / 1000 / LAUNCHES);
}

static cudaTextureObject_t texture_of(const cudaResourceDesc &resource,
                                      cudaTextureFilterMode filter) {
    cudaTextureDesc how = {};
    how.filterMode = filter;
    cudaTextureObject_t made = 0;
    cudaCreateTextureObject(&made, &resource, &how, NULL);
    return made;
}

// The argument is the side of the square image, a multiple of 16.
int main(int count, char **arguments) {
    const int side = count > 1 ? atoi(arguments[1]) : 4096, blocks = side * side / BLOCK;
    const std::vector<float> ones((size_t)side * side, 1);
    const size_t size = ones.size(), bytes = size * sizeof(float), row = side * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, ones.data(), bytes, cudaMemcpyHostToDevice);
    const cudaChannelFormatDesc texel = cudaCreateChannelDesc<float>();
    cudaResourceDesc line = {}, plane = {};
    line.resType = cudaResourceTypeLinear;
    line.res.linear = {in, texel, bytes};
    cudaMallocArray(&plane.res.array.array, &texel, side, side);
    cudaMemcpy2DToArray(plane.res.array.array, 0, 0, in, row, row, side, cudaMemcpyDeviceToDevice);
    const cudaTextureObject_t linear = texture_of(line, cudaFilterModePoint),
                              point = texture_of(plane, cudaFilterModePoint),
                              filtered = texture_of(plane, cudaFilterModeLinear);
    for (const int taps : {1, (int)TAPS}) {
        measure("load", out, size, taps, [&] { load<<<blocks, BLOCK>>>(in, out, taps); });
        measure("tex1Dfetch", out, size, taps,
                [&] { fetch<<<blocks, BLOCK>>>(linear, out, taps); });
        measure("tex2D_point", out, size, taps,
                [&] { sample<<<blocks, BLOCK>>>(point, out, side, taps); });
        measure("tex2D_linear", out, size, taps,
                [&] { sample<<<blocks, BLOCK>>>(filtered, out, side, taps); });
    }
}
