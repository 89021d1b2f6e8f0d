// What the first launch of a process costs on top of the driver's own start.
#include "workloads.h"

#include <dlfcn.h>
#include <ferry.h>
#include <string.h>
#include <sys/resource.h>

enum { COUNT = 1000 };

FERRY_KERNEL void saxpy(float a, const float *x, float *y) {
    size_t i = ferry_global_id(0);
    y[i] += a * x[i];
}

// As any CUDA program begins: the driver, a context, a stream, and some memory.
static void start_driver(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context = NULL, *stream = NULL,
         *memory = NULL;
    require(driver != NULL, "opening the driver");
    int (*init)(unsigned) = (int (*)(unsigned))dlsym(driver, "cuInit");
    int (*retain)(void **, int) = (int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain");
    int (*enter)(void *) = (int (*)(void *))dlsym(driver, "cuCtxSetCurrent");
    int (*create)(void **, unsigned) = (int (*)(void **, unsigned))dlsym(driver, "cuStreamCreate");
    int (*allocate)(void **, size_t) = (int (*)(void **, size_t))dlsym(driver, "cuMemAlloc_v2");
    require(!init(0) && !retain(&context, 0) && !enter(context) && !create(&stream, 1) &&
                !allocate(&memory, COUNT),
            "starting the driver");
}

static void run_c(float *values) {
    ferry_queue *queue = ferry_queue_open(NULL);
    float *x = ferry_alloc(queue, COUNT * sizeof *x);
    ferry_copy(queue, x, values, COUNT * sizeof *x);
    ferry_launch(queue, ferry_range(COUNT), saxpy, 2, x, x);
    ferry_copy(queue, values, x, COUNT * sizeof *x);
    ferry_wait(queue);
}

static void run_openmp(float *x) {
#pragma omp target teams distribute parallel for map(x[ : COUNT])
    for (int i = 0; i < COUNT; i++)
        x[i] += 2 * x[i];
}

// Takes "c" or "openmp", and "gpu" or "cpu".
int main(int argc, char **argv) {
    require(argc == 3, "the arguments");
    if (strcmp(argv[2], "gpu") == 0)
        start_driver();
    float values[COUNT] = {[COUNT - 1] = 5};
    double start = seconds_now();
    (strcmp(argv[1], "c") == 0 ? run_c : run_openmp)(values);
    printf("start %.9f\n", seconds_now() - start);
    require(values[COUNT - 1] == 15, ferry_last_error());
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    printf("children %d\n", children.ru_minflt > 0);
}
