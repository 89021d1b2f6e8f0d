// Kernels that live on maths, and on the heap. math_cuda.cu is the peer.
#include "math_workloads.h"

#include <ferry.h>

#define KERNEL(name, count, result, expected)                                  \
    FERRY_KERNEL void name(const body *restrict bodies, float *restrict out) { \
        size_t i = ferry_global_id(0);                                         \
        out[i] = (float)(result);                                              \
        (void)bodies;                                                          \
    }
WORKLOADS(KERNEL)

static ferry_queue *queue;
static body *bodies, *d_bodies;
static float *out, *d_out;

static void wait(void) {
    ferry_status status = ferry_wait(queue);
    require(status == FERRY_OK, ferry_last_error());
}

static void run_all(size_t size) {
#define TIME(name, count, result, expected)                                                      \
    ferry_fill(queue, d_out, &(float){NAN}, sizeof *out, count);                                 \
    MEASURE(                                                                                     \
        #name, TIMINGS,                                                                          \
        ferry_launch(queue, ferry_with_groups(ferry_range(count), size), name, d_bodies, d_out); \
        wait());                                                                                 \
    ferry_copy(queue, out, d_out, (count) * sizeof *out);                                        \
    CHECK_SAMPLE(name, count, expected);
    // NOLINTNEXTLINE(performance-type-promotion-in-math-fn): one check serves both types
    WORKLOADS(TIME)
}

int main(void) {
    queue = ferry_queue_open(NULL);
    bodies = input_bodies();
    out = malloc(OPTIONS * sizeof *out);
    d_bodies = ferry_alloc(queue, BODIES * sizeof *bodies);
    d_out = ferry_alloc(queue, OPTIONS * sizeof *out);
    ferry_copy(queue, d_bodies, bodies, BODIES * sizeof *bodies);
    wait();
#define RUN_ALL(size) run_all(size);
    EACH_SIZE(RUN_ALL)
}
