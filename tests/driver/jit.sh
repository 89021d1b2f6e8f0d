#!/usr/bin/env bash
# The compile service: who waits for whom, and what one kernel's crash does to the others.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

# In this install, each run of the compiler leaves its number of processors in `runs`. The first to
# find the folder `hold` renames it, and waits until that is removed.
mkdir -p node/lib node/bin sdk/bin
cp "$prefix/lib/libferry.so.0" node/lib
cat >node/bin/ferry <<END
#!/bin/sh
nproc >>runs
echo \$\$ >compiler
mv hold held 2>/dev/null && while [ -d held ]; do sleep 0.02; done
exec "$prefix/bin/ferry" "\$@"
END
# This SDK runs inside the process that compiles one kernel. It holds that up in the same way, or
# ends it by a signal if it is the first to find the folder `crash`.
ln -s "$prefix/tests/vendors/musa/bin/ld.lld" sdk/bin
cat >sdk/bin/llc <<END
#!/bin/sh
if [ "\$1" != --version ]; then
    rmdir crash 2>/dev/null && kill -KILL \$PPID && exit
    mv stall held 2>/dev/null && echo \$PPID >worker && while [ -d held ]; do sleep 0.02; done
fi
exec "$prefix/tests/vendors/musa/bin/llc" "\$@"
END
chmod +x node/bin/ferry sdk/bin/llc
export LD_LIBRARY_PATH=$PWD/node/lib:$prefix/tests/vendors MUSA_HOME=$PWD/sdk TEST_DRIVER_TARGET=mp_31
unset OMP_NUM_THREADS OMP_THREAD_LIMIT # which nproc heeds
export FERRY_LOG=1 FERRY_SPECIALIZE=off FERRY_COMPILE_AHEAD=off FERRY_CACHE_DIR=/dev/null/none

cat >launches.c <<'END'
// Each argument is a step: DEVICE/KERNEL/GROUP/LAUNCHES, on a thread of its own if it ends with
// "&", on a canceled one if with "!", or in a forked child if with "+"; "cancel" for the threads;
// "exit"; or the name of a file to wait for.
#include <ferry.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
enum { COUNT = 4096 };
#ifdef VARIABLE
FERRY_GLOBAL
#else
static const
#endif
int one = 1;
FERRY_KERNEL void up(int *cells) { cells[ferry_global_id(0)] += one; }
FERRY_KERNEL void down(int *cells) { cells[ferry_global_id(0)] -= 1; }
static void *run(void *step) {
    char device[16], kernel[16];
    int group, launches;
    sscanf(step, "%15[^/]/%15[^/]/%d/%d", device, kernel, &group, &launches);
    ferry_queue *q = ferry_queue_open(device);
    int *cells = memset(ferry_alloc_pinned(q, COUNT * sizeof(int)), 0, COUNT * sizeof(int));
    ferry_shape range = group ? ferry_with_groups(ferry_range(COUNT), group) : ferry_range(COUNT);
    for (int i = 0; i < launches; i++)
        *kernel == 'u' ? ferry_launch(q, range, up, cells) : ferry_launch(q, range, down, cells);
    if (ferry_wait(q) != FERRY_OK || abs(cells[COUNT - 1]) != launches)
        fprintf(stderr, "%s: %s\n", (char *)step, ferry_last_error()), _exit(1);
    ferry_free(q, cells);
    ferry_queue_close(q);
    fprintf(stderr, "finished %s\n", (char *)step);
    return NULL;
}
static void *run_canceled(void *step) {
    pthread_cancel(pthread_self());
    return run(step);
}
static void run_in_child(char *step) {
    int status;
    if (fork() == 0)
        alarm(100), run(step), exit(0);
    if (wait(&status) < 0 || status != 0)
        _exit(1);
}
int main(int argc, char **argv) {
    pthread_t threads[8];
    int count = 0;
    alarm(100);
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "cancel") == 0)
            for (int j = 0; j < count; j++)
                pthread_cancel(threads[j]);
        else if (strcmp(argv[i], "exit") == 0)
            exit(0);
        else if (strchr(argv[i], '!'))
            pthread_create(&threads[count], NULL, run_canceled, argv[i]), pthread_join(threads[count], NULL);
        else if (strchr(argv[i], '+'))
            run_in_child(argv[i]);
        else if (!strchr(argv[i], '/'))
            while (access(argv[i], F_OK) != 0)
                usleep(1000);
        else if (strchr(argv[i], '&'))
            pthread_create(&threads[count++], NULL, run, argv[i]);
        else
            run(argv[i]);
    while (count)
        pthread_join(threads[--count], NULL);
}
END
ferry-cc -O1 launches.c -o launches
ferry-cc -O1 launches.c -o with_variable -DVARIABLE

