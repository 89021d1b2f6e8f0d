#!/usr/bin/env bash
# compile.sh TARGET LANES PROGRAM: every kernel must compile for the target, unless it needs what that
# lacks, and the result must be well formed. The target `intel` is SPIR-V, which Intel's compiler then
# builds for a Max GPU.
program=$(realpath "${3:?usage: $0 TARGET LANES PROGRAM}")
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

target=${1/intel/spirv}
export FERRY_SUBGROUP_SIZE=$2 MUSA_HOME=$prefix/tests/vendors/musa
if [[ $1 == intel ]]; then
    export PATH=$prefix/ocloc/usr/bin:$PATH LD_LIBRARY_PATH=$prefix/ocloc/usr/lib/x86_64-linux-gnu
    needs ocloc
fi

lacks="'long double'"
[[ $target == sm_* || $target == gfx* ]] || lacks+="|recursion|an array of variable length|a clock"
refusals="uses ($lacks), which this $target device does not have"
refusals+="|needs sub-groups of [0-9]+ lanes, as it says|one constant from|by recursion, but"

status=0
ferry show --target "$target" --save . "$program" >saved 2>errors || status=$?
mapfile -t images <saved
mapfile -t refused < <(grep -E "$refusals" errors)
! grep -Ev "^  |$refusals" errors || die "$program does not compile for $target"
((status == (${#refused[@]} > 0))) || die "'ferry show' ended with status $status: $(cat errors)"
((${#images[@]})) || die "no kernel of $program was compiled: $(cat errors)"
# Only the program about the widths of sub-groups may have so many.
[[ ${program##*/} == lanes-* ]] || ((2 * ${#refused[@]} <= ${#images[@]})) ||
    die "${#refused[@]} kernels of $program are refused: $(cat errors)"

check_spirv() {
    spirv-val --target-env spv1.3 "$1"
}

# A Max has no sub-groups of 4, 8 or 64. ocloc can end well although it has built nothing.
check_intel() {
    local output
    check_spirv "$1" || return
    ! spirv-dis "$1" | grep -E 'SubgroupSize (4|8|64)$' >/dev/null || return 0
    rm -f built*
    output=$(ocloc compile -q -spirv_input -file "$1" -device pvc -output built -output_no_suffix \
        -options "-cl-std=CL3.0 -cl-intel-greater-than-4GB-buffer-required" 2>&1) && [[ -s built ]] && return
    echo "ocloc ended with status $?: $output"
    return 1
}

# Where LLVM takes a pointer for undefined, its register is never written.
check_ptx() {
    grep -q '^\.visible \.entry' "$1" || return
    ! comm -23 <(grep -oP '\[\K%rd\d+' "$1" | sort -u) \
        <(grep -oP '^\s*(@\S+\s+)?[a-z][\w.:]*\s+\K(%\w+|\{[^}]*\})' "$1" | grep -oP '%rd\d+' | sort -u) |
        grep . || return
    # An image with one GPU's own instructions names that, as `sm_90a`.
    local gpu=$target
    ! grep -q "^\.target ${target}a\b" "$1" || gpu+=a
    # NVIDIA's assembler has a say too, if one is installed that knows the target.
    [[ $(ptxas --help 2>&1) != *"'$gpu'"* ]] || ptxas -O0 --gpu-name "$gpu" "$1" -o /dev/null
}

# LLVM 14 makes a call of an intrinsic that it does not know. The last two are x86's own.
check_symbols() {
    llvm-nm --dynamic --undefined-only "$1" >undefined &&
        ! grep -Ev ' (test\.musa\..*|__ferry_dynamic_shared|roundf?|__truncdfhf2)$' undefined
}

case $1 in
intel) check=check_intel ;;
spirv) check=check_spirv ;;
sm_*) check=check_ptx ;;
*) check=check_symbols ;;
esac
for image in "${images[@]}"; do
    $check "$image" || die "$image of $program is not valid for $1"
done
