// Finds a kernel by its address on the host, and launches it.
#ifndef FERRY_RUNTIME_API_CUDA_KERNELS_H
#define FERRY_RUNTIME_API_CUDA_KERNELS_H

#include "runtime/api/cuda/operation.h"
#include "runtime/core/residency.h"

// What the program has set for a kernel, or learned of it.
typedef struct kernel_state {
    map_entry by_stub;
    const cuda_kernel *_Atomic kernel;      // NULL once an object has been closed
    _Atomic int max_shared_bytes, carveout; // -1 until they are set
    _Atomic bool is_counted;                // the program knows its occupancy
} kernel_state;

cudaError_t kernel_find(const void *stub, kernel_state **found);

// Returns the highest compute capability that an open object was built for, such as 75.
unsigned kernels_capability(void);

// Returns the most threads that a block of the kernel may have.
uint32_t kernel_max_threads(const cuda_kernel *kernel, const device *target);

// Checks all that does not take a compile.
cudaError_t kernel_check(const context *owner, const kernel_launch *work);

// Gives the variant for blocks of this size, or of any size if `block` is NULL, with its module.
cudaError_t kernel_load(context *owner, const cuda_kernel *kernel, const dim3 *block,
                        const variant **code);

// Without a variant, this assumes that the kernel has no shared variables.
cudaError_t kernel_measure(context *owner, const variant *code, uint32_t threads,
                           size_t shared_bytes, kernel_usage *usage);

cudaError_t kernel_submit(stream *place, const kernel_launch *work);

#endif
