// Reductions over the threads of a tile or a coalesced group.
#ifndef FERRY_CUDA_COOPERATIVE_GROUPS_REDUCE_H
#define FERRY_CUDA_COOPERATIVE_GROUPS_REDUCE_H

#include "../../sycl/detail/hide_macros.h"

#include "scan.h"

#ifdef __CUDACC__
namespace cooperative_groups {

template <unsigned Size, class Parent, class T, class Operation>
FERRY_DEVICE_ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operation combine) {
    if (Size == 32 && ferry_detail::reduce_by_instruction(~0U, value, combine))
        return value;
#pragma unroll
    for (unsigned distance = Size / 2; distance > 0; distance /= 2)
        value = combine(value, tile.shfl_xor(value, distance));
    return value;
}

template <class T, class Operation>
FERRY_DEVICE_ T reduce(const coalesced_group &group, T value, Operation combine) {
    if (ferry_detail::reduce_by_instruction(group.members(), value, combine))
        return value;
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups
#endif

#include "../../sycl/detail/restore_macros.h"

#endif
