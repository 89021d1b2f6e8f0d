// What back ends share in starting a vendor's driver.
#ifndef FERRY_RUNTIME_DEVICES_COMMON_DRIVERS_H
#define FERRY_RUNTIME_DEVICES_COMMON_DRIVERS_H

#include "runtime/base/processor.h"
#include "runtime/devices/common/registry.h"

typedef struct entry_point {
    const char *symbol;
    size_t offset;    // where its pointer lies in the table
    bool is_optional; // its pointer is NULL if the driver lacks it
} entry_point;

// Opens one library of a NULL-terminated list, and fills in a table of its functions. It prefers
// one that is loaded already, since two versions cannot share a GPU, and then the first installed.
ferry_status load_driver(const char *what, const char *const *libraries, const entry_point *entries,
                         size_t count, void *table);

// A vendor's driver stops working once it has shut down, and in a child forked after it started.
bool has_driver(const device *self);
ferry_status require_driver(const device *self);

// Keeps the destructors of the library that contains this function from running in a forked child.
// Those of Intel's OpenCL CPU runtime (2026.2) would wait for threads that only the parent has.
// It also lets the library call fork() without Ferry's handlers.
void note_driver_library(const void *function);

#endif
