#!/usr/bin/env bash
# Under on.sh, for a Level Zero device without double, half or 64-bit atomics.
# shellcheck source=tests/driver/common.sh
. "$(dirname "$0")/../driver/common.sh"

cat >needs.c <<'END'
#include <ferry.h>
#include <stdio.h>
static float scale(float x) { return x * 0.1; }
FERRY_KERNEL void wide(float *x) { *x = scale(*x); }
FERRY_KERNEL void narrow(_Float16 *x) { *x += 1; }
FERRY_KERNEL void count(long *x) { __atomic_fetch_add(x, 1, __ATOMIC_RELAXED); }
FERRY_KERNEL void plain(float *x) { *x = *x * 0.5; }
#define TRY(kernel) \
    ferry_launch(q, ferry_range(1), kernel, (void *)x); \
    puts(ferry_wait(q) ? ferry_last_error() : #kernel " ran")
int main(void) {
    ferry_queue *q = ferry_queue_open(NULL);
    float *x = ferry_alloc_pinned(q, 8);
    TRY(wide);
    TRY(narrow);
    TRY(count);
    TRY(plain);
}
END
ferry-cc -O2 needs.c -o needs
./needs >output
prints "kernel 'wide' (needs.c:4) uses 'double', which this spirv device does not have
  called from scale (needs.c:3)" cat output
prints "kernel 'narrow' (needs.c:5) uses '_Float16'" cat output
prints "kernel 'count' (needs.c:6) uses atomics of 64 bits" cat output
prints "The device is level-zero:0, Test GPU.
plain ran" cat output
prints "11 passed, 0 failed, 4 skipped" ferry selftest
