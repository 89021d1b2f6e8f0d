// The API's functions that allocate, free, register and describe memory.
#include "runtime/api/cuda/submit.h"

// Rows start at multiples of this, as textures need on NVIDIA's GPUs.
enum { PITCH_ALIGNMENT = 512 };

static cudaError_t allocate(void **memory, size_t bytes, memory_kind kind, unsigned flags) {
    allocation wanted = {.bytes = bytes, .kind = kind, .flags = flags}, *made;
    REQUIRE(memory);
    *memory = NULL;
    CUDA_TRY(context_enter(&wanted.owner));
    if (!bytes)
        return cudaSuccess;
    CUDA_TRY(allocation_create(wanted, NULL, &made));
    *memory = made->start;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes) {
    return allocate(memory, bytes, MEMORY_DEVICE, 0);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr *memory, cudaExtent extent) {
    size_t pitch = round_up(smaller(extent.width, PTRDIFF_MAX), PITCH_ALIGNMENT), bytes;
    REQUIRE(memory);
    if (__builtin_mul_overflow(pitch, extent.height, &bytes) ||
        __builtin_mul_overflow(bytes, extent.depth, &bytes))
        bytes = SIZE_MAX;
    *memory = make_cudaPitchedPtr(NULL, bytes ? pitch : 0, extent.width, extent.height);
    return cudaMalloc(&memory->ptr, bytes);
}

cudaError_t cudaMallocPitch(void **memory, size_t *pitch, size_t row_bytes, size_t rows) {
    cudaPitchedPtr made = {0};
    REQUIRE(memory && pitch);
    cudaError_t error = cudaMalloc3D(&made, make_cudaExtent(row_bytes, rows, 1));
    *memory = made.ptr;
    *pitch = made.pitch;
    return error;
}

cudaError_t cudaMallocManaged(void **memory, size_t bytes, unsigned flags) {
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    return allocate(memory, bytes, MEMORY_SHARED, flags);
}

// All pinned memory is portable and mapped.
cudaError_t cudaHostAlloc(void **memory, size_t bytes, unsigned flags) {
    REQUIRE(flags <= (cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined));
    return allocate(memory, bytes, MEMORY_PINNED, flags | cudaHostAllocMapped);
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    return cudaHostAlloc(memory, bytes, cudaHostAllocDefault);
}

static cudaError_t release(void *memory, bool is_host, bool is_registered) {
    context *current;
    if (!memory)
        return context_enter(&current);
    CUDA_TRY(context_current(&current));
    return allocation_free(memory, is_host, is_registered);
}

cudaError_t cudaFree(void *memory) {
    return release(memory, false, false);
}

cudaError_t cudaFreeHost(void *memory) {
    return release(memory, true, false);
}

cudaError_t cudaHostRegister(void *memory, size_t bytes, unsigned flags) {
    enum { ALL = cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly };
    allocation wanted = {memory, bytes, .kind = MEMORY_PINNED, .flags = flags,
                         .is_registered = true},
               *made;
    REQUIRE(memory && bytes && bytes <= PTRDIFF_MAX && !(flags & ~(unsigned)ALL));
    CUDA_TRY(context_enter(&wanted.owner));
    return allocation_create(wanted, NULL, &made);
}

cudaError_t cudaHostUnregister(void *memory) {
    REQUIRE(memory);
    return release(memory, true, true);
}

// Questions

