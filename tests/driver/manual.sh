#!/usr/bin/env bash
# manual.sh [all [PAGE...]]: tests the manual's fenced blocks and its links.
#
# A block with a `Prints:` comment is a whole program, and is run. Every other block of NAME.md must be taken by
# tests/manual/NAME.sh, with the functions of tests/manual/blocks.sh. Those blocks are run only with `all`.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
extent=${1:-quick}
# shellcheck source=tests/manual/blocks.sh
source "$checkout/tests/manual/blocks.sh"

run_program() {
    local flags=(-Wall -Werror)
    if [[ $1 == *.f90 ]]; then
        ferry-fc --version >/dev/null 2>&1 || return 0
        flags=()
    fi
    ! grep -q 'std::execution\|do concurrent' "$1" || flags+=(-stdpar)
    prints "$(sed -nE 's,^(//|!) Prints: ,,p' "$1")" ferry run "${flags[@]}" "$1"
}

# Each page gets a folder that looks like a checkout in which Ferry has been built.
test_page() (
    page=$1 name=$(basename "$1" .md)
    mkdir "$name"
    cd "$name"
    ln -s "$checkout/examples" examples
    ln -s "$prefix" build
    find_blocks
    for block in "$blocks"/*; do
        if grep -qE '^(//|!) Prints: ' "$block"; then
            run_program "$block"
            mv "$block" "$taken"
        fi
    done
    # shellcheck source=/dev/null
    [[ ! -e $checkout/tests/manual/$name.sh ]] || source "$checkout/tests/manual/$name.sh"
    for block in "$blocks"/*; do
        die "$(place_of "$block") has a block that tests/manual/$name.sh neither runs nor leaves out"
    done
)

# Prints the page's anchors, as GitHub makes them from its headings.
anchors_of() {
    # shellcheck disable=SC2016
    sed -E '/^ *`{3}/,/^ *`{3}/d; /^#+ /!d; s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/' "$1"
}

check_links() {
    local file anchor
    while IFS='#' read -r file anchor; do
        file=${1%/*}/${file:-${1##*/}}
        [[ -e $file ]] || die "$1 links to $file, which does not exist"
        [[ -z $anchor || $'\n'$(anchors_of "$file")$'\n' == *$'\n'$anchor$'\n'* ]] ||
            die "$1 links to the heading '$anchor', which $file lacks"
    done < <(grep -oP '\]\(\K(?!http)[\w./#-]+(?=\))' "$1" | sort -u)
}

shopt -s nullglob
pages=("$checkout"/{README,CHANGELOG}.md "$checkout"/docs/*.md)
(($# < 2)) || pages=("${@:2}")
for page in "${pages[@]}"; do
    check_links "$page"
    test_page "$page"
done
