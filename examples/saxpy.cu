// y = a x + y, in plain CUDA. Build it with: ferry-c++ -O3 saxpy.cu -o saxpy
#include <cstdio>
#include <vector>

__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = int(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n)
        y[i] = a * x[i] + y[i];
}

int main() {
    const int n = 1000000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n, 1), y(n, 2);
    float *device_x, *device_y;
    cudaMalloc(&device_x, bytes);
    cudaMalloc(&device_y, bytes);
    cudaMemcpy(device_x, x.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_y, y.data(), bytes, cudaMemcpyHostToDevice);
    saxpy<<<(n + 255) / 256, 256>>>(n, 3, device_x, device_y);
    cudaMemcpy(y.data(), device_y, bytes, cudaMemcpyDeviceToHost);
    cudaFree(device_x);
    cudaFree(device_y);

    cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess)
        fprintf(stderr, "saxpy: %s\n", cudaGetErrorString(error));
    printf("y[%d] = %g\n", n - 1, y[n - 1]);
    return y == std::vector<float>(n, 5) ? 0 : 1;
}