start() {
    rm -f runs
    : >log
    "$@" 2>>log &
    program=$!
}

logged() { (($(grep -c "$2" log) >= $1)); }
has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$(cat "$1")/status"; }

# finish COMPILES
finish() {
    wait "$program" || die "the program failed: $(cat log)"
    [[ $(grep -c "compiled in" log) == "$1" ]] || die "expected $1 compiles, but got: $(cat log)"
}

# A compile that is held up delays neither a cached variant of its own kernel, nor other compiles.
# One child does them all.
FERRY_CACHE_DIR=cache ./launches musa/up/2/1 2>log
mkdir stall
FERRY_CACHE_DIR=cache start ./launches "musa/up/1/1&" held musa/up/2/1 musa/up/4/1 cpu/down/1/1
eventually logged 3 finished
! logged 1 "finished musa/up/1" || die "the first compile was not held up"
rmdir held
finish 3
[[ $(wc -l <runs) == 1 ]] || die "the compiler has run $(wc -l <runs) times"

# An idle compiler ends, and the next compile starts another.
start ./launches cpu/up/1/1 rested cpu/down/1/1
eventually logged 1 finished
eventually has_ended compiler
mkdir rested
finish 2

# Two threads on each of two devices share one compile, although there is no cache.
mkdir hold
start ./launches "musa:0/up/32/1&" held "musa:0/up/32/2&" "musa:1/up/32/1&" "musa:1/up/32/2&"
eventually logged 1 "shared with an earlier request"
rmdir held
finish 1

# Canceling the thread that compiles, and one that waits for it, leaves no lock held.
mkdir stall
start ./launches "musa/up/1/1&" held "musa/up/1/2&" cancel cpu/down/1/1 released musa/up/1/3
eventually logged 1 "finished cpu/down"
mv held released
finish 2
start ./launches 'cpu/up/1/1!' cpu/up/1/2
finish 1

# A guess that the launches have made needless is stopped.
mkdir stall
FERRY_COMPILE_AHEAD=on start ./launches musa/up/1/0 held musa/up/1/1 musa/down/1/1 stopped
eventually logged 1 "finished musa/down"
eventually has_ended worker
mv held stopped
wait "$program" || die "the program failed: $(cat log)"

# A forked child does not wait for its parent's compile, and neither does exit.
mkdir hold
start ./launches "cpu/up/1/1&" held cpu/up/1/2+ exit
finish 1
rmdir held

# A kernel and its program's state image are both compiled.
start ./with_variable cpu/up/1/1
finish 2

# The compiler gets all processors, although libomp has bound the launching thread to one.
echo 'int main(void) {
#pragma omp parallel
#pragma omp master
#pragma omp target
    ;
}' | ferry-cc -O1 -fopenmp -x c - -o bound
FERRY_DEVICE=cpu OMP_PROC_BIND=true OMP_PLACES=threads start ./bound
finish 1
[[ $(<runs) == "$(nproc)" ]] || die "the compiler could use $(<runs) processors"

# A crash costs only one of the autotuner's candidates.
export FERRY_SPECIALIZE=wait
tuned=(./launches musa/up/0/1 armed musa/up/0/40)
start "${tuned[@]}"
eventually logged 1 finished
mkdir crash armed
wait "$program" || die "the program failed: $(cat log)"
candidates=$(($(grep -c "compiled in" log) - 1))
[[ $candidates -ge 2 && $(grep -c "has no candidate" log) == 1 ]] ||
    die "the crash has not cost exactly one candidate: $(cat log)"
logged 1 "the compiler failed on kernel 'up' .* for mp_31: Killed" || die "$(cat log)"

# One that is held up does not keep the others back, and its process ends with the program.
if (($(nproc) > 1)); then
    rmdir armed
    start "${tuned[@]}"
    eventually logged 1 finished
    mkdir stall armed
    eventually logged $((1 + candidates)) "compiled in"
    kill -KILL "$program"
    wait "$program" 2>/dev/null || true
    eventually has_ended worker
    rmdir held
fi

# The tools isolate their kernels in the same way.
mkdir crash
fails "for mp_31: Killed" ferry aot --target mp_31 launches
FERRY_SPECIALIZE=off start ./launches musa/up/0/1 musa/down/0/1
finish 1
