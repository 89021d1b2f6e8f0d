# shellcheck shell=bash
cat >heat.c <<'END'
#include <ferry.h>
#include <stdio.h>
#line 17
static void log_step(void) { fopen("log", "w"); }
#line 41
FERRY_KERNEL void advance(void) { log_step(); }
int main(void) {}
END
output "calls 'fopen'" ferry run heat.c

cat >lu.c <<'END'
#include <assert.h>
#include <ferry.h>
#include <stdio.h>
#line 12
FERRY_KERNEL void solve(int pivot) {
#line 19
    assert(pivot != 0);
}
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    ferry_launch(q, ferry_range(4, 80), solve, 0);
    ferry_wait(q);
    puts(ferry_last_error());
}
END
output 'an assertion failed' ferry run lu.c
