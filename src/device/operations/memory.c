// Implements the operations on a launch's own memory.
#include "device/common/primitives.h"

#include <cuda/detail/library.h>

unsigned *ferry_op_grid_counter_(void) {
    return (unsigned *)__ferry_header()->scratch;
}

unsigned ferry_op_dynamic_shared_bytes_(void) {
    return __ferry_header()->local_bytes;
}

// The address is the pointer's low half, and all local memory lies near that of the launch.
unsigned ferry_op_shared_address_(const void *pointer) {
    return (uint32_t)(uintptr_t)pointer;
}

void *ferry_op_shared_pointer_(unsigned address) {
    uintptr_t near = (uintptr_t)(void *)__ferry_launch_local_memory();
    return (void *)(near + (uintptr_t)(int32_t)(address - (uint32_t)near));
}
