// The streams and events of `check`. They wrap those of `cpu`, and keep the clocks of queues.h.
#ifndef FERRY_RUNTIME_DEVICES_CHECK_STREAMS_H
#define FERRY_RUNTIME_DEVICES_CHECK_STREAMS_H

#include "runtime/devices/cpu/command.h"

ferry_status checked_create_stream(device *self, void **stream);
void checked_destroy_stream(void *stream);
ferry_status checked_submit(void *stream, const launch *work, uint64_t units, kernel_runner *run);
void checked_relax_order(void *stream, uint64_t number, const uint64_t *followed, size_t count);
void checked_restore_order(void *stream);
ferry_status checked_copy(void *stream, void *to, const void *from, size_t bytes);
ferry_status checked_fill(void *stream, void *to, span pattern, size_t bytes);
ferry_status checked_wait(void *stream);
ferry_status checked_record_event(void *stream, void **event);
ferry_status checked_await_event(void *stream, void *event);
bool checked_has_passed(device *self, void *event);
ferry_status checked_wait_event(device *self, void *event);
ferry_status checked_time_events(device *self, void *start, void *stop, double *seconds);
void checked_destroy_event(device *self, void *event);

#endif
