#include "runtime/devices/common/driver_calls.h"

#include "runtime/base/lifecycle.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    EARLY_CALLS = 256, // a driver may start threads during this many calls for a device
    PAUSE_MICROSECONDS = 100,
};

static const double longest_pause_seconds = 0.25;

static struct {
    atomic_uint callers, pauses;
} gate;

static _Thread_local struct {
    unsigned depth;
    bool is_early, discovers;
    driver_mark saved;
} call;

void driver_call_begin(device *target) {
    if (target->back_end->is_built_in || call.depth++)
        return;
    for (gate.callers++; gate.pauses; gate.callers++) {
        gate.callers--;
        while (gate.pauses)
            usleep(PAUSE_MICROSECONDS);
    }
    call.is_early = target->early_calls < EARLY_CALLS;
    if (call.is_early) {
        target->early_calls++;
        driver_threads_begin(&call.saved, !target->is_open);
    }
}

ferry_status driver_call_end(const device *target, ferry_status status) {
    if (target->back_end->is_built_in || --call.depth)
        return status;
    if (call.is_early)
        driver_threads_end(&call.saved);
    gate.callers--;
    return status;
}

void driver_discovery_begin(const back_end *chosen, driver_mark *saved) {
    driver_threads_begin(saved, !chosen->is_built_in);
    call.discovers = true;
}

void driver_discovery_end(const driver_mark *saved) {
    call.discovers = false;
    driver_threads_end(saved);
}

bool driver_is_calling(void) {
    return call.depth || call.discovers;
}

ferry_status driver_zero(device *target, void *stream, void *memory, size_t bytes) {
    return DRIVER_CALL(target, fill, stream, memory, (span){(const uint8_t *)"", 1}, bytes);
}

ferry_status driver_initialize(device *target, void *memory, span start, size_t bytes) {
    void *stream;
    TRY(DRIVER_CALL(target, create_stream, target, &stream));
    ferry_status status =
        start.size ? DRIVER_CALL(target, copy, stream, memory, start.data, start.size) : FERRY_OK;
    if (status == FERRY_OK && bytes > start.size)
        status = driver_zero(target, stream, (uint8_t *)memory + start.size, bytes - start.size);
    ferry_status waited = DRIVER_CALL(target, wait, stream);
    DRIVER_DO(target, destroy_stream, stream);
    return status == FERRY_OK ? waited : status;
}

void driver_calls_pause(void) {
    gate.pauses++;
    for (double end = seconds_now() + longest_pause_seconds;
         gate.callers > (call.depth > 0) && seconds_now() < end;)
        usleep(PAUSE_MICROSECONDS);
}

void driver_calls_resume(void) {
    gate.pauses--;
}

static void reset_gate(void) {
    gate.callers = call.depth > 0;
    gate.pauses = 0;
}

LIFECYCLE_HOOK(BEFORE_FORK, driver_calls_pause);
LIFECYCLE_HOOK(AFTER_FORK_IN_PARENT, driver_calls_resume);
LIFECYCLE_HOOK(AFTER_FORK_IN_CHILD, reset_gate);
