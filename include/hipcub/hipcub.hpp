// hipCUB is CUB under another name, as it is when hipcc builds for NVIDIA. CUB comes from the
// user's copy of CCCL.
#ifndef FERRY_HIPCUB_HIPCUB_HPP
#define FERRY_HIPCUB_HIPCUB_HPP

#include <hip/hip_runtime.h>

#include <cub/cub.cuh>

#define HIPCUB_WARP_THREADS 32
#define HIPCUB_DEVICE_WARP_THREADS 32
#define HIPCUB_HOST_WARP_THREADS 32

namespace hipcub {
using namespace cub;

// CCCL 3 has only the standard library's names for these.
#if CUB_MAJOR_VERSION >= 3
using Sum = ::cuda::std::plus<>;
using Difference = ::cuda::std::minus<>;
using Equality = ::cuda::std::equal_to<>;
using Inequality = ::cuda::std::not_equal_to<>;
using Max = ::cuda::maximum<>;
using Min = ::cuda::minimum<>;
#endif
} // namespace hipcub

#endif
