#include "runtime/api/cuda/transfers.h"

#include "runtime/api/cuda/arrays.h"
#include "runtime/core/profile.h"
#include "runtime/devices/common/driver_calls.h"

#include <stdlib.h>

// From this size on, the core copies pageable memory faster than the driver.
enum { MAX_DRIVER_COPY_BYTES = 8 << 20 };

operation copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                       size_t row_bytes, size_t rows, cudaMemcpyKind kind) {
    return (operation){cudaGraphNodeTypeMemcpy,
                       .copy = {{to, from, row_bytes, rows, to_pitch, from_pitch},
                                .slices = 1,
                                .to_step = rows * to_pitch,
                                .from_step = rows * from_pitch,
                                .kind = kind}};
}

static uint8_t *corner(cudaPitchedPtr memory, cudaPos at) {
    return (uint8_t *)memory.ptr + (at.z * memory.ysize + at.y) * memory.pitch + at.x;
}

static bool holds_rows(cudaPitchedPtr memory, cudaPos at, cudaExtent extent) {
    return memory.ptr && (extent.depth <= 1 || at.y + extent.height <= memory.ysize);
}

static cudaError_t copy_without_arrays(const cudaMemcpy3DParms *given, operation *made) {
    cudaPitchedPtr to = given->dstPtr, from = given->srcPtr;
    cudaExtent extent = given->extent;
    REQUIRE(holds_rows(to, given->dstPos, extent) && holds_rows(from, given->srcPos, extent));
    *made = copy_of_rows(corner(to, given->dstPos), to.pitch, corner(from, given->srcPos),
                         from.pitch, extent.width, extent.height, given->kind);
    made->copy.slices = extent.depth;
    made->copy.to_step = to.pitch * to.ysize;
    made->copy.from_step = from.pitch * from.ysize;
    return cudaSuccess;
}

cudaError_t copy_of_box(const cudaMemcpy3DParms *given, operation *made) {
    REQUIRE(given);
    cudaMemcpy3DParms plain = *given;
    CUDA_TRY(arrays_resolve(&plain));
    return copy_without_arrays(&plain, made);
}

// Checks

static cudaError_t check_box(const void *start, cudaExtent size, size_t pitch, size_t step) {
    size_t rows, slices, bytes;
    if (size.width > pitch && (size.height > 1 || size.depth > 1))
        return refuse(cudaErrorInvalidPitchValue, "rows of %zu bytes have a pitch of %zu",
                      size.width, pitch);
    if (!size.width || !size.height || !size.depth)
        return cudaSuccess;
    if (__builtin_mul_overflow(size.height - 1, pitch, &rows) ||
        __builtin_mul_overflow(size.depth - 1, step, &slices) ||
        __builtin_add_overflow(rows, slices, &bytes) ||
        __builtin_add_overflow(bytes, size.width, &bytes) || bytes > PTRDIFF_MAX)
        return refuse(cudaErrorInvalidValue, "no memory is so large");
    return memory_check_range(start, bytes) == FERRY_OK ? cudaSuccess
                                                        : error_keep(cudaErrorInvalidValue);
}

cudaError_t copy_check(const box_copy *work) {
    const row_copy *slice = &work->slice;
    cudaExtent size = {slice->row_bytes, slice->rows, work->slices};
    if (work->kind > cudaMemcpyDefault)
        return refuse(cudaErrorInvalidMemcpyDirection, "%u is no kind of copy", work->kind);
    CUDA_TRY(check_box(slice->to, size, slice->to_pitch, work->to_step));
    return check_box(slice->from, size, slice->from_pitch, work->from_step);
}

cudaError_t fill_check(const box_fill *work) {
    uint32_t unit = work->value_bytes;
    REQUIRE((unit == 1 || unit == 2 || unit == 4) && (uintptr_t)work->to % unit == 0);
    REQUIRE(work->row_bytes <= work->pitch || (work->rows <= 1 && work->slices <= 1));
    return check_box(work->to, (cudaExtent){work->row_bytes, work->rows, work->slices}, work->pitch,
                     work->step);
}

// Copies

// Slices and rows that lie end to end are joined.
static box_copy joined(box_copy work) {
    row_copy *slice = &work.slice;
    if (work.to_step == slice->rows * slice->to_pitch &&
        work.from_step == slice->rows * slice->from_pitch) {
        slice->rows *= work.slices;
        work.slices = 1;
    }
    if (slice->to_pitch == slice->row_bytes && slice->from_pitch == slice->row_bytes) {
        slice->to_pitch = slice->from_pitch = slice->row_bytes *= slice->rows;
        slice->rows = 1;
    }
    return work;
}

// Returns the context that owns device memory which the stream cannot reach, or NULL.
static context *distant_owner(const stream *place, const void *memory) {
    int count;
    if (contexts_count(&count) != cudaSuccess || count == 1)
        return NULL;
    memory_range found = memory_locate(memory);
    return found.owner && found.kind == MEMORY_DEVICE && found.owner->target_info->is_simt &&
                   !devices_are_peers(found.owner, place->owner->device)
               ? context_of(found.owner)
               : NULL;
}

