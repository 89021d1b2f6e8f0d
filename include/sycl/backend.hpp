// Interoperability: the driver's objects behind SYCL's, and SYCL's objects around the driver's.
#ifndef FERRY_SYCL_BACKEND_HPP
#define FERRY_SYCL_BACKEND_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/queue.hpp>

#define SYCL_EXT_ONEAPI_BACKEND_CUDA 1
#define SYCL_EXT_ONEAPI_BACKEND_HIP 1

namespace sycl {

template <backend Backend> backend_return_t<Backend, device> get_native(const device &object) {
    return detail::native_of<Backend, device>(object, nullptr, true);
}

// Each device has a native context of its own. This is that of the first.
template <backend Backend> backend_return_t<Backend, context> get_native(const context &object) {
    return detail::native_of<Backend, context>(object.first_(), nullptr, true);
}

template <backend Backend> backend_return_t<Backend, queue> get_native(const queue &object) {
    return detail::native_of<Backend, queue>(object.get_device(), object.identity_()->native, true);
}

template <backend Backend> backend_return_t<Backend, event> get_native(const event &object) {
    detail::require_backend(Backend, object.get_backend());
    if (Backend == backend::opencl && !object.native_())
        return {};
    detail::require(object.native_(), errc::invalid, "the event is of no command");
    void *handle = nullptr;
    detail::check(ferry_sycl_native_event(object.native_(), &handle));
    return detail::from_handle<backend_return_t<Backend, event>>(handle);
}

namespace detail {

template <backend Backend, class Object>
device device_with(const backend_input_t<Backend, Object> &native, const char *otherwise) {
    for (const device &next : device::get_devices())
        if (next.get_backend() == Backend &&
            native_of<Backend, Object>(next, nullptr, false) == native)
            return next;
    raise(errc::invalid, otherwise);
}

} // namespace detail

template <backend Backend> device make_device(const backend_input_t<Backend, device> &native) {
    return detail::device_with<Backend, device>(
        native, "the native device is none that the program can see");
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context> &native,
                     const async_handler &handler = {}) {
    for (const device &next : device::get_devices())
        if (Backend == backend::opencl && next.get_backend() == Backend)
            detail::check(ferry_sycl_offer_context(next.identity_(), native));
    return context(detail::device_with<Backend, context>(
                       native, "Ferry works only in its own native contexts, which get_native() "
                               "gives, and in an OpenCL context that it gets before it first uses "
                               "the device"),
                   handler);
}

// Only the driver knows which of the context's devices the stream is of.
template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue> &native, const context &owner,
                 const async_handler &handler = {}) {
    detail::require_backend(Backend, owner.get_backend());
    std::string refusal;
    for (const device &next : owner.get_devices()) {
        queue made(owner, next, handler, property::queue::in_order());
        if (ferry_sycl_queue_adopt(made.identity_()->native, native) == FERRY_OK)
            return made;
        refusal = ferry_last_error();
    }
    detail::raise(errc::invalid, refusal.c_str());
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event> &native, const context &owner) {
    detail::require_backend(Backend, owner.get_backend());
    queue waiting(owner, owner.first_());
    if constexpr (Backend == backend::opencl)
        for (void *next : native)
            detail::check(ferry_sycl_queue_await(waiting.identity_()->native, next));
    else
        detail::check(ferry_sycl_queue_await(waiting.identity_()->native, native));
    return waiting.ext_oneapi_submit_barrier();
}

template <backend Backend, detail::when<Backend == backend::opencl> = 0>
event make_event(_cl_event *native, const context &owner) {
    return make_event<Backend>(std::vector{native}, owner);
}

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
