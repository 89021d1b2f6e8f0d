// Programs for oneMKL's SYCL interface often include this too. Without Intel's header, it has only
// the type of an index, and aligned memory.
#if __has_include_next(<mkl.h>)
#include_next <mkl.h>
#elif !defined(FERRY_MKL_H)
#define FERRY_MKL_H

#include <stdlib.h>

#if defined(MKL_ILP64) && !defined(MKL_INT)
#define MKL_INT long long
#elif !defined(MKL_INT)
#define MKL_INT int
#endif

// An alignment that is no power of two stands for the default.
static __inline__ void *mkl_malloc(size_t bytes, int alignment) {
    size_t unit = alignment > 64 && !(alignment & (alignment - 1)) ? (size_t)alignment : 64;
    return bytes > -unit ? NULL : aligned_alloc(unit, (bytes + unit - 1) & -unit);
}

static __inline__ void mkl_free(void *memory) {
    free(memory);
}

#endif
