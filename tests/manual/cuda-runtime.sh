# shellcheck shell=bash
fragment ferry_cuda_queue stream.cu <<'END'
#include <ferry.h>
FERRY_KERNEL void scale(float *data) { data[ferry_global_id(0)] *= 2; }
int main() {
    int n = 1;
    float *data;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMallocHost(&data, sizeof *data);
    *data = 3;
@block
    assert(cudaStreamSynchronize(stream) == cudaSuccess && *data == 6);
}
END
