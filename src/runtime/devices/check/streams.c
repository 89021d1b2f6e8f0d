#include "runtime/devices/check/streams.h"

#include "runtime/devices/check/queues.h"
#include "runtime/devices/check/shadow.h"
#include "runtime/devices/cpu/host.h"

#include <stdlib.h>
#include <string.h>

// A transfer of at most this size may set a flag that the host polls.
enum { FLAG_BYTES = 8 };

static const site reading = {.number = NO_SITE, .access = ACCESS_READS},
                  writing = {.number = NO_SITE, .access = ACCESS_WRITES};

enum { STREAM_TIMELINES = 4, REMEMBERED_NUMBERS = 64 };

// A stream has one timeline, and gets the others when its order is first relaxed. A command that is
// not relaxed follows them all, on the first.
typedef struct checked_stream {
    void *inner;
    unsigned timelines[STREAM_TIMELINES], turn;
    _Atomic unsigned timeline_count;
    struct numbered_command {
        uint64_t number;
        uint32_t serial; // of the last command with that number, or 0
    } numbered[REMEMBERED_NUMBERS];
} checked_stream;

// This applies to the thread's commands between checked_relax_order() and checked_restore_order().
static _Thread_local struct relaxation {
    const checked_stream *stream;
    unsigned timeline;
    struct numbered_command *record;
} relaxed;

typedef struct checked_event {
    void *inner;
    vector_clock clock;
} checked_event;

// The `from` of a fill is NULL.
typedef struct transfer {
    const uint8_t *to, *from;
    size_t bytes;
} transfer;

ferry_status checked_create_stream(device *self, void **stream) {
    checked_stream *made = *stream = calloc(1, sizeof *made);
    ferry_status status = made ? host_create_stream(self, &made->inner) : out_of_host_memory();
    if (status == FERRY_OK)
        made->timelines[made->timeline_count++] = queues_open();
    else
        free(made);
    return status;
}

void checked_destroy_stream(void *stream) {
    checked_stream *own = stream;
    for (unsigned i = 0; i < own->timeline_count; i++)
        queues_close(own->timelines[i]);
    host_destroy_stream(own->inner);
    free(own);
}

static vector_clock clock_of(const checked_stream *own) {
    vector_clock all = queues_clock(own->timelines[0]);
    for (unsigned i = 1; i < own->timeline_count; i++) {
        vector_clock other = queues_clock(own->timelines[i]);
        queues_join(&all, &other);
    }
    return all;
}

// If all of them have commands that it need not follow, it counts as following those of one.
static unsigned choose_timeline(checked_stream *own, const vector_clock *followed) {
    for (unsigned i = 0; i < own->timeline_count; i++)
        if (queues_is_covered(own->timelines[i], followed))
            return own->timelines[i];
    return own->timelines[own->turn++ % own->timeline_count];
}

void checked_relax_order(void *stream, uint64_t number, const uint64_t *followed, size_t count) {
    checked_stream *own = stream;
    for (; own->timeline_count < STREAM_TIMELINES; own->timeline_count++)
        own->timelines[own->timeline_count] = queues_open();
    vector_clock before = {0};
    for (size_t i = 0; i < count; i++) {
        const struct numbered_command *earlier = &own->numbered[followed[i] % REMEMBERED_NUMBERS];
        if (earlier->number != followed[i] || !queues_add_command(earlier->serial, &before))
            before = clock_of(own);
    }
    relaxed = (struct relaxation){own, choose_timeline(own, &before),
                                  &own->numbered[number % REMEMBERED_NUMBERS]};
    *relaxed.record = (struct numbered_command){number, 0};
    queues_await(relaxed.timeline, &before);
}

void checked_restore_order(void *stream) {
    (void)stream;
    relaxed.stream = NULL;
}

static uint32_t number_command(const checked_stream *own, const char *name,
                               const check_description *image) {
    if (relaxed.stream == own)
        return relaxed.record->serial = queues_submit(relaxed.timeline, name, image);
    if (own->timeline_count > 1) {
        vector_clock all = clock_of(own);
        queues_await(own->timelines[0], &all);
    }
    return queues_submit(own->timelines[0], name, image);
}

ferry_status checked_submit(void *stream, const launch *work, uint64_t units, kernel_runner *run) {
    const checked_stream *own = stream;
    const cpu_module *module = work->module;
    argument_buffer args;
    memcpy(&args, work->args, work->args_bytes);
    args.header.serial = number_command(own, work->name, module ? module->description : NULL);
    launch numbered = *work;
    numbered.args = &args;
    return host_submit(own->inner, &numbered, units, run);
}

