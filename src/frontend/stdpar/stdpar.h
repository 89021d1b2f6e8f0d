// The front end of the C++ library's parallel algorithms. Their source says nothing of devices, so
// what a device cannot run is no error: it is found here, and runs on the host.
#ifndef FERRY_FRONTEND_STDPAR_STDPAR_H
#define FERRY_FRONTEND_STDPAR_STDPAR_H

#include "format/stdpar_abi.h"
#include "frontend/common/language.h"

extern const language stdpar_language;

// This holds what becomes a ferry_stdpar_kernel.
typedef struct algorithm {
    LLVMValueRef entry;
    const char *name, *obstacle;
    pointer_path paths[MAX_POINTER_PATHS];
    uint32_t path_count;
    bool has_other_pointers;
} algorithm;

// host_code.c: returns why no device can run all that the entry reaches, or NULL.
const char *find_host_code(extraction *device, LLVMValueRef entry);

// pointers.c: finds the paths of each algorithm that has no obstacle yet, or else gives it one.
void trace_pointers(ir *code, const list *algorithms);

// host_sync.c: this optimizes the host's code, so the stubs of all kernels must be in place.
void defer_algorithm_waits(ir *code);

// allocations.c: makes the host's code allocate from the heap that devices reach.
void redirect_allocations(ir *code);

#endif
