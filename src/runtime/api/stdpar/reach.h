// Decides at a launch whether the device reaches all the memory that a kernel may touch.
#ifndef FERRY_RUNTIME_API_STDPAR_REACH_H
#define FERRY_RUNTIME_API_STDPAR_REACH_H

#include "format/stdpar_abi.h"
#include "runtime/core/queue.h"

// Returns NULL if every pointer that the kernel follows leads to the device's own allocations, and
// else the reason. It reads pointers from the heap, so no kernel may be running that could write
// one.
const char *reach_find_obstacle(ferry_queue *queue, const struct ferry_stdpar_kernel *described,
                                const uint8_t *closure);

bool reach_reads_heap(const struct ferry_stdpar_kernel *described);

#endif
