// Multiplies matrices that OpenMP has mapped, with the BLAS of the device at hand.
//
//   ferry-cc -O3 -fopenmp blas.c -lcublas -o blas
#include <cuda/cublas_v2.h>
#include <omp.h>
#include <stdio.h>

enum { SIZE = 300, AREA = SIZE * SIZE };

static double left[AREA], right[AREA], product[AREA];

int main(void) {
    const double one = 1, zero = 0;
    double *a = left, *b = right, *c = product, sum = 0;
    cublasHandle_t blas;
    if (cudaSetDevice(omp_get_default_device()) || cublasCreate(&blas))
        return 77; // there is no BLAS, as Ferry has said

    omp_interop_t sync = omp_interop_none;
#pragma omp interop init(targetsync : sync)
    cublasSetStream(blas, omp_get_interop_ptr(sync, omp_ipr_targetsync, NULL));

#pragma omp target data map(alloc : a[0 : AREA], b[0 : AREA], c[0 : AREA])
    {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < AREA; i++) {
            a[i] = i % SIZE;
            b[i] = 2;
        }

#pragma omp target data use_device_ptr(a, b, c)
        cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIZE, SIZE, SIZE, &one, a, SIZE, b, SIZE, &zero,
                    c, SIZE);

        // This waits for the product.
#pragma omp interop use(sync)

#pragma omp target teams distribute parallel for reduction(+ : sum)
        for (int i = 0; i < AREA; i++)
            sum += c[i];
    }

    cublasDestroy(blas);
#pragma omp interop destroy(sync)
    printf("The elements add up to %.0f.\n", sum);
    return sum != (double)AREA * SIZE * (SIZE - 1);
}
