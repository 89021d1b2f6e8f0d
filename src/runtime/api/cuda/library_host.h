// Serves calls on the devices that are the host's processor. A routine checks its call, and leaves
// a job in the stream that needs nothing of the caller's any more.
#ifndef FERRY_RUNTIME_API_CUDA_LIBRARY_HOST_H
#define FERRY_RUNTIME_API_CUDA_LIBRARY_HOST_H

#include "runtime/api/cuda/library_files.h"

typedef struct host_job host_job;

// A routine's own job starts with this.
struct host_job {
    recording base;
    library_call call; // its objects may be gone when the job runs
    outcome (*run)(host_job *self);
    any_function *functions[2];
    shared_state *state; // optional

    // Scalars are read when the job runs if they lie in the device's memory. Otherwise it has
    // copies, by the places of their parameters, and the caller waits for any result.
    bool has_device_scalars;
    unsigned scalar_bytes; // if the table does not say
    struct {
        unsigned index;
        double parts[2];
    } scalars[2];
};

outcome host_serve(library_call *call);

// The job, which has so many bytes, is copied if it has to wait.
outcome host_submit_job(library_call *call, host_job *job, size_t bytes);

const void *job_scalar(const host_job *job, unsigned index);

word batch_size(const library_call *call);

// Returns 0 for a type that the host has no use for.
unsigned type_bytes(word type);

host_routine host_nothing, host_lacking, host_version;

// host_blas.c

// Finds the routine of Fortran's BLAS that has this name after the letter for its type.
outcome blas_find(const library_call *call, word type, const char *name, any_function **found);

// A product whose first scalar is zero gets no depth, since OpenBLAS may otherwise read its
// factors.
bool is_zero_scalar(word type, const void *value);

// Calls one with these addresses, which only the lengths of strings can follow. The result is the
// routine's own, if a type is given.
void blas_call(any_function *function, const void *const addresses[MAX_PARAMETERS], unsigned count,
               word type, void *result);
#define BLAS_CALL(function, ...)                                          \
    blas_call(function, (const void *const[MAX_PARAMETERS]){__VA_ARGS__}, \
              sizeof((const void *const[]){__VA_ARGS__}) / sizeof(void *), 0, NULL)

host_routine host_blas, host_direct, host_magnitudes, host_triangular_product, host_matrix_sum;
host_routine host_diagonal_product, host_half_product, host_reflectors, host_small_inverses;
host_routine host_factors, host_solutions, host_inverses, host_least_squares;

// host_products.c
host_routine host_product, host_dot, host_norm, host_multiple;

// host_descriptors.c
host_routine host_attribute, host_heuristic, host_described_product;

// host_fft.c
host_routine host_plan, host_typed_plan, host_transform, host_any_transform;

// host_random.c
host_routine host_generator, host_blocking_generator, host_restart, host_order, host_draws;

#endif
