#include "runtime/core/queue.h"

#include "runtime/core/device_libc.h"
#include "runtime/core/memory.h"
#include "runtime/devices/common/driver_calls.h"
#include "runtime/devices/common/drivers.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { MIN_SCRATCH_BYTES = 64 << 10 };

typedef struct kept_error {
    ferry_status status;
    char message[MESSAGE_BYTES];
} kept_error;

// This is used when there is no memory to store an error.
static const kept_error no_memory = {FERRY_ERROR_MEMORY, "the host is out of memory"};

ferry_status queue_open(device *owner, void *const *foreign, ferry_queue **queue) {
    if (foreign && !owner->back_end->wrap_stream)
        return fail(FERRY_ERROR_ARGUMENT, "%s cannot work on another library's stream", owner->id);
    TRY(device_open(owner));
    ferry_queue *created = malloc(sizeof *created);
    if (!created)
        return out_of_host_memory();
    *created = (ferry_queue){.device = owner, .back_end = owner->back_end};
    ferry_status status = foreign
                              ? DRIVER_CALL(owner, wrap_stream, owner, *foreign, &created->stream)
                              : DRIVER_CALL(owner, create_stream, owner, &created->stream);
    if (status == FERRY_OK)
        *queue = created;
    else
        free(created);
    return status;
}

ferry_status device_native_handle(device *owner, const ferry_queue *queue, ferry_native which,
                                  void **handle) {
    if (!owner->back_end->native_handle)
        return fail(FERRY_ERROR_ARGUMENT, "%s has no driver whose handles it could give",
                    owner->id);
    TRY(require_driver(owner));
    if (which == FERRY_NATIVE_CONTEXT)
        TRY(device_open(owner));
    *handle = owner->back_end->native_handle(owner, queue ? queue->stream : NULL, which);
    return FERRY_OK;
}

ferry_status queue_native_handle(const ferry_queue *queue, ferry_native which, void **handle) {
    return device_native_handle(queue->device, queue, which, handle);
}

ferry_status queue_refuse_if_failed(const ferry_queue *queue) {
    if (!atomic_load_explicit(&queue->error, memory_order_relaxed))
        return FERRY_OK;
    return fail(FERRY_ERROR_SKIPPED,
                "skipped, because earlier work on the queue failed: ferry_wait() says why");
}

static void discard(const kept_error *error) {
    if (error != &no_memory)
        free((void *)(uintptr_t)error);
}

ferry_status queue_keep(ferry_queue *queue, ferry_status status) {
    if (status == FERRY_OK || status == FERRY_ERROR_SKIPPED || !queue)
        return status;
    kept_error *error = malloc(sizeof *error);
    const kept_error *none = NULL;
    if (error) {
        error->status = status;
        snprintf(error->message, sizeof error->message, "%s%s", last_error(),
                 atomic_exchange(&queue->has_lacked_memory, false)
                     ? "\n  Earlier, an allocation on this queue found no memory and returned NULL."
                     : "");
    }
    if (!atomic_compare_exchange_strong(&queue->error, &none, error ? error : &no_memory))
        free(error);
    return status;
}

ferry_status queue_finish(ferry_queue *queue) {
    return queue_keep(queue, queue->libc ? libc_wait(queue->libc)
                                         : DRIVER_CALL(queue->device, wait, queue->stream));
}

ferry_status queue_wait(ferry_queue *queue) {
    ferry_status status = queue_finish(queue);
    const kept_error *error = queue->error ? atomic_exchange(&queue->error, NULL) : NULL;
    if (!error)
        return status;
    status = fail(error->status, "%s", error->message);
    discard(error);
    return status;
}

void queue_destroy(ferry_queue *queue) {
    if (queue->libc)
        libc_close(queue->libc);
    DRIVER_DO(queue->device, destroy_stream, queue->stream);
    discard(queue->error);
    free(queue);
}

void queue_begin_run(ferry_queue *queue) {
    if (queue->back_end->declare_run)
        DRIVER_DO(queue->device, declare_run, queue->stream, true);
}

// A launch that fails here is reported by the stream's next call.
ferry_status queue_end_run(ferry_queue *queue) {
    if (queue->back_end->declare_run)
        DRIVER_DO(queue->device, declare_run, queue->stream, false);
    return FERRY_OK;
}

ferry_status queue_clear_scratch(ferry_queue *queue) {
    return driver_zero(queue->device, queue->stream, queue->scratch, sizeof(uint64_t));
}

// The old memory is never freed, as unsubmitted work may point to it. Doubling bounds the waste.
ferry_status queue_reserve_scratch(ferry_queue *queue, size_t bytes) {
    if (bytes <= queue->scratch_bytes)
        return FERRY_OK;
    void *memory;
    bytes = larger(larger(bytes, 2 * queue->scratch_bytes), MIN_SCRATCH_BYTES);
    TRY(memory_allocate(queue->device, MEMORY_DEVICE, bytes, &memory));
    queue->scratch = memory;
    queue->scratch_bytes = bytes;
    return queue_clear_scratch(queue);
}
