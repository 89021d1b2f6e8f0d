#!/usr/bin/env bash
# instructions.sh PROGRAM: kernels of tiles.c get each vendor's instructions, and stay in registers.
program=$(realpath "${1:?usage: $0 PROGRAM}")
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/../driver/common.sh"

while read -r target kernel patterns; do
    ferry show --target "$target" --kernel "$kernel" "$program" >code
    for pattern in $patterns; do
        grep -q "$pattern" code || die "$kernel has no $pattern on $target"
    done
    ! grep -E '(ld|st)\.local|private_segment_fixed_size: *[1-9]' code || die "$kernel uses the stack on $target"
done <<'END'
sm_70 halves_local mma.sync.aligned.m8n8k4
sm_80 halves_local cp.async.cg ldmatrix.*trans mma.sync.aligned.m16n8k16
sm_90 panels_turned target.sm_90a fence.proxy.async wgmma.mma_async.*m64n128k16
x86-64-v4 panels_wide 32.work-items.wide vfmadd.*zmm
gfx942 halves_local v_mfma_f32_16x16x16_f16
gfx1100 bytes_deep v_wmma_i32_16x16x16_iu8
END

# A warp's tiles take shuffles on AMD. Each moves two halves, in a loop over a quarter of the depth.
cat >warp.cu <<'END'
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half *factors, float *result) {
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> sums;
    fill_fragment(sums, 0);
    load_matrix_sync(a, factors, 16);
    load_matrix_sync(b, factors + 256, 16);
    mma_sync(sums, a, b, sums);
    store_matrix_sync(result, sums, 16, mem_row_major);
}
END
(($(ferry show --target gfx1100 warp.cu | grep -c ds_bpermute) == 12)) || die "a warp's product has needless shuffles"
