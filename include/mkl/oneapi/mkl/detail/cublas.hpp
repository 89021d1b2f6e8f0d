// Serves the calls that oneMath lacks with libferry's cuBLAS, which leads to the BLAS of any
// device. CUDA's headers stay out, since their names would clash with those of SYCL programs.
#ifndef FERRY_MKL_DETAIL_CUBLAS_HPP
#define FERRY_MKL_DETAIL_CUBLAS_HPP

#include "../types.hpp"

#include <complex>
#include <map>
#include <memory>
#include <string>

namespace oneapi::mkl::detail {

// clang-format off
extern "C" {
int ferry_blas_create_(void **handle, const ferry_device *target);
int ferry_cublasDestroy(void *handle);
int ferry_cublasSetStream(void *handle, void *stream);
int ferry_cublasSetPointerMode(void *handle, int is_on_device);
int ferry_cublasDotEx(void *, int, const void *, int, int, const void *, int, int, void *, int, int);
int ferry_cublasGemmEx(void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int,
                       const void *, void *, int, int, int, int);
int ferry_cublasGemmBatchedEx(void *, int, int, int, int, int, const void *, const void *, int, int, const void *, int, int,
                              const void *, const void *, int, int, int, int, int);
int ferry_cublasGemmStridedBatchedEx(void *, int, int, int, int, int, const void *, const void *, int, int, long long,
                                     const void *, int, int, long long, const void *, void *, int, int, long long, int, int, int);
using matrix_sum = int(void *, int, int, int, int, const void *, const void *, int, const void *, const void *, int, void *, int);
matrix_sum ferry_cublasSgeam, ferry_cublasDgeam, ferry_cublasCgeam, ferry_cublasZgeam;
using least_squares = int(void *, int, int, int, int, const void *, int, const void *, int, int *, int *, int);
least_squares ferry_cublasSgelsBatched, ferry_cublasDgelsBatched, ferry_cublasCgelsBatched, ferry_cublasZgelsBatched;
}

// These have the numbers of cudaDataType and cublasComputeType_t.
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32I = 72, COMPUTE_32F_FAST_16BF = 75, COMPUTE_32F_FAST_TF32 = 77 };
template <int Type, class Scalar, int Compute = COMPUTE_32F> struct element_of {
    using scalar = Scalar;
    static constexpr int type = Type, compute = Compute;
};
template <class Element> struct element;
template <> struct element<sycl::half> : element_of<2, float> {};
template <> struct element<bfloat16> : element_of<14, float> {};
template <> struct element<std::int8_t> : element_of<3, float> {};
template <> struct element<std::int32_t> : element_of<10, float, COMPUTE_32I> {};
#define FERRY_ELEMENT_(letter, Element, type, compute)                        \
    template <> struct element<Element> : element_of<type, Element, compute> { \
        static constexpr matrix_sum *geam = ferry_cublas##letter##geam;        \
        static constexpr least_squares *gels = ferry_cublas##letter##gelsBatched; \
    };
FERRY_ELEMENT_(S, float, 0, COMPUTE_32F)
FERRY_ELEMENT_(D, double, 1, COMPUTE_64F)
FERRY_ELEMENT_(C, std::complex<float>, 4, COMPUTE_32F)
FERRY_ELEMENT_(Z, std::complex<double>, 5, COMPUTE_64F)
#undef FERRY_ELEMENT_
// clang-format on

template <class Element> using scalar_of = typename element<Element>::scalar;
using events = std::vector<sycl::event>;

inline int to_cublas(std::int64_t number) {
    if (number != static_cast<int>(number))
        throw unimplemented("blas", "cuBLAS", "for a size of " + std::to_string(number));
    return static_cast<int>(number);
}

inline int to_cublas(transpose operation) {
    return operation == transpose::conjtrans ? 2 : operation == transpose::trans;
}

inline void require_success(const char *name, int status) {
    enum { INVALID_VALUE = 7, ARCH_MISMATCH = 8, NOT_SUPPORTED = 15 };
    if (status == INVALID_VALUE)
        throw invalid_argument("blas", name);
    if (status == ARCH_MISMATCH)
        throw unimplemented("blas", name, "for a device that FERRY_DEVICE does not choose");
    if (status == NOT_SUPPORTED)
        throw unimplemented("blas", name, "for these types, sizes or alignments");
    if (status)
        throw exception("blas", name, "cuBLAS has failed with " + std::to_string(status));
}

// Each thread has a handle for each device.
inline void *handle_for(const char *name, const sycl::device &target) {
    struct destroy {
        void operator()(void *handle) const {
            ferry_cublasDestroy(handle);
        }
    };
    static thread_local std::map<const ferry_device *, std::unique_ptr<void, destroy>> handles;
    auto &handle = handles[target.identity_()];
    if (void *made; !handle) {
        require_success(name, ferry_blas_create_(&made, target.identity_()));
        handle.reset(made);
    }
    return handle.get();
}

inline void *stream_of(const sycl::interop_handle &native) {
    if (native.get_backend() == sycl::backend::ext_oneapi_cuda)
        return native.get_native_queue<sycl::backend::ext_oneapi_cuda>();
    if (native.get_backend() == sycl::backend::ext_oneapi_hip)
        return native.get_native_queue<sycl::backend::ext_oneapi_hip>();
    return nullptr;
}

// `call` takes a handle, and returns a status. A device without a BLAS is an error at once.
template <class Call>
sycl::event submit(const char *name, sycl::queue &queue, const events &after, Call call,
                   bool has_device_scalars = false) {
    const sycl::device target = queue.get_device();
    handle_for(name, target);
    return queue.submit([&](sycl::handler &group) {
        group.depends_on(after);
        group.ext_codeplay_enqueue_native_command([=](const sycl::interop_handle &native) {
            void *handle = handle_for(name, target);
            require_success(name, ferry_cublasSetStream(handle, stream_of(native)));
            require_success(name, ferry_cublasSetPointerMode(handle, has_device_scalars));
            require_success(name, call(handle));
        });
    });
}

// `own` takes the queue. It does not compile if oneMath lacks those types, and throws if its back
// end does, or if it has none for the device.
template <class Own, class Other> sycl::event either(sycl::queue &queue, Own own, Other other) {
    if constexpr (std::is_invocable_v<Own, sycl::queue &>)
        try {
            return own(queue);
        } catch (const unimplemented &) {
            return other();
        } catch (const math::unsupported_device &) {
            return other();
        }
    else
        return other();
}

} // namespace oneapi::mkl::detail

#endif
