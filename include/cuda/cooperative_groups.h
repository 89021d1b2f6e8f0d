// CUDA's cooperative groups: the grid, the block, its tiles, and the active lanes of a warp.
#ifndef FERRY_CUDA_COOPERATIVE_GROUPS_H
#define FERRY_CUDA_COOPERATIVE_GROUPS_H

#include "../sycl/detail/hide_macros.h"

// Libraries test this name to see whether the header has been included.
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDACC__
#include "detail/blocks.h"
#include "detail/tiles.h"

namespace cooperative_groups {

// Any group, whose kind is known only at run time.
class thread_group {
    enum kind { of_lanes, of_block, of_grid } kind_;
    coalesced_group lanes_;

  public:
    FERRY_DEVICE_ thread_group(const thread_block &) : kind_(of_block), lanes_(0) {}
    FERRY_DEVICE_ thread_group(const grid_group &) : kind_(of_grid), lanes_(0) {}
    FERRY_DEVICE_ thread_group(const coalesced_group &lanes) : kind_(of_lanes), lanes_(lanes) {}
    template <unsigned Size, class Parent>
    FERRY_DEVICE_ thread_group(const thread_block_tile<Size, Parent> &tile)
        : kind_(of_lanes), lanes_(tile.members()) {}

    FERRY_DEVICE_ unsigned long long thread_rank() const {
        return kind_ == of_lanes   ? lanes_.thread_rank()
               : kind_ == of_block ? thread_block::thread_rank()
                                   : grid_group::thread_rank();
    }

    FERRY_DEVICE_ unsigned long long num_threads() const {
        return kind_ == of_lanes   ? lanes_.num_threads()
               : kind_ == of_block ? thread_block::num_threads()
                                   : grid_group::num_threads();
    }

    FERRY_DEVICE_ unsigned long long size() const {
        return num_threads();
    }

    FERRY_DEVICE_ void sync() const {
        if (kind_ == of_lanes)
            lanes_.sync();
        else if (kind_ == of_block)
            thread_block::sync();
        else
            grid_group::sync();
    }

    friend FERRY_DEVICE_ thread_group tiled_partition(const thread_group &parent, unsigned size) {
        return tiled_partition(parent.kind_ == of_lanes ? parent.lanes_ : coalesced_group(~0U),
                               size);
    }
};

FERRY_DEVICE_ thread_group tiled_partition(const thread_group &parent, unsigned size);

FERRY_DEVICE_ thread_group tiled_partition(const thread_block &parent, unsigned size) {
    return tiled_partition(thread_group(parent), size);
}

template <class Group> FERRY_DEVICE_ void sync(const Group &group) {
    group.sync();
}

template <class Group> FERRY_DEVICE_ void synchronize(const Group &group) {
    group.sync();
}

template <class Group>
FERRY_DEVICE_ auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}

template <class Group> FERRY_DEVICE_ auto group_size(const Group &group) -> decltype(group.size()) {
    return group.size();
}

template <class Group, class Function, class... Arguments>
FERRY_DEVICE_ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
FERRY_DEVICE_ auto invoke_one_broadcast(const Group &group, Function &&function,
                                        Arguments &&...arguments)
    -> decltype(function(arguments...)) {
    decltype(function(arguments...)) result = {};
    if (group.thread_rank() == 0)
        result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

} // namespace cooperative_groups
#endif

#include "../sycl/detail/restore_macros.h"

#endif
