// The types of the drivers' own objects, as in DPC++. They agree with the vendors' headers.
#ifndef FERRY_SYCL_NATIVE_TYPES_HPP
#define FERRY_SYCL_NATIVE_TYPES_HPP

#include <sycl/context.hpp>

struct CUctx_st;
struct CUevent_st;
struct CUstream_st;
struct ihipEvent_t;
struct ihipStream_t;
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_mem;
struct _ze_context_handle_t;
struct _ze_device_handle_t;

namespace sycl {

class event;
template <class T, int D, class Allocator> class buffer;

namespace detail {

// Stands for every kind of buffer.
struct any_buffer;

template <backend Backend, class Object> struct native_type {};
template <backend Backend, class T, int D, class Allocator>
struct native_type<Backend, buffer<T, D, Allocator>> : native_type<Backend, any_buffer> {};

#define FERRY_NATIVE_(kind, object, ...)                    \
    template <> struct native_type<backend::kind, object> { \
        using type = __VA_ARGS__;                           \
    };
FERRY_NATIVE_(ext_oneapi_cuda, device, int)
FERRY_NATIVE_(ext_oneapi_cuda, context, CUctx_st *)
FERRY_NATIVE_(ext_oneapi_cuda, queue, CUstream_st *)
FERRY_NATIVE_(ext_oneapi_cuda, event, CUevent_st *)
FERRY_NATIVE_(ext_oneapi_cuda, any_buffer, unsigned long long)
FERRY_NATIVE_(ext_oneapi_hip, device, int)
FERRY_NATIVE_(ext_oneapi_hip, queue, ihipStream_t *)
FERRY_NATIVE_(ext_oneapi_hip, event, ihipEvent_t *)
FERRY_NATIVE_(ext_oneapi_hip, any_buffer, void *)
FERRY_NATIVE_(opencl, device, _cl_device_id *)
FERRY_NATIVE_(opencl, context, _cl_context *)
FERRY_NATIVE_(opencl, queue, _cl_command_queue *)
FERRY_NATIVE_(opencl, event, std::vector<_cl_event *>)
FERRY_NATIVE_(opencl, any_buffer, std::vector<_cl_mem *>)
FERRY_NATIVE_(ext_oneapi_level_zero, device, _ze_device_handle_t *)
FERRY_NATIVE_(ext_oneapi_level_zero, context, _ze_context_handle_t *)
FERRY_NATIVE_(ext_oneapi_level_zero, any_buffer, void *)
#undef FERRY_NATIVE_

template <backend Backend, class Object> struct returned_type : native_type<Backend, Object> {};

// With this macro of DPC++'s, CUDA has the types of Khronos's draft for that back end. The tag
// keeps the functions that return them apart from those of files without the macro.
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA_EXPERIMENTAL
#define FERRY_NATIVE_TAG_ [[__gnu__::__abi_tag__("khronos")]]
template <> struct returned_type<backend::ext_oneapi_cuda, context> {
    using type = std::vector<CUctx_st *>;
};
template <class T, int D, class Allocator>
struct returned_type<backend::ext_oneapi_cuda, buffer<T, D, Allocator>> {
    using type = T *;
};
#else
#define FERRY_NATIVE_TAG_
#endif

// OpenCL wants a cl_mem, but Ferry's buffers lie in unified shared memory.
constexpr bool has_native_buffers(backend kind) {
    return kind == backend::ext_oneapi_cuda || kind == backend::ext_oneapi_hip ||
           kind == backend::ext_oneapi_level_zero;
}
constexpr bool has_native_queues(backend kind) {
    return kind == backend::ext_oneapi_cuda || kind == backend::ext_oneapi_hip ||
           kind == backend::opencl;
}

inline void require_backend(backend wanted, backend actual) {
    require(wanted == actual, errc::backend_mismatch, "the object is of another back end");
}

template <class Native> Native from_handle(void *handle) {
    if constexpr (std::is_integral_v<Native>)
        return static_cast<Native>(reinterpret_cast<std::uintptr_t>(handle));
    else if constexpr (std::is_pointer_v<Native>)
        return static_cast<Native>(handle);
    else
        return {static_cast<typename Native::value_type>(handle)};
}

// `stream` is needed only for the handle of a queue.
template <backend Backend, class Object>
auto native_of(const device &owner, ferry_sycl_queue *stream, bool is_retained) {
    constexpr ferry_native which = std::is_same_v<Object, device>    ? FERRY_NATIVE_DEVICE
                                   : std::is_same_v<Object, context> ? FERRY_NATIVE_CONTEXT
                                                                     : FERRY_NATIVE_STREAM;
    require_backend(Backend, owner.get_backend());
    void *handle = nullptr;
    check(ferry_sycl_native(owner.identity_(), stream, which, is_retained, &handle));
    return from_handle<typename native_type<Backend, Object>::type>(handle);
}

} // namespace detail

template <backend Backend> class backend_traits {
  public:
    template <class Object> using input_type = typename detail::native_type<Backend, Object>::type;
    template <class Object>
    using return_type = typename detail::returned_type<Backend, Object>::type;
};

template <backend Backend, class Object>
using backend_input_t = typename backend_traits<Backend>::template input_type<Object>;
template <backend Backend, class Object>
using backend_return_t = typename backend_traits<Backend>::template return_type<Object>;

} // namespace sycl

#endif
