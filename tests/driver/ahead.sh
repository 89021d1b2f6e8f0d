#!/usr/bin/env bash
# Kernels are compiled and loaded before their launch, which a program notices only by not waiting.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

# In this install, each run of the compiler leaves its process id in `runs`. While there is a file
# `stall`, this SDK holds up each compile for `musa` that is nicer than the test.
mkdir -p node/lib node/bin sdk/bin holds
cp "$prefix/lib/libferry.so.0" node/lib
cat >node/bin/ferry <<END
#!/bin/sh
echo \$\$ >>runs
exec "$prefix/bin/ferry" "\$@"
END
ln -s "$prefix/tests/vendors/musa/bin/ld.lld" sdk/bin
cat >sdk/bin/llc <<END
#!/bin/sh
if [ "\$1" != --version ] && [ "\$(nice)" != $(nice) ] && [ -e stall ]; then
    : >stalled
    while [ -e stall ]; do sleep 0.05; done
fi
exec "$prefix/tests/vendors/musa/bin/llc" "\$@"
END
chmod +x node/bin/ferry sdk/bin/llc
(($(nice) < 19)) || { echo "skipped, since no process can be nicer than this one" && exit 77; }
export LD_LIBRARY_PATH=$PWD/node/lib:$prefix/tests/vendors:$prefix/tests/vendors/cuda MUSA_HOME=$PWD/sdk
export FERRY_LOG=1 FERRY_SPECIALIZE=off FERRY_COMPILE_AHEAD=on FERRY_CACHE_DIR=$PWD/cache
export TEST_DRIVER_HOLDS=$PWD/holds TEST_DRIVER_TARGET=sm_80 FERRY_ASSEMBLER=off

cat >kernels.c <<'END'
#include <ferry.h>
#ifdef VARIABLE
FERRY_GLOBAL int one = 1;
#else
enum { one = 1 };
#endif
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#ifdef MANY
#define ALL(X) TEN(X, ) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5)
#elif TWO
#define ALL(X) X(0) X(1)
#else
#define ALL(X) X(0)
#endif
#define DEFINE(n) FERRY_KERNEL void k##n(int *cell) { \
    if (n == 45) ferry_barrier(); \
    if (!ferry_global_id(0)) *cell += one + n; }
#define CASE(n) case n: ferry_launch(q, range, k##n, cell); break;
ALL(DEFINE)
void launch(ferry_queue *q, int kernel, ferry_shape range, int *cell) {
    switch (kernel) { ALL(CASE) }
}
END
cat >steps.c <<'END'
// Each argument is a step: "+DEVICE" opens a queue, KERNEL/GROUP launches, and "@FILE" waits for a
// file. The other steps have names.
#include <dlfcn.h>
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
void launch(ferry_queue *q, int kernel, ferry_shape range, int *cell);
static ferry_queue *q;
static void run(__typeof__(launch) *through, int kernel, int group) {
    int *cell = memset(ferry_alloc_pinned(q, sizeof(int)), 0, sizeof(int));
    through(q, kernel, ferry_with_groups(ferry_range(64), group), cell);
    // CUDA's test driver runs no code.
    if (ferry_wait(q) != FERRY_OK || (*cell != 1 + kernel && strncmp(ferry_queue_device(q)->id, "cuda", 4)))
        fprintf(stderr, "wrong: %s\n", ferry_last_error()), _exit(1);
}
int main(int argc, char **argv) {
    void *plugin = NULL;
    alarm(100);
    for (int i = 1, kernel, group, status; i < argc; i++) {
        const char *step = argv[i];
        if (*step == '+' && !(q = ferry_queue_open(step + 1)))
            return 1;
        while (*step == '@' && access(step + 1, F_OK) != 0)
            usleep(1000);
        if (sscanf(step, "%d/%d", &kernel, &group) == 2)
            run(plugin ? (__typeof__(launch) *)dlsym(plugin, "launch") : launch, kernel, group);
        if (!strcmp(step, "list"))
            ferry_device_count();
        if (!strcmp(step, "unstall"))
            unlink("stall");
        if (!strcmp(step, "dlopen"))
            plugin = dlopen("./plugin.so", RTLD_NOW);
        if (!strcmp(step, "dlclose"))
            dlclose(plugin), plugin = NULL;
        if (!strcmp(step, "fork") && fork() == 0)
            alarm(100), q = ferry_queue_open("cpu"), run(launch, 0, 2), exit(0);
        if (!strcmp(step, "fork") && (wait(&status) < 0 || status))
            return 1;
        fprintf(stderr, "done %s\n", step);
    }
}
END
ferry-cc -c steps.c
ferry-cc -O1 kernels.c steps.o -o one
ferry-cc -O1 kernels.c steps.o -o many -DMANY
ferry-cc -O1 kernels.c -shared -fPIC -o plugin.so -DVARIABLE

