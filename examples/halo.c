// Heat in a plate that is cut into strips, one for each MPI rank. Each rank keeps its strip on its
// own GPU, and only the rows at the cuts go through the host.
//
//     OMPI_CC=ferry-cc mpicc -O3 -fopenmp halo.c -o halo -lm
//     mpirun -n 4 ./halo [steps]
//
// As in heat.c, the plate is a sine wave that shrinks by a known factor each step.
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1024 };
#define RATE 0.2

// A strip has a row of halo before and after its own. The plate's edges stay at zero.
typedef struct strip {
    int first, rows;  // of the plate
    int above, below; // the neighbors' ranks
} strip;

static double wave(int row, int column) {
    return sin(M_PI * row / (N - 1)) * sin(M_PI * column / (N - 1));
}

static void exchange(strip own, double *now) {
    double *top = now + N, *bottom = now + (long)own.rows * N;
#pragma omp target update from(top[ : N], bottom[ : N])
    MPI_Sendrecv(top, N, MPI_DOUBLE, own.above, 0, bottom + N, N, MPI_DOUBLE, own.below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(bottom, N, MPI_DOUBLE, own.below, 1, now, N, MPI_DOUBLE, own.above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#pragma omp target update to(now[ : N], bottom[N : N])
}

static void step(int rows, const double *now, double *next) {
#pragma omp target teams distribute parallel for collapse(2)
    for (int row = 1; row <= rows; row++) {
        for (int column = 1; column < N - 1; column++) {
            int i = row * N + column;
            next[i] =
                now[i] + RATE * (now[i - 1] + now[i + 1] + now[i - N] + now[i + N] - 4 * now[i]);
        }
    }
}

static double solve(strip own, long steps) {
    int size = (own.rows + 2) * N;
    double *both = calloc(2 * (size_t)size, sizeof *both), *now = both, *next = both + size;
    for (int i = N; i < size - N; i++)
        now[i] = wave(own.first + i / N - 1, i % N);
#pragma omp target data map(both[ : 2 * size])
    for (long i = 0; i < steps; i++) {
        exchange(own, now);
        step(own.rows, now, next);
        double *old = now;
        now = next;
        next = old;
    }
    double decay = pow(1 - 8 * RATE * pow(sin(M_PI / (2 * (N - 1))), 2), (double)steps), error = 0;
    for (int i = N; i < size - N; i++)
        error += fabs(now[i] - decay * wave(own.first + i / N - 1, i % N));
    free(both);
    return error;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > N - 2) {
        fputs("there are more ranks than rows\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 100;
    if (steps < 1) {
        fputs("usage: halo [steps, at least 1]\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    int first = 1 + (N - 2) * rank / ranks, end = 1 + (N - 2) * (rank + 1) / ranks;
    strip own = {first, end - first, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                 rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    double error = solve(own, steps);
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d ranks, total error %.1e: %s\n", ranks, error,
               error < 1e-6 ? "correct" : "WRONG");
    MPI_Finalize();
    return error < 1e-6 ? 0 : 1;
}
