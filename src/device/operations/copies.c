// Implements asynchronous copies into local memory.
#include "device/common/primitives.h"

#include <ferry/async_calls.h>
#include <sycl/detail/spaces.h>

__attribute__((weak)) bool __ferry_start_copy(void *to, const void *from, uint32_t bytes,
                                              uint32_t filled) {
    return false;
}

__attribute__((weak)) void __ferry_commit_copies(void) {}
__attribute__((weak)) void __ferry_await_copies(uint32_t pending) {}

void ferry_op_copy_start_(void *to, const void *from, unsigned bytes, unsigned filled) {
    if (!__ferry_start_copy(to, from, bytes, filled))
        copy_and_pad(to, from, bytes, filled);
}

void ferry_op_copy_commit_(void) {
    __ferry_commit_copies();
}

void ferry_op_copy_wait_(unsigned pending) {
    __ferry_await_copies(pending);
}

INLINE void copy_pieces(uint8_t *to, const uint8_t *from, size_t bytes, size_t first, size_t step,
                        uint32_t piece) {
    bool may_start =
        ferry_spaces_of_(to) == FERRY_SPACE_LOCAL && ferry_spaces_of_(from) == FERRY_SPACE_GLOBAL;
    for (size_t i = first * piece; i < bytes; i += step * piece)
        if (!may_start || !__ferry_start_copy(to + i, from + i, piece, piece))
            copy_and_pad(to + i, from + i, piece, piece);
}

void ferry_op_copy_share_(void *to, const void *from, size_t bytes, unsigned rank, unsigned count) {
    uintptr_t all = (uintptr_t)to | (uintptr_t)from | bytes;
    if (all % 16 == 0)
        copy_pieces(to, from, bytes, rank, count, 16);
    else if (all % 4 == 0)
        copy_pieces(to, from, bytes, rank, count, 4);
    else
        for (size_t i = rank; i < bytes; i += count)
            ((uint8_t *)to)[i] = ((const uint8_t *)from)[i];
}
