#!/usr/bin/env bash
# Code names a vendor only in the table of targets and in that vendor's own files. Comments may.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

cp -r "$checkout/src" src
cd src

# What other files may say of a target, each as ID:PATH.
exceptions=(
    # The neutral IR is what clang makes for NVPTX, and the driver accepts nvcc's flags.
    nvptx:{frontend/,compiler/core/machine.,device/CMakeLists.txt,driver/flags.c,driver/nvcc_flags.c}
    # The drivers of several vendors have CUDA's interface.
    "nvptx:runtime/devices/(cuda_family$(sed -n 's/^CUDA_FAMILY_BACK_END(\(\w*\),.*/|\1/p' format/targets.def | tr -d '\n'))/"
    # Defaults and examples, which need not list every target.
    nvptx:{cli/,explore/options.c,support/command_line.c,runtime/api/sycl/selector.c}
    amdgpu:{cli/selftest.c,explore/options.c,support/command_line.c}
    # The explorer reads each target's assembly.
    {nvptx,amdgpu,spirv}:explore/page/lines.js
    # The fibers take over from the CPU's loops.
    fibers:compiler/targets/cpu/
)

# CUDA and HIP are also languages, which run on every target. The files that implement them may use
# those two words, though not to name a back end.
language_files='frontend/cuda/|runtime/api/cuda/|format/cuda_abi\.h|driver/(aliases\.def|nvcc_)'

# Other files may have only these phrases: the languages' names, and other tools' flags.
phrases='<cuda/detail/library\.h>|\bLOCK_CUDA\b|\bcuda_type\b|In CUDA or HIP|SEPARATE_CUDA'
phrases+='|RUNTIME_\w*CUDA\w* "\w+"|"(cu cuda|\.cu) \.?hip"|_ONEDPL_DETECT_SPIRV_COMPILATION|--amdgpu-target'

# Prints a line for each target: its id, the start of its processors' names, and its back ends.
read_rows() {
    awk -F '[(,]' '/^TARGET\(/ { printf "\n%s", $2 }
        /^ *\.examples = / && match($0, /"[a-z_]+[0-9]/) && !/"cpu"/ { printf " %s", substr($0, RSTART + 1, RLENGTH - 2) }
        /^[A-Z_]*BACK_END\(/ { printf " %s", $2 }
        END { print "" }' format/targets.def | grep .
}

# Prints each line of code, outside its own files, that names a target.
find_strays() {
    local id words word pattern own
    grep -rn '' --exclude=targets.def . | sed -E 's/^\.\///; s,(^[^:]*:[0-9]+:|\s)//.*,\1,; /^[^:]*\.txt:[0-9]+:#/d' |
        sed -E "\\,^($language_files),{ /_(back_end|vendor)\b/! { :next; s/(:.*)(cuda|hip)/\1/I; t next } }
            s,(.)($phrases),\1,g" >"$work/code"
    while read -r id words; do
        pattern="\b${id}_(target|back_end)"
        own="compiler/targets/$id/|device/primitives/$id\.c|format/$id\.h"
        for word in $id $words; do
            own+="|runtime/devices/$word/"
            case $word in
            cpu | check | fibers) ;; # These are also ordinary words.
            gfx | *_) pattern+="|\b${word}[0-9\"%]" ;;
            *) pattern+="|(?<![a-z])${word/_/[-_ ]}(?![a-z])" ;;
            esac
        done
        for word in "${exceptions[@]}"; do
            [[ $word != "$id":* ]] || own+="|${word#*:}"
        done
        grep -vE "^($own)" "$work/code" | grep -iP "^[^:]*:\d+:.*($pattern)" || true
    done < <(read_rows)
}

strays=$(find_strays)
[[ -z $strays ]] || die "these lines name a vendor, and should ask the table for a capability:"$'\n'"$strays"

planted=('starts_with(name, "mp_3")' 'owner == &level_zero_back_end' '"HIP"' 'target == &cpu_target' '"gfx942"')
printf '%s\n' "${planted[@]}" '// MUSA' >runtime/core/planted.c
planted_in_language=('owner == &cuda_back_end' '"sm_90"' '"gfx942"')
printf '%s\n' "${planted_in_language[@]}" 'hipMalloc' >runtime/api/cuda/planted.c
(($(find_strays | wc -l) == ${#planted[@]} + ${#planted_in_language[@]})) || die "of the planted lines, the search finds: $(find_strays)"
