// rocWMMA's names for CUDA's matrix operations. As in all HIP code, a wave has 32 lanes.
#ifndef FERRY_ROCWMMA_HPP
#define FERRY_ROCWMMA_HPP

#include "../cuda/mma.h"
#include "../hip/hip_bf16.h"
#include "../hip/hip_runtime.h"

namespace rocwmma {

typedef __half float16_t, hfloat16_t;
typedef hip_bfloat16 bfloat16_t;
typedef float float32_t;
typedef double float64_t;
using ::int32_t;
using ::int8_t;
using ::uint32_t;
using ::uint8_t;

struct Constants {
    static constexpr uint32_t AMDGCN_WAVE_SIZE = 32;
};

template <class Count, class Unit>
__host__ __device__ constexpr Count ceilDiv(Count count, Unit unit) {
    return (count + unit - 1) / unit;
}

#ifdef __CUDACC__
using namespace nvcuda::wmma;

FERRY_DEVICE_ void synchronize_workgroup() {
    __syncthreads();
}
#endif

} // namespace rocwmma

#endif
