// HIP has CUDA's half-precision reals under the same names.
#include "../cuda/cuda_fp16.h"
