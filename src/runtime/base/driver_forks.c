#include "runtime/base/driver_forks.h"

#include "runtime/base/locks.h"
#include "runtime/base/objects.h"
#include "support/bytes.h"

#include <execinfo.h>
#include <gnu/libc-version.h>

enum { HANDLER_FRAMES = 12 };

// LOCK_DEVICES orders the writers. A reader may use the first `count` libraries.
static struct {
    object_range own, c_library, libraries[MAX_DEVICES];
    _Atomic unsigned count;
} forkers;

static bool is_in_driver(uintptr_t address) {
    for (unsigned i = 0; i < forkers.count; i++)
        if (object_holds(forkers.libraries[i], address))
            return true;
    return false;
}

// The first backtrace loads the unwinder, which must not be left to a fork handler.
void driver_forks_allow(const void *function) {
    backtrace((void *[1]){0}, 1);
    object_range library = object_around((uintptr_t)function),
                 own = object_around((uintptr_t)&forkers),
                 c_library = object_around((uintptr_t)gnu_get_libc_version());
    lock(LOCK_DEVICES);
    if (!forkers.count) {
        forkers.own = own;
        forkers.c_library = c_library;
    }
    if (forkers.count < LENGTH(forkers.libraries) && !is_in_driver((uintptr_t)function)) {
        forkers.libraries[forkers.count] = library;
        forkers.count++;
    }
    unlock(LOCK_DEVICES);
}

bool is_drivers_fork(void) {
    void *frames[HANDLER_FRAMES];
    for (int i = 0, count = forkers.count ? backtrace(frames, HANDLER_FRAMES) : 0; i < count; i++) {
        uintptr_t caller = (uintptr_t)frames[i];
        if (!object_holds(forkers.own, caller) && !object_holds(forkers.c_library, caller))
            return is_in_driver(caller);
    }
    return false;
}
