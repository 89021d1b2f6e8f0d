// The streams and events of the back ends that run on the host: what the program's threads call.
#include "runtime/base/processor.h"
#include "runtime/devices/cpu/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COMMANDS = 4096 }; // the most that a stream holds, even if it is stuck

// A command that does not end blocks the submitter for this long.
static const double throttle_seconds = 1;

static void help_or_wait(cpu_stream *stream, bool can_help) {
    pool.waiters++;
    if (can_help && needs_help(stream))
        lead_command(stream);
    else
        wait_for_change(HUGE_VAL);
    pool.waiters--;
}

void scheduler_drain(device *self) {
    (void)self;
    lock(LOCK_SCHEDULER);
    for (cpu_stream *stream = pool.active; stream; stream = stream->next)
        stream->to_drain = stream->first->work.kind == RUN_PARTS ? 0 : stream->submitted;
    for (cpu_stream *stream = pool.active; stream;) {
        if (stream->finished < stream->to_drain) {
            help_or_wait(stream, false);
            stream = pool.active;
        } else {
            stream = stream->next;
        }
    }
    unlock(LOCK_SCHEDULER);
}

static bool is_in_use(const cpu_module *module) {
    for (const cpu_stream *stream = pool.active; stream; stream = stream->next)
        for (const queued_command *next = stream->first; next; next = next->next)
            if (next->work.kind == RUN_KERNEL && next->work.kernel.module == module)
                return true;
    return false;
}

void scheduler_await_module(const cpu_module *module) {
    lock(LOCK_SCHEDULER);
    while (is_in_use(module))
        help_or_wait(NULL, false);
    unlock(LOCK_SCHEDULER);
}

static cpu_stream *new_stream(void) {
    size_t bytes = sizeof(cpu_stream) + pool.threads * sizeof(share);
    cpu_stream *stream = aligned_alloc(_Alignof(cpu_stream), bytes);
    if (stream) {
        memset(stream, 0, bytes);
        stream->job.shares = stream->shares;
    }
    return stream;
}

ferry_status host_create_stream(device *self, void **stream) {
    (void)self;
    lock(LOCK_SCHEDULER);
    *stream = pool.closed ? LIST_POP(pool.closed, next) : NULL;
    unlock(LOCK_SCHEDULER);
    *stream = *stream ? *stream : new_stream();
    return *stream ? FERRY_OK : out_of_host_memory();
}

void host_destroy_stream(void *handle) {
    cpu_stream *stream = handle;
    while (stream->unused)
        free(LIST_POP(stream->unused, next));
    lock(LOCK_SCHEDULER);
    stream->fault = FERRY_OK;
    LIST_PUSH(pool.closed, stream, next);
    unlock(LOCK_SCHEDULER);
}

// The oldest command may be waiting for something that the submitter has yet to do. So the
// submitter helps to run it only once the stream has made progress, and returns if it makes none.
static void throttle_submitter(cpu_stream *stream, bool can_help) {
    pool.waiters++;
    while (backlog(stream) >= (stream->is_stuck ? MAX_COMMANDS : USUAL_COMMANDS)) {
        uint64_t before = stream->finished;
        double deadline = seconds_now() + throttle_seconds;
        while (stream->finished == before && seconds_now() < deadline) {
            if (can_help && stream->is_moving && needs_help(stream))
                lead_command(stream);
            else
                wait_for_change(deadline);
        }
        stream->is_stuck = stream->finished == before;
    }
    pool.waiters--;
}

static ferry_status append(cpu_stream *stream, const command *work, const argument_buffer *args,
                           size_t args_bytes) {
    queued_command *added = stream->unused ? LIST_POP(stream->unused, next) : malloc(sizeof *added);
    if (!added)
        return out_of_host_memory();
    memcpy(&added->work, work, offsetof(command, args));
    atomic_init(&added->started, 0);
    added->work.started = &added->started;
    if (args)
        memcpy(&added->work.args, args, args_bytes);
    if (work->kind == PASS_EVENT || work->kind == AWAIT_EVENT)
        work->event->references++;
    LIST_APPEND(stream->first, stream->last, added, next);
    if (stream->submitted++ == stream->finished) {
        LIST_PUSH(pool.active, stream, next);
        advance_streams();
    }
    return FERRY_OK;
}

// Enqueues a copy of the command, whose argument buffer is the first `args_bytes` of `args`.
static ferry_status stream_submit(cpu_stream *stream, const command *work,
                                  const argument_buffer *args, size_t args_bytes) {
    bool can_help = commands_adopt_thread();
    lock(LOCK_SCHEDULER);
    atomic_store_explicit(&pool.submitter, sched_getcpu(), memory_order_relaxed);
    ferry_status status = pool.workers ? FERRY_OK : start_workers();
    if (status == FERRY_OK && backlog(stream) >= USUAL_COMMANDS)
        throttle_submitter(stream, can_help);
    if (status == FERRY_OK)
        status = append(stream, work, args, args_bytes);
    unlock(LOCK_SCHEDULER);
    return status;
}

