// The functions that the `cpu` and `check` back ends share.
#ifndef FERRY_RUNTIME_DEVICES_CPU_HOST_H
#define FERRY_RUNTIME_DEVICES_CPU_HOST_H

#include "runtime/devices/common/drivers.h"
#include "runtime/devices/cpu/scheduler.h"

// device.c

// Fills in a device that runs code for this target on the host.
ferry_status host_describe(const char *target, device *found);
ferry_status host_open(device *self);

// Readies the pool, without opening a device or catching any signal.
unsigned host_thread_count(void);

ferry_status host_check_size(const device *self, size_t bytes);

// properties.c

uint64_t host_read_property(device *self, device_property which);

// workers.c

// The caller holds LOCK_SCHEDULER. This fails only if no worker at all can be started.
ferry_status start_workers(void);

// streams.c

// Runs the parts on the pool, which must be ready, and waits for them. Returns false if it could
// start none.
bool host_run_parts(size_t count, void (*run)(void *context, size_t part), void *context);

// Waits for all that has been submitted to any device's stream.
void scheduler_drain(device *self);

// Waits until no stream has a launch of the module left.
void scheduler_await_module(const cpu_module *module);

ferry_status host_submit(void *stream, const launch *work, uint64_t units, kernel_runner *run);

ferry_status host_create_stream(device *self, void **stream);
void host_destroy_stream(void *handle);
ferry_status host_copy(void *stream, void *to, const void *from, size_t bytes);
ferry_status host_fill(void *stream, void *to, span pattern, size_t bytes);
ferry_status host_wait(void *handle);
ferry_status host_record_event(void *stream, void **handle);
ferry_status host_await_event(void *stream, void *event);
bool host_has_passed(device *self, void *event);
ferry_status host_wait_event(device *self, void *handle);
ferry_status host_time_events(device *self, void *start, void *stop, double *seconds);
void host_destroy_event(device *self, void *event);

// A host function is a command of one unit. `submit` is host_submit(), or takes its place.
typedef ferry_status command_submitter(void *stream, const launch *work, uint64_t units,
                                       kernel_runner *run);
ferry_status host_submit_call(command_submitter *submit, void *stream, host_function *function,
                              void *context);
extern const back_end_extras host_extras;

// This initializes the members of a back_end with the functions above.
#define HOST_STREAM_FUNCTIONS                                                                      \
    .create_stream = host_create_stream, .destroy_stream = host_destroy_stream, .copy = host_copy, \
    .fill = host_fill, .wait = host_wait, .record_event = host_record_event,                       \
    .await_event = host_await_event, .has_passed = host_has_passed, .wait_event = host_wait_event, \
    .time_events = host_time_events, .destroy_event = host_destroy_event,                          \
    .read_property = host_read_property, .extras = &host_extras

#endif
