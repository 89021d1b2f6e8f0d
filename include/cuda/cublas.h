// cuBLAS's legacy interface, which has no handles, takes letters and scalars by value, and returns
// its results. C needs the toolkit's header.
#ifndef FERRY_CUDA_CUBLAS_H
#define FERRY_CUDA_CUBLAS_H

#if defined(FERRY_TOOLKIT_LIBRARIES) || !defined(__cplusplus) || \
    (defined(CUBLAS_API_H_) && !defined(FERRY_CUBLAS_STATUSES_))
#include_next <cublas.h>
#else
extern "C++" {
#include "cublas_v2.h"

#include <type_traits>

typedef cublasStatus_t cublasStatus;

namespace ferry_legacy_blas {

// As with NVIDIA's library, a call that succeeds clears it.
inline cublasStatus_t &latest_error() {
    static thread_local cublasStatus_t error;
    return error;
}

// Each thread has a handle for each device.
inline cublasHandle_t &current_handle() {
    static thread_local cublasHandle_t handles[64];
    int ordinal = 0;
    (void)cudaGetDevice(&ordinal);
    return handles[ordinal];
}

inline cublasHandle_t handle() {
    cublasHandle_t &current = current_handle();
    if (!current)
        latest_error() = cublasCreate(&current);
    return current;
}

// clang-format off
inline const char *letters_of(cublasOperation_t) { return "ntc"; }
inline const char *letters_of(cublasFillMode_t) { return "lu"; }
inline const char *letters_of(cublasDiagType_t) { return "nu"; }
inline const char *letters_of(cublasSideMode_t) { return "lr"; }
// clang-format on

template <class Wanted, class Given, class = void> struct argument {
    Given given;
    Wanted get() const {
        return static_cast<Wanted>(given);
    }
};

// Any other letter gives the value after the last, which the routine refuses.
template <class Wanted>
struct argument<Wanted, char, typename std::enable_if<std::is_enum<Wanted>::value>::type> {
    char given;
    Wanted get() const {
        const char letter[] = {static_cast<char>(given | ' '), 0};
        return static_cast<Wanted>(__builtin_strcspn(letters_of(Wanted()), letter));
    }
};

template <class Scalar, class Given>
struct argument<const Scalar *, Given,
                typename std::enable_if<!std::is_pointer<Given>::value>::type> {
    Scalar value;
    argument(Given given) : value(static_cast<Scalar>(given)) {}
    const Scalar *get() const {
        return &value;
    }
};

template <class First, class... Rest> struct last_of : last_of<Rest...> {};
template <class Last> struct last_of<Last> : std::remove_pointer<Last> {};

template <class... Wanted, class... Given>
typename std::enable_if<sizeof...(Wanted) == sizeof...(Given)>::type
call(cublasStatus_t (*routine)(cublasHandle_t, Wanted...), Given... given) {
    latest_error() = routine(handle(), argument<Wanted, Given>{given}.get()...);
}

template <class... Wanted, class... Given>
typename std::enable_if<sizeof...(Wanted) == sizeof...(Given) + 1, last_of<Wanted...>>::type::type
call(cublasStatus_t (*routine)(cublasHandle_t, Wanted...), Given... given) {
    typename last_of<Wanted...>::type result{};
    call(routine, given..., &result);
    return result;
}

} // namespace ferry_legacy_blas

// These overload the routines that start with a handle.
#define FERRY_LEGACY_
#define FERRY_ROUTINE_(name, ...)                                                    \
    template <class First, class... Rest,                                            \
              class = typename std::enable_if<std::is_integral<First>::value>::type> \
    auto cublas##name(First first, Rest... rest)                                     \
        -> decltype(ferry_legacy_blas::call(cublas##name##_v2, first, rest...)) {    \
        return ferry_legacy_blas::call(cublas##name##_v2, first, rest...);           \
    }
#include "detail/libraries/blas.def"
#undef FERRY_ROUTINE_
#undef FERRY_LEGACY_

inline cublasStatus_t cublasInit() {
    return ferry_legacy_blas::handle() ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}

inline cublasStatus_t cublasShutdown() {
    cublasHandle_t gone = ferry_legacy_blas::current_handle();
    ferry_legacy_blas::current_handle() = nullptr;
    return cublasDestroy(gone);
}

inline cublasStatus_t cublasGetError() {
    cublasStatus_t error = ferry_legacy_blas::latest_error();
    ferry_legacy_blas::latest_error() = CUBLAS_STATUS_SUCCESS;
    return error;
}

inline cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
    return cublasSetStream(ferry_legacy_blas::handle(), stream);
}

inline cublasStatus_t cublasAlloc(int count, int bytes, void **memory) {
    if (count <= 0 || bytes <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    return cudaMalloc(memory, static_cast<size_t>(count) * static_cast<size_t>(bytes))
               ? CUBLAS_STATUS_ALLOC_FAILED
               : CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasFree(void *memory) {
    return cudaFree(memory) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}
}
#endif

#endif
