// LLVM's <omp.h>, and the routines that programs for Intel's compiler expect to find in it.
#pragma GCC system_header

// CUDA's device pass has OpenMP's macro, but not the directives that the header would then use.
#pragma push_macro("_OPENMP")
#ifdef __CUDA_ARCH__
#undef _OPENMP
#endif
#include_next <omp.h>
#pragma pop_macro("_OPENMP")

#if defined(__FERRY__) && !defined(FERRY_OMP_H)
#define FERRY_OMP_H

#ifdef __cplusplus
extern "C" {
#endif

// omp_target_free() frees all three kinds.
void *omp_target_alloc_device(size_t bytes, int device);
void *omp_target_alloc_host(size_t bytes, int device);
void *omp_target_alloc_shared(size_t bytes, int device);

#ifdef __cplusplus
}
#endif

#endif
