#!/usr/bin/env bash
# On CUDA's test driver: machine code from the toolkit, loads beside a spinning kernel, graphs for
# repeated launches, and a burst of launches that waits for a better variant.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

on() { "$(dirname "$0")/on.sh" cuda sm_80 "$@"; }
export FERRY_CACHE_DIR=$PWD/cache FERRY_SPECIALIZE=off

cat >steps.c <<'END'
#include <ferry.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
FERRY_KERNEL void spin(volatile int *flag) { while (!*flag) {} }
FERRY_KERNEL void work(int *cells, int n) { cells[ferry_global_id(0)] /= n; }
int main(int argc, char **argv) {
    ferry_queue *q = ferry_queue_open(NULL), *other = ferry_queue_open(NULL);
    int *cells = ferry_alloc(q, 4), one = 1;
    alarm(100);
    for (char **step = argv + 1; *step; step++) {
        if (!strcmp(*step, "spin"))
            ferry_launch(other, ferry_range(1), spin, cells);
        if (!strcmp(*step, "release"))
            ferry_copy(q, cells, &one, 4);
        for (int i = 0; i < (!strcmp(*step, "burst") ? 1200 : !strcmp(*step, "work")); i++)
            ferry_launch(q, ferry_range(1 << 20), work, cells, 7);
        while (**step == '@' && access(*step + 1, F_OK) != 0)
            usleep(1000);
        fprintf(stderr, "done %s\n", *step);
    }
    return ferry_wait(q) != FERRY_OK;
}
END
ferry-cc -O2 steps.c -o steps

# The toolkit's machine code is cached for that very ptxas. PTX serves if ptxas fails, cannot run or
# makes what the driver refuses.
mkdir -p sdk/bin
use_assembler() {
    printf '%s\n' "$@" >sdk/bin/ptxas
    chmod +x sdk/bin/ptxas
}
assembled() { CUDA_HOME=$PWD/sdk FERRY_ASSEMBLER=on FERRY_LOG=1 on ./steps work 2>log || die "$(cat log)"; }
use_assembler '#!/bin/sh' 'echo "$*" >>runs' "printf '\\177ELF'; cat"
assembled
assembled
[[ $(cat runs) == *"-O3 --gpu-name sm_80"* && $(wc -l <runs) == 1 ]] || die "ptxas ran so: $(cat runs)"
! grep refused log || die "the machine code was not used"
use_assembler '#!/bin/sh' "printf '\\177ELF of another release'"
assembled
grep -q "machine code is refused" log || die "$(cat log)"
use_assembler '#!/bin/sh' 'exit 1'
assembled
use_assembler 'no program'
assembled

# The driver gets the same launches with graphs, without them, and if it fails to make or run them.
ferry-cc -O2 -I"$checkout/tests" "$(dirname "$0")/bursts.c" -o bursts
export TEST_DRIVER_TRACES=1
for seed in 1 2 3; do
    prints "graphs, patched" on ./bursts $seed
done
FERRY_REPLAY=off prints "no graphs" on ./bursts 1
prints "no graphs" on ./bursts 1 with-handle
TEST_DRIVER_FAILS=cuGraphLaunch prints "no graphs" on ./bursts 4
TEST_DRIVER_FAILS=cuGraphAddKernelNode prints "no graphs" on ./bursts 5
TEST_DRIVER_FAILS=cuGraphExecKernelNodeSetParams prints unpatched on ./bursts 6
unset TEST_DRIVER_TRACES

# While a kernel spins, the background loads nothing.
export FERRY_SPECIALIZE=on FERRY_LOG=1 FERRY_WIDTH=4
rm -r cache
: >log
TEST_DRIVER_SPINS=1 TEST_DRIVER_MICROSECONDS=100 on ./steps work spin burst @go release 2>&1 |
    grep --line-buffered -v "launch kernel" >log &
eventually grep -q "4 work-items wide" log
sleep 0.1
: >go
wait
grep -q "done release" log || die "$(cat log)"

# The first burst of launches already gets a specialized variant, unless the compiler is too slow.
rm -r cache
use_assembler '#!/bin/sh' "printf '\\177ELF'; cat"
CUDA_HOME=$PWD/sdk FERRY_ASSEMBLER=on TEST_DRIVER_MICROSECONDS=1000 on ./steps burst 2>log
[[ $(grep "launch kernel" log | sort -u | wc -l) -gt 1 ]] || grep -q "no longer wait" log || die "$(grep -v "launch kernel" log)"
