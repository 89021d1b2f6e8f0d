#!/usr/bin/env bash
# compile.sh TARGET LANES PROGRAM...: every kernel must compile for the target, unless it needs what that
# lacks, and the result must be well formed.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

target=$1
export FERRY_SUBGROUP_SIZE=$2 MUSA_HOME=$prefix/tests/vendors/musa
refusals="device does not have|needs sub-groups of|one constant from|by recursion, but"

for program in "${@:3}"; do
    ferry show --target "$target" --save . "$program" >saved 2>errors || [[ -s errors ]]
    ! grep -Ev "^  |$refusals" errors || die "$program does not compile for $target"
    mapfile -t images <saved
    for image in "${images[@]}"; do
        if [[ $target == spirv ]]; then
            spirv-val --target-env spv1.4 "$image" || die "$image of $program is not valid"
        elif [[ $target == sm_* ]]; then
            # Where LLVM takes a pointer for undefined, its register is never written.
            unset_addresses=$(comm -23 <(grep -oP '\[\K%rd\d+' "$image" | sort -u) \
                <(grep -oP '^\s*(@\S+\s+)?[a-z][\w.:]*\s+\K(%\w+|\{[^}]*\})' "$image" | grep -oP '%rd\d+' | sort -u))
            [[ -z $unset_addresses ]] || die "$image of $program goes through $unset_addresses"
        fi
    done
    if [[ $target != spirv && $target != sm_* ]] && ((${#images[@]})); then
        # LLVM 14 makes a call of an intrinsic that it does not know. The last two are x86's own.
        llvm-nm --dynamic --undefined-only --print-file-name "${images[@]}" >undefined
        ! grep -Ev ' (test\.musa\..*|__ferry_dynamic_shared|roundf?|__truncdfhf2)$' undefined ||
            die "$program needs symbols that $target lacks"
    fi
done
[[ -s saved || -s errors ]] || die "nothing was compiled"
