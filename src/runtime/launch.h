// Submits a loaded kernel.
#ifndef FERRY_RUNTIME_LAUNCH_H
#define FERRY_RUNTIME_LAUNCH_H

#include "runtime/kernels.h"
#include "runtime/queue.h"

// The block's header gives the number of groups. Its `first_group` is set here.
ferry_status launch_groups(ferry_queue *queue, const variant *code, launch_block *block,
                           const uint32_t group_size[3], size_t local_bytes);

#endif