static ferry_status copy_and_wait(stream *place, const void *memory, const row_copy *work) {
    context *owner = distant_owner(place, memory);
    ferry_queue *queue = place->queue;
    if (owner)
        TRY(queue_open(owner->device, NULL, &queue));
    ferry_status status = queue_copy_rows(queue, work), waited = queue_wait(queue);
    if (owner)
        queue_destroy(queue);
    return status != FERRY_OK ? status : waited;
}

// Devices that know nothing of each other meet in the host's memory.
static ferry_status copy_through_host(stream *place, const row_copy *work) {
    TRY(queue_wait(place->queue));
    uint8_t *between = malloc(work->rows * work->row_bytes);
    if (!between)
        return out_of_host_memory();
    row_copy down = *work, up = *work;
    up.from = down.to = between;
    up.from_pitch = down.to_pitch = work->row_bytes;
    ferry_status status = copy_and_wait(place, work->from, &down);
    if (status == FERRY_OK)
        status = copy_and_wait(place, work->to, &up);
    free(between);
    return status;
}

static ferry_status copy_slices(stream *place, const box_copy *work) {
    row_copy slice = work->slice;
    bool is_distant = distant_owner(place, slice.to) || distant_owner(place, slice.from);
    for (size_t i = 0; i < work->slices; i++) {
        TRY(is_distant ? copy_through_host(place, &slice) : queue_copy_rows(place->queue, &slice));
        slice.to += work->to_step;
        slice.from += work->from_step;
    }
    return FERRY_OK;
}

static bool is_on_device(const void *memory) {
    memory_range found = memory_locate(memory);
    return found.owner && found.kind == MEMORY_DEVICE;
}

static bool is_pageable(const void *memory) {
    return !memory_locate(memory).owner && !allocation_at(memory).start;
}

// The program may reuse pageable memory at once, which a driver with CUDA's interface sees to.
static bool must_wait(const stream *place, const row_copy *work, bool is_blocking) {
    if (is_blocking)
        return !is_on_device(work->to) || !is_on_device(work->from);
    return !place->owner->extras->copy_blocking &&
           (is_pageable(work->to) || is_pageable(work->from));
}

static bool suits_driver(const stream *place, const box_copy *work) {
    const row_copy *slice = &work->slice;
    return place->owner->extras->copy_blocking && place == place->owner->legacy &&
           !place->queue->libc && work->slices == 1 && slice->rows == 1 &&
           slice->row_bytes < MAX_DRIVER_COPY_BYTES && !distant_owner(place, slice->to) &&
           !distant_owner(place, slice->from);
}

static ferry_status copy_by_driver(stream *place, const row_copy *work) {
    device *target = place->owner->device;
    timed_work *timed = profile_begin_copy(place->queue, work);
    return profile_end(timed, DRIVER_CALL(target, extras->copy_blocking, target, work->to,
                                          work->from, work->row_bytes));
}

cudaError_t copy_submit(stream *place, const box_copy *work, bool is_blocking) {
    box_copy whole = joined(*work);
    const row_copy *slice = &whole.slice;
    if (!slice->row_bytes || !slice->rows || !whole.slices)
        return cudaSuccess;
    LOG("copy %zu bytes from %p to %p on %s", slice->row_bytes * slice->rows * whole.slices,
        (const void *)slice->from, (void *)slice->to, place->owner->device->id);
    CUDA_TRY(stream_begin(place));
    if (is_blocking && suits_driver(place, &whole))
        return stream_end(place, copy_by_driver(place, slice));
    CUDA_TRY(stream_end(place, copy_slices(place, &whole)));
    return must_wait(place, slice, is_blocking) ? stream_wait(place) : cudaSuccess;
}

// Fills

// A driver that copies many rows at once doubles the first of them.
static ferry_status fill_rows(ferry_queue *queue, const box_fill *work, uint8_t *to, size_t rows) {
    span value = {(const uint8_t *)&work->value, work->value_bytes};
    size_t pitch = work->pitch, filled = queue->back_end->copy_rows ? 1 : rows;
    if (pitch == work->row_bytes)
        return queue_fill(queue, to, value, rows * pitch);
    for (size_t i = 0; i < filled; i++)
        TRY(queue_fill(queue, to + i * pitch, value, work->row_bytes));
    for (; filled < rows; filled *= 2)
        TRY(queue_copy_rows(queue, &(row_copy){to + filled * pitch, to, work->row_bytes,
                                               smaller(filled, rows - filled), pitch, pitch}));
    return FERRY_OK;
}

static ferry_status fill_slices(ferry_queue *queue, const box_fill *work) {
    if (work->step == work->rows * work->pitch)
        return fill_rows(queue, work, work->to, work->rows * work->slices);
    for (size_t i = 0; i < work->slices; i++)
        TRY(fill_rows(queue, work, work->to + i * work->step, work->rows));
    return FERRY_OK;
}

cudaError_t fill_submit(stream *place, const box_fill *work, bool is_blocking) {
    if (!work->row_bytes || !work->rows || !work->slices)
        return cudaSuccess;
    if (distant_owner(place, work->to))
        return refuse(cudaErrorInvalidValue, "%p is on a device that the stream cannot reach",
                      (void *)work->to);
    CUDA_TRY(stream_begin(place));
    CUDA_TRY(stream_end(place, fill_slices(place->queue, work)));
    return is_blocking && !is_on_device(work->to) ? stream_wait(place) : cudaSuccess;
}
