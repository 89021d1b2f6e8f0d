// The device side of the toolkit's cuRAND expects these from <cuda_runtime.h>.
#include <curand.h>

#define __NV_SILENCE_DEPRECATION_BEGIN
#define __NV_SILENCE_DEPRECATION_END

#include_next <curand_kernel.h>
