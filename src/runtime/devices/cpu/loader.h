// Loads an ELF object into executable memory, with no linker and no file.
#ifndef FERRY_RUNTIME_DEVICES_CPU_LOADER_H
#define FERRY_RUNTIME_DEVICES_CPU_LOADER_H

#include "runtime/device.h"

typedef struct cpu_module {
    uint8_t *memory;
    size_t bytes;
    cpu_entry *entry;
    size_t workspace_bytes; // without the local memory that a launch asks for
} cpu_module;

// The object is the compiler's own, and has passed its hash. `module` starts out zeroed.
ferry_status cpu_load(const image *compiled, void *const *addresses, cpu_module *module);
void cpu_unload(cpu_module *module);

#endif
