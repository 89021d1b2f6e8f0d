# shellcheck shell=bash
save cudaStreamBeginCapture capture.inc
save cublasGemmEx mixed.inc
take 'fill<<<'
program app.cu <<'END'
#include <cuda_bf16.h>
@head
enum { n = 16, m = n, k = n, blocks = 1 };
const float one = 1, zero = 0, alpha = 1, beta = 0, factor = 3;
__global__ void fill(float *a, float *b) { a[threadIdx.x] = b[threadIdx.x] = 1; }
__global__ void scale(float *x) { x[threadIdx.x] *= 2; }
int main() {
    float *a;
    cudaMallocHost(&a, 3 * n * n * sizeof *a);
    float *b = a + n * n, *c = b + n * n, *x = a, *y = b;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
@tail
    assert(cudaDeviceSynchronize() == cudaSuccess && c[5] == n);

    cudaGraph_t graph;
    cudaGraphExec_t executable;
#include "capture.inc"
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphLaunch(executable, stream);
    assert(cudaDeviceSynchronize() == cudaSuccess && y[5] == 7);

    for (int i = 0; i < n * n; i++)
        ((__nv_bfloat16 *)a)[i] = ((__nv_bfloat16 *)b)[i] = 2.0F;
#include "mixed.inc"
    assert(cudaDeviceSynchronize() == cudaSuccess && c[5] == 4 * n);
}
END

fragment curand_init random.cu <<'END'
@head
__global__ void draw(int seed) {
@tail
    assert(x > 0 && x <= 1);
}
int main() {
    draw<<<1, 32>>>(7);
    return cudaDeviceSynchronize();
}
END

leave_out 'cannot be opened' 'it needs a machine without FFTW'
leave_out FERRY_FFT=/path 'its path is a placeholder'
leave_out FERRY_TOOLKIT_LIBRARIES "it needs NVIDIA's toolkit"
leave_out oneapi/mkl.hpp 'it needs oneMath'
leave_out -qmkl 'it needs oneMath'

[[ $(/sbin/ldconfig -p) == *libopenblas.so* ]] || requires OpenBLAS
commands '-lcublas -o app'
fragment 'omp interop' interop.c -lcublas <<'END'
#include <cuda/cublas_v2.h>
#include <omp.h>
int main(void) {
    const int n = 1;
    double all[] = {2, 3, 0}, *a = all, *b = all + 1, *c = all + 2, one = 1, zero = 0;
    omp_interop_t sync = omp_interop_none;
    cublasHandle_t blas;
    cublasCreate(&blas);
#pragma omp target data map(all)
    {
@block
    }
    assert(all[2] == 6);
}
END
