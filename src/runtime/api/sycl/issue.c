// Issues a task: puts its launch, copy or fill into its queue's stream, behind its dependencies.
//
// An event costs about as much as a launch, so a task gets one only when something needs it.
#include "runtime/api/sycl/streams.h"
#include "runtime/core/memory.h"
#include "runtime/core/residency.h"

static bool copies_ordinary_memory(const task *work) {
    return work->action == FERRY_SYCL_COPY &&
           (!memory_locate(work->to.start).owner || !memory_locate(work->from.start).owner);
}

// The root group's barrier counts in the scratch memory's second word, since reductions have the
// first.
static ferry_status launch_cooperative(ferry_queue *core, task *work) {
    argument_buffer *args = (argument_buffer *)work->bytes;
    TRY(core->scratch ? queue_clear_scratch(core) : queue_reserve_scratch(core, 1));
    args->header.scratch = (void *)((uint32_t *)core->scratch + 1);
    return launch_resident(core, work->plan.code, args, work->plan.group, work->plan.local_bytes,
                           can_cooperate(core->device));
}

static ferry_status perform(ferry_queue *core, task *work) {
    core->most_units = work->queue->most_units;
    if (work->is_cooperative && work->plan.code)
        return launch_cooperative(core, work);
    if (work->action == FERRY_SYCL_LAUNCH && work->plan.code)
        return launch_groups(core, work->plan.code, (argument_buffer *)work->bytes,
                             work->plan.group, work->plan.local_bytes);
    if (work->action == FERRY_SYCL_COPY)
        return strided_copy(core, work->to, work->from);
    if (work->action == FERRY_SYCL_FILL && work->to.row_bytes)
        return queue_fill(core, work->to.start, (span){work->bytes, work->byte_count},
                          work->to.row_bytes);
    if (work->action == FERRY_SYCL_HINT)
        pass_on_hint(core, (const ferry_sycl_hint *)work->bytes);
    return FERRY_OK;
}

// Scratch memory is the core's own, and has no record of SYCL's.
static bool may_use_scratch(const task *work) {
    const argument_buffer *args = (const argument_buffer *)work->bytes;
    for (size_t i = 0; i < work->byte_count / sizeof(void *); i++) {
        memory_range found = memory_locate(args->pointers[i]);
        if (found.owner && !found.record)
            return true;
    }
    return false;
}

// `check` is told what the task need not follow, so that it finds races within the queue. Not all
// the readers of a buffer are kept as dependencies, and kernels share what their services need.
static ferry_status perform_unordered(sycl_stream *own, task *work) {
    ferry_queue *core = own->core;
    if (work->uses_buffers ||
        (work->plan.code && (work->plan.code->traits.services || may_use_scratch(work))))
        return perform(core, work);
    core->back_end->relax_order(core->stream, own->issued + 1, work->followed,
                                work->followed_count);
    ferry_status status = perform(core, work);
    core->back_end->restore_order(core->stream);
    return status;
}

static ferry_status perform_overlapped(sycl_stream *own, task *work) {
    ferry_queue *lane = overlap_begin(own, work);
    ferry_status status = queue_keep(own->core, perform(lane, work));
    if (lane != own->core)
        overlap_end(own);
    return status;
}

static ferry_status perform_in(sycl_stream *own, task *work) {
    if (work->follows_all || work->keeps_coherence || work->queue->is_exposed)
        return perform(own->core, work);
    if (overlap_applies_to(own->core->device) && !(work->queue->flags & FERRY_SYCL_PROFILING))
        return perform_overlapped(own, work);
    return own->core->back_end->relax_order ? perform_unordered(own, work)
                                            : perform(own->core, work);
}

static bool is_elsewhere(const task *earlier, const sycl_stream *own) {
    return !task_is_finished(earlier) && earlier->queue->stream != own;
}

// Two vendors' drivers know nothing of each other's events.
static bool is_foreign(const task *earlier, const sycl_stream *own) {
    return !devices_are_peers(earlier->queue->stream->core->device, own->core->device);
}

bool stream_may_block(const task *ready) {
    const sycl_stream *own = ready->queue->stream;
    for (size_t i = 0; i < ready->dependencies.count; i++)
        if (is_elsewhere(ready->dependencies.items[i], own) &&
            is_foreign(ready->dependencies.items[i], own))
            return true;
    return ready->action == FERRY_SYCL_NATIVE || copies_ordinary_memory(ready);
}

static void await_others(sycl_stream *own, task *ready) {
    for (size_t i = 0; i < ready->dependencies.count; i++) {
        task *earlier = ready->dependencies.items[i];
        if (!is_elsewhere(earlier, own)) {
            task_follow(ready, earlier);
            continue;
        }
        ready->follows_all = true;
        stream_record_end(earlier);
        if (earlier->end && !is_foreign(earlier, own))
            event_await(own->core, earlier->end);
        else
            stream_await(earlier, ready->queue);
    }
}

static void note_issued(sycl_stream *own, task *work) {
    work->sequence = own->issued + 1;
    if (work->plan.code && work->plan.code->traits.services)
        own->last_to_report = work->sequence;
    work->last_to_report = own->last_to_report;
    pointer_uses_add(own, work);
    atomic_store_explicit(&own->latest_serial, larger(own->latest_serial, work->serial),
                          memory_order_relaxed);
    own->issued = work->sequence;
}

// Other tasks may enter the stream during the call, but none that depends on this one.
void stream_begin_native(task *ready) {
    await_others(ready->queue->stream, ready);
    if (ready->queue->flags & FERRY_SYCL_PROFILING)
        ready->start = event_record(ready->queue->stream->core);
}

void stream_issue(task *ready) {
    sycl_stream *own = ready->queue->stream;
    bool is_timed = ready->queue->flags & FERRY_SYCL_PROFILING;
    // A driver with is_pageable() is done with such memory when a copy returns, and programs rely
    // on that. It also never goes on after a fault.
    bool is_gpu_driver = own->core->back_end->is_pageable != NULL;
    bool has_begun = ready->action == FERRY_SYCL_NATIVE;
    if (!has_begun)
        await_others(own, ready);
    pthread_mutex_lock(&own->issuing);
    if (is_timed && !has_begun)
        ready->start = event_record(own->core);
    // A fault that has not been noticed yet would have the device skip the copy.
    if (ready->keeps_coherence && !is_gpu_driver)
        stream_drain(own);
    // A kernel that aborted may have left a nonzero counter in the scratch memory.
    if (own->has_failed && !own->core->error && atomic_exchange(&own->has_failed, false) &&
        own->core->scratch)
        queue_keep(own->core, queue_clear_scratch(own->core));
    if (!own->core->error || ready->keeps_coherence)
        queue_keep(own->core, perform_in(own, ready));
    note_issued(own, ready);
    if (is_timed) {
        ready->end_sequence = ready->sequence;
        ready->end = event_record(own->core);
    }
    if (!is_gpu_driver && copies_ordinary_memory(ready))
        stream_drain(own);
    pthread_mutex_unlock(&own->issuing);
}
