// What this declares in the CUDA toolkit is part of <cuda_runtime.h>.
#include "cuda_runtime.h"
