#!/usr/bin/env bash
# Under on.sh: where Intel's drivers have limits and habits of their own.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

on() { "$(dirname "$0")/on.sh" "$@"; }

cat >limits.c <<'END'
#include <assert.h>
#include <ferry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
typedef struct table { int values[900]; } table;
FERRY_KERNEL void count(int *x) { __atomic_fetch_add(x, 1, __ATOMIC_RELAXED); }
FERRY_KERNEL void speak(int x) { printf("got %d\n", x); assert(x == 1); }
FERRY_KERNEL void pick(table all, int i, int *out) { out[i] = all.values[i]; }
FERRY_KERNEL void wait_for(volatile int *x) { for (x[1] = 1; !*x;); }
static void __attribute__((destructor)) say_goodbye(void) { printf("goodbye "); }
int main(int argc, char **argv) {
    ferry_queue *q = ferry_queue_open(NULL);
    volatile int *pinned = memset(ferry_alloc_pinned(q, sizeof(table)), 0, sizeof(table));
    if (!strcmp(argv[1], "count"))
        ferry_launch(q, ferry_range(1), count, (int *)pinned);
    if (!strcmp(argv[1], "speak"))
        ferry_launch(q, ferry_range(1), speak, 2);
    if (!strcmp(argv[1], "large"))
        ferry_launch(q, ferry_range(1), count, ferry_alloc(q, 65 << 20));
    // Each launch has its own arguments, however far ahead the host is.
    if (!strcmp(argv[1], "arguments")) {
        for (int i = 0; i < 900; i++) {
            table all = {0};
            all.values[i] = i + 1;
            ferry_launch(q, ferry_range(1), pick, all, i, (int *)pinned);
        }
        for (int i = 0, status = ferry_wait(q); i < 900; i++)
            assert(status == FERRY_OK && pinned[i] == i + 1);
    }
    // The child's copy of the driver has work in flight, and no thread to finish it.
    if (!strcmp(argv[1], "fork")) {
        ferry_launch(q, ferry_range(1), wait_for, pinned);
        while (!pinned[1])
            usleep(1000);
        if (fork() == 0)
            alarm(30), exit(3);
        int status;
        wait(&status);
        *pinned = 1;
        printf("child: %d ", WEXITSTATUS(status));
    }
    puts(ferry_wait(q) ? ferry_last_error() : "done");
}
END
ferry-cc -O2 limits.c -o limits

output=$(on level-zero max ./limits count 2>&1) && die "the test driver allows atomics on host memory"
[[ $output == *"requires no atomics on host memory"* ]] || die "$output"
prints "got 2
kernel 'speak' (limits.c:10) stopped" on level-zero max ./limits speak
prints "done" on opencl intel-gpu ./limits large
prints "done" on opencl intel-gpu ./limits arguments
prints "done" on opencl svm ./limits arguments
prints "got 2" on opencl svm ./limits speak
prints "done" on level-zero usual ./limits arguments
prints "goodbye child: 3 done" on opencl any ./limits fork

prints ": correct" on level-zero small "$checkout/scripts/demo" "$prefix" 200 20
