// The one device on which a process runs the standard algorithms.
#ifndef FERRY_RUNTIME_API_STDPAR_DEVICE_H
#define FERRY_RUNTIME_API_STDPAR_DEVICE_H

#include "runtime/core/device.h"

// Returns NULL and sets the last error if FERRY_DEVICE names none. The device may not be open yet.
device *stdpar_device(void);

// A forked child has lost its parent's GPU, and every process loses it late in its exit.
bool stdpar_is_lost(const device *target);

#endif
