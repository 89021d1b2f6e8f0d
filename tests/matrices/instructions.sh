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
