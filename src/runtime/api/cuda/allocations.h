// The memory that the program has allocated or registered through CUDA's API.
#ifndef FERRY_RUNTIME_API_CUDA_ALLOCATIONS_H
#define FERRY_RUNTIME_API_CUDA_ALLOCATIONS_H

#include "runtime/api/cuda/streams.h"
#include "runtime/core/memory.h"

// The core's pool holds the free memory, so this only has the settings and the statistics.
typedef struct CUmemPoolHandle_st {
    context *owner;
    uint64_t values[cudaMemPoolAttrUsedMemHigh + 1]; // under LOCK_CUDA
    bool is_destroyed;
} memory_pool;

typedef struct allocation {
    uint8_t *start;
    size_t bytes;
    context *owner;
    memory_kind kind;
    unsigned flags;
    bool is_registered;
    void *on_device;   // for registered memory: NULL if kernels cannot reach it
    memory_pool *pool; // or NULL

    // LOCK_CUDA guards the rest. A graph that allocates the memory keeps it after it is freed.
    _Atomic unsigned graph_references;
    bool is_freed;

    // After cudaFreeAsync(), it is unused once its stream or its device has been waited for.
    stream *freed_in;
    uint64_t freed_after, freed_at_wait;
    struct allocation *next;
} allocation;

// `wanted` has the members up to `pool`, without the start unless it is registered. With a stream,
// this may give memory that earlier work in that stream still uses.
cudaError_t allocation_create(allocation wanted, stream *place, allocation **made);

// Gives a copy of the live allocation that contains the address, or one with a NULL start.
allocation allocation_at(const void *address);

// These take the start of an allocation. The first waits for all work that may use it.
cudaError_t allocation_free(void *memory, bool is_host, bool is_registered);
cudaError_t allocation_free_after(void *memory, stream *place);

// A graph's node holds the memory that it allocates.
void allocation_hold(allocation *held);
void allocation_release(allocation *held);

// Returns freed memory to the core, if it is known to be unused.
void allocations_collect(void);

// Frees all memory of an idle context.
void allocations_clear(const context *owner);

// Returns the bytes of device memory that are allocated.
size_t allocations_bytes(const context *owner);

#endif
