// What gives a host task or a native command the driver's own objects.
#ifndef FERRY_SYCL_INTEROP_HANDLE_HPP
#define FERRY_SYCL_INTEROP_HANDLE_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/detail/native_types.hpp>

namespace sycl {
namespace detail {

// An object of the driver's that stands for a buffer during one call of a host task.
struct native_view : counted {
    virtual void write_back() = 0;

    ferry_sycl_access used = {};
    shared<native_view> earlier;
};

struct host_task_scope final : counted {
    shared<native_view> latest;
};

// A null device stands for the host.
inline void *start_of(const ferry_sycl_access &used, const ferry_device *place) {
    void *whole = checked(ferry_sycl_buffer_memory(used.buffer, place), errc::memory_allocation);
    return static_cast<char *>(whole) + used.offset;
}

// <sycl/backend/opencl.hpp> has the overload that works. The last parameter makes a call depend on
// its template, so that it finds that one too.
template <class Native>
_cl_mem *opencl_view(host_task_scope &, const device &, const ferry_sycl_access &, const Native &) {
    raise(errc::feature_not_supported, "a buffer's cl_mem needs <sycl/backend/opencl.hpp>");
}

} // namespace detail

// Earlier releases have a class of this name with another layout. The tag keeps the two apart.
class [[__gnu__::__abi_tag__("native")]] interop_handle {
  public:
    interop_handle() = delete;

    backend get_backend() const noexcept {
        return backend_;
    }

    template <backend Backend> backend_return_t<Backend, device> get_native_device() const {
        return detail::native_of<Backend, device>(device_, queue_, false);
    }
    template <backend Backend>
    FERRY_NATIVE_TAG_ backend_return_t<Backend, context> get_native_context() const {
        return {detail::native_of<Backend, context>(device_, queue_, false)};
    }
    template <backend Backend> backend_return_t<Backend, queue> get_native_queue() const {
        return detail::native_of<Backend, queue>(device_, queue_, false);
    }

    // The start of the accessor's buffer or sub-buffer, whatever the accessor's offset.
    template <backend Backend, class T, int D, access_mode Mode, access::placeholder P>
    FERRY_NATIVE_TAG_ auto get_native_mem(const accessor<T, D, Mode, target::device, P> &of) const {
        detail::require_backend(Backend, backend_);
        detail::require(of.state_(), errc::invalid, "the accessor has no buffer");
        using native = backend_return_t<Backend, buffer<T, 1, void>>;
        const ferry_sycl_access &used = of.state_()->access;
        if constexpr (Backend == backend::opencl) {
            detail::require(is_host_task_, errc::feature_not_supported,
                            "a buffer has a cl_mem only in a host task");
            return native{opencl_view(*scope_.get(), device_, used, native())};
        } else {
            return detail::from_handle<native>(detail::start_of(used, device_.identity_()));
        }
    }

    template <class Callable> void pass_to_(Callable &callable) const {
        interop_handle own = *this;
        if (backend_ == backend::opencl)
            own.scope_ = detail::shared(new detail::host_task_scope);
        callable(interop_handle(own));
        for (auto *next = own.scope_ ? own.scope_->latest.get() : nullptr; next;
             next = next->earlier.get())
            next->write_back();
    }

  private:
    friend class handler;
    interop_handle(const device &target, ferry_sycl_queue *native, bool is_host_task)
        : backend_(target.get_backend()), is_host_task_(is_host_task), device_(target),
          queue_(native) {}

    backend backend_;
    bool is_host_task_;
    device device_;
    ferry_sycl_queue *queue_;
    detail::shared<detail::host_task_scope> scope_;
};

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
