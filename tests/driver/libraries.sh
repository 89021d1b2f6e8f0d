#!/usr/bin/env bash
# How builds find cuBLAS and oneMath, and what each vendor's library is given.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/common.sh"

cat >solve.c <<'END'
#include <hipblas/hipblas.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    float one = 1;
    hipblasHandle_t blas;
    if (hipblasCreate(&blas))
        return 1;
    puts(hipblasStatusToString(hipblasStrsm(blas, HIPBLAS_SIDE_RIGHT, HIPBLAS_FILL_MODE_LOWER, HIPBLAS_OP_T,
                                            HIPBLAS_DIAG_UNIT, 2, 3, &one, NULL, 4, NULL, -5)));
    if (getenv("FERRY_BLAS") &&
        hipblasCherk(blas, HIPBLAS_FILL_MODE_LOWER, HIPBLAS_OP_T, 1, 1, &one, NULL, 1, &one, NULL, 1) != HIPBLAS_STATUS_INVALID_VALUE)
        return 2;
    return hipblasDestroy(blas) != HIPBLAS_STATUS_SUCCESS;
}
END
ferry-cc solve.c -lhipblas -lcublas -lcufft -lcurand -o solve
fails "cublasCreate: cpu:0 needs a library that cannot be opened: absent.so" env FERRY_DEVICE=cpu FERRY_BLAS=' absent.so ' ./solve
prints CUBLAS_STATUS_INVALID_VALUE env FERRY_DEVICE=cpu FERRY_BLAS=libm.so.6 ./solve
sed 's/-5/2/' solve.c >valid.c
ferry-cc valid.c -o valid
prints "cublasStrsm: the library of cpu:0 lacks strsm_" env FERRY_DEVICE=cpu FERRY_BLAS=libm.so.6 ./valid

# AMD has other numbers than NVIDIA for the same arguments and statuses.
cat >mock.c <<'END'
#include <stdio.h>
int NAME(Create)(long *handle) { return *handle = 42, 0; }
int NAME(Destroy)(long handle) { return handle != 42; }
int NAME(SetStream)(long handle, void *stream) { return handle != 42; }
int NAME(Sscal)(void) { return 0; }
int NAME(Strsm)(long handle, int side, int fill, int operation, int diagonal, int m, int n, float *alpha, void *a, int lda, void *b, int ldb) {
    printf("%ld %d %d %d %d %d %d %g %d %d ", handle, side, fill, operation, diagonal, m, n, *alpha, lda, ldb);
    return 3;
}
END
gcc -shared -fPIC '-DNAME(name)=cublas##name##_v2' mock.c -o libcublas.so.13
gcc -shared -fPIC '-DNAME(name)=hipblas##name' mock.c -o libhipblas.so.3
on() { LD_LIBRARY_PATH=$PWD:${LD_LIBRARY_PATH:-} "$checkout/tests/vendors/on.sh" "$@"; }
prints "42 1 0 1 1 2 3 1 4 -5 CUBLAS_STATUS_ALLOC_FAILED" on cuda sm_80 ./solve
prints "42 142 122 112 132 2 3 1 4 -5 CUBLAS_STATUS_INVALID_VALUE" on hip gfx942 ./solve
fails "Ferry knows no such library for musa:0" on musa mp_31 ./solve

# Captured calls become children of one graph, or are launched one by one if the driver refuses that.
cat >captured.c <<'END'
#include <cuda/cublas_v2.h>
int main(void) {
    cublasHandle_t blas;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    int failed = cublasCreate(&blas) || cudaStreamCreate(&stream) || cublasSetStream(blas, stream) ||
                 cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 3; i++)
        failed |= cublasSscal(blas, 0, &(float){2}, NULL, 1);
    failed |= cudaStreamEndCapture(stream, &graph) || cudaGraphInstantiateWithFlags(&executable, graph, 0);
    for (int i = 0; i < 5; i++)
        failed |= cudaGraphLaunch(executable, stream);
    return failed || cudaGraphExecDestroy(executable) || cudaGraphDestroy(graph);
}
END
ferry-cc captured.c -o captured
count() { on cuda sm_80 ./captured | awk '{ all += $2; most = $2 > most ? $2 : most } END { print all, most }'; }
prints "15 3" count
TEST_DRIVER_FAILS=cuGraphAddChildGraphNode prints "15 1" count

