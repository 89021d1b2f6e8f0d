// Scans over the threads of a tile or a coalesced group, and the operations that they take.
#ifndef FERRY_CUDA_COOPERATIVE_GROUPS_SCAN_H
#define FERRY_CUDA_COOPERATIVE_GROUPS_SCAN_H

#include "../../sycl/detail/hide_macros.h"

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace ferry_detail {

template <class T, class Operation>
FERRY_DEVICE_ bool reduce_by_instruction(unsigned, T &, const Operation &) {
    return false;
}

} // namespace ferry_detail

// NOLINTBEGIN(bugprone-macro-parentheses): types
#define FERRY_INSTRUCTION_(name, type, instruction)                                    \
    FERRY_DEVICE_ bool reduce_by_instruction(unsigned members, type &value,            \
                                             const cooperative_groups::name<type> &) { \
        value = (type)instruction(members, value);                                     \
        return true;                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define FERRY_COMBINER_(name, instruction, result)   \
    namespace cooperative_groups {                   \
    template <class T> struct name {                 \
        FERRY_DEVICE_ T operator()(T a, T b) const { \
            return result;                           \
        }                                            \
    };                                               \
    }                                                \
    namespace ferry_detail {                         \
    FERRY_INSTRUCTION_(name, int, instruction)       \
    FERRY_INSTRUCTION_(name, unsigned, instruction)  \
    }

// clang-format off
FERRY_COMBINER_(plus, __reduce_add_sync, a + b)         FERRY_COMBINER_(bit_and, __reduce_and_sync, a & b)
FERRY_COMBINER_(less, __reduce_min_sync, b < a ? b : a)     FERRY_COMBINER_(bit_or, __reduce_or_sync, a | b)
FERRY_COMBINER_(greater, __reduce_max_sync, a < b ? b : a)  FERRY_COMBINER_(bit_xor, __reduce_xor_sync, a ^ b)
// clang-format on

#undef FERRY_INSTRUCTION_
#undef FERRY_COMBINER_

            namespace cooperative_groups {

    template <class Group, class T, class Operation = plus<T>>
    FERRY_DEVICE_ T inclusive_scan(const Group &group, T value, Operation combine = {}) {
        for (unsigned distance = 1; distance < group.size(); distance *= 2) {
            T earlier = group.shfl_up(value, distance);
            if (group.thread_rank() >= distance)
                value = combine(earlier, value);
        }
        return value;
    }

    // The first thread gets a value that is initialized by default.
    template <class Group, class T, class Operation = plus<T>>
    FERRY_DEVICE_ T exclusive_scan(const Group &group, T value, Operation combine = {}) {
        T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
        return group.thread_rank() > 0 ? earlier : T{};
    }

} // namespace cooperative_groups
#endif

#include "../../sycl/detail/restore_macros.h"

#endif
