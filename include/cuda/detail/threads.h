// Barriers, the functions of warps, and those by which a thread tells the time or ends.
#ifndef FERRY_CUDA_DETAIL_THREADS_H
#define FERRY_CUDA_DETAIL_THREADS_H

#include "base.h"

#include <time.h>

// Clang has a built-in function of this name, which only NVIDIA's GPUs could run.
#define __syncthreads ferry_syncthreads_

static FERRY_DEVICE_ void __syncthreads() {
    ferry_meet_as_warps_();
    ferry_barrier();
}

// No thread can be chosen to clear the count, since any may have returned.
FERRY_OPERATION_ __device__ int ferry_op_barrier_count_(int predicate) {
    __shared__ int count;
    __syncthreads();
    ferry_atomic_store(&count, 0, FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP);
    __syncthreads();
    if (predicate)
        ferry_atomic_add(&count, 1, FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP);
    __syncthreads();
    return count;
}

// clang-format off
static FERRY_DEVICE_ int __syncthreads_count(int predicate) { return ferry_op_barrier_count_(predicate); }
static FERRY_DEVICE_ int __syncthreads_or(int predicate) { return ferry_op_barrier_count_(predicate) != 0; }
static FERRY_DEVICE_ int __syncthreads_and(int predicate) { return !ferry_op_barrier_count_(!predicate); }

// A cycle takes a nanosecond unless the device can count its own, and a sleep may take no time.
FERRY_OPERATION_ __device__ uint64_t ferry_op_cycles_() { return ferry_clock(); }
FERRY_OPERATION_ __device__ void ferry_op_sleep_(unsigned) {}

static FERRY_DEVICE_ long long clock64() { return (long long)ferry_op_cycles_(); }
static FERRY_DEVICE_ clock_t clock() { return (clock_t)ferry_op_cycles_(); }
static FERRY_DEVICE_ void __nanosleep(unsigned nanoseconds) { ferry_op_sleep_(nanoseconds); }
[[noreturn]] static FERRY_DEVICE_ void __trap() { __builtin_trap(); }
static FERRY_DEVICE_ void __brkpt() { __builtin_trap(); }

// A kernel never starts before the one that it depends on has ended.
static FERRY_DEVICE_ void cudaGridDependencySynchronize() {}
static FERRY_DEVICE_ void cudaTriggerProgrammaticLaunchCompletion() {}

// HIP's masks have 64 bits, of which a warp uses the low half.
#ifdef __HIPCC__
#define FERRY_MASK_ unsigned long long
#else
#define FERRY_MASK_ unsigned
#endif
#define FERRY_WARP_ FERRY_YIELDING_ FERRY_DEVICE_

FERRY_WARP_ FERRY_MASK_ __activemask() { return ferry_warp_active_(); }
FERRY_WARP_ void __syncwarp(FERRY_MASK_ mask = ~0U) { ferry_warp_sync_(mask); }
FERRY_WARP_ FERRY_MASK_ __ballot_sync(FERRY_MASK_ mask, int holds) { return ferry_warp_ballot_(mask, holds); }
FERRY_WARP_ int __all_sync(FERRY_MASK_ mask, int holds) { return ferry_warp_vote_(mask, holds, FERRY_VOTE_ALL_); }
FERRY_WARP_ int __any_sync(FERRY_MASK_ mask, int holds) { return ferry_warp_vote_(mask, holds, FERRY_VOTE_ANY_); }
FERRY_WARP_ int __uni_sync(FERRY_MASK_ mask, int holds) { return ferry_warp_vote_(mask, holds, FERRY_VOTE_SAME_); }

// The forms without a mask involve the lanes that are active.
FERRY_WARP_ FERRY_MASK_ __ballot(int holds) { return __ballot_sync(__activemask(), holds); }
FERRY_WARP_ int __all(int holds) { return __all_sync(__activemask(), holds); }
FERRY_WARP_ int __any(int holds) { return __any_sync(__activemask(), holds); }

