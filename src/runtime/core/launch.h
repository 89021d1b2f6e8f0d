// Submits a loaded kernel.
#ifndef FERRY_RUNTIME_CORE_LAUNCH_H
#define FERRY_RUNTIME_CORE_LAUNCH_H

#include "runtime/compile/jit/variant.h"
#include "runtime/core/queue.h"

ferry_status check_local_memory(const variant *code, size_t local_bytes);

// The header in `args` gives the number of groups. A specialized variant may run instead of the
// general one, with its own group size.
ferry_status launch_groups(ferry_queue *queue, const variant *general, argument_buffer *args,
                           const uint32_t group_size[3], size_t local_bytes);

// Runs exactly this variant, which must have its module, since the program counts on how many of
// its groups are resident. A cooperative launch starts only once all of them can be.
ferry_status launch_resident(ferry_queue *queue, const variant *code, argument_buffer *args,
                             const uint32_t group_size[3], size_t local_bytes, bool is_cooperative);

#endif
