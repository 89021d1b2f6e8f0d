// The problems of teams.c and its peer: sums of rows, a pipeline of chunks, and one large copy.
#ifndef BENCH_TEAM_WORKLOADS_H
#define BENCH_TEAM_WORKLOADS_H

#include "workloads.h"

// A gibibyte of doubles.
enum {
    CELLS = 1 << 27,
    LONG_ROW = 4096,
    SHORT_ROW = 64,
    CHUNKS = 32,
    TIMINGS = 11,
    COPY_TIMINGS = 5
};

// As much arithmetic as makes a chunk's kernel about as long as its copy.
enum { CHUNK_STEPS = 2000 };

#define ADVANCE(x)                                     \
    do {                                               \
        for (int step = 0; step < CHUNK_STEPS; step++) \
            (x) = 15 - (x);                            \
    } while (0)

static inline void check_rows(const double *cells, const double *sums, long length) {
    for (long row = 0; row < CELLS / length; row++) {
        double sum = 0;
        for (long i = 0; i < length; i++)
            sum += cells[row * length + i];
        require(sums[row] == sum, "rows");
    }
}

// After an even number of steps, and then adding 1.
static inline void check_chunks(const double *in, const double *out) {
    for (long i = 0; i < CELLS; i++)
        require(out[i] == in[i] + 1, "pipeline");
}

#endif