start() {
    rm -f runs ready go stalled
    : >log
    "$@" 2>>log &
    program=$!
}
cold() { rm -rf cache && start "$@"; }
finish() {
    : >go
    wait "$program" || die "the program failed: $(cat log)"
}
count() { grep -c "$1" log || true; }
logged() { (($(count "$2") >= $1)); }
expect() { (($(count "$2") == $1)) || die "expected '$2' $1 times: $(cat log)"; }

# A program that never opens a device pays nothing, and neither does one with the setting off.
cold ./one list
finish
FERRY_COMPILE_AHEAD=" Off" ./one +cpu 2>log
[[ ! -e runs && ! -e cache ]] || die "something was compiled"

# The compile is done while the driver creates its context, and once for two devices of a kind.
: >holds/cuDevicePrimaryCtxRetain
cold ./one +cuda:0 +cuda:1 @go
eventually logged 1 "compiled in"
expect 0 "using cuda"
rm holds/*
eventually logged 2 "loaded in the background"
finish
expect 1 "compiled in"

# A driver's first load is left to the program's thread. For CUDA, that is of an empty module.
TEST_DRIVER_FAILS=cuModuleLoadData start ./one +cuda @go 0/32
eventually logged 1 "found in the cache"
sleep 0.2
expect 0 "loaded in the background"
finish

# A load that fails in the background is not reported.
TEST_DRIVER_FAILS=cuModuleLoadDataEx start ./one +cuda @go
eventually logged 1 "test driver: cuModuleLoadDataEx fails"
finish
expect 0 "injected"

# Of many kernels, only the first and those after a launched one are compiled. Once launches are
# alike, the next kernels get that very variant.
cold ./many +cuda @ready 20/32 21/32 @go 23/32 24/32
eventually logged 1 "'k0'.* loaded in the background"
: >ready
eventually logged 2 "'k2[34]'.* loaded in the background"
finish
expect 2 "'k2[34]'.* compiled in"
expect 0 "'k2[34]'.* stands in"
expect 0 "'k\([4-9]\|1[0-9]\|3[3-9]\|[45][0-9]\)'"

# The next run loads just what that one launched, and runs no compiler. That run may have ended
# before the exact variant of k21 was there.
FERRY_COMPILE_AHEAD=off ./many +cuda 21/32 2>log
start ./many +cuda @go 20/32 21/32 23/32 24/32
eventually logged 4 "loaded in the background"
finish
expect 4 "found in the cache"
[[ ! -e runs ]] || die "a warm start has run the compiler: $(cat log)"

# On the CPU, one launch that gives its groups is enough for that.
cold ./many +cpu 20/32 @go 21/32
eventually logged 1 "'k21'.* loaded in the background"
finish
expect 1 "'k21'.* compiled in"
expect 0 "'k21'.* stands in"

# CUDA source always gives its groups, so no guess leaves them to Ferry.
cat >grid.cu <<'END'
#include <unistd.h>
__global__ void number(int *cells) { cells[blockIdx.x * 256 + threadIdx.x] = 1; }
int main() {
    int *cells;
    alarm(100);
    cudaMalloc(&cells, 64 * 256 * sizeof *cells);
    while (access("go", F_OK) != 0)
        usleep(1000);
    number<<<64, 256>>>(cells);
    return cudaDeviceSynchronize();
}
END
ferry-c++ grid.cu -o grid
FERRY_DEVICE=cpu cold ./grid
eventually logged 2 "loaded in the background"
finish
expect 2 "compiled in"
expect 0 "stands in"

# Neither a device variable nor the kernel that uses it is loaded before a launch.
cold ./one dlopen +cuda @go
eventually logged 3 "compiled in"
eventually logged 1 "loaded in the background"
finish
expect 1 "loaded in the background"
expect 0 "launch"

# Once a launch has made the variables, the other kernels that use them are loaded too.
ferry-cc -O1 kernels.c steps.o -o variables -DVARIABLE -DTWO
cold ./variables +cuda @ready 0/32 @go
eventually logged 1 "'k1'.* compiled in"
: >ready
eventually logged 1 "'k1'.* loaded in the background"
finish

# A general variant stands in until the exact one is there.
export TEST_DRIVER_TARGET=mp_31
cold ./one +musa @stall 0/32 0/32 @go 0/32
is_cached() { compgen -G 'cache/*.image' >/dev/null; }
eventually is_cached
: >stall
eventually logged 2 "done 0/32"
expect 1 "stands in"
expect 1 "compiled in"
rm stall
eventually logged 1 "takes over"
finish

# So does one that is still being compiled at the launch, if it is ready first. This ptxas holds up
# the guess until the exact variant has got as far, and that until the end.
cat >sdk/bin/ptxas <<'END'
#!/bin/sh
if grep -q reqntid; then until_file=go; : >ready; else until_file=ready; : >stalled; fi
while [ ! -e $until_file ]; do sleep 0.05; done
exit 1
END
chmod +x sdk/bin/ptxas
CUDA_HOME=$PWD/sdk FERRY_ASSEMBLER=on TEST_DRIVER_TARGET=sm_80 cold ./one +cuda @stalled 0/32
eventually logged 1 "done 0/32"
finish
expect 1 "stands in"
cp -r sdk holding

# Guesses that are stuck hold up no launch, fork, dlclose or exit. Nor do they hold up another
# process that wants the same image.
: >stall
cold ./one dlopen +musa @stalled dlclose 0/32 fork @go
eventually logged 1 "done fork"
FERRY_COMPILE_AHEAD=eager prints "stands in" timeout 30 ./one +musa 0/16
finish
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$(head -1 runs)/status"; }
eventually has_ended

# A launch that needs such a guess has it compiled again.
cat >region.c <<'END'
#include <omp.h>
#include <unistd.h>
int main(void) {
    alarm(100);
    omp_target_alloc(1, 0);
    while (access("stalled", F_OK) != 0)
        usleep(1000);
#pragma omp target teams distribute parallel for
    for (int i = 0; i < 64; i++) {}
}
END
ferry-cc -O1 -fopenmp region.c -o region
FERRY_DEVICE=musa cold ./region
finish
expect 1 "shared with an earlier request"
rm stall

# A region with many small teams finds both of its variants.
cat >rows.c <<'END'
#include <omp.h>
#include <unistd.h>
int main(void) {
    enum { ROWS = 1 << 16 };
    int *x = omp_target_alloc(ROWS * sizeof *x, 0);
    alarm(100);
    while (access("go", F_OK) != 0)
        usleep(1000);
#pragma omp target teams distribute is_device_ptr(x)
    for (int i = 0; i < ROWS; i++) {
        int sum = x[i];
#pragma omp parallel for reduction(+ : sum)
        for (int j = 0; j < 40; j++)
            sum += j;
        x[i] = sum;
    }
}
END
ferry-cc -O1 -fopenmp rows.c -o rows
FERRY_DEVICE=cuda TEST_DRIVER_TARGET=sm_80 cold ./rows
eventually logged 3 "loaded in the background"
finish
expect 3 "compiled in"
expect 1 "groups of 32 x"

# So do regions with fewer teams than iterations, or with teams of one warp.
cat >teams.c <<'END'
#include <omp.h>
#include <unistd.h>
int main(void) {
    int *x = omp_target_alloc(4096 * sizeof *x, 0);
    alarm(100);
    while (access("go", F_OK) != 0)
        usleep(1000);
#pragma omp target teams distribute num_teams(8) is_device_ptr(x)
    for (int i = 0; i < 4096; i++)
        x[i] = i;
#pragma omp target teams num_teams(8) thread_limit(32) is_device_ptr(x)
#pragma omp parallel
    x[omp_get_thread_num()] = 1;
}
END
ferry-cc -O1 -fopenmp teams.c -o teams
FERRY_DEVICE=cuda TEST_DRIVER_TARGET=sm_80 cold ./teams
eventually logged 4 "loaded in the background"
finish
expect 2 "stands in"
expect 1 "8 x 1 x 1 groups of 32 x"

# Idle processors compile a draft, and the variant for the usual group. The program is shown eight
# processors, and this ptxas holds up every kernel whose loop has been unrolled.
cat >eight.c <<'END'
#include <string.h>
int sched_getaffinity(int process, size_t bytes, char *set) {
    *(char *)memset(set, 0, bytes) = -1;
    return 0;
}
END
cat >sum.c <<'END'
#include <ferry.h>
FERRY_KERNEL void sum(int *cells, int count) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += cells[i];
    cells[count] = total;
}
void launch(ferry_queue *q, int count, ferry_shape range, int *cell) {
    ferry_launch(q, range, sum, cell, count);
}
END
cat >burst.c <<'END'
#include <omp.h>
#include <unistd.h>
int main(void) {
    int *x = omp_target_alloc(4096 * sizeof *x, 0);
    alarm(100);
    while (access("go", F_OK) != 0)
        usleep(1000);
    for (int round = 0; round < 1100; round++) {
#pragma omp target teams distribute parallel for thread_limit(64) is_device_ptr(x)
        for (int i = 0; i < 4096; i++)
            x[i] = i;
    }
}
END
cat >sdk/bin/ptxas <<'END'
#!/bin/sh
text=$(cat)
while [ "$(echo "$text" | grep -c ld.global)" -gt 1 ] && [ -e stall ]; do sleep 0.05; done
[ ! -e spills ] || echo "Compiling entry function: 600 bytes spill stores" >&2
printf '\177ELF%s' "$text"
END
ferry-cc -O2 sum.c steps.o -o sum
gcc -shared -fPIC eight.c -o eight.so
with_eight=(env LD_PRELOAD=./eight.so "CUDA_HOME=$PWD/sdk" FERRY_ASSEMBLER=on
    FERRY_SPECIALIZE=on TEST_DRIVER_TARGET=sm_80)
# A quota may leave fewer.
if "${with_eight[@]}" ferry devices | grep "target cpu, 8 compute units" >/dev/null; then
    : >stall
    cold "${with_eight[@]}" ./sum +cuda @ready 0/256 @go 0/256
    eventually logged 1 "loaded in the background"
    : >ready
    eventually logged 1 "done 0/256"
    expect 1 "a draft stands in"
    expect 1 "compiled in"
    rm stall
    eventually logged 1 "takes over"
    finish

    # A run that ends with the draft lets the exact variant reach the cache.
    : >stall
    cold "${with_eight[@]}" ./sum +cuda @go 0/256 unstall
    eventually logged 1 "loaded in the background"
    finish
    expect 1 "a draft stands in"
    start "${with_eight[@]}" FERRY_COMPILE_AHEAD=off ./sum +cuda 0/256
    finish
    expect 0 "compiled in"

    # If that takes too long, the next run waits for it.
    : >stall
    cold "${with_eight[@]}" ./sum +cuda @go 0/256
    eventually logged 1 "loaded in the background"
    finish
    expect 1 "a draft stands in"
    start "${with_eight[@]}" ./sum +cuda @ready 0/256
    eventually test -e runs
    : >ready
    sleep 0.2
    rm stall
    finish
    expect 0 "a draft stands in"

    cold "${with_eight[@]}" ./sum +cuda @go 0/256
    eventually logged 3 "loaded in the background"
    finish
    expect 3 "compiled in"
    expect 0 "stands in"

    # They also compile all the kernels of a larger program, and load only those that are expected.
    # One with a barrier also gets the usual group. Once launches are alike, a kernel that has a guess
    # already gets that very variant too.
    cold "${with_eight[@]}" ./many +cuda @ready 50/32 0/32 @go 2/32
    eventually logged 61 "compiled in"
    expect 2 "'k45'.* compiled in"
    eventually logged 4 "loaded in the background"
    expect 4 "loaded in the background"
    : >ready
    eventually logged 2 "'k2'.* loaded in the background"
    finish
    expect 1 "'k50'.* stands in"
    expect 0 "'k2'.* stands in"

    # A launch does not wait for a guess that has not begun, since that would put off the next ones.
    cold "${with_eight[@]}" "CUDA_HOME=$PWD/holding" ./many +cuda @stalled 10/32
    eventually logged 1 "'k30'.* compiled in"
    finish
    expect 0 "stands in"

    # A region's launches are not all queued while its exact variant is compiled.
    ferry-cc -O1 -fopenmp burst.c -o burst
    cold "${with_eight[@]}" FERRY_DEVICE=cuda TEST_DRIVER_MICROSECONDS=1000 ./burst
    eventually logged 5 "loaded in the background"
    finish
    expect 1 "a general variant stands in"
    [[ $(sed -n '/takes over/,$p' log) == *" groups of "* ]] || expect 1 "no longer wait"
fi

# Code for any group does not stand in if its few registers make it spill.
start "${with_eight[@]}" FERRY_COMPILE_AHEAD=eager FERRY_CACHE_DIR="$PWD/roomy" ./sum +cuda 0/64
finish
expect 1 "stands in"
: >spills
start "${with_eight[@]}" FERRY_COMPILE_AHEAD=eager FERRY_CACHE_DIR="$PWD/spilling" ./sum +cuda 0/64
finish
expect 0 "stands in"

# A stand-in runs only so much work. Then a launch waits for the exact variant.
cat >busy.c <<'END'
#include <ferry.h>
FERRY_KERNEL void count(int *cells) { cells[ferry_global_id(0)]++; }
int main(void) {
    enum { ITEMS = 1 << 16, LAUNCHES = 40 };
    ferry_queue *q = ferry_queue_open("cpu");
    int *cells = __builtin_memset(ferry_alloc_pinned(q, 4 * ITEMS), 0, 4 * ITEMS);
    for (int i = 0; i < LAUNCHES; i++)
        ferry_launch(q, ferry_with_groups(ferry_range(ITEMS), 64), count, cells);
    return ferry_wait(q) != FERRY_OK || cells[ITEMS - 1] != LAUNCHES;
}
END
ferry-cc -O1 busy.c -o busy
FERRY_COMPILE_AHEAD=eager FERRY_CPU_THREADS=1 cold ./busy
finish
[[ $(sed -n '/stands in/,/takes over/p' log | grep -c "launch kernel") == 32 ]] || die "$(cat log)"
