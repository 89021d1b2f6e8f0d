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

// Each device has a native context of its own. Unless they are listed, this is that of the first.
template <backend Backend>
FERRY_NATIVE_TAG_ backend_return_t<Backend, context> get_native(const context &object) {
    if constexpr (std::is_pointer_v<backend_return_t<Backend, context>>) {
        return detail::native_of<Backend, context>(object.first_(), nullptr, true);
    } else {
        backend_return_t<Backend, context> all;
        for (const device &next : object.get_devices())
            all.push_back(detail::native_of<Backend, context>(next, nullptr, true));
        return all;
    }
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

// These are for kernels, whose pointers are alike on every back end. They ignore the offset.
template <backend, class T, int D, access_mode Mode, target Target, access::placeholder P>
T *get_native(const accessor<T, D, Mode, Target, P> &object) {
    return const_cast<T *>(object.template get_multi_ptr<access::decorated::no>().get());
}
template <backend, class T, int D> T *get_native(const local_accessor<T, D> &object) {
    return object.template get_multi_ptr<access::decorated::no>().get();
}

namespace detail {

// The device that this gives is equal to a listed one, but may work in another context.
inline device device_in(_cl_context *native) {
    const char *refusal = "the program sees no device of OpenCL";
    for (const device &next : device::get_devices()) {
        if (next.get_backend() != backend::opencl)
            continue;
        if (const ferry_device *found = ferry_sycl_device_in(next.identity_(), native))
            return device(found);
        refusal = ferry_last_error();
    }
    raise(errc::invalid, refusal);
}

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
    if constexpr (Backend == backend::opencl)
        return context(detail::device_in(native), handler);
    else
        return context(detail::device_with<Backend, context>(
                           native, "on this back end, Ferry works only in its own native "
                                   "contexts, which get_native() gives"),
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
