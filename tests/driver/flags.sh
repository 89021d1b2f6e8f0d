#!/usr/bin/env bash
# ferry-cc takes what cc takes, and what other compilers take for offloading.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
write_program
sources=(main.c twice.c offset.c)

for flags in "-O0 -g" -Os "-Ofast -Werror" "-O2 -march=native" "-O2 -flto" "-O2 -flto=thin -fuse-ld=lld" \
    "-O1 -fPIC -fstack-protector-all -fcf-protection -D_FORTIFY_SOURCE=2" "-std=c99 -Wall -pedantic -Werror" \
    "-O1 -g -fsanitize=address,undefined" "-O2 -fprofile-instr-generate -fcoverage-mapping" -no-pie \
    "-x c++ -lstdc++"; do
    # shellcheck disable=SC2086
    ferry-cc -fopenmp $flags "${sources[@]}" -o program
    prints "$answer" ./program
done

for flags in "-fopenmp=libgomp --offload-arch=sm_80 -foffload=nvptx-none -lgomp" \
    "-fiopenmp -fopenmp-targets=spir64 --gcc-toolchain=" "-mp=gpu -gpu=cc80 -Minfo=mp" \
    "-qopenmp -Xopenmp-target=amdgcn-amd-amdhsa -march=gfx908 -Xopenmp-target -march=sm_80" \
    "-fopenmp -fsycl-targets=nvptx64-nvidia-cuda -Xsycl-target-backend --cuda-gpu-arch=sm_80"; do
    # shellcheck disable=SC2086
    ferry-cc -Werror $flags "${sources[@]}"
    prints "$answer" ./a.out
done

# Several objects at once, assembly, and preprocessed source.
ferry-cc -fopenmp -c "${sources[@]}"
ferry-cc -fopenmp -O2 -S main.c
ferry-cc -fopenmp -E offset.c -o offset.i
ferry-cc -fopenmp main.s twice.o offset.i -o program
prints "$answer" ./program
prints "define" ferry-cc -S -emit-llvm twice.c -o -

# The standard input, here with a byte order mark, and another extension.
cp twice.c twice.txt
{ printf '\xef\xbb\xbf' && cat main.c; } | ferry-cc -fopenmp -x c - twice.txt -x none offset.o -o program
prints "$answer" ./program
fails "<stdin>:2:" ferry-cc -x c -c - <<<$'\nnonsense'

# Response files: nested, quoted, and as Windows saves them.
printf '\xef\xbb\xbf-fopenmp\r\n"-DUNUSED=a b" @inner\r\n-o "the program"\r\n' >outer
printf "main.o 'twice.o'\n offset.o" >inner
ferry-cc @outer
prints "$answer" "./the program"
echo @loop >loop
fails "includes itself" ferry-cc @loop
for _ in $(seq 9000); do echo "-L /no/such/folder"; done >long
ferry-cc @long @inner -o program
prints "$answer" ./program

# Dependency files and coverage notes are named after the real output.
mkdir out
ferry-cc -fopenmp -MD -c main.c -o out/m.o
prints "out/m.o: main.c parts.h" cat out/m.d
ferry-cc -fopenmp -MMD -MP -MF deps -MT target -c offset.c
prints "target: offset.c parts.h" cat deps
prints "twice.o: twice.c" ferry-cc -MM twice.c
ferry-cc --coverage -c twice.c -o out/t.o
[[ -s out/t.gcno ]] || die "no coverage notes"

# One source gives one object, wherever its file lies.
ferry-cc -fopenmp -O2 -c main.c -o first.o
mv main.c old.c && cp old.c main.c
ferry-cc -fopenmp -O2 -c main.c -o second.o
cmp first.o second.o

# The device pass sees the host's macros.
cat >layout.c <<'END'
#include <immintrin.h>
#ifdef __AVX2__
enum { WIDTH = 8 };
#else
enum { WIDTH = 4 };
#endif
_Static_assert(WIDTH == 8, "on both sides");
void touch(int *p) {
#pragma omp target map(p[:WIDTH])
    p[0] = WIDTH;
}
END
ferry-cc -fopenmp -march=haswell -c layout.c
ferry-cc -fopenmp -mavx2 -c layout.c

# Without device code it is just clang, and needs nothing of Ferry's.
echo 'int main(void) { return 0; }' >plain.c
ferry-cc -static plain.c -o plain && ./plain
ferry-cc plain.c -o plain
if ldd plain | grep -q ferry; then die "plain code needs libferry"; fi
prints "clang version" ferry-cc --version

# A failure leaves no output, and never touches an input.
echo 'nonsense' >bad.c
touch bad.o
fails "error" ferry-cc -fopenmp -c bad.c
[[ ! -e bad.o ]] || die "a stale object is left"
fails "no such file" ferry-cc -c absent.c
fails "no input files" ferry-cc
fails "both an input and the output" ferry-cc -c plain.c -o plain.c
fails "needs a value" ferry-cc plain.c -o
fails "FERRY_CLANG" env FERRY_CLANG=/no/clang ferry-cc plain.c
[[ -z $(ls "$TMPDIR") ]] || die "temporary files are left"
