// Finds the address of each device variable, which exists only once on a device.
#ifndef FERRY_RUNTIME_CORE_VARIABLES_H
#define FERRY_RUNTIME_CORE_VARIABLES_H

#include "runtime/core/programs.h"
#include "runtime/core/queue.h"

// All of these may compile a program's state image and run it, so the caller holds no lock.

ferry_status variables_address(program *owner, device *target, const char *symbol, void **address);
ferry_status variables_find(device *target, const void *on_host, void **on_device);

typedef struct mapped_variable {
    host_variable on_host;
    void *on_device;
} mapped_variable;

// This is variables_find() with the variable's size.
ferry_status variables_describe(device *target, const void *on_host, mapped_variable *found);

// Appends a mapped_variable for each `declare target` variable of the open programs.
ferry_status variables_list_mapped(device *target, buffer *variables);

// Finds out whether an open program says `requires unified_shared_memory`.
ferry_status variables_are_shared(bool *are_shared);

// Gives the variables on the queue's device their initial values again. No kernel may be running.
ferry_status variables_restore(ferry_queue *queue);

void variables_unload(program *closed);

#endif