ferry_status host_submit(void *stream, const launch *work, uint64_t units, kernel_runner *run) {
    command next;
    next.kind = RUN_KERNEL;
    next.units = units;
    next.kernel.module = work->module;
    next.kernel.successor = work->successor;
    next.kernel.run = run;
    next.kernel.local_bytes = work->local_bytes;
    memcpy(next.kernel.group_size, work->group_size, sizeof work->group_size);
    memcpy(next.kernel.name, work->name, KERNEL_NAME_BYTES);
    return stream_submit(stream, &next, work->args, work->args_bytes);
}

static ferry_status transfer(void *stream, void *to, const void *from, span pattern, size_t bytes) {
    command next;
    next.kind = pattern.size ? RUN_FILL : RUN_COPY;
    next.units = larger(divide_up(bytes, TRANSFER_UNIT_BYTES), 1);
    next.transfer.to = to;
    next.transfer.from = from;
    next.transfer.bytes = bytes;
    for (size_t i = 0; pattern.size && i < PATTERN_BYTES; i++)
        next.transfer.pattern[i] = pattern.data[i % pattern.size];
    return stream_submit(stream, &next, NULL, 0);
}

ferry_status host_copy(void *stream, void *to, const void *from, size_t bytes) {
    return transfer(stream, to, from, (span){0}, bytes);
}

ferry_status host_fill(void *stream, void *to, span pattern, size_t bytes) {
    return transfer(stream, to, NULL, pattern, bytes);
}

// Returns and clears the stream's first fault. Until then its kernels and transfers are skipped.
ferry_status host_wait(void *handle) {
    cpu_stream *stream = handle;
    bool can_help = commands_adopt_thread();
    lock(LOCK_SCHEDULER);
    for (uint64_t end = stream->submitted; stream->finished < end;)
        help_or_wait(stream, can_help);
    ferry_status status = stream->fault;
    stream->fault = FERRY_OK;
    if (status != FERRY_OK)
        set_error("%s", stream->message);
    unlock(LOCK_SCHEDULER);
    return status;
}

bool host_run_parts(size_t count, void (*run)(void *context, size_t part), void *context) {
    void *stream;
    if (host_create_stream(NULL, &stream) != FERRY_OK)
        return false;
    command next;
    next.kind = RUN_PARTS;
    next.units = count;
    next.parts = (host_parts){run, context, processor_float_mode()};
    bool is_submitted = stream_submit(stream, &next, NULL, 0) == FERRY_OK;
    host_wait(stream);
    host_destroy_stream(stream);
    return is_submitted;
}

static ferry_status submit_event(cpu_stream *stream, command_kind kind, cpu_event *event) {
    command work;
    work.kind = kind;
    work.event = event;
    return stream_submit(stream, &work, NULL, 0);
}

ferry_status host_record_event(void *stream, void **handle) {
    cpu_event *event = *handle = malloc(sizeof *event);
    if (!event)
        return out_of_host_memory();
    *event = (cpu_event){.references = 1, .stream = stream};
    ferry_status status = submit_event(stream, PASS_EVENT, event);
    if (status != FERRY_OK)
        free(event);
    return status;
}

ferry_status host_await_event(void *stream, void *event) {
    return submit_event(stream, AWAIT_EVENT, event);
}

bool host_has_passed(device *self, void *event) {
    (void)self;
    lock(LOCK_SCHEDULER);
    bool has_passed = !((const cpu_event *)event)->stream;
    unlock(LOCK_SCHEDULER);
    return has_passed;
}

ferry_status host_wait_event(device *self, void *handle) {
    (void)self;
    const cpu_event *event = handle;
    bool can_help = commands_adopt_thread();
    lock(LOCK_SCHEDULER);
    while (event->stream)
        help_or_wait(event->stream, can_help);
    unlock(LOCK_SCHEDULER);
    if (event->fault != FERRY_OK)
        return fail(event->fault,
                    "work before the event failed: ferry_wait() on its queue says why");
    return FERRY_OK;
}

ferry_status host_time_events(device *self, void *start, void *stop, double *seconds) {
    (void)self;
    *seconds = ((const cpu_event *)stop)->time - ((const cpu_event *)start)->time;
    return FERRY_OK;
}

void host_destroy_event(device *self, void *event) {
    (void)self;
    lock(LOCK_SCHEDULER);
    cpu_event_release(event);
    unlock(LOCK_SCHEDULER);
}

typedef struct host_call {
    host_function *function;
    void *context;
} host_call;

static ferry_status run_call(const command *work, uint64_t first, uint64_t count) {
    (void)first, (void)count;
    host_call call;
    memcpy(&call, work->args.arguments, sizeof call);
    call.function(call.context);
    return FERRY_OK;
}

ferry_status host_submit_call(command_submitter *submit, void *stream, host_function *function,
                              void *context) {
    static const char name[KERNEL_NAME_BYTES] = "a host function";
    argument_buffer args = {0};
    memcpy(args.arguments, &(host_call){function, context}, sizeof(host_call));
    launch work = {name, .args = &args, .args_bytes = sizeof args.header + sizeof(host_call)};
    return submit(stream, &work, 1, run_call);
}

static ferry_status call_host(void *stream, host_function *function, void *context) {
    return host_submit_call(host_submit, stream, function, context);
}

const back_end_extras host_extras = {.call_host = call_host};
