#include "runtime/api/cuda/streams.h"

#include "runtime/core/variables.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdatomic.h>
#include <stdlib.h>

static address_map by_handle;
static _Thread_local stream *own_defaults[MAX_DEVICES];

static bool is_native(const context *owner) {
    return owner->extras->create_stream;
}

// The core keeps some errors in the queue, which would then refuse all work.
static cudaError_t queue_result(stream *place, ferry_status status) {
    if (status != FERRY_OK && place->queue->error)
        status = queue_wait(place->queue);
    return context_result(place->owner, status);
}

// Marks

mark *mark_hold(mark *const *slot) {
    lock(LOCK_CUDA);
    mark *held = *slot;
    if (held)
        held->references++;
    unlock(LOCK_CUDA);
    return held;
}

void mark_release(mark *held) {
    if (!held || --held->references)
        return;
    event_free(held->core);
    free(held);
}

static ferry_status record_new(mark *made, stream *place, unsigned flags) {
    device *target = place->owner->device;
    if (!is_native(place->owner))
        return (made->core = event_record(place->queue)) ? FERRY_OK : FERRY_ERROR_DRIVER;
    ferry_event *event = malloc(sizeof *event);
    ferry_status status =
        event ? DRIVER_CALL(target, extras->create_event, target, flags, &event->native)
              : out_of_host_memory();
    if (status != FERRY_OK) {
        free(event);
        return status;
    }
    event->device = target;
    made->core = event;
    return DRIVER_CALL(target, extras->record_again, place->queue->stream, event->native);
}

static cudaError_t replace_mark(mark **slot, stream *place, unsigned flags) {
    mark *made = malloc(sizeof *made);
    if (!made)
        return lack_memory();
    *made = (mark){.place = place, .count = place->submitted, .references = 1};
    cudaError_t error = queue_result(place, record_new(made, place, flags));
    if (error) {
        event_free(made->core);
        free(made);
        return error;
    }
    lock(LOCK_CUDA);
    mark *earlier = *slot;
    *slot = made;
    unlock(LOCK_CUDA);
    mark_release(earlier);
    return cudaSuccess;
}

// An event of a driver with CUDA's interface stays in its slot.
cudaError_t mark_record(mark **slot, stream *place, unsigned flags) {
    mark *held = is_native(place->owner) ? mark_hold(slot) : NULL;
    if (!held)
        return replace_mark(slot, place, flags);
    held->place = place;
    held->count = place->submitted;
    ferry_status status = DRIVER_CALL(place->owner->device, extras->record_again,
                                      place->queue->stream, held->core->native);
    mark_release(held);
    return context_result(place->owner, status);
}

cudaError_t mark_await(stream *place, mark *held) {
    return held ? queue_result(place, event_await(place->queue, held->core)) : cudaSuccess;
}

// Waits for this stream alone. Static objects' destructors may do so after the driver has gone.
static cudaError_t finish(stream *place) {
    uint64_t count = place->submitted;
    if (place->owner->device->has_shut_down)
        return cudaSuccess;
    ferry_status status = queue_wait(place->queue);
    raise_count(&place->finished, count);
    return context_result(place->owner, status);
}

// Only a wait for the queue prints its kernels' output, and tells why an event has failed.
cudaError_t mark_wait(mark *held) {
    ferry_status status = event_wait(held->core);
    stream *place = held->place;
    uint64_t count = held->count;
    if (status != FERRY_OK || (place->queue->libc && count + 1 >= place->submitted))
        CUDA_TRY(finish(place));
    if (status == FERRY_OK && !is_native(place->owner))
        raise_count(&place->finished, count);
    return context_result(place->owner, status);
}

// The legacy stream's rules

cudaError_t stream_follow(stream *place, stream *earlier) {
    mark end = {0};
    cudaError_t error = queue_result(earlier, record_new(&end, earlier, cudaEventDisableTiming));
    if (!error)
        error = mark_await(place, &end);
    event_free(end.core);
    return error;
}

static cudaError_t catch_up(stream *place, stream *earlier, _Atomic uint64_t *awaited) {
    uint64_t count = earlier->submitted;
    if (count > *awaited && count > earlier->finished)
        CUDA_TRY(stream_follow(place, earlier));
    raise_count(awaited, count);
    return cudaSuccess;
}

