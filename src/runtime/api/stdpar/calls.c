// The functions of <stdpar/detail/runtime.h>. Each thread has a queue.
#include "runtime/api/stdpar/device.h"
#include "runtime/api/stdpar/reach.h"
#include "runtime/base/lifecycle.h"
#include "runtime/core/kernels.h"
#include "runtime/core/memory.h"
#include "runtime/devices/common/profile_file.h"
#include "runtime/devices/cpu/host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdpar/detail/runtime.h>
#include <string.h>

// The parts of a call may take different times, so each core gets several.
enum { PARTS_PER_CORE = 4 };

static _Thread_local struct {
    ferry_queue *queue;
    bool is_running;
    bool is_in_part;                // of several, into which the host has divided a call
    char reason[KERNEL_NAME_BYTES]; // why the current call runs on the host, for the profile
} own;

static pthread_key_t queue_key;

static void close_queue(void *queue) {
    own.queue = NULL;
    if (!stdpar_is_lost(((ferry_queue *)queue)->device))
        queue_destroy(queue);
}

static void create_key(void) {
    pthread_key_create(&queue_key, close_queue);
}
LIFECYCLE_HOOK(AT_LOAD, create_key);

// The algorithms have no way to return an error.
static _Noreturn void stop(void) {
    fflush(stdout);
    fprintf(stderr, "ferry: %s\n", last_error());
    lifecycle_die();
}

void ferry_stdpar_wait_(void) {
    if (!own.is_running)
        return;
    own.is_running = false;
    ferry_status status = queue_wait(own.queue);
    if (status == FERRY_ERROR_OUTPUT)
        fprintf(stderr, "ferry: %s\n", last_error());
    else if (status != FERRY_OK)
        stop();
}

static void note_host_call(const char *name, const char *reason) {
    LOG("%s runs on the host, because %s", name, reason);
    if (profile_is_on())
        snprintf(own.reason, sizeof own.reason, "%s: %s", name, reason);
}

void ferry_stdpar_decline_(const char *reason) {
    if (!own.is_in_part)
        note_host_call("a parallel algorithm", reason);
}

// The cores are busy with the outer call, if this one is nested.
ferry_queue *ferry_stdpar_begin_(void) {
    *own.reason = 0;
    if (own.is_in_part)
        return NULL;
    device *target = stdpar_device();
    if (target && stdpar_is_lost(target)) {
        ferry_stdpar_decline_("the process has forked or is exiting");
        return NULL;
    }
    if (own.queue)
        return own.queue;
    if (!target || queue_open(target, NULL, &own.queue) != FERRY_OK)
        stop();
    pthread_setspecific(queue_key, own.queue);
    return own.queue;
}

// `check` stands for a GPU that has only its own memory. It says so without being asked.
static bool decline(ferry_stdpar_kernel *described, const char *reason) {
    ferry_stdpar_wait_();
    note_host_call(described->name, reason);
    if (own.queue->device->target_info->is_instrumented && !described->was_reported++)
        fprintf(
            stderr,
            "ferry: note: %s runs unchecked on the host, as it would beside a GPU, because %s\n",
            described->name, reason);
    return false;
}

// The kernel is compiled before any of it runs, so the host can take over if the device lacks a
// feature that it needs.
bool ferry_stdpar_launch_(ferry_stdpar_kernel *kernel, const void *closure, size_t bytes,
                          const ferry_shape *shape) {
    if (!kernel) {
        ferry_stdpar_decline_("its file was not compiled with -stdpar");
        return false;
    }
    if (kernel->obstacle)
        return decline(kernel, kernel->obstacle);
    if (reach_reads_heap(kernel))
        ferry_stdpar_wait_();
    ferry_queue *queue = own.queue;
    const char *obstacle = reach_find_obstacle(queue, kernel, closure);
    if (obstacle && !reaches_all_memory(queue->device))
        return decline(kernel, obstacle);
    argument_buffer args;
    memset(args.arguments, 0, larger(round_up(bytes, 16), 32));
    memcpy(args.arguments, closure, bytes);
    launch_plan plan;
    if (launch_choose(queue->device, shape, kernel->handle, &args.header, &plan) != FERRY_OK)
        return decline(kernel, last_error());
    if (plan.code &&
        launch_groups(queue, plan.code, &args, plan.group, plan.local_bytes) != FERRY_OK)
        stop();
    own.is_running = true;
    // The stack of a fiber may itself lie in the heap.
    if (obstacle || memory_locate(closure).owner)
        ferry_stdpar_wait_();
    return true;
}

size_t ferry_stdpar_parts_(size_t count) {
    size_t cores = own.is_in_part ? 1 : host_thread_count();
    return smaller(count, cores > 1 ? PARTS_PER_CORE * cores : 1);
}

typedef struct divided_call {
    void (*run)(void *context, size_t part);
    void *context;
} divided_call;

static void run_part(void *call, size_t part) {
    bool was_in_part = own.is_in_part;
    own.is_in_part = true;
    ((divided_call *)call)->run(((divided_call *)call)->context, part);
    own.is_in_part = was_in_part;
}

static void run_parts(size_t parts, divided_call call) {
    if (parts == 1)
        call.run(call.context, 0);
    else if (!parts || own.is_in_part || host_thread_count() == 1 ||
             !host_run_parts(parts, run_part, &call))
        for (size_t part = 0; part < parts; part++)
            run_part(&call, part);
}

void ferry_stdpar_on_host_(size_t parts, void (*run)(void *context, size_t part), void *context) {
    ferry_stdpar_wait_();
    if (own.queue && atomic_exchange(&own.queue->has_lacked_memory, false))
        ferry_stdpar_decline_("the device has no room for its temporary arrays");
    if (!profile_is_on() || own.is_in_part) {
        run_parts(parts, (divided_call){run, context});
        return;
    }
    profile_record record =
        profile_new_record(PROFILE_KERNEL, NULL, *own.reason ? own.reason : "a scan or a sort");
    strcpy(record.device, "host");
    record.start = seconds_now();
    run_parts(parts, (divided_call){run, context});
    record.seconds = seconds_now() - record.start;
    profile_write(&record);
}
