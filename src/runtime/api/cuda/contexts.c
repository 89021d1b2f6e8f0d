#include "runtime/api/cuda/contexts.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

_Thread_local thread_settings this_thread;

static context contexts[MAX_DEVICES];
static _Atomic unsigned context_count;

static cudaError_t list_contexts(void) {
    device *chosen[MAX_DEVICES];
    unsigned count;
    if (devices_select(NULL, chosen, &count) != FERRY_OK) {
        error_print();
        return error_keep(cudaErrorNoDevice);
    }
    lock(LOCK_CUDA);
    for (unsigned i = 0; !context_count && i < count; i++)
        contexts[i] = (context){chosen[i], extras_of(chosen[i]), .ordinal = (int)i};
    if (!context_count)
        context_count = count;
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

cudaError_t contexts_count(int *count) {
    cudaError_t error = context_count ? cudaSuccess : list_contexts();
    *count = (int)context_count;
    return error;
}

cudaError_t context_at(int ordinal, context **found) {
    int count;
    CUDA_TRY(contexts_count(&count));
    if (ordinal < 0 || ordinal >= count)
        return refuse(cudaErrorInvalidDevice, "there is no device %d", ordinal);
    *found = &contexts[ordinal];
    return cudaSuccess;
}

cudaError_t context_current(context **found) {
    return context_at(this_thread.ordinal, found);
}

context *context_of(const device *target) {
    for (unsigned i = 0; i < context_count; i++)
        if (contexts[i].device == target)
            return &contexts[i];
    return NULL;
}

// Only its message tells which of CUDA's errors a failure is. This gives cudaSuccess if none fits.
static cudaError_t classify(ferry_status status) {
    static const struct {
        const char *text;
        ferry_status status;
        cudaError_t error;
    } kinds[] = {
        {"an assertion failed", FERRY_ERROR_FAULT, cudaErrorAssert},
        {"invalid memory access", FERRY_ERROR_FAULT, cudaErrorIllegalAddress},
        {"ILLEGAL_ADDRESS", FERRY_ERROR_FAULT, cudaErrorIllegalAddress},
        {"IllegalAddress", FERRY_ERROR_FAULT, cudaErrorIllegalAddress},
        {"MISALIGNED_ADDRESS", FERRY_ERROR_FAULT, cudaErrorMisalignedAddress},
        {"INVALID_ADDRESS_SPACE", FERRY_ERROR_FAULT, cudaErrorInvalidAddressSpace},
        {"LAUNCH_TIMEOUT", FERRY_ERROR_FAULT, cudaErrorLaunchTimeout},
        {"overflowed its stack", FERRY_ERROR_FAULT, cudaErrorHardwareStackError},
        {" stopped", FERRY_ERROR_FAULT, cudaErrorLaunchFailure},
        {"INVALID_VALUE", FERRY_ERROR_DRIVER, cudaErrorInvalidValue},
        {"InvalidValue", FERRY_ERROR_DRIVER, cudaErrorInvalidValue},
        {"OUT_OF_RESOURCES", FERRY_ERROR_DRIVER, cudaErrorLaunchOutOfResources},
        {"ALREADY_REGISTERED", FERRY_ERROR_DRIVER, cudaErrorHostMemoryAlreadyRegistered},
        {"NOT_SUPPORTED", FERRY_ERROR_DRIVER, cudaErrorNotSupported},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (kinds[i].status == status && strstr(last_error(), kinds[i].text))
            return kinds[i].error;
    return cudaSuccess;
}

// Any call may meet a fault, but only the kernel's own queue knows its cause. A fault on a GPU has
// ended all its kernels, so that waiting for the other queues takes no time.
static cudaError_t explain_fault(const context *owner) {
    cudaError_t error = classify(FERRY_ERROR_FAULT);
    bool is_secondhand = owner->extras->wait_device || strstr(last_error(), "another queue");
    for (stream *next = owner->streams; is_secondhand && next && !error; next = next->next)
        if ((next->queue->libc || !owner->extras->wait_device) &&
            queue_wait(next->queue) == FERRY_ERROR_FAULT)
            error = classify(FERRY_ERROR_FAULT);
    return error ? error : cudaErrorLaunchFailure;
}

cudaError_t context_fail(context *owner, ferry_status status) {
    static const cudaError_t errors[] = {
        [FERRY_ERROR_ARGUMENT] = cudaErrorInvalidValue,
        [FERRY_ERROR_NO_DEVICE] = cudaErrorInitializationError,
        [FERRY_ERROR_MEMORY] = cudaErrorMemoryAllocation,
        [FERRY_ERROR_COMPILE] = cudaErrorNoKernelImageForDevice,
        [FERRY_ERROR_DRIVER] = cudaErrorUnknown,
        [FERRY_ERROR_SKIPPED] = cudaErrorUnknown,
        [FERRY_ERROR_OUTPUT] = cudaSuccess,
    };
    if (owner->device->has_shut_down)
        return error_keep(cudaErrorCudartUnloading);
    CUDA_TRY(context_check(owner));
    cudaError_t error = classify(status), none = cudaSuccess;
    error = error ? error : errors[status];
    if (status == FERRY_ERROR_FAULT) {
        error = explain_fault(owner);
        atomic_compare_exchange_strong(&owner->fault, &none, error);
    }
    if (status != FERRY_ERROR_ARGUMENT && status != FERRY_ERROR_MEMORY)
        error_print();
    return error ? error_keep(error) : cudaSuccess;
}

cudaError_t context_check(const context *owner) {
    cudaError_t fault = owner->fault;
    return fault ? refuse(fault, "a kernel on %s has faulted", owner->device->id) : cudaSuccess;
}

void raise_count(_Atomic uint64_t *count, uint64_t least) {
    for (uint64_t now = *count; now < least && !atomic_compare_exchange_weak(count, &now, least);)
        continue;
}
