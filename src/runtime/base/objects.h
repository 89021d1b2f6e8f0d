// Finds the executable or shared object that an address lies in. A thread that runs a constructor
// may hold the dynamic loader's lock and wait for the caller, so none of these takes that lock.
#ifndef FERRY_RUNTIME_BASE_OBJECTS_H
#define FERRY_RUNTIME_BASE_OBJECTS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct object_range {
    uintptr_t begin, end;
} object_range;

static inline bool object_holds(object_range object, uintptr_t address) {
    return address - object.begin < object.end - object.begin;
}

bool is_in_executable(uintptr_t address);
bool is_in_loader(uintptr_t address);

// Gives a path by which the object's file can be opened from any working directory.
bool object_path(uintptr_t address, char path[PATH_MAX]);

// The range is empty if no object has the address. This locks the loader's list, which a forked
// child may have inherited in the locked state. So call it only where an object has just been
// loaded.
object_range object_around(uintptr_t address);

#endif