cudaError_t stream_begin(stream *place) {
    context *owner = place->owner;
    if (is_native(owner))
        return cudaSuccess;
    if (place->is_blocking)
        return catch_up(place, owner->legacy, &place->behind_legacy);
    uint64_t work = owner->blocking_work;
    if (place != owner->legacy || work == owner->joined_work)
        return cudaSuccess;
    for (stream *next = owner->streams; next; next = next->next)
        if (next->is_blocking)
            CUDA_TRY(catch_up(place, next, &next->ahead_of_legacy));
    raise_count(&owner->joined_work, work);
    return cudaSuccess;
}

cudaError_t stream_end(stream *place, ferry_status status) {
    place->submitted++;
    if (place->is_blocking && !is_native(place->owner))
        place->owner->blocking_work++;
    return queue_result(place, status);
}

// Waiting

static bool has_work(const stream *place) {
    return place->submitted > place->finished;
}

// A stream with a C library may have output left, although an event has shown its work to be over.
static bool needs_wait(const stream *place) {
    return place->queue->libc || (!is_native(place->owner) && has_work(place));
}

// The blocking streams come first, since a fault in one of them is explained only there.
cudaError_t stream_wait(stream *place) {
    context *owner = place->owner;
    for (stream *next = owner->streams; place == owner->legacy && next; next = next->next)
        if (next->is_blocking && needs_wait(next))
            CUDA_TRY(finish(next));
    return finish(place);
}

cudaError_t context_wait(context *owner) {
    uint64_t number = ++owner->waits_begun;
    device *target = owner->device;
    ferry_status status = is_native(owner) && owner->legacy && !target->has_shut_down
                              ? DRIVER_CALL(target, extras->wait_device, target)
                              : FERRY_OK;
    for (stream *next = owner->streams; next; next = next->next)
        if (needs_wait(next) || (!is_native(owner) && next == owner->legacy))
            (void)finish(next);
    raise_count(&owner->waits_ended, number);
    CUDA_TRY(context_result(owner, status));
    return context_check(owner);
}

static bool has_tail_passed(stream *place) {
    uint64_t count = place->submitted;
    mark *tail = mark_hold(&place->tail);
    if (!tail || tail->count < count) {
        mark_release(tail);
        if (replace_mark(&place->tail, place, cudaEventDisableTiming) != cudaSuccess)
            return true;
        tail = mark_hold(&place->tail);
    }
    bool has_passed = event_has_passed(tail->core);
    mark_release(tail);
    return has_passed;
}

static ferry_status ask_if_idle(stream *place, bool *is_idle) {
    if (is_native(place->owner))
        return DRIVER_CALL(place->owner->device, extras->query, place->queue->stream, is_idle);
    *is_idle = !has_work(place) || has_tail_passed(place);
    return FERRY_OK;
}

// The wait only fetches errors and output, so it is left out if another thread has added work.
static cudaError_t query_alone(stream *place) {
    uint64_t count = place->submitted;
    bool is_idle;
    CUDA_TRY(context_result(place->owner, ask_if_idle(place, &is_idle)));
    if (!is_idle)
        return cudaErrorNotReady;
    if (needs_wait(place))
        return count == place->submitted ? finish(place) : cudaSuccess;
    raise_count(&place->finished, count);
    return cudaSuccess;
}

cudaError_t stream_query(stream *place) {
    context *owner = place->owner;
    for (stream *next = owner->streams; place == owner->legacy && next; next = next->next)
        if (next->is_blocking && needs_wait(next))
            CUDA_TRY(query_alone(next));
    return query_alone(place);
}

// Opening and closing

static ferry_status open_queue(stream *made, bool is_legacy) {
    device *target = made->owner->device;
    if (!is_native(made->owner))
        return queue_open(target, NULL, &made->queue);
    void *native = NULL;
    if (!is_legacy) {
        TRY(DRIVER_CALL(target, extras->create_stream, target, made->is_blocking, made->priority,
                        &made->created));
        native = target->back_end->native_handle(target, made->created, FERRY_NATIVE_STREAM);
    }
    made->handle = native;
    return queue_open(target, &native, &made->queue);
}

static uint64_t next_id(void) {
    static _Atomic uint64_t latest;
    return ++latest;
}

