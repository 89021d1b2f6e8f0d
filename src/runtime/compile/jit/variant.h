// Loads images on devices. Where a driver compiles an image further, its machine code is cached.
#ifndef FERRY_RUNTIME_COMPILE_JIT_VARIANT_H
#define FERRY_RUNTIME_COMPILE_JIT_VARIANT_H

#include "runtime/compile/jit/service.h"

// Gives the address of one of a program's device variables.
typedef ferry_status variable_finder(program *owner, device *target, const char *symbol,
                                     void **address);

// A variant is a kernel that is compiled for one set of known values and loaded on one device.
typedef struct variant {
    const kernel *source;
    device *device;
    known_values wanted;
    variable_finder *find_variable; // NULL for a state image, which defines its variables
    image_traits traits;
    void *module;
    struct autotuner *autotuner; // only a general variant has one, and only if autotuning is on
    bool is_in_use, is_stand_in;
    _Atomic int64_t allowance; // the work-items that a stand-in may still run
    double start;              // when a stand-in was made
    struct variant *next, *next_loaded;
} variant;

// The new variant takes its first four members from `like`.
ferry_status variant_load(const variant *like, const jit_image *compiled, variant **loaded);

// Returns whether a load now could wait for a kernel that in turn waits for the program.
bool device_may_be_polling(device *target);

// Call this on a thread whose loads no launch needs. Where one could hang, it then fails with
// FERRY_ERROR_NO_DEVICE.
void variant_make_loads_optional(void);

// A driver may call dlopen() under a lock of its own, which a constructor that uses the device
// would wait for. So a thread of the background calls this before a load, and waits while one runs.
void await_constructors(void);

// NULL is ignored.
void variant_unload(variant *loaded);

#endif
