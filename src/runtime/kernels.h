// Kernels as they are loaded on devices, and the device variables that they use.
#ifndef FERRY_RUNTIME_KERNELS_H
#define FERRY_RUNTIME_KERNELS_H

#include "runtime/images.h"
#include "runtime/programs.h"

// A kernel, compiled for one device and one set of known values.
typedef struct variant {
    struct variant *next;
    const kernel *source;
    device *device;
    known_values wanted;
    image_traits traits;
    void *module;
    struct tuning *tuning; // of a general variant, unless that is off
} variant;

// Compiles and loads the variant if need be. Once it exists, this takes no lock.
ferry_status kernels_find(kernel_handle *handle, device *target, known_values wanted,
                          const variant **found);

// For another variant of the same kernel and device. These hold no lock while they take long.
ferry_status kernels_obtain(const variant *general, request job, image_source source,
                            obtained_image *compiled);
ferry_status kernels_load(const variant *general, const image *compiled, const variant **loaded);

// NULL is ignored.
void kernels_unload(variant *loaded);

// variables.c

ferry_status variables_find(device *target, const void *on_host, void **on_device);

typedef ferry_status variable_visitor(void *context, host_variable on_host, void *on_device);

// Visits the `declare target` variables of all open programs.
ferry_status variables_visit_mapped(device *target, variable_visitor *visit, void *context);

// Whether an open program says `requires unified_shared_memory`.
ferry_status variables_are_shared(bool *are_shared);

// For kernels.c, which holds LOCK_KERNELS.
ferry_status variables_address(program *owner, device *target, const char *symbol, void **address);
void variables_unload(program *closed);

#endif
