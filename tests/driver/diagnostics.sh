#!/usr/bin/env bash
# What cannot run on a device fails to build, and the message says what and where.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

# refused TEXT SOURCE [FLAG...]
refused() {
    printf '#include <%s.h>\n' ferry omp stdio stdlib assert >bad.c
    printf '%s\nint main(void) { return 0; }\n' "$2" >>bad.c
    fails "$1" ferry-cc -fopenmp -g -w "${@:3}" bad.c -o bad
    [[ ! -e bad ]] || die "the output is left"
}

chain='static void log_step(void) { fopen("log", "w"); }
static void report(void) { log_step(); }
FERRY_KERNEL void advance(void) { report(); }'
for level in -O0 -O3; do
    refused "kernel 'advance' (bad.c:8) calls 'fopen', which does not exist on devices
  called from log_step (bad.c:6)
  called from report (bad.c:7)
  Call it outside the kernel." "$chain" $level
done

# Without ferry-cc at the link, it is the launch that says so, and other kernels still run.
cat >late.c <<END
#include <ferry.h>
#include <stdio.h>
$chain
FERRY_KERNEL void fine(void) {}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    ferry_launch(q, ferry_range(1), advance);
    if (ferry_wait(q) != FERRY_ERROR_COMPILE) return 1;
    puts(ferry_last_error());
    ferry_launch(q, ferry_range(1), fine);
    return ferry_wait(q);
}
END
ferry-cc -c late.c
gcc late.o -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lferry -o late
prints "calls 'fopen', which does not exist on devices
  called from log_step" ./late

echo 'int unmarked(void) { return 1; } int plain_variable;' >other.c
refused "Mark its definition FERRY_EXTERNAL or 'declare target', and link its file.
  In CUDA or HIP, mark it __device__ and compile both files with -dc." 'int unmarked(void); FERRY_KERNEL void k(int *p) { *p = unmarked(); }' other.c
refused "uses 'plain_variable'" 'extern int plain_variable; FERRY_KERNEL void k(int *p) { *p = plain_variable; }' other.c
refused "uses 'count', which is a variable of the host" 'static int count; FERRY_KERNEL void k(void) { count++; }'
echo '#include <ferry.h>
FERRY_EXTERNAL double scale(double x) { return 2 * x; }' >scale.c
refused "'scale' with other types" 'float scale(float); int absent(void); FERRY_KERNEL void k(float *p) { *p = scale(*p) + absent(); }' scale.c
refused "uses inline assembly" 'FERRY_KERNEL void k(void) { __asm__("nop"); }'
refused "uses an x86 intrinsic" 'FERRY_KERNEL void k(void) { __builtin_ia32_pause(); }'
refused "-fferry-math takes 'default', 'fast' or 'portable', not 'quick'" '' -fferry-math=quick
refused "calls 'sinl', which does not exist on devices (bad.c:7)" 'long double sinl(long double);
FERRY_KERNEL void k(double *p) { *p = sinl(*p); }' -g0 -lm
refused "returns a value" 'FERRY_KERNEL int k(void) { return 1; }'
refused "the limit is 3968" 'struct big { char c[4000]; }; FERRY_KERNEL void k(struct big b) {}'
refused "has an initial value" 'FERRY_KERNEL void k(int *p) { FERRY_LOCAL int n = 1; *p = n; }'
refused "which is for functions" 'FERRY_KERNEL int variable;'
refused "an address in the host's memory" 'FERRY_KERNEL void k(int *p) {}
void run(ferry_queue *q) { int own[4]; ferry_launch(q, ferry_range(4), k, own); }'
refused "an address in the host's memory" 'FERRY_KERNEL void k(int &r) {}' -x c++
refused "an address in the host's memory" 'struct owner { ~owner() {} int n; }; FERRY_KERNEL void k(owner o) {}
void run(ferry_queue *q) { ferry_launch(q, ferry_range(1), k, owner{}); }' -x c++
refused "is used by a constructor" 'FERRY_GLOBAL int seed = rand();' -x c++

# in_region CONSTRUCT BODY
in_region() {
    printf 'void f(int *p) {\n#pragma omp target parallel\n{\n#pragma omp %s\n%s\n}\n}' "$1" "$2"
}
refused "the target region in 'f' (line 7) uses OpenMP's 'detach'" "$(in_region 'task detach(event)' 'p[0]++;' | sed 's/^{$/{ omp_event_handle_t event;/')"
refused "the 'iterator' modifier is not supported" 'void f(int **p, int n) {
#pragma omp target enter data map(iterator(i = 0:n), to: p[i][0:n])
}' -fopenmp-version=52
# with_allocator WORDS BODY
with_allocator() {
    printf 'void f(int x) {\nconst omp_alloctrait_t traits[] = {{omp_atk_alignment, 64}};\n'
    printf 'omp_allocator_handle_t own;\n#pragma omp target %s uses_allocators(own(traits))\n%s\n}' "$1" "$2"
}
refused "an allocator from 'uses_allocators'" "$(with_allocator teams 'omp_free(omp_alloc(8, own), own);')"
refused "omp_atk_alignment trait" "$(with_allocator 'private(x) allocate(own: x)' 'x = 1;')"
refused "calls 'omp_target_alloc'" "$(in_region single 'p = omp_target_alloc(1, 0);')"

# No flag is needed for the lines.
cat >wide.c <<'END'
#include <ferry.h>
static double third(double x) {
    return x / 3.0L + 1;
}
FERRY_KERNEL void k(double *p) {
    *p = third(*p);
}
END
fails "kernel 'k' (wide.c:5) uses 'long double', which this sm_90 device does not have
  called from third (wide.c:3)" ferry show --target sm_90 wide.c
printf '#include <ferry.h>\n#include <math.h>\nFERRY_KERNEL void k(float *p) { *p = expf(*p); }' >exp.c
fails "FERRY_VENDOR_MATH must be" env FERRY_VENDOR_MATH=absent.bc ferry show --target sm_90 exp.c
fails "'exp.c' is not the vendor's bitcode library" env FERRY_VENDOR_MATH=exp.c ferry show --target sm_90 exp.c

# What only the host runs is no concern of the device's.
cat >guarded.c <<'END'
#include <omp.h>
#include <stdio.h>
int main(void) {
    int result = 1;
#pragma omp target map(result)
    result = omp_is_initial_device() ? fflush(NULL) + 2 : 0;
    return result;
}
END
ferry-cc -fopenmp guarded.c -o guarded
./guarded

fails "must be compiled with ferry-cc" gcc -I"$prefix/include" -c late.c

# Clang takes a minute over this one.
[[ ${1:-} == large ]] || exit 0
head -c 257M /dev/zero | tr '\0' x >table
echo '#include <ferry.h>
static const unsigned char table[] = {
#embed "table"
};
FERRY_KERNEL void look_up(int *x) { *x = table[*x]; }' >large.c
fails "257 MiB of device code and constants, and the limit is 256" ferry-cc -w -c large.c
