#!/usr/bin/env bash
# CUDA and HIP sources build under nvcc's and hipcc's flags. With `all`, so do whole projects, and
# what differs between the passes is refused.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
unset CUDA_HOME CUDA_PATH
eval "$(ferry env)"

# passes TEXT COMMAND...: clang gets these words.
printf '#!/bin/sh\necho "$*"\n' >show-flags
chmod +x show-flags
passes() {
    prints "$1" env FERRY_CLANG="$PWD/show-flags" "${@:2}" -E
}
touch empty.c empty.cu
echo '-I "a b" --std c++20' >options
passes "-Wall -Wl,a,b -Xarch_host -ffast-math -I a b -std=c++20 -isystem c -Xlinker -z -Xlinker now -lm -E" \
    nvcc empty.c -Xcompiler '-Wall,-Werror -Wl\,a\,b' -Xcompiler=-ffast-math --options-file options -isystem=c \
    -Xlinker -z,now -Xptxas -v -Werror all-warnings -lcudart -l m --expt-relaxed-constexpr
passes "-D__CUDA_ARCH_LIST__=800" nvcc empty.cu -gencode arch=compute_90,code=sm_90 -arch sm_80
passes "-D__CUDA_ARCH_LIST__=700" ferry-c++ empty.cu -arch=sm_52
passes "-ffp-contract=off -DCUDA_API_PER" nvcc empty.cu --fmad=false -rdc false --default-stream per-thread
passes "-x cu empty.c" nvcc empty.c -x cu
passes "-D__HIPCC__" hipcc empty.cu
prints "release 12.8" nvcc --version
fails "ferry show" nvcc -ptx empty.cu
fails "needs a value" nvcc empty.cu -arch

cat >parts.cuh <<'END'
extern __constant__ int factor;
extern __managed__ int total;
__device__ int scaled(int value);
END
cat >scale.cu <<'END'
#include "parts.cuh"
static __device__ int own = 1;
__device__ int scaled(int value) { return factor * value + own++; }
END
cat >main.cu <<'END'
#include "parts.cuh"
__constant__ int factor = 5;
__managed__ int total = 100;
static __device__ int own;
__global__ void add(int value) { total += scaled(value) + own++; }
extern "C" int count_devices();
int main() {
    int start = 1000;
    cudaMemcpyToSymbol(own, &start, sizeof start);
    add << <1, 1>> > (4);
    cudaDeviceSynchronize();
    printf("total %d %d\n", total, count_devices() > 0);
}
END
cat >count.c <<'END'
#include <cuda_runtime.h>
int count_devices(void) { int class = 0; cudaGetDeviceCount(&class); return class; }
END
nvcc -std=c++17 -dc scale.cu main.cu count.c
nvcc -lib scale.o -o libscale.a
nvcc -dlink main.o libscale.a -o link.o
nvcc main.o count.o link.o -L. -lscale -lcudart -o app
prints "total 1121 1" ./app
fails "calls 'scaled(int)'" nvcc main.o count.o

# A cast promises an alignment. A compiler barrier needs no assembler, so Ferry links none.
cat >cast.cu <<'END'
__global__ void fill(int first) {
    __shared__ float tile[8];
    *(float4 *)&tile[first] = make_float4(1, 2, 3, 4);
    asm volatile("" ::: "memory");
    printf("got %g\n", tile[5]);
}
int main(int count, char **) { return fill<<<1, 1>>>(3 + count), cudaDeviceSynchronize() != 0; }
END
nvcc cast.cu -fferry-aot=gfx942 -o cast
prints "got 2" env FERRY_DEVICE=check ./cast
FERRY_DEVICE=check ./cast later >log 2>&1 || true
prints "misaligned address: offset 20 of the local variable" cat log

[[ ${1-} == all ]] || exit 0

g++ main.o scale.o count.o -L"$CUDA_HOME/lib64" -lcudart -o by-gcc
prints "total 1121 1" ./by-gcc
gcc -I"$CUDA_HOME/include" -c count.c
cat >threads.cu <<'END'
#include <omp.h>
int main() {
    int sum = 0;
#pragma omp parallel num_threads(4) reduction(+ : sum)
    sum += omp_get_thread_num();
    printf("sum %d\n", sum);
}
END
nvcc -Xcompiler -fopenmp -c threads.cu
g++ -fopenmp threads.o -L"$CUDA_HOME/lib64" -lcudart -o threads
prints "sum 6" ./threads
nvcc threads.o -lgomp -o threads
prints "sum 6" ./threads
sed -i 's/^__constant__.*//' main.cu
echo '__constant__ int factor = 5;' >>scale.cu
nvcc -rdc=true -shared -Xcompiler -fPIC scale.cu -o libshared.so
nvcc -rdc=true main.cu count.o -L. -lshared -Xlinker -rpath,. -o shared
prints "total 1121 1" ./shared

ferry run -Wall -Werror -I"$checkout/tests" "$checkout/tests/driver/lenient.cu"

# A toolkit that the build names gives only the headers that Ferry lacks.
mkdir -p toolkit/crt
touch toolkit/crt/host_config.h toolkit/library.h
echo '#error the toolkit was used' >toolkit/cuda_runtime.h
printf '#include <cuda_runtime.h>\n#include <library.h>\n' | tee uses.cpp >uses.cu
ferry-c++ -Itoolkit -c uses.cu
nvcc -I toolkit -c uses.cpp
mkdir installed
mv toolkit installed/include
CUDA_HOME=$PWD/installed nvcc -c uses.cu

# Without -rdc, each file has device symbols of its own.
for name in one two; do
    cat >$name.cu <<END