// This also knows the memory of the other languages.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *memory) {
    static const cudaMemoryType types[] = {[MEMORY_DEVICE] = cudaMemoryTypeDevice,
                                           [MEMORY_PINNED] = cudaMemoryTypeHost,
                                           [MEMORY_SHARED] = cudaMemoryTypeManaged};
    context *owner;
    REQUIRE(attributes);
    CUDA_TRY(context_current(&owner));
    uint8_t *address = (uint8_t *)(uintptr_t)memory;
    allocation own = allocation_at(memory);
    memory_range range = memory_locate(memory);
    if (own.is_registered)
        *attributes = (cudaPointerAttributes){
            cudaMemoryTypeHost, own.owner->ordinal,
            own.on_device ? (uint8_t *)own.on_device + (address - own.start) : NULL, address};
    else if ((owner = context_of(range.owner)) && (uintptr_t)memory - range.start < range.bytes)
        *attributes = (cudaPointerAttributes){types[range.kind], owner->ordinal, address,
                                              range.kind == MEMORY_DEVICE ? NULL : address};
    else
        *attributes =
            (cudaPointerAttributes){cudaMemoryTypeUnregistered, cudaInvalidDeviceId, NULL, address};
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *memory, unsigned flags) {
    cudaPointerAttributes found;
    REQUIRE(on_device && !flags);
    CUDA_TRY(cudaPointerGetAttributes(&found, memory));
    REQUIRE(found.type == cudaMemoryTypeHost || found.type == cudaMemoryTypeManaged);
    if ((*on_device = found.devicePointer))
        return cudaSuccess;
    set_error("this device's kernels cannot reach registered memory\n  Use cudaHostAlloc().");
    error_print();
    return error_keep(cudaErrorNotSupported);
}

cudaError_t cudaHostGetFlags(unsigned *flags, void *memory) {
    allocation found = allocation_at(memory);
    REQUIRE(flags && found.start && found.kind == MEMORY_PINNED);
    *flags = found.flags;
    return cudaSuccess;
}

// What the pool keeps is returned to the driver first, so that the program can have all of it.
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes) {
    context *owner;
    CUDA_TRY(context_enter(&owner));
    allocations_collect();
    memory_trim(owner->device);
    size_t all = owner->device->info.memory_bytes,
           unallocated = all - smaller(allocations_bytes(owner), all),
           reported = device_read_property(owner->device, PROPERTY_FREE_BYTES);
    if (free_bytes)
        *free_bytes = reported ? smaller(reported, unallocated) : unallocated;
    if (all_bytes)
        *all_bytes = all;
    return cudaSuccess;
}

// Managed memory

static bool is_managed(const void *memory, size_t bytes) {
    return memory_locate(memory).kind == MEMORY_SHARED &&
           memory_check_range(memory, bytes) == FERRY_OK;
}

// A hint about another device goes through that one's legacy stream.
static cudaError_t give_hint(cudaStream_t handle, int ordinal, hinted_range range) {
    stream *place;
    CUDA_TRY(stream_find(handle, &place));
    context *target = place->owner;
    if (ordinal != cudaCpuDeviceId)
        CUDA_TRY(context_at(ordinal, &target));
    CUDA_TRY(context_open(target));
    REQUIRE(range.start && range.bytes);
    REQUIRE(is_managed(range.start, range.bytes) ||
            target->device->info.features & FERRY_FEATURE_HOST_MEMORY);
    queue_hint((target == place->owner ? place : target->legacy)->queue, range);
    return cudaSuccess;
}

cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int ordinal,
                                 cudaStream_t handle) {
    return give_hint(handle, ordinal,
                     (hinted_range){memory, bytes, HINT_PREFETCH, ordinal == cudaCpuDeviceId});
}

// Each piece of advice is undone by the next number.
cudaError_t cudaMemAdvise(const void *memory, size_t bytes, cudaMemoryAdvise advice, int ordinal) {
    static const memory_hint hints[][2] = {{HINT_READ_MOSTLY, HINT_READ_MOSTLY},
                                           {HINT_PREFER_DEVICE, HINT_PREFER_HOST},
                                           {HINT_ACCESSED_BY_DEVICE, HINT_ACCESSED_BY_HOST}};
    unsigned index = advice - cudaMemAdviseSetReadMostly;
    REQUIRE(index / 2 < LENGTH(hints));
    if (advice <= cudaMemAdviseUnsetReadMostly || advice == cudaMemAdviseUnsetPreferredLocation)
        ordinal = this_thread.ordinal;
    return give_hint(
        NULL, ordinal,
        (hinted_range){memory, bytes, hints[index / 2][ordinal == cudaCpuDeviceId], index % 2});
}

// This only matters to a GPU that cannot share managed memory with the host while kernels run.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *memory, size_t bytes,
                                     unsigned flags) {
    stream *place;
    CUDA_TRY(stream_find(handle, &place));
    REQUIRE(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            flags == cudaMemAttachSingle);
    REQUIRE(is_managed(memory, bytes));
    return cudaSuccess;
}
