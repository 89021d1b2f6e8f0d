// The primitives that all code for this machine's processor has alike.
#ifndef FERRY_DEVICE_PRIMITIVES_HOST_H
#define FERRY_DEVICE_PRIMITIVES_HOST_H

#include "device/primitives.h"

// From libferry.
uint64_t __ferry_hook_nanoseconds(void);

// NOLINTBEGIN(misc-definitions-in-headers): each library includes this once
uint64_t __ferry_nanoseconds(void) {
    return __ferry_hook_nanoseconds();
}

uint64_t __ferry_ticks(void) {
    return __builtin_readcyclecounter();
}
// NOLINTEND(misc-definitions-in-headers)

#endif
