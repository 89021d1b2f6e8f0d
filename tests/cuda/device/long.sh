#!/usr/bin/env bash
# The longer tests of CUDA's device functions. `cccl` needs a copy of that library. `others` runs
# more random PTX and the refusals, and compiles the programs that it is given for other vendors.
here=$(dirname "$(realpath "$0")")
# shellcheck source=tests/driver/common.sh
source "$here/../../driver/common.sh"

if [[ $1 == cccl ]]; then
    echo '#include <cub/version.cuh>' >probe.cu
    ferry-c++ -E probe.cu &>/dev/null || exit 77
    ferry-c++ -O1 "$here/../cccl/hipcub.hip" -o hipcub
    ./hipcub
    ferry-c++ -O1 "$here/../cccl/algorithms.cu" -o algorithms
    ./algorithms
    printf '#include <%s>\n' cub/cub.cuh cuda/barrier cuda/annotated_ptr >newer.cu
    ferry-c++ -arch=sm_90 -fsyntax-only newer.cu
    exit
fi

"$here/../../random/ptx.py" 100 40 random.cu
ferry-c++ random.cu -o random
./random
FERRY_DEVICE=check ./random
for program in random "${@:2}"; do
    for target in gfx942 gfx1100 sm_70 sm_90; do
        ferry show --target $target "$program" >/dev/null
    done
done

cat >refused.cu <<'END'
__device__ unsigned unit() { unsigned id; asm("mov.u32 %0, %%smid;" : "=r"(id)); return id; }
__global__ void needs(unsigned *id) { *id = unit(); }
__global__ void avoids(unsigned *id) { bool wants = false; *id = wants ? unit() : 1; }
END
fails "uses the inline PTX '%smid'" ferry show --target gfx942 --kernel needs refused.cu
prints "%smid" ferry show --target sm_90 --kernel needs refused.cu
prints "s_endpgm" ferry show --target gfx942 --kernel avoids refused.cu
