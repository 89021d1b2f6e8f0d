// How many of a kernel's groups a device holds at once, which groups that wait for each other need.
#ifndef FERRY_RUNTIME_CORE_RESIDENCY_H
#define FERRY_RUNTIME_CORE_RESIDENCY_H

#include "runtime/core/kernels.h"

enum { BLOCKS_PER_UNIT = 32, WARP_SIZE = 32 };

// Whether the device has launches that keep all their groups resident.
bool can_cooperate(const device *target);
uint32_t threads_per_unit(const device *target);

// Gives the general variant for these values, with its module, and never a stand-in.
ferry_status residency_find(kernel_handle *handle, device *target, known_values known,
                            const variant **code);

// Counts the groups of one compute unit. Without a variant, this assumes that the kernel has no
// local variables.
ferry_status residency_measure(device *target, const variant *code, uint32_t threads,
                               size_t local_bytes, kernel_usage *usage);

#endif