// If another thread has made the legacy stream meanwhile, this one is left unused.
static cudaError_t create(context *owner, stream wanted, bool is_legacy, stream **created) {
    stream *made = malloc(sizeof *made);
    if (!made)
        return lack_memory();
    *made = wanted;
    made->handle = (cudaStream_t)made;
    ferry_status status = open_queue(made, is_legacy);
    if (status != FERRY_OK) {
        if (made->created)
            DRIVER_DO(owner->device, destroy_stream, made->created);
        free(made);
        cudaError_t error = context_fail(owner, status);
        return error ? error : cudaErrorUnknown;
    }
    *created = made;
    made->by_handle.key = made->handle;
    made->id = next_id();
    lock(LOCK_CUDA);
    LIST_PUSH(owner->streams, made, next);
    if (!is_legacy)
        map_add(&by_handle, &made->by_handle);
    else if (!owner->legacy)
        owner->legacy = made;
    unlock(LOCK_CUDA);
    return cudaSuccess;
}

cudaError_t context_open(context *owner) {
    stream *made;
    if (!owner->legacy)
        CUDA_TRY(create(owner, (stream){.owner = owner, .is_open = true, .is_default = true}, true,
                        &made));
    if (owner->was_reset && atomic_exchange(&owner->was_reset, false))
        return queue_result(owner->legacy, variables_restore(owner->legacy->queue));
    return context_check(owner);
}

cudaError_t context_enter(context **current) {
    CUDA_TRY(context_current(current));
    return context_open(*current);
}

static bool reopen(stream *old, bool is_blocking, int priority) {
    bool is_idle;
    if (old->is_open || old->capture || old->is_blocking != is_blocking ||
        old->priority != priority || ask_if_idle(old, &is_idle) != FERRY_OK || !is_idle ||
        atomic_exchange(&old->is_open, true))
        return false;
    old->is_default = false;
    old->window = (cudaAccessPolicyWindow){0};
    old->id = next_id();
    return true;
}

cudaError_t stream_open(context *owner, bool is_blocking, int priority, stream **opened) {
    for (*opened = owner->streams; *opened; *opened = (*opened)->next)
        if (reopen(*opened, is_blocking, priority))
            return cudaSuccess;
    stream wanted = {
        .owner = owner, .is_blocking = is_blocking, .priority = priority, .is_open = true};
    return create(owner, wanted, false, opened);
}

bool stream_is_open(cudaStream_t handle) {
    const stream *found = map_find(&by_handle, handle);
    return found && found->is_open;
}

static cudaError_t find_created(cudaStream_t handle, stream **found) {
    *found = map_find(&by_handle, handle);
    if (!*found || !(*found)->is_open)
        return refuse(cudaErrorInvalidResourceHandle, "%p is not an open stream", (void *)handle);
    return cudaSuccess;
}

cudaError_t stream_close(cudaStream_t handle) {
    stream *found;
    CUDA_TRY(find_created(handle, &found));
    found->is_open = false;
    return cudaSuccess;
}

static pthread_key_t thread_end;

static void close_own_defaults(void *streams) {
    for (stream **own = (stream **)streams, **end = own + MAX_DEVICES; own < end; *own++ = NULL)
        if (*own)
            (*own)->is_open = false;
}

static void watch_threads(void) {
    pthread_key_create(&thread_end, close_own_defaults);
}

static cudaError_t find_own_default(context *owner, stream **found) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if ((*found = own_defaults[owner->ordinal]))
        return cudaSuccess;
    CUDA_TRY(stream_open(owner, true, 0, found));
    (*found)->is_default = true;
    own_defaults[owner->ordinal] = *found;
    pthread_once(&once, watch_threads);
    pthread_setspecific(thread_end, (const void *)own_defaults);
    return cudaSuccess;
}

cudaError_t stream_find(cudaStream_t handle, stream **found) {
    if ((uintptr_t)handle > (uintptr_t)cudaStreamPerThread) {
        CUDA_TRY(find_created(handle, found));
        return context_check((*found)->owner);
    }
    context *owner;
    CUDA_TRY(context_enter(&owner));
    *found = owner->legacy;
    return handle == cudaStreamPerThread || (!handle && this_thread.has_own_default)
               ? find_own_default(owner, found)
               : cudaSuccess;
}
