// Unified shared memory.
#include "runtime/memory.h"
#include "runtime/sycl/sycl.h"

static const memory_kind kinds[] = {
    [FERRY_SYCL_HOST] = MEMORY_PINNED,
    [FERRY_SYCL_DEVICE] = MEMORY_DEVICE,
    [FERRY_SYCL_SHARED] = MEMORY_SHARED,
};

void *ferry_sycl_allocate(const ferry_device *chosen, ferry_sycl_memory kind, size_t bytes,
                          size_t alignment) {
    if (kind >= LENGTH(kinds) || alignment & (alignment - 1))
        return fail(NULL, "memory is of the host, the device or both, aligned to a power of two");
    void *memory = NULL;
    if (device_open(device_of(chosen)) == FERRY_OK)
        memory_allocate_aligned(device_of(chosen), kinds[kind], bytes, alignment, &memory);
    return memory;
}

// SYCL leaves that wait to the program. But drivers make it, so programs go without.
ferry_status ferry_sycl_free(void *memory) {
    const ferry_device *owner;
    if (ferry_sycl_locate(memory, &owner) == FERRY_SYCL_UNKNOWN)
        return fail(FERRY_ERROR_ARGUMENT,
                    "cannot free %p: it is not unified shared memory, or is already free", memory);
    channels_finish(device_of(owner));
    return memory_free(device_of(owner), memory);
}

ferry_sycl_memory ferry_sycl_locate(const void *memory, const ferry_device **owner) {
    device *found;
    memory_kind kind;
    if (memory_locate(memory, 0, &found, &kind) != FERRY_OK || !found)
        return FERRY_SYCL_UNKNOWN;
    *owner = &found->info;
    return kind == MEMORY_PINNED   ? FERRY_SYCL_HOST
           : kind == MEMORY_DEVICE ? FERRY_SYCL_DEVICE
                                   : FERRY_SYCL_SHARED;
}
