// Teams with serial code, overlapped chunks and a large map, in OpenMP. teams_cuda.cu is the peer.
#include "team_workloads.h"

#include <omp.h>
#include <string.h>

static void sum_rows(const double *cells, double *sums, long length) {
#pragma omp target teams distribute
    for (long row = 0; row < CELLS / length; row++) {
        double sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (long i = 0; i < length; i++)
            sum += cells[row * length + i];
        sums[row] = sum;
    }
}

static void measure_rows(const char *name, const double *cells, double *sums, long length) {
#pragma omp target data map(to : cells[ : CELLS]) map(from : sums[ : CELLS / length])
    MEASURE(name, TIMINGS, sum_rows(cells, sums, length));
    check_rows(cells, sums, length);
}

static void run_pipeline(const double *in, double *out) {
    enum { SIZE = CELLS / CHUNKS };
    for (long first = 0; first < CELLS; first += SIZE) {
#pragma omp target teams distribute parallel for nowait map(to : in[first : SIZE]) \
    map(from : out[first : SIZE])
        for (long i = first; i < first + SIZE; i++) {
            double x = in[i];
            ADVANCE(x);
            out[i] = x + 1;
        }
    }
#pragma omp taskwait
}

static void map_in_and_drop(const double *cells) {
#pragma omp target enter data map(to : cells[ : CELLS])
#pragma omp target exit data map(delete : cells[ : CELLS])
}

int main(void) {
    size_t bytes = CELLS * sizeof(double);
    double *cells = input_array(CELLS, 1), *out = input_array(CELLS, 2);
    measure_rows("long_rows", cells, out, LONG_ROW);
    measure_rows("short_rows", cells, out, SHORT_ROW);

    MEASURE("map_to", COPY_TIMINGS, map_in_and_drop(cells));
#pragma omp target data map(to : cells[ : CELLS])
    {
        memset(cells, 0, bytes);
        MEASURE("map_from", COPY_TIMINGS, _Pragma("omp target update from(cells[ : CELLS])"));
    }
    for (long i = 0; i < CELLS; i++)
        require(cells[i] == input_value(i, 1), "copies");

    MEASURE("pipeline_pageable", COPY_TIMINGS, run_pipeline(cells, out));
    check_chunks(cells, out);
    double *pinned = omp_alloc(2 * bytes, llvm_omp_target_host_mem_alloc);
    require(pinned != NULL, "pinned memory");
    memcpy(pinned, cells, bytes);
    MEASURE("pipeline_pinned", COPY_TIMINGS, run_pipeline(pinned, pinned + CELLS));
    check_chunks(cells, pinned + CELLS);
    omp_free(pinned, llvm_omp_target_host_mem_alloc);
    free(cells);
    free(out);
}
