#!/usr/bin/env bash
# run.sh NAME: builds one of the longer tests of CUDA's device functions, runs it, and compiles its
# kernels for other vendors. `cccl` needs a copy of that library, and `ptx` is a random program.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/driver/common.sh
source "$here/../../driver/common.sh"

file=$here/$1.cu
if [[ $1 == cccl ]]; then
    echo '#include <cub/version.cuh>' >probe.cu
    ferry-c++ -E probe.cu &>/dev/null || exit 77
    printf '#include <%s>\n' cub/cub.cuh cuda/barrier cuda/annotated_ptr >newer.cu
    ferry-c++ -arch=sm_90 -fsyntax-only newer.cu
elif [[ $1 == ptx ]]; then
    file=random.cu
    "$here/../../random/ptx.py" 100 40 $file
fi
ferry-c++ -Wall -Wextra -Werror "$file" -o program
./program
for target in gfx942 sm_90; do
    ferry show --target $target program >/dev/null
done
[[ $1 == ptx ]] || exit 0

cat >refused.cu <<'END'
__device__ unsigned unit() { unsigned id; asm("mov.u32 %0, %%smid;" : "=r"(id)); return id; }
__global__ void needs(unsigned *id) { *id = unit(); }
__global__ void avoids(unsigned *id) { bool wants = false; *id = wants ? unit() : 1; }
END
fails "uses the inline PTX '%smid'" ferry show --target gfx942 --kernel needs refused.cu
prints "%smid" ferry show --target sm_90 --kernel needs refused.cu
prints "s_endpgm" ferry show --target gfx942 --kernel avoids refused.cu

# Short names are the program's to define.
printf '#include <%s>\n' cuda_fp8.h mma.h cooperative_groups/{reduce,memcpy_async}.h hip/hip_runtime.h >macros.hip
echo 'static_assert(N + K + T == 3, "");' >>macros.hip
ferry-c++ -fsyntax-only -D{A,B,C,D,E,K,M,N,P,T,V,X,BLOCK,GRID}=1 macros.hip
printf '#include <cuda_runtime_api.h>\nT value;\n' >host.cpp
ferry-c++ -fsyntax-only -I"$checkout/include/cuda" -DT=float host.cpp