# The legacy interface has letters, scalars by value and results.
cat >legacy.cpp <<'END'
#include <cublas.h>
int main() {
    double a[] = {1, 2, 3, 4}, x[] = {1, 1}, y[2];
    if (cublasInit())
        return 0; // there is no BLAS
    cublasDgemv('t', 2, 2, 2, a, 1, x, 1, 0.0, y, 1); // the next call clears this error
    cublasDgemv('t', 2, 2, 2, a, 2, x, 1, 0.0, y, 1);
    if (cublasDdot(2, y, 1, a, 1) != 34 || cublasIdamax(2, y, 1) != 2 || cublasGetError())
        return 1;
    cublasDtrsv('U', 'N', '?', 2, a, 2, y, 1);
    return cublasGetError() != CUBLAS_STATUS_INVALID_VALUE || cublasGetError() || cublasShutdown();
}
END
ferry-c++ -std=c++11 -Wall -Wextra -Werror -I"$prefix/include/cuda" legacy.cpp -cudalib=cublas -o legacy
FERRY_DEVICE=cpu ./legacy

# nvcc finds its toolkit's other libraries unasked.
mkdir -p toolkit/{include/crt,lib64}
touch toolkit/include/crt/host_config.h
cp libcublas.so.13 toolkit/lib64/libother.so
echo 'int main(void) { return 0; }' | gcc -c -x c - -o empty.o
CUDA_HOME=$PWD/toolkit "$prefix/libexec/ferry-env/bin/nvcc" empty.o -lother

# A toolkit's other libraries include its own cuBLAS and complex numbers.
if [[ -e /usr/local/cuda/include/cusolverDn.h ]]; then
    for order in 'cublas_v2 cusolverDn' 'cuda_runtime cusolverDn cublas_v2'; do
        # shellcheck disable=SC2086 # several names
        printf '#include <%s.h>\n' $order | ferry-cc -fsyntax-only -I"$prefix/include/cuda" -idirafter /usr/local/cuda/include -x c -
    done
fi

# This stands for oneMath.
mkdir -p math/{lib,include/oneapi}
echo 'extern "C" int answer();' >math/include/oneapi/math.hpp
echo 'int answer(void) { return 0; }' | gcc -shared -fPIC -x c - -o math/lib/libonemath.so
printf '#include <mkl.h>\n#include <oneapi/math.hpp>\nint main() { mkl_free(mkl_malloc(8, 64)); return answer(); }\n' >ask.cpp
[[ -e /usr/include/oneapi/math.hpp || -e /usr/local/include/oneapi/math.hpp ]] ||
    fails "needs oneMath" env -u ONEMATH_ROOT ferry-c++ -qmkl -E -x c++ - <<<'#include <oneapi/mkl/types.hpp>'

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C CXX)
find_package(CUDAToolkit REQUIRED)
find_package(MKL REQUIRED)
add_executable(version version.c)
target_link_libraries(version CUDA::cublas CUDA::cufft CUDA::curand)
add_executable(ask ask.cpp)
target_link_libraries(ask MKL::MKL_SYCL::RNG)
END
printf '#include <cufft.h>\nint main(void) { int version; return cufftGetVersion(&version); }\n' >version.c
unset CUDA_HOME CUDA_PATH
eval "$(ferry env)"
export ONEMATH_ROOT=$PWD/math
CC=gcc CXX=icpx cmake -S . -B built -G Ninja >log 2>&1 || die "$(cat log)"
cmake --build built >log 2>&1 || die "$(cat log)"
FERRY_DEVICE=cpu built/version
built/ask
