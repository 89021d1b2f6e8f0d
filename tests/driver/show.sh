#!/usr/bin/env bash
# `ferry show` reads every kind of file, and `-S` can bundle what it prints.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
write_program
ferry-cc -O2 -fopenmp -fPIC -c main.c twice.c offset.c
ferry-cc main.o twice.o offset.o -o main
ferry-cc -shared main.o twice.o offset.o -o libmain.so
# A member of odd size that is no object, although it holds a unit's bytes.
{ printf x && cat twice.o; } >a_member_with_a_long_name.txt
ar rc libmain.a a_member_with_a_long_name.txt offset.o main.o twice.o
ar rcT libthin.a main.o
fails "thin archive" ferry show libthin.a
head -c -9 libmain.a >libshort.a
fails "cut short" ferry show libshort.a

for file in main libmain.so libmain.a; do
    prints ".entry answer__ferry" ferry show --target sm_90 $file
done
prints "@twice" ferry show --neutral twice.o
prints "kernel 'answer' (main.c:4)
  out: pointer" ferry show --list main
prints "; .vgpr_count:" ferry show --target " SM_90, gfx942" main
prints "OpEntryPoint" ferry show --target spirv main
for pass in $(ferry show --passes); do
    prints "define " ferry show --target x86-64-v3 --kernel answer --lines --after "$pass" main
done
prints "ferry.kernel.0" ferry show --after link-modules main
if [[ -x ${CUDA_HOME:-/usr/local/cuda}/bin/ptxas ]]; then
    prints " registers" ferry show --target sm_90 main
    prints "0 bytes spill stores" ferry show --target sm_90 --number 1 main
fi
mkdir -p toolkit/bin
printf '#!/bin/sh\necho "ptxas fatal: no such GPU" >&2; exit 1' >toolkit/bin/ptxas
chmod +x toolkit/bin/ptxas
CUDA_HOME=$PWD/toolkit prints ".entry answer__ferry" ferry show --target sm_70 main
fails "takes one file" ferry show main.c twice.c
ferry show --target sm_90 --target spirv,sm_90 --kernel answer --save saved main >log
[[ $(wc -l <log) == 2 && $(find saved -type f | wc -l) == 2 ]] || die "saved: $(cat log)"
prints "@twice" ferry show --neutral -flto twice.c
fails "there is no file 'sm_90'" ferry show --targte sm_90 main.c
fails "only with a source" ferry show -O2 main.o
fails "no target 'sm_900'" ferry show --target sm_900 main

cat >scale.cpp <<'END'
#include <ferry.h>
[[gnu::noinline]] static float times(float a, float b) { return a * b; }
FERRY_KERNEL void scale(short count, float by, float *out) { out[count] = times(*out, by); }
END
prints "// times(float, float)" ferry show --target sm_90 scale.cpp
prints "i64 -12" ferry show --ir --target sm_90 --known count=-3 --known " by = 2.5" scale.cpp
prints "2.500000e+00" ferry show --ir --known by=2.5f scale.cpp
cmp <(ferry show --known count=True scale.cpp) <(ferry show --known count=1 scale.cpp)
fails "'70000' is no value for the int16 'count'" ferry show --known count=70000 scale.cpp
fails "'aligned' or 'null'" ferry show --known out=4 scale.cpp
fails "no kernel reads an argument for 'size=1'" ferry show --known size=1 scale.cpp
prints '"scale.cpp:3:' ferry show --lines --target spirv scale.cpp

cat >typed.c <<'END'
#include <ferry.h>
typedef struct { int size[4]; double step; } grid;
FERRY_KERNEL void walk(grid mesh, double *out) { *out = mesh.size[1] * mesh.step; }
void fill(int n, long count, float value, float *out) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
        out[i + count] *= value;
}
END
ferry-cc -O2 -g -fopenmp -c typed.c
prints "n: int32" ferry show --list typed.o
prints "value: float" ferry show --list typed.o
prints "mesh.size[1]: int32" ferry show --list typed.o
prints "7.500000e+00" ferry show --ir --kernel walk --known "mesh.size[1]=3" --known mesh+16=2.5 typed.o
prints "2.500000e+00" ferry show --ir --kernel fill --known value=2.5 typed.o
for wrong in n=2.5 n=4294967297 count=2.5; do
    fails "is no value for the int" ferry show --kernel fill --known $wrong typed.o
done
[[ $(ferry show --list --number 1 typed.o && ferry show --list --number 2 typed.o) == "$(ferry show --list typed.o)" ]]
fails "no kernel number 3" ferry show --number 3 typed.o
fails "no target 'sm_20'" ferry show --target=sm_20 main
fails "no pass 'paint'" ferry show --after paint main
fails "no kernel whose name holds question" ferry show --kernel question main
fails "no group size" ferry show --group 64,64 main
fails "neither a C or C++ source" ferry show parts.h

# With the flags that Compiler Explorer adds to those of the configuration.
read -ra flags < <(sed -n 's/.*\.options=//p' "$checkout/packaging/compiler-explorer/c++.local.properties")
ferry-c++ "${flags[@]}" -g -o output.s -mllvm --x86-asm-syntax=intel -fno-verbose-asm -S scale.cpp
FileCheck --input-file output.s <(
    cat <<'END'
CHECK: {{^}}# __CLANG_OFFLOAD_BUNDLE____START__ sm_90{{$}}
CHECK: .entry scale__ferry
CHECK: .loc 1 3
CHECK: {{^}}# __CLANG_OFFLOAD_BUNDLE____END__ sm_90{{$}}
CHECK: __START__ gfx942
CHECK: s_endpgm
CHECK: __START__ host-
CHECK: ferry_arguments_
CHECK: __END__ host-
END
)
[[ -z $(ls "$TMPDIR") ]] || die "temporary files are left"