// The result has no object if the range is not within memory that kernels can write.
static memory_access locate(actor *by, const site *where, const uint8_t *start, size_t bytes) {
    lock(LOCK_CHECK);
    region *object = regions_find(start);
    size_t offset = object ? (uintptr_t)start - (uintptr_t)object->start : 0;
    bool fits = object && object->blocks && object->kind != REGION_FREED &&
                offset < object->bytes && bytes <= object->bytes - offset;
    unlock(LOCK_CHECK);
    return (memory_access){by, NULL, where, fits ? object : NULL, offset, bytes, false, {0}};
}

static ferry_status check_transfer(const command *work, uint64_t first, uint64_t count) {
    (void)first, (void)count;
    transfer moved;
    memcpy(&moved, work->args.arguments, sizeof moved);
    actor self;
    atomic_bool has_ended = false;
    queues_begin(&self, work, &has_ended);
    memory_access read = locate(&self, &reading, moved.from, moved.bytes),
                  write = locate(&self, &writing, moved.to, moved.bytes);
    if (read.object && queues_are_open_together())
        shadow_read(&read);
    if (!write.object)
        return self.status;
    if (queues_are_open_together())
        shadow_write(&write);
    if (!write.object->is_host_visible || moved.bytes <= FLAG_BYTES)
        queues_signal(&self, write.object, false);
    if (!read.object || !unwritten_copy(&write, &read))
        unwritten_note_write(write.object, write.offset, write.bytes);
    return self.status;
}

// A copy may have read a flag that another queue's kernel has set.
static ferry_status listen_after_copy(const command *work, uint64_t first, uint64_t count) {
    (void)first, (void)count;
    transfer moved;
    memcpy(&moved, work->args.arguments, sizeof moved);
    actor self;
    queues_begin(&self, work, NULL);
    const region *source = locate(&self, &reading, moved.from, moved.bytes).object;
    if (source && !source->is_host_visible)
        queues_listen(&self, source);
    return FERRY_OK;
}

// The checks of a transfer are commands of their own, just before and after it.
static ferry_status submit_check(void *stream, const char name[KERNEL_NAME_BYTES], transfer moved,
                                 kernel_runner *check) {
    argument_buffer args = {0};
    memcpy(args.arguments, &moved, sizeof moved);
    launch work = {name, .args = &args, .args_bytes = sizeof args.header + sizeof moved};
    return checked_submit(stream, &work, 1, check);
}

ferry_status checked_copy(void *stream, void *to, const void *from, size_t bytes) {
    static const char name[KERNEL_NAME_BYTES] = "a copy";
    TRY(submit_check(stream, name, (transfer){to, from, bytes}, check_transfer));
    TRY(host_copy(((checked_stream *)stream)->inner, to, from, bytes));
    return queues_are_open_together()
               ? submit_check(stream, name, (transfer){to, from, bytes}, listen_after_copy)
               : FERRY_OK;
}

ferry_status checked_fill(void *stream, void *to, span pattern, size_t bytes) {
    static const char name[KERNEL_NAME_BYTES] = "a fill";
    TRY(submit_check(stream, name, (transfer){to, NULL, bytes}, check_transfer));
    return host_fill(((checked_stream *)stream)->inner, to, pattern, bytes);
}

ferry_status checked_wait(void *stream) {
    const checked_stream *own = stream;
    ferry_status status = host_wait(own->inner);
    vector_clock over = clock_of(own);
    queues_tell_host(&over);
    return status;
}

ferry_status checked_record_event(void *stream, void **event) {
    const checked_stream *own = stream;
    checked_event *made = *event = malloc(sizeof *made);
    ferry_status status = made ? host_record_event(own->inner, &made->inner) : out_of_host_memory();
    if (status == FERRY_OK)
        made->clock = clock_of(own);
    else
        free(made);
    return status;
}

ferry_status checked_await_event(void *stream, void *event) {
    const checked_stream *own = stream;
    const checked_event *awaited = event;
    TRY(host_await_event(own->inner, awaited->inner));
    queues_await(own->timelines[0], &awaited->clock);
    return FERRY_OK;
}

bool checked_has_passed(device *self, void *event) {
    const checked_event *own = event;
    bool has_passed = host_has_passed(self, own->inner);
    if (has_passed)
        queues_tell_host(&own->clock);
    return has_passed;
}

ferry_status checked_wait_event(device *self, void *event) {
    const checked_event *own = event;
    ferry_status status = host_wait_event(self, own->inner);
    queues_tell_host(&own->clock);
    return status;
}

ferry_status checked_time_events(device *self, void *start, void *stop, double *seconds) {
    return host_time_events(self, ((checked_event *)start)->inner, ((checked_event *)stop)->inner,
                            seconds);
}

void checked_destroy_event(device *self, void *event) {
    host_destroy_event(self, ((checked_event *)event)->inner);
    free(event);
}
