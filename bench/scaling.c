// The time and memory that a number of launches, and of live mappings, take.
#include "workloads.h"

#include <ferry.h>
#include <sys/resource.h>

enum { LAUNCHES_PER_MAPPING = 10, STEP = 7919 };

FERRY_KERNEL void increment(long *cell) {
    ++*cell;
}

static void launch_many(long count) {
    ferry_queue *queue = ferry_queue_open(NULL);
    long *cell = ferry_alloc(queue, sizeof *cell), result = 0;
    ferry_launch(queue, ferry_range(1), increment, cell);
    ferry_copy(queue, cell, &result, sizeof result);
    double start = seconds_now();
    for (long i = 0; i < count; i++)
        ferry_launch(queue, ferry_range(1), increment, cell);
    ferry_copy(queue, &result, cell, sizeof result);
    printf("launches %.9f\n", seconds_now() - start);
    require(result == count, ferry_last_error());
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("kilobytes %ld\n", usage.ru_maxrss);
}

static void map_many(long count) {
    double *cells = input_array(2 * count, 0), start = seconds_now();
    for (long i = 0; i < count; i++) {
        double *cell = &cells[2 * (i * STEP % count)];
#pragma omp target enter data map(to : cell[ : 1])
        *cell = -1;
    }
    for (long i = 0; i < count; i++) {
        double *cell = &cells[2 * i];
#pragma omp target exit data map(from : cell[ : 1])
        require(*cell == input_value(2 * i, 0), "a mapping");
    }
    printf("mappings %.9f\n", seconds_now() - start);
    free(cells);
}

// Takes the number of mappings.
int main(int argc, char **argv) {
    require(argc == 2, "the arguments");
    long count = strtol(argv[1], NULL, 10);
    launch_many(LAUNCHES_PER_MAPPING * count);
    map_many(count);
}
