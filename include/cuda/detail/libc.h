// What CUDA's device code has of the C library, apart from maths. These overload the host's.
#ifndef FERRY_CUDA_DETAIL_LIBC_H
#define FERRY_CUDA_DETAIL_LIBC_H

#include <stddef.h>

extern "C" {
__device__ int printf(const char *, ...);
__device__ int vprintf(const char *, const char *);
__device__ void *malloc(size_t) noexcept;
__device__ void free(void *) noexcept;
__device__ __attribute__((noreturn)) void __ferry_assert_fail(const char *, const char *, unsigned,
                                                              const char *) noexcept
    __asm__("__assert_fail");
}

// The type of the line differs from the host's. With NDEBUG, CCCL declares that one for both sides,
// which clang does not let an equal function overload.
static __device__ __forceinline__ __attribute__((noreturn)) void
__assert_fail(const char *__text, const char *__file, long __line,
              const char *__function) noexcept {
    __ferry_assert_fail(__text, __file, (unsigned)__line, __function);
}

static __device__ __forceinline__ void *memcpy(void *__to, const void *__from, size_t __bytes) {
    return __builtin_memcpy(__to, __from, __bytes);
}

static __device__ __forceinline__ void *memset(void *__to, int __value, size_t __bytes) {
    return __builtin_memset(__to, __value, __bytes);
}

#endif