#define FERRY_REDUCTION_(name, type, operation)                                  \
    FERRY_WARP_ type __reduce_##name##_sync(FERRY_MASK_ mask, type value) {   \
        return (type)ferry_warp_reduce_(mask, value, operation, (type)-1 < 0); \
    }
// The numbers are those of ferry_operation.
FERRY_REDUCTION_(add, int, 0)       FERRY_REDUCTION_(min, int, 2)       FERRY_REDUCTION_(max, int, 3)
FERRY_REDUCTION_(add, unsigned, 0)  FERRY_REDUCTION_(min, unsigned, 2)  FERRY_REDUCTION_(max, unsigned, 3)
FERRY_REDUCTION_(and, unsigned, 4)  FERRY_REDUCTION_(or, unsigned, 5)   FERRY_REDUCTION_(xor, unsigned, 6)
#undef FERRY_REDUCTION_
    // clang-format on

    namespace ferry_detail {

    // Moves a value of any size, a word at a time.
    template <class T>
    FERRY_DEVICE_ T shuffle(unsigned mask, T value, int how, unsigned operand, int width) {
        unsigned words[(sizeof value + 3) / 4] = {};
        unsigned bounds = (32 - width) << 8 | (how == FERRY_FROM_BELOW_ ? 0 : 31);
        __builtin_memcpy(words, (const void *)&value, sizeof value);
#pragma unroll
        for (unsigned i = 0; i < sizeof words / sizeof *words; i++)
            words[i] = ferry_warp_shuffle_(mask, words[i], how, operand, bounds);
        __builtin_memcpy((void *)&value, words, sizeof value);
        return value;
    }

    template <class T> FERRY_DEVICE_ unsigned match(unsigned mask, T value) {
        unsigned long long bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        return sizeof value > 4 ? ferry_warp_match_64_(mask, bits)
                                : ferry_warp_match_32_(mask, (unsigned)bits);
    }

} // namespace ferry_detail

// The headers of the 16-bit reals use this too.
#define FERRY_SHUFFLE_FORMS_(type, name, how, operand_type)                             \
    FERRY_WARP_ type name##_sync(FERRY_MASK_ mask, type value, operand_type operand,    \
                                 int width = 32) {                                      \
        return ferry_detail::shuffle(mask, value, how, operand, width);                 \
    }                                                                                   \
    FERRY_WARP_ type name(type value, operand_type operand, int width = 32) {           \
        return ferry_detail::shuffle(ferry_warp_active_(), value, how, operand, width); \
    }
#define FERRY_SHUFFLES_(type)                                            \
    FERRY_SHUFFLE_FORMS_(type, __shfl, FERRY_FROM_LANE_, int)            \
    FERRY_SHUFFLE_FORMS_(type, __shfl_up, FERRY_FROM_BELOW_, unsigned)   \
    FERRY_SHUFFLE_FORMS_(type, __shfl_down, FERRY_FROM_ABOVE_, unsigned) \
    FERRY_SHUFFLE_FORMS_(type, __shfl_xor, FERRY_FROM_FLIPPED_, int)
#define FERRY_EXCHANGES_(type)                                                               \
    FERRY_SHUFFLES_(type)                                                                    \
    FERRY_WARP_ FERRY_MASK_ __match_any_sync(FERRY_MASK_ mask, type value) {                 \
        return ferry_detail::match(mask, value);                                             \
    }                                                                                        \
    FERRY_WARP_ FERRY_MASK_ __match_all_sync(FERRY_MASK_ mask, type value, int *are_equal) { \
        unsigned present = ferry_warp_ballot_(mask, 1);                                      \
        *are_equal = ferry_detail::match(mask, value) == present;                            \
        return *are_equal ? present : 0;                                                     \
    }

// clang-format off
FERRY_EXCHANGES_(int)       FERRY_EXCHANGES_(unsigned)            FERRY_EXCHANGES_(float)
FERRY_EXCHANGES_(long)      FERRY_EXCHANGES_(unsigned long)       FERRY_EXCHANGES_(double)
FERRY_EXCHANGES_(long long) FERRY_EXCHANGES_(unsigned long long)
// clang-format on
#undef FERRY_EXCHANGES_

#endif
