// OpenMP's routines that allocate and look up device memory. libomp has most other omp_* functions.
#include "runtime/api/openmp/environment.h"
#include "runtime/core/memory.h"

#include <stdlib.h>

// libomp's allocators llvm_omp_target_*_mem_alloc call the functions with these prefixes.
EXPORT void *llvm_omp_target_alloc_device(size_t bytes, int number)
    __attribute__((alias("omp_target_alloc")));
EXPORT void llvm_omp_target_free_host(void *memory, int number)
    __attribute__((alias("omp_target_free")));
EXPORT void llvm_omp_target_free_shared(void *memory, int number)
    __attribute__((alias("omp_target_free")));
EXPORT void llvm_omp_target_free_device(void *memory, int number)
    __attribute__((alias("omp_target_free")));

// These are Intel's names.
EXPORT void *omp_target_alloc_device(size_t bytes, int number)
    __attribute__((alias("omp_target_alloc")));
EXPORT void *omp_target_alloc_host(size_t bytes, int number)
    __attribute__((alias("llvm_omp_target_alloc_host")));
EXPORT void *omp_target_alloc_shared(size_t bytes, int number)
    __attribute__((alias("llvm_omp_target_alloc_shared")));

// This is libomp's KMP_DEVICE_ALL.
enum { ALL_DEVICES = -11 };

static void *allocate(size_t bytes, int number, memory_kind kind) {
    if (bytes && is_host(number))
        return malloc(bytes);
    thread_context *thread = bytes ? thread_context_on(number) : NULL;
    void *memory = NULL;
    if (thread && memory_allocate(thread->env->device, kind, bytes, &memory) != FERRY_OK)
        failure("omp_target_alloc");
    return memory;
}

EXPORT void *omp_target_alloc(size_t bytes, int number) {
    return allocate(bytes, number, MEMORY_DEVICE);
}

EXPORT void *llvm_omp_target_alloc_host(size_t bytes, int number) {
    return allocate(bytes, number, MEMORY_PINNED);
}

EXPORT void *llvm_omp_target_alloc_shared(size_t bytes, int number) {
    return allocate(bytes, number, MEMORY_SHARED);
}

EXPORT void omp_target_free(void *memory, int number) {
    thread_context *thread = memory ? thread_context_on(number) : NULL;
    if (thread)
        require(memory_free(thread->env->device, memory));
    else if (is_host(number))
        free(memory);
}

EXPORT void *omp_get_mapped_ptr(const void *pointer, int number) {
    thread_context *thread = thread_context_on(number);
    if (!thread)
        return is_host(number) ? (void *)(uintptr_t)pointer : NULL;
    const mapping_table *table = thread_lock_table(thread);
    mapping *found;
    do
        found = table_find(table, (uintptr_t)pointer, 1);
    while (thread_yields_table(thread, found));
    void *on_device = found ? mapping_translate(found, (uintptr_t)pointer)
                      : thread->env->device->shares_memory ? (void *)(uintptr_t)pointer
                                                           : NULL;
    thread_unlock_table(thread);
    return on_device;
}

EXPORT int omp_target_is_present(const void *pointer, int number) {
    return omp_get_mapped_ptr(pointer, number) != NULL;
}

EXPORT int omp_target_is_accessible(const void *pointer, size_t bytes, int number) {
    thread_context *thread = thread_context_on(number);
    if (!thread)
        return is_host(number);
    const device *target = thread->env->device;
    thread_lock_table(thread); // this reads the program's `requires` directives
    thread_unlock_table(thread);
    if (memory_check_range(pointer, bytes) != FERRY_OK)
        return false;
    const device *owner = memory_locate(pointer).owner;
    // `check` reports a host pointer that the program has not said it would use.
    return owner ? owner == target : reaches_all_memory(target) || target->shares_memory;
}

EXPORT int omp_target_associate_ptr(const void *on_host, const void *on_device, size_t bytes,
                                    size_t offset, int number) {
    thread_context *thread = thread_context_on(number);
    if (!thread || !on_host || !on_device || !bytes)
        return FAILURE;
    uintptr_t begin = (uintptr_t)on_host;
    mapping wanted = {.begin = begin,
                      .end = begin + bytes,
                      .base = begin,
                      .on_device = (uint8_t *)((uintptr_t)on_device + offset),
                      .kind = MAPPING_ASSOCIATED};
    mapping_table *table = thread_lock_table(thread);
    mapping *found = table_find(table, begin, bytes);
    // Registering fails for memory that the core already knows, which is harmless.
    if (!found && (found = table_add(table, wanted)) &&
        memory_register(thread->env->device, wanted.on_device, bytes) == FERRY_OK)
        found->allocation = wanted.on_device;
    // Associating the same pair again has no effect, and is no error.
    bool is_associated = found && found->begin == begin && found->on_device == wanted.on_device;
    thread_unlock_table(thread);
    return is_associated ? SUCCESS : FAILURE;
}

EXPORT int omp_target_disassociate_ptr(const void *on_host, int number) {
    thread_context *thread = thread_context_on(number);
    if (!thread)
        return FAILURE;
    mapping_table *table = thread_lock_table(thread);
    mapping *found = table_find(table, (uintptr_t)on_host, 1);
    bool is_associated = found && found->kind == MAPPING_ASSOCIATED;
    if (is_associated && found->allocation)
        memory_unregister(thread->env->device, found->allocation);
    if (is_associated)
        table_remove(table, found);
    thread_unlock_table(thread);
    return is_associated ? SUCCESS : FAILURE;
}

// libomp's omp_pause_resource() calls this. Both kinds of pause keep all mappings, and give the
// pool's free memory back to the driver.
EXPORT int tgt_pause_resource(int kind, int number) {
    (void)kind;
    for (int i = 0; i < device_count(); i++)
        if (number == i || number == ALL_DEVICES)
            memory_trim(device_numbered(i));
    return number == ALL_DEVICES || (number >= 0 && number < device_count()) ? SUCCESS : FAILURE;
}
