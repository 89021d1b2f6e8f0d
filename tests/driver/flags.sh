#!/usr/bin/env bash
# ferry-cc takes what cc takes, and what other compilers take for offloading.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
write_program
sources=(main.c twice.c offset.c)

# conda-forge has no plug-in for the GNU linker.
lto=-flto
[[ ! -d $prefix/tools ]] || lto="-flto -fuse-ld=lld"

for flags in "-O0 -g" -Os "-Ofast -Werror" "-O2 -march=native" "-O2 $lto" "-O2 -flto=thin -fuse-ld=lld" \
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

fails "asks for OpenACC" ferry-cc -fopenacc -c twice.c

cat >pointer.c <<'END'
#include <ferry.h>
static int one(void) { return 1; }
FERRY_KERNEL void call(int *out) { int (*volatile chosen)(void) = one; *out = chosen(); }
int main(void) {
    ferry_queue *q = ferry_queue_open("check");
    int *out = ferry_alloc_pinned(q, sizeof *out);
    ferry_launch(q, ferry_range(1), call, out);
    return ferry_wait(q) || *out != 1;
}
END
ferry-cc -fsanitize=undefined pointer.c -o pointer
./pointer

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
cp "$checkout/examples/heat.c" .
for source in main.c heat.c; do
    ferry-cc -fopenmp -O2 -c $source -o first.o
    mv $source old.c && cp old.c $source
    ferry-cc -fopenmp -O2 -c $source -o second.o
    cmp first.o second.o
done

# Long names, a pipe, and a precompiled header that -include finds by itself.
ferry-cc -fopenmp --std c11 --include-directory . --define-macro=A --compile twice.c --output=long.o
echo '#include "parts.h"' >first.h
ferry-cc -fopenmp first.h -o first.h.gch
ferry-cc -fopenmp --include first.h --language c <(cat main.c) -x none long.o offset.o --output piped
prints "$answer" ./piped

# Directives that are rewritten, in generated code, with a forced header.
echo 'struct tally { int bins[4]; }; static int length = 4;' >forced.h
cat >generated.c <<'END'
#line 1 "model.in"
int main(void) {
    int bins[4] = {0}, n = length, unused;
#pragma omp target teams distribute parallel for reduction(+ : bins[:n])
    for (int i = 0; i < 100; i++) bins[i % n]++;
    return bins[3] != 25;
}
END
ferry-cc -fopenmp -include forced.h -MD generated.c -o generated
./generated
prints forced.h cat generated.d
fails "model.in:2:36: error: unused variable" ferry-cc -fopenmp -include forced.h -Wall -Werror -c generated.c

# -fsyntax-only agrees with a build, for directives that clang alone would refuse or accept.
cat >newer.c <<'END'
void fill(int *p, int n) {
#pragma omp metadirective when(user = {condition(n > 9)} : target map(p[:n])) otherwise(parallel)
    BODY;
}
END
ferry-cc -fopenmp -Wall -Werror -fsyntax-only -DBODY='p[0] = n' newer.c twice.c parts.h -o unwritten
[[ ! -e unwritten && ! -e newer.o ]] || die "-fsyntax-only has written a file"
fails "undeclared identifier 'm'" ferry-cc -fopenmp -fsyntax-only -DBODY='p[0] = m' newer.c
fails "inline assembly" ferry-cc -fopenmp -fsyntax-only -DBODY='__asm__("nop")' newer.c
prints "FunctionDecl" ferry-cc -fopenmp -fsyntax-only -Xclang -ast-dump twice.c
ferry-cc -fopenmp -include forced.h -fsyntax-only -E generated.c >preprocessed
[[ $(grep -c "struct tally" preprocessed) == 1 ]] || die "a forced header is not read once"

# A module's target regions run on the device.
cat >part.cppm <<'END'
module;
#include <omp.h>
export module part;
export int is_on_host() {
    int on_host = 1;
#pragma omp target map(on_host)
    on_host = omp_is_initial_device();
    return on_host;
}
END
echo 'import part; int main() { return is_on_host(); }' >user.cpp
ferry-c++ -std=c++20 -fopenmp -fmodule-output -c part.cppm
ferry-c++ -std=c++20 -fopenmp -fprebuilt-module-path=. user.cpp part.o -o modular
./modular
fails "-fmodule-output" ferry-c++ -std=c++20 -fopenmp -c part.pcm

# The last word on precision counts for kernels too.
printf '#include <ferry.h>\nFERRY_KERNEL void part(float *x) { x[0] /= x[1]; }' >divide.c
prints "div.approx" ferry show --target sm_90 -ffast-math -fp-model=fast divide.c
for flag in -ffp-model=precise -fp-model=precise; do
    prints "div.rn" ferry show --target sm_90 -ffast-math $flag divide.c
done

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
ln -s "$prefix/bin/ferry" ferry-c++-0.1
prints "ferry 0." ./ferry-c++-0.1 --version -c

# A failure leaves no output, and never touches an input.
echo 'nonsense' >bad.c
touch bad.o
fails "error" ferry-cc -fopenmp -c bad.c
[[ ! -e bad.o ]] || die "a stale object is left"
fails "no such file" ferry-cc -c absent.c
fails "no input files" ferry-cc
cp plain.c plain.kc
fails "'plain.kc' was not compiled" ferry-cc plain.kc
prints "put -x c or -x c++ before it" ferry-cc -c plain.kc
echo 'unused_symbol = 1;' >symbols.script
echo 'define void @f() { ret void }' >known.ll
[[ -z $(ferry-cc -x c plain.kc -x none symbols.script 2>&1 && ferry-cc -w -c known.ll 2>&1) ]] || die "a needless warning"
fails "both an input and the output" ferry-cc -c plain.c -o plain.c
fails "needs a value" ferry-cc plain.c -o
fails "FERRY_CLANG" env FERRY_CLANG=/no/clang ferry-cc plain.c
[[ -z $(ls "$TMPDIR") ]] || die "temporary files are left"
