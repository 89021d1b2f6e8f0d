// hipCUB is CUB under another name, as on NVIDIA's platform. CUB comes from the user's CCCL.
#ifndef FERRY_HIPCUB_HPP
#define FERRY_HIPCUB_HPP

#include <cub/cub.cuh>
#include <hip/hip_runtime.h>

namespace hipcub = cub;

#endif
