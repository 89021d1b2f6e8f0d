// What the headers of device functions share.
#ifndef FERRY_CUDA_DETAIL_BASE_H
#define FERRY_CUDA_DETAIL_BASE_H

#include "../host_defines.h"
#include "../vector_types.h"

// Without lines of their own, these functions take their caller's in messages.
#ifdef __clang__
#define FERRY_NO_LINES_ __attribute__((nodebug))
#else
#define FERRY_NO_LINES_
#endif
#define FERRY_LEAN_ inline __attribute__((always_inline)) FERRY_NO_LINES_
#define FERRY_DEVICE_ __device__ FERRY_LEAN_
#define FERRY_BOTH_ __host__ __device__ FERRY_LEAN_

// Programs define their own versions of functions that old GPUs or the host lack. Such a definition
// takes precedence over a template, where it would clash with a plain function.
#define FERRY_YIELDING_ template <class = void>

// A portable definition, which the compiler knows by its name and may replace. See library.h.
#define FERRY_OPERATION_ extern "C" inline FERRY_NO_LINES_

#ifdef __CUDACC__
#pragma clang force_cuda_host_device begin
#include "library.h"
#include <ferry/atomic.h>
#include <ferry/kernel.h>
#pragma clang force_cuda_host_device end
#else
#include "library.h"
#endif

// This is 90 on sm_90. On a device that cannot run PTX, code that tests it is dead.
FERRY_OPERATION_ __host__ __device__ unsigned ferry_op_ptx_capability_() {
    return 0;
}

namespace ferry_detail {

template <class T> struct identity {
    typedef T type;
};

template <class To, class From> FERRY_BOTH_ To bits_as(From value) {
    return __builtin_bit_cast(To, value);
}

} // namespace ferry_detail

#endif