__device__ int value = sizeof "$name$name" + __LINE__;
__device__ int get() { return value++; }
static __global__ void print() { printf("$name %d\n", get()); }
void $name() { print<<<1, 1>>>(); cudaDeviceSynchronize(); }
END
done
echo 'void one(), two(); int main() { one(); two(); one(); }' >both.cpp
prints $'one 8\ntwo 8\none 9' ferry run one.cu two.cu both.cpp

# Compiling ahead expects a unit to list its kernels from the last.
printf '__global__ void %s() {}\n' first second >order.cu
prints $'(order.cu:2)\nkernel \'first' ferry show --list -G order.cu

# refuses TEXT BODY: the file with this body of main() does not compile.
refuses() {
    cat >wrong.cu <<END
#ifdef __CUDA_ARCH__
#define DEVICE(...) __VA_ARGS__
#define HOST(...)
#else
#define DEVICE(...)
#define HOST(...) __VA_ARGS__
#endif
template <class T> __global__ void take(T) {}
${3-}
int main() { int a = 1, b = 2; $2; }
END
    fails "$1" nvcc -c wrong.cu
}
refuses "has no counterpart" 'HOST(take<<<1, 1>>>(a))'
refuses "has no counterpart" 'DEVICE(auto first = [] __device__ {}; take<<<1, 1>>>(first);) take<<<1, 1>>>([] __device__ {})'
refuses "captures other variables" 'take<<<1, 1>>>([=] __device__ { return HOST(a) DEVICE(b); })'
refuses "'y' of 's' has another offset" 'take<<<1, 1>>>(s{})' 'struct s { HOST(int y, x;) DEVICE(int x, y;) };'
refuses "'s' has another size" 'take<<<1, 1>>>(s{})' 'struct s { int x; DEVICE(int y;) };'
refuses "another size" 'cudaMemcpyToSymbol(v, &a, 4)' '__device__ int v[1 DEVICE(+ 1)];'
refuses "known only at run time" '' '__managed__ int m; int *p = &m;'
refuses "cannot overload __host__ function 'twice'" '' $'void twice(int);\n__global__ void twice(int) {}'
refuses "'fopen'" '' '__global__ void k() { fopen("", ""); }'

# One program has kernels of four languages, on the same memory.
cat >mixed.cu <<'END'
#include <ferry.h>
__global__ void in_cuda(int *x) { *x = 1; }
FERRY_KERNEL void in_c(int *x) { *x += 10; }
void in_others(int *x);
int main() {
    int *x, result;
    cudaMalloc(&x, sizeof *x);
    in_cuda<<<1, 1>>>(x);
    cudaDeviceSynchronize();
    ferry_queue *q = ferry_queue_open(nullptr);
    ferry_launch(q, ferry_range(1), in_c, x);
    ferry_queue_close(q);
    in_others(x);
    cudaMemcpy(&result, x, sizeof result, cudaMemcpyDefault);
    int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
    threads++;
    printf("%d %d\n", result, threads);
}
END
cat >others.cpp <<'END'
#include <sycl/sycl.hpp>
void in_others(int *x) {
#pragma omp target is_device_ptr(x)
    *x += 100;
    sycl::queue().single_task([=] { *x += 1000; }).wait();
}
END
prints "1111 2" ferry run mixed.cu others.cpp
printf 'int main() {\n#pragma omp target\n;\n}\n' >region.cu
fails "target regions" ferry-c++ -fopenmp region.cu

# The tools take CUDA.
prints "fma.rn.f32" ferry show --target sm_90 "$checkout/examples/saxpy.cu"
prints "mul.rn.f32" ferry show --target sm_90 --fmad=false "$checkout/examples/saxpy.cu"
echo '__global__ void k(float *x) { *x = sinf(*x); }' >sine.cu
prints "sin.approx" ferry show --target sm_90 -use_fast_math sine.cu
ferry aot --target sm_90,gfx942 app
prints "kernel 'add'" ferry profile ./app
cat >race.cu <<'END'
__global__ void shift(int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = 1;
    out[threadIdx.x] = tile[63 - threadIdx.x];
}
int main() { int *out; cudaMalloc(&out, 256); shift<<<1, 64>>>(out); return cudaDeviceSynchronize() != 0; }
END
fails "race.cu:4" env FERRY_DEVICE=check ferry run race.cu

cat >lane.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void print() { int lane; asm("mov.u32 %0, %laneid;" : "=r"(lane)); if (threadIdx.x == 3) printf("lane %d\n", lane); }
int main() { hipLaunchKernelGGL(print, 1, 32, 0, 0); return hipDeviceSynchronize(); }
END
prints "lane 3" ferry run lane.hip
cp lane.hip lane.cpp
hipcc --offload-arch=gfx942 lane.cpp -o lane
prints "lane 3" ./lane

# CMake links the first program with the CUDA compiler's linker, and the second with g++.
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)
add_library(scale STATIC scale.cu)
add_executable(app main.cu count.c)
target_link_libraries(app scale CUDA::cudart)
set_target_properties(scale app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES "80;90")
add_executable(both one.cu two.cu both.cpp)
find_package(OpenMP REQUIRED)
add_executable(threads threads.cu)
target_compile_options(threads PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fopenmp>)
target_link_libraries(threads OpenMP::OpenMP_CXX CUDA::cudart)
END
CC=gcc CXX=g++ cmake -S . -B built -G Ninja -DCMAKE_BUILD_TYPE=Release >log 2>&1 || die "$(cat log)"
cmake --build built >log 2>&1 || die "$(cat log)"
prints "total 1121 1" env -u LD_LIBRARY_PATH built/app
prints "one 9" env -u LD_LIBRARY_PATH built/both
prints "sum 6" env -u LD_LIBRARY_PATH built/threads
