# shellcheck shell=bash
cp examples/saxpy.cu app.cu
printf 'all:\n\tnvcc app.cu -o app\n' >Makefile
commands 'ferry-c++ -O3 app.cu'
slow prints "= 5" ./app

echo '__global__ void nothing() {} void launch() { nothing<<<1, 1>>>(); }' >kernels.cu
cat >main.cpp <<'END'
#include <cuda_runtime.h>
void launch();
int main() { return launch(), cudaDeviceSynchronize(); }
END
unset CUDA_HOME CUDA_PATH
eval "$(ferry env)"
slow nvcc -c kernels.cu
commands 'g++ '
slow ./a.out
