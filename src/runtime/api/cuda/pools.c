// The API's functions that allocate and free memory in the order of a stream.
#include "runtime/api/cuda/submit.h"

#include <stdlib.h>

static memory_pool default_pools[MAX_DEVICES];

static memory_pool new_pool(context *owner) {
    return (memory_pool){owner, .values = {[cudaMemPoolReuseFollowEventDependencies] = 1,
                                           [cudaMemPoolReuseAllowOpportunistic] = 1,
                                           [cudaMemPoolReuseAllowInternalDependencies] = 1}};
}

static memory_pool *default_pool(context *owner) {
    memory_pool *pool = &default_pools[owner->ordinal];
    lock(LOCK_CUDA);
    if (!pool->owner)
        *pool = new_pool(owner);
    unlock(LOCK_CUDA);
    return pool;
}

static memory_pool *current_pool(context *owner) {
    return owner->settings.pool ? owner->settings.pool : default_pool(owner);
}

// A captured allocation is made at once, and cannot take what earlier work in the stream has freed.
static cudaError_t allocate(void **memory, size_t bytes, memory_pool *pool, cudaStream_t handle) {
    stream *place;
    allocation *made;
    REQUIRE(memory);
    *memory = NULL;
    CUDA_TRY(stream_find(handle, &place));
    pool = pool ? pool : current_pool(place->owner);
    CUDA_TRY(context_open(pool->owner));
    if (!bytes)
        return cudaSuccess;
    allocation wanted = {.bytes = bytes, pool->owner, MEMORY_DEVICE, .pool = pool};
    CUDA_TRY(allocation_create(wanted, place->capture ? NULL : place, &made));
    void *start = made->start;
    cudaError_t error =
        submit_to(place, &(operation){cudaGraphNodeTypeMemAlloc, .allocated = made});
    if (error)
        (void)allocation_free(start, false, false);
    *memory = error ? NULL : start;
    return error;
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t handle) {
    return allocate(memory, bytes, NULL, handle);
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t handle) {
    REQUIRE(pool);
    return allocate(memory, bytes, pool, handle);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t handle) {
    stream *place;
    CUDA_TRY(stream_find(handle, &place));
    if (!memory)
        return cudaSuccess;
    if (!place->capture) {
        CUDA_TRY(capture_forbid(place));
        return allocation_free_after(memory, place);
    }
    REQUIRE(allocation_at(memory).graph_references);
    CUDA_TRY(capture_add(place, &(operation){cudaGraphNodeTypeMemFree, .freed = memory}));
    return allocation_free(memory, false, false);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int ordinal) {
    context *owner;
    REQUIRE(pool);
    CUDA_TRY(context_at(ordinal, &owner));
    *pool = default_pool(owner);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int ordinal) {
    context *owner;
    REQUIRE(pool);
    CUDA_TRY(context_at(ordinal, &owner));
    *pool = current_pool(owner);
    return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t pool) {
    context *owner;
    CUDA_TRY(context_at(ordinal, &owner));
    REQUIRE(pool && pool->owner == owner);
    owner->settings.pool = pool;
    return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties) {
    context *owner;
    REQUIRE(pool && properties && properties->allocType == cudaMemAllocationTypePinned);
    REQUIRE(properties->location.type == cudaMemLocationTypeDevice && !properties->handleTypes);
    CUDA_TRY(context_at(properties->location.id, &owner));
    if (!(*pool = malloc(sizeof **pool)))
        return lack_memory();
    **pool = new_pool(owner);
    return cudaSuccess;
}

// A pool that still has allocations is left to the last of them.
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
    REQUIRE(pool && pool != default_pool(pool->owner));
    if (pool->owner->settings.pool == pool)
        pool->owner->settings.pool = NULL;
    lock(LOCK_CUDA);
    pool->is_destroyed = true;
    if (!pool->values[cudaMemPoolAttrUsedMemCurrent])
        free(pool);
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

static bool is_switch(cudaMemPoolAttr attribute) {
    return attribute < cudaMemPoolAttrReleaseThreshold;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    bool is_peak =
        attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
    REQUIRE(pool && value && attribute &&
            (attribute <= cudaMemPoolAttrReleaseThreshold || is_peak));
    uint64_t given = is_switch(attribute) ? *(int *)value != 0 : *(uint64_t *)value;
    REQUIRE(!is_peak || !given);
    lock(LOCK_CUDA);
    pool->values[attribute] = is_peak ? pool->values[cudaMemPoolAttrUsedMemCurrent] : given;
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    REQUIRE(pool && value && attribute && attribute < LENGTH(pool->values));
    lock(LOCK_CUDA);
    if (is_switch(attribute))
        *(int *)value = (int)pool->values[attribute];
    else
        *(uint64_t *)value = pool->values[attribute];
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
    REQUIRE(pool);
    allocations_collect();
    if (!kept_bytes)
        memory_trim(pool->owner->device);
    return cudaSuccess;
}
