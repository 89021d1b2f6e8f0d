// For behavior/plugins.c, built once for each STEP. Each call adds STEP to two device variables.
#include "check.h"

#ifndef STEP
#define STEP 1
#endif

#pragma omp declare target
int step(void);
int step(void) {
    return STEP;
}
int tens;
#pragma omp end declare target

static FERRY_GLOBAL int ones;

FERRY_KERNEL static void count(int *out) {
    *out = ones += step();
}

FERRY_KERNEL static void linger(volatile int *out) {
    if (ferry_global_id(0) % 4096 == 0)
        *out = 0;
}

int advance(ferry_queue *queue);
int advance(ferry_queue *queue) {
    int *out = zeroed_pinned(queue, sizeof *out);
    ferry_launch(queue, ferry_range(1), count, out);
    CHECK_OK(ferry_wait(queue));
#pragma omp target
    tens += 10 * step();
#pragma omp target update from(tens)
    int sum = tens + *out;
    // This launch may still be in flight when the plug-in is closed.
    ferry_launch(queue, ferry_range(1 << 22), linger, out);
    return sum;
}
