// CUDA's specifiers. Outside a CUDA or HIP source, those for the device mean nothing.
#ifndef FERRY_CUDA_HOST_DEFINES_H
#define FERRY_CUDA_HOST_DEFINES_H

#ifdef __CUDACC__
#ifdef FERRY_HIDES_HOST_FUNCTIONS_ // so that the device pass checks only those that kernels use
#define __host__ __attribute__((host, internal_linkage))
#else
#define __host__ __attribute__((host))
#endif
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, section(".ferry.managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __grid_constant__ __attribute__((grid_constant))
#define __maxnreg__(registers)
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __grid_constant__
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// These are calling conventions on Windows.
#define CUDARTAPI
#define CUDART_CB

#endif
