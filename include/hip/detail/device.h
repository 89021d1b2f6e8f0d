// The device functions and variables that HIP has and CUDA lacks.
#ifndef FERRY_HIP_DETAIL_DEVICE_H
#define FERRY_HIP_DETAIL_DEVICE_H

#include "../../sycl/detail/hide_macros.h"

#include "../../cuda/device_functions.h"

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

// clang-format off
FERRY_WARP_ unsigned __lane_id() { return ferry_op_lane_(); }
FERRY_WARP_ FERRY_MASK_ __lanemask_eq() { return 1U << __lane_id(); }
FERRY_WARP_ FERRY_MASK_ __lanemask_lt() { return (1U << __lane_id()) - 1; }
FERRY_WARP_ FERRY_MASK_ __lanemask_gt() { return ~1U << __lane_id(); }
FERRY_WARP_ long long wall_clock64() { return (long long)ferry_clock(); }
template <class T> FERRY_DEVICE_ FERRY_MASK_ __match_any(T value) { return __match_any_sync(__activemask(), value); }
template <class T> FERRY_DEVICE_ FERRY_MASK_ __match_all(T value, int *are_equal) { return __match_all_sync(__activemask(), value, are_equal); }

FERRY_WARP_ unsigned __bitextract_u32(unsigned bits, unsigned first, unsigned count) { return bits >> first % 32 & ((1U << count % 32) - 1); }
FERRY_WARP_ unsigned __bitinsert_u32(unsigned into, unsigned bits, unsigned first, unsigned count) {
    unsigned field = ((1U << count % 32) - 1) << first % 32;
    return (into & ~field) | (bits << first % 32 & field);
}

template <class T> FERRY_DEVICE_ T unsafeAtomicAdd(T *address, typename ferry_detail::identity<T>::type value) { return atomicAdd(address, value); }
template <class T> FERRY_DEVICE_ T safeAtomicAdd(T *address, typename ferry_detail::identity<T>::type value) { return atomicAdd(address, value); }
FERRY_WARP_ void atomicAddNoRet(float *address, float value) { atomicAdd(address, value); }

#define FERRY_REAL_ATOMICS_(type, ...)                       \
    FERRY_ATOMIC_(Sub, type, ferry_atomic_sub, __VA_ARGS__)  \
    FERRY_ATOMIC_(Min, type, ferry_atomic_min, __VA_ARGS__)  \
    FERRY_ATOMIC_(Max, type, ferry_atomic_max, __VA_ARGS__)  \
    FERRY_COMPARE_AND_SWAP_(type, __VA_ARGS__)
#define FERRY_IN_SCOPE_(...)                                                \
    FERRY_REAL_ATOMICS_(float, __VA_ARGS__)                                 \
    FERRY_REAL_ATOMICS_(double, __VA_ARGS__)                                \
    FERRY_REAL_ATOMICS_(unsigned long, __VA_ARGS__)                         \
    FERRY_ATOMIC_(Add, unsigned long, ferry_atomic_add, __VA_ARGS__)        \
    FERRY_ATOMIC_(And, unsigned long, ferry_atomic_and, __VA_ARGS__)        \
    FERRY_ATOMIC_(Or, unsigned long, ferry_atomic_or, __VA_ARGS__)          \
    FERRY_ATOMIC_(Xor, unsigned long, ferry_atomic_xor, __VA_ARGS__)        \
    FERRY_ATOMIC_(Exch, unsigned long, ferry_atomic_exchange, __VA_ARGS__)  \
    FERRY_ATOMIC_(Exch, double, ferry_atomic_exchange, __VA_ARGS__)
FERRY_IN_SCOPE_(, FERRY_SCOPE_DEVICE)
FERRY_IN_SCOPE_(_system, FERRY_SCOPE_SYSTEM)
#undef FERRY_REAL_ATOMICS_
#undef FERRY_IN_SCOPE_
// clang-format on

#include "../../sycl/detail/restore_macros.h"

#endif
