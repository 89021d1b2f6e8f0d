// Queues: a back end's stream, the first error on it, and the copies and events that go into it.
#ifndef FERRY_RUNTIME_CORE_QUEUE_H
#define FERRY_RUNTIME_CORE_QUEUE_H

#include "runtime/core/device.h"
#include "runtime/core/memory.h"

struct ferry_queue {
    device *device;
    const back_end *back_end;
    void *stream;
    const struct kept_error *_Atomic error;
    _Atomic bool has_lacked_memory;  // an allocation has failed, which may explain the next error
    struct libc_state *_Atomic libc; // NULL until a kernel needs a service
    void *scratch;
    size_t scratch_bytes;
    uint32_t most_units; // for its launches
};

// `foreign` is NULL, or points to the handle of a driver's stream, which the caller still owns.
ferry_status queue_open(device *owner, void *const *foreign, ferry_queue **queue);
ferry_status queue_native_handle(const ferry_queue *queue, ferry_native which, void **handle);

// `queue` may be NULL unless the stream is wanted.
ferry_status device_native_handle(device *owner, const ferry_queue *queue, ferry_native which,
                                  void **handle);

// The queue must have no work left.
void queue_destroy(ferry_queue *queue);

// Stores a failure in the queue, with the thread's last error, unless an earlier one is pending.
ferry_status queue_keep(ferry_queue *queue, ferry_status status);

// Fails if an error is pending, since later work may depend on what failed.
ferry_status queue_refuse_if_failed(const ferry_queue *queue);

// Waits for the stream. A failure is kept for queue_wait() as well.
ferry_status queue_finish(ferry_queue *queue);

// Waits for the stream, and returns and clears the queue's first error.
ferry_status queue_wait(ferry_queue *queue);

// The launches between these two are likely to come again, so a back end may submit them as a
// whole. One thread calls both.
void queue_begin_run(ferry_queue *queue);
ferry_status queue_end_run(ferry_queue *queue);

// Scratch is device memory for the partial results of reductions, and is never freed. It starts
// with a counter that kernels leave at zero unless they abort. The caller serializes these calls.
ferry_status queue_reserve_scratch(ferry_queue *queue, size_t bytes);
ferry_status queue_clear_scratch(ferry_queue *queue);

// copies.c: these use the fastest way that the device has, and do not check their arguments.

// If one side is pageable memory, this may wait for the queue and for the copy.
ferry_status queue_copy(ferry_queue *queue, void *to, const void *from, size_t bytes);
ferry_status queue_copy_rows(ferry_queue *queue, const row_copy *work);
ferry_status queue_fill(ferry_queue *queue, void *to, span pattern, size_t bytes);

// A hint is dropped unless the range lies in shared memory that the queue's device can reach.
void queue_hint(ferry_queue *queue, hinted_range range);

// The host has usually just filled an array that the device meets for the first time. After that,
// its pages move when they are touched.
void queue_prefetch_once(ferry_queue *queue, const memory_range *range);

// events.c: points in a queue that the host or another queue can wait for.

struct ferry_event {
    device *device;
    void *native;
};

// Returns NULL if it fails, and the queue keeps the error.
ferry_event *event_record(ferry_queue *queue);

bool event_has_passed(ferry_event *event);
ferry_status event_wait(ferry_event *event);

// Holds back the queue's later work until the event has passed. The queue keeps any error.
ferry_status event_await(ferry_queue *queue, ferry_event *event);

// Waits for both, which must be of one device.
ferry_status event_seconds(ferry_event *start, ferry_event *stop, double *seconds);

// NULL is ignored.
void event_free(ferry_event *event);

#endif
