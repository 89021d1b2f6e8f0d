# shellcheck shell=bash disable=SC2154
# The functions with which a page's script takes its blocks. tests/driver/manual.sh sets `page` and `extent`.
#
# Each function's first argument is a text, and names the page's first block that holds it and is not taken yet.

# Writes each block to a file that is named after its line and its language.
find_blocks() {
    blocks=$PWD/.blocks taken=$PWD/.taken skipped=()
    mkdir "$blocks" "$taken"
    awk 'BEGIN { suffix["cuda"] = "cu"; suffix["fortran"] = "f90" }
        /^ *```/ {
            sub(/^ *```/, "")
            file = file ? "" : sprintf(".blocks/%05d.%s", NR, $0 in suffix ? suffix[$0] : $0)
            next
        }
        file { print >file }' "$page"
}

place_of() {
    local name=${1##*/}
    echo "$page:$((10#${name%.*}))"
}

# Sets `block` to the block's file.
take() {
    for block in "$blocks"/*; do
        if grep -qF -- "$1" "$block"; then
            mv "$block" "$taken"
            block=$taken/${block##*/}
            return
        fi
    done
    die "$page has no further block with '$1'"
}

# slow COMMAND...: runs the command only in the slow test.
slow() {
    [[ $extent != all ]] || "$@"
}

# leave_out TEXT REASON: does not run the block.
leave_out() {
    take "$1"
    slow echo "$(place_of "$block") is left out: ${2:?a reason is needed}"
}

# skip_lines TEXT REASON: has `commands` and `session` pass over the page's lines that hold the text.
skip_lines() {
    grep -qF -- "$1" "$page" || die "$page has no line with '$1'"
    skipped+=(-e "$1")
    slow echo "$page: '$1' is left out: ${2:?a reason is needed}"
}

# requires PROGRAM...: runs the rest of the page's blocks only if all are installed.
requires() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        slow echo "$page: the rest is left out, for want of $program"
        extent=quick
    done
}

# save TEXT FILE: copies the block to a file, for the commands that follow. A whole program can be saved too.
save() {
    block=$(grep -rlF -- "$1" "$taken" | sort | head -n 1) || take "$1"
    cp "$block" "$2"
}

without_skipped_lines() {
    if ((${#skipped[@]})); then grep -vF "${skipped[@]}" "$block"; else cat "$block"; fi
}

# commands TEXT [OUTPUT]: the block's commands succeed, and print that text.
commands() {
    take "$1"
    slow prints "${2:-}" bash -e -c "$(without_skipped_lines)" </dev/null
}

# Times, addresses and ids differ between runs. Numbers after a colon, such as those of lines, must not.
blur_numbers() {
    sed -E 's/(^|[^:[:alnum:]_])[0-9][0-9a-fx.+-]*/\1N/g; s/ +/ /g'
}

# expect_lines FILE: each line of the standard input, but for "...", is part of a line of the file.
expect_lines() {
    local line output
    output=$(blur_numbers <"$1")
    while IFS= read -r line; do
        [[ $line == ... || $output == *"$line"* ]] || die "$(place_of "$block") shows '$line', but got: $(cat "$1")"
    done < <(blur_numbers)
}

# A command may fail only if it is shown with a finding of `check`.
run_session() {
    local command
    : >.output
    while IFS= read -r command; do
        eval "$command" >>.output 2>&1 </dev/null || grep -q '^ferry: check:' "$block" ||
            die "$(place_of "$block"): '$command' failed: $(cat .output)"
    done < <(sed -n 's/^\$ //p' "$block")
    without_skipped_lines | sed '/^\$ /d' | expect_lines .output
}

# session TEXT: runs the block's lines that start with "$ " in this shell. They print its other lines.
session() {
    take "$1"
    slow run_session
}

run_for_output() {
    "$@" >.output 2>&1 || true
    expect_lines .output <"$block"
}

# output TEXT COMMAND...: the command prints the block's lines, whether or not it succeeds.
output() {
    take "$1"
    slow run_for_output "${@:2}"
}

# program FILE: writes the standard input to the file, after the usual headers. A line `@block` stands for the latest
# block. `@tail` stands for what follows its last empty line, and `@head` for what precedes that.
program() {
    tac "$block" | sed '/^$/,$d' | tac >.tail
    tac "$block" | sed '1,/^$/d' | tac >.head
    printf '#include <%s.h>\n' assert math stdio stdlib >"$1"
    [[ $1 != *.c ]] || echo '#include <ferry.h>' >>"$1"
    sed -e "/^@block$/r $block" -e '/^@head$/r .head' -e '/^@tail$/r .tail' -e '/^@/d' >>"$1"
}

# fragment TEXT FILE [FLAG...]: the program on the standard input, which holds the block, builds and succeeds.
fragment() {
    take "$1"
    program "$2"
    slow prints "" ferry run "${@:3}" "$2"
}

# Lets Open MPI start several ranks on any machine, with no network.
use_mpi() {
    requires mpicc mpirun
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader
    export OMPI_MCA_plm_rsh_agent=false OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1
}
