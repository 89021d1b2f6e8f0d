// CUDA's runtime API and, in a CUDA or HIP source, all that device code has without an #include.
// The compiler includes this at the start of every such source.
#ifndef FERRY_CUDA_RUNTIME_H
#define FERRY_CUDA_RUNTIME_H

#include "../sycl/detail/hide_macros.h"

// Programs and libraries test this name to see whether the header has been included.
#define __CUDA_RUNTIME_H__

#include "host_defines.h"
#include "vector_functions.h"
#include "vector_types.h"

#include "cuda_runtime_api.h"

#ifdef __CUDACC__
// A device's overload must be declared before the C++ library takes the name into namespace std.
#include "detail/libc.h"
#include "device_launch_parameters.h"

#include "device_functions.h"

// The compiler puts a __shared__ variable into this if its type has a constructor.
template <class _Type> union __ferry_unconstructed {
    _Type value;
    __device__ __ferry_unconstructed() {}
    __device__ ~__ferry_unconstructed() {}
};

// Programs rely on nvcc to include these.
#include <assert.h>
#include <limits.h>
#include <new>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <utility>
#endif

#include "../sycl/detail/restore_macros.h"

#endif
