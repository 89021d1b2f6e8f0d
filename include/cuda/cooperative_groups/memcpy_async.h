// Copies that the threads of a group share. Those from global to shared memory are asynchronous.
#ifndef FERRY_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define FERRY_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../../sycl/detail/hide_macros.h"

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups {

template <class Group, class T, class Size>
FERRY_DEVICE_ void memcpy_async(const Group &group, T *to, const T *from, const Size &bytes) {
    ferry_op_copy_share_(to, from, bytes, (unsigned)group.thread_rank(), (unsigned)group.size());
    ferry_op_copy_commit_();
}

// This form counts elements.
template <class Group, class T, class Room, class Count>
FERRY_DEVICE_ void memcpy_async(const Group &group, T *to, const Room &room, const T *from,
                                const Count &count) {
    memcpy_async(group, to, from, min((size_t)room, (size_t)count) * sizeof(T));
}

template <unsigned Stages, class Group> FERRY_DEVICE_ void wait_prior(const Group &group) {
    ferry_op_copy_wait_(Stages);
    group.sync();
}

template <class Group> FERRY_DEVICE_ void wait(const Group &group) {
    wait_prior<0>(group);
}

} // namespace cooperative_groups
#endif

#include "../../sycl/detail/restore_macros.h"

#endif
