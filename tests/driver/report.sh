#!/usr/bin/env bash
# `ferry selftest --report` writes versions, results and a benchmark, and no user name or path.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

export HOME="$PWD/home/Ada Lovelace" USER=countess
private="Lovelace|countess|café|engine|$(id -un)|${work##*/}"
is_anonymous() {
    ! grep -wE "$private" "$1" || die "$1 has something private"
    ! grep -v '^System' "$1" | grep -E '\S/|/\S' || die "$1 has a path"
}

# The loader's message names this file.
mkdir -p "$HOME/engine room" engine
echo broken >"$HOME/engine room/libOpenCL.so.1"
LD_LIBRARY_PATH="$HOME/engine room:${LD_LIBRARY_PATH:-}" OMP_A="$HOME" OMP_B=engine OMP_C="by countess" \
    prints "The report is in 'ferry-report.txt'" ferry selftest cpu --report
for part in "Ferry: 0." "glibc 2." "libferry.so" "no OpenCL loader: <path>" "OMP_C=by <name>" \
    "s  atomics" "GFLOPS in float" "16 passed, 0 failed"; do
    prints "$part" cat ferry-report.txt
done
is_anonymous ferry-report.txt

fails "is not there" ferry selftest --report=other.txt cpu:7
prints "is not there" cat other.txt
is_anonymous other.txt
echo 'int main(void) {}' >precious.c
fails "is not replaced" ferry selftest --report=precious.c cpu
fails "cannot write 'absent/report'" ferry selftest --report=absent/report cpu
fails "takes one device" ferry selftest --reprot
