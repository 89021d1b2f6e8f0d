// Compiles and loads the variants that the forecasts name, on threads of its own, from the moment
// that a device is to be opened. Whatever fails here is left for the launch to find.
#ifndef FERRY_RUNTIME_CORE_PRELOAD_H
#define FERRY_RUNTIME_CORE_PRELOAD_H

#include "runtime/core/variants.h"

// The last is for tests. It loads nothing ahead, but compiles a stand-in for each launch that may
// have one.
typedef enum preload_mode { PRELOAD_OFF, PRELOAD_ON, PRELOAD_EAGER } preload_mode;

preload_mode preload_setting(void);

// It is off for `check`, by FERRY_COMPILE_AHEAD, during exit, and in a forked child.
bool preload_is_on(const device *target);

// Reports the first launch that wants a variant, with the known values of the one that it gets.
// `must_load` says that the launch has to load that itself.
void preload_note(const variant_name *wanted, known_values got, bool must_load);

// Returns whether the program's last run is known to have launched this kernel on such a device.
bool preload_was_launched(const variant_name *name);

// Has the exact variant of a stand-in compiled and loaded.
void preload_successor(const variant_name *name, bool replaces_draft);

// Call this with 1 when a launch begins to wait for its variant, and with -1 when it has that.
void preload_count_waiting(int change);

// Call this before a closed program is freed.
void preload_forget(const program *closed);

#endif
