// The dozen kernels on Ferry, timed once they have been specialized.
#include "workloads.h"

#include <ferry.h>

#define KERNEL FERRY_KERNEL
#define GLOBAL
#define LOCAL FERRY_LOCAL
#define ID ferry_global_id
#define LOCAL_ID ferry_local_id
#define GROUP_ID ferry_group_id
#define BARRIER ferry_barrier
#define ATOMIC_ADD(counter) ferry_atomic_add(counter, 1, FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP)
#define RSQRT rsqrtf
#define SQRT sqrtf
#define FABS fabsf
#define EXP expf
#define LOG logf

// From C23, which older C libraries lack. Only kernels call it.
float rsqrtf(float x);

#include "dozen_kernels.h"

static ferry_queue *queue;

static void wait(void) {
    ferry_status status = ferry_wait(queue);
    require(status == FERRY_OK, ferry_last_error());
}

static bool is_gpu(void) {
    return ferry_queue_device(queue)->is_gpu;
}

static void *upload(const void *values, size_t bytes) {
    void *memory = ferry_alloc(queue, bytes);
    ferry_copy(queue, memory, values, bytes);
    return memory;
}

static void download(void *to, const void *from, size_t bytes) {
    ferry_copy(queue, to, from, bytes);
    wait();
}

static void release(void *memory) {
    ferry_free(queue, memory);
}

// Time enough for the candidates to be compiled and tried, unless the variable says otherwise.
static double seconds_to_warm_up(void) {
    const char *given = getenv("WARM_UP");
    return given ? strtod(given, NULL) : 3;
}

#define RUN(kernel, width, height, group_width, group_height, ...)                               \
    do {                                                                                         \
        const ferry_shape shape = {                                                              \
            {width, height, 1}, {group_width, group_height, (group_width) != 0}, 0};             \
        for (double start = seconds_now(); seconds_now() - start < seconds_to_warm_up(); wait()) \
            ferry_launch(queue, shape, kernel, __VA_ARGS__);                                     \
        MEASURE(#kernel, 15, ferry_launch(queue, shape, kernel, __VA_ARGS__); wait());           \
    } while (0)

#include "dozen.h"

int main(int argc, char **argv) {
    queue = ferry_queue_open(NULL);
    wait();
    run_dozen(argc, argv);
}
