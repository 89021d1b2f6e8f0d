#!/usr/bin/env bash
# On CUDA's test driver: the cost model's choice of a leader, and a run that compiles what the one
# before had no time for.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

on() { "$(dirname "$0")/on.sh" cuda sm_80 "$@"; }
export FERRY_CACHE_DIR=$PWD/cache FERRY_LOG=1

cat >runs.c <<'END'
#include <ferry.h>
#include <stdlib.h>
#include <unistd.h>
FERRY_KERNEL void dense(float *cells) { cells[ferry_global_id(0)] += 1; }
FERRY_KERNEL void strided(float *cells) { cells[5 * ferry_global_id(0)] += 1; }
int main(int argc, char **argv) {
    ferry_queue *q = ferry_queue_open(NULL);
    float *cells = ferry_alloc(q, 4);
    ferry_shape range = ferry_with_groups(ferry_range(atoi(argv[2])), atoi(argv[3]));
    alarm(100);
    while (argc > 4 && access(argv[4], F_OK) != 0)
        usleep(1000);
    for (int i = 0; i < 5; i++, ferry_wait(q))
        *argv[1] == 'd' ? ferry_launch(q, range, dense, cells) : ferry_launch(q, range, strided, cells);
    return ferry_wait(q) != FERRY_OK;
}
END
ferry-cc -O2 runs.c -o runs

# The driver has 8 compute units. The fourth launch is the first that is specialized.
leads() {
    FERRY_SPECIALIZE=wait TEST_DRIVER_MICROSECONDS=30 on ./runs "${@:2}" 2>log
    FERRY_SPECIALIZE=on on ./runs "${@:2}" 2>log
    [[ $(grep "launch kernel" log | sort | uniq -c | sort -rn | head -1) == *": $1 x 1 x 1" ]] || die "$(cat log)"
}
leads "1024 x 1 x 1 groups of 256" dense 1048576 256
leads "4096 x 1 x 1 groups of 256" strided 1048576 32
leads "16 x 1 x 1 groups of 128" strided 2048 1024

# A small launch is split too if it is hot before the first that is timed has ended.
cat >queued.c <<'END'
#include <ferry.h>
#include <stdlib.h>
#include <unistd.h>
FERRY_KERNEL void add(float *cells) { cells[5 * ferry_global_id(0)] += 2; }
int main(int argc, char **argv) {
    ferry_queue *q = ferry_queue_open(NULL);
    float *cells = ferry_alloc(q, 4);
    alarm(100);
    for (int i = atoi(argv[1]); i > 0; i--)
        ferry_launch(q, ferry_with_groups(ferry_range(1024), 1024), add, cells);
    while (access("specialized", F_OK) != 0)
        usleep(1000);
    return ferry_wait(q) != FERRY_OK;
}
END
ferry-cc -O2 queued.c -o queued
FERRY_SPECIALIZE=on TEST_DRIVER_MICROSECONDS=150000 on ./queued 4 2>log &
eventually grep -q "specializing kernel 'add'" log
: >specialized
wait $!
FERRY_SPECIALIZE=wait TEST_DRIVER_MICROSECONDS=30 on ./queued 40 2>log
grep -q "16 x 1 x 1 groups of 64 x" log || die "$(cat log)"

# Few of a brief kernel's launches are timed. The driver prints a line for each.
rm -r cache
FERRY_SPECIALIZE=on TEST_DRIVER_FAILS=cuEventElapsedTime on ./queued 60 2>log
[[ $(grep -c "cuEventElapsedTime fails" log) == 1 ]] || die "$(cat log)"

# 300 teams still fill the device with a quarter of the threads. Those without a row do not count.
cat >teams.c <<'END'
int columns = 50;
int main(void) {
    static int cells[300][50];
#pragma omp target data map(cells)
    for (int i = 0; i < 5; i++) {
#pragma omp target teams distribute num_teams(TEAMS)
        for (int row = 0; row < 300; row++) {
#pragma omp parallel for
            for (int column = 0; column < columns; column++)
                cells[row][column]++;
        }
#pragma omp target update from(cells[0][0])
    }
}
END
for teams in 300 5000; do
    ferry-cc -O2 -fopenmp -DTEAMS=$teams teams.c -o teams
    FERRY_SPECIALIZE=wait TEST_DRIVER_MICROSECONDS=30 on ./teams 2>log
    grep -q "$teams x 1 x 1 groups of 64 x" log || die "$(cat log)"
done

rm -r cache
export FERRY_SPECIALIZE=on FERRY_COMPILE_AHEAD=on
TEST_DRIVER_MICROSECONDS=1000 on ./runs dense 1048576 256 2>log
if ! grep -q "is 2 work-items wide" log; then
    on ./runs dense 1048576 256 go 2>log &
    eventually grep -q "is 2 work-items wide" log
    : >go
    wait
fi

# Long launches overlap, even if the kernel's newest specialization is for short ones.
cat >pairs.cpp <<'END'
#include <sycl/sycl.hpp>
int main(int, char **argv) {
    sycl::queue q;
    int amount = atoi(argv[1]), *both[] = {sycl::malloc_device<int>(2048, q), sycl::malloc_device<int>(2048, q)};
    for (int i = 0; i < 24; i++, q.wait())
        for (int *cells : both)
            q.parallel_for(2048, [=](size_t item) { cells[item] += amount; });
}
END
ferry-c++ -O1 -fsycl pairs.cpp -o pairs
FERRY_SPECIALIZE=wait TEST_DRIVER_MICROSECONDS=200 on ./pairs 1 2>log
FERRY_SPECIALIZE=wait TEST_DRIVER_MICROSECONDS=1 on ./pairs 2 2>log
TEST_DRIVER_MICROSECONDS=200 on ./pairs 1 2>log
grep -q "overlaps others" log || die "$(cat log)"
