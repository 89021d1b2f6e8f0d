// HIP's names for CUDA's bfloat16 reals.
#ifndef FERRY_HIP_BF16_H
#define FERRY_HIP_BF16_H

#include "../cuda/cuda_bf16.h"

typedef __nv_bfloat16 __hip_bfloat16, hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
typedef __nv_bfloat16_raw __hip_bfloat16_raw;
typedef __nv_bfloat162_raw __hip_bfloat162_raw;

#endif
