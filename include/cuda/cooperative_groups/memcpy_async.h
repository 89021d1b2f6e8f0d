// Copies that the threads of a group share. Each thread's part is done when the call returns.
#ifndef FERRY_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define FERRY_CUDA_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../../sycl/detail/hide_macros.h"

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace ferry_detail {

template <class Word, class Group>
FERRY_DEVICE_ bool copy_in_words(const Group &group, void *to, const void *from, size_t bytes) {
    if (((size_t)to | (size_t)from | bytes) % sizeof(Word))
        return false;
    for (size_t i = group.thread_rank(); i < bytes / sizeof(Word); i += group.size())
        ((Word *)to)[i] = ((const Word *)from)[i];
    return true;
}

} // namespace ferry_detail

namespace cooperative_groups {

template <class Group, class T, class Size>
FERRY_DEVICE_ void memcpy_async(const Group &group, T *to, const T *from, const Size &bytes) {
    if (!ferry_detail::copy_in_words<uint4>(group, to, from, bytes) &&
        !ferry_detail::copy_in_words<unsigned>(group, to, from, bytes))
        ferry_detail::copy_in_words<char>(group, to, from, bytes);
}

// This form counts elements.
template <class Group, class T, class Room, class Count>
FERRY_DEVICE_ void memcpy_async(const Group &group, T *to, const Room &room, const T *from,
                                const Count &count) {
    memcpy_async(group, to, from, min((size_t)room, (size_t)count) * sizeof(T));
}

template <class Group> FERRY_DEVICE_ void wait(const Group &group) {
    group.sync();
}

template <unsigned Stages, class Group> FERRY_DEVICE_ void wait_prior(const Group &group) {
    group.sync();
}

} // namespace cooperative_groups
#endif

#include "../../sycl/detail/restore_macros.h"

#endif
