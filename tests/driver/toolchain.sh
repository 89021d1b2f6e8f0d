#!/usr/bin/env bash
# Ferry finds clang when it runs: beside itself, or else on the PATH. A wrong version is an error.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

# compiler FILE VERSION: writes a stand-in that prints its own path.
compiler() {
    mkdir -p "${1%/*}"
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n[ "$1" = -dumpversion ] && echo %s || echo "ran $0"\n' "$2" >"$1"
    chmod +x "$1"
}
mkdir -p own/bin
cp -l "$prefix/bin/ferry" own/bin/ferry-cc 2>/dev/null || cp "$prefix/bin/ferry" own/bin/ferry-cc
ln -s ferry-cc own/bin/ferry-fc
ln -s "$prefix/lib" own/lib
touch empty.c empty.f90
with_path=(env PATH="$PWD/old:$PWD/new")

compiler old/clang 14.0.6
compiler new/clang-22 22.1.0
prints "ran $PWD/new/clang-22" "${with_path[@]}" own/bin/ferry-cc -E empty.c
compiler own/bin/clang-22 22.1.0
prints "ran $PWD/own/bin/clang-22" "${with_path[@]}" own/bin/ferry-cc -E empty.c
compiler own/libexec/ferry-tools/bin/clang-22 22.1.0
prints "ran $PWD/own/libexec/ferry-tools/bin/clang-22" "${with_path[@]}" own/bin/ferry-cc -E empty.c

fails "Ferry needs clang 22, and '$PWD/old/clang' has version 14" "${with_path[@]}" FERRY_CLANG=clang own/bin/ferry-cc empty.c
compiler new/clang 22.1.3
prints "ran new/clang" env FERRY_CLANG=" new/clang " own/bin/ferry-cc -E empty.c
fails "there is none at './new'" env FERRY_CLANG=./new own/bin/ferry-cc empty.c
ln -s "$(ferry-cc -print-prog-name=clang)" new/clang++
echo 'int class;' >keyword.c
FERRY_CLANG=new/clang++ ferry-cc -c keyword.c
compiler old/flang 23.1.0
fails "Ferry needs flang 22, and 'old/flang' has version 23" env FERRY_FLANG=old/flang own/bin/ferry-fc empty.f90

# A link finds flang's runtime wherever that is. A clang from conda-forge gets the machine's libraries too.
mkdir -p "site lib" conda/{bin,conda-meta}
touch "site lib/libflang_rt.runtime.a" empty.o
printf '#!/bin/sh\necho "$*"\n' >conda/bin/clang-22
printf '#!/bin/sh\necho \\"ld\\" \\"-L/nowhere\\" \\"-Lsite lib\\" >&2\n' >flang-22
chmod +x conda/bin/clang-22 flang-22
FERRY_CLANG=conda/bin/clang-22 FERRY_FLANG=./flang-22 prints "/conda/lib -Xlinker -Lsite lib -Wl,-L/usr/lib/" ferry-fc empty.o

# A name without the version is tried only if no other is installed.
if [[ ! -e /usr/bin/flang-22 && ! -e /usr/bin/flang ]]; then
    fails "has version 23" "${with_path[@]}" own/bin/ferry-fc -E empty.f90
    compiler new/flang 22.1.0
    prints "ran $PWD/new/flang" "${with_path[@]}" own/bin/ferry-fc -E empty.f90
fi
