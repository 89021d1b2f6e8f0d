// Keeps count of the threads that are inside a vendor's driver. A driver that shuts down under such
// a thread may crash, and a child that is forked meanwhile finds the driver's locks held at its
// exit.
#ifndef FERRY_RUNTIME_DEVICES_COMMON_DRIVER_CALLS_H
#define FERRY_RUNTIME_DEVICES_COMMON_DRIVER_CALLS_H

#include "runtime/base/threads.h"
#include "runtime/devices/common/back_end.h"

// These bracket a call of the device's back end. driver_call_end() returns `status`.
void driver_call_begin(device *target);
ferry_status driver_call_end(const device *target, ferry_status status);

// Calls a function of the device's back end that returns a status.
#define DRIVER_CALL(target, function, ...) \
    (driver_call_begin(target), driver_call_end(target, (target)->back_end->function(__VA_ARGS__)))

// Does the same for a function that returns nothing.
#define DRIVER_DO(target, function, ...)                                   \
    (driver_call_begin(target), (target)->back_end->function(__VA_ARGS__), \
     (void)driver_call_end(target, FERRY_OK))

// These bracket the search for a back end's devices, which starts its driver.
void driver_discovery_begin(const back_end *chosen, driver_mark *saved);
void driver_discovery_end(const driver_mark *saved);

// Whether this thread is inside a driver, which must not be entered again.
bool driver_is_calling(void);

ferry_status driver_zero(device *target, void *stream, void *memory, size_t bytes);

// Writes `start` and then zeros, on a stream of its own, and waits for that.
ferry_status driver_initialize(device *target, void *memory, span start, size_t bytes);

// Waits until the other threads have left the drivers, but only briefly, since one may be waiting
// for a kernel. New driver calls then block until driver_calls_resume().
void driver_calls_pause(void);
void driver_calls_resume(void);

#endif
