#!/usr/bin/env bash
# Each whole program in the manual builds, and prints what its last comment says.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

awk '/^```(c|cpp|cuda)$/ { sub(/cuda/, "cu"); file = ++count "." substr($0, 4); next } /^```/ { file = "" } file { print >file }' \
    "$checkout"/README.md "$checkout"/docs/*.md
mapfile -t programs < <(grep -l '^int main' ./*.c ./*.cpp ./*.cu)
((${#programs[@]} >= 4)) || die "the manual has only ${#programs[@]} programs"
for program in "${programs[@]}"; do
    expected=$(sed -n 's|^// Prints: ||p' "$program")
    [[ -n $expected ]] || die "$(cat "$program") does not say what it prints"
    prints "$expected" ferry run -Wall -Werror "$program"
done

if ferry-fc --version >/dev/null 2>&1; then
    # shellcheck disable=SC2016
    sed -n '/^```fortran$/,/^```$/{/^```/!p}' "$checkout/docs/fortran.md" >first.f90
    prints "$(sed -n 's|^! Prints: ||p' first.f90)" ferry run first.f90
fi

# Each link to a file leads to one.
for page in "$checkout"/README.md "$checkout"/docs/*.md; do
    while read -r link; do
        [[ -e $(dirname "$page")/$link ]] || die "$page links to $link"
    done < <(grep -oP '\]\(\K(?!http)[\w./-]+(?=[#)])' "$page")
done
