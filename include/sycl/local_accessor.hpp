// Accessors of a work-group's local memory.
#ifndef FERRY_SYCL_LOCAL_ACCESSOR_HPP
#define FERRY_SYCL_LOCAL_ACCESSOR_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/detail/elements.hpp>
#include <sycl/handler.hpp>
#include <sycl/multi_ptr.hpp>

// With no dimensions, an accessor is assigned to as its one element is.
#define FERRY_ASSIGNMENT_(name)                                                    \
    template <int N = D, detail::when<N == 0 && !std::is_const_v<value_type>> = 0> \
    const name &operator=(const value_type &value)                                 \
        const { /* NOLINT(bugprone-macro-parentheses) */                           \
        *this->first() = value;                                                    \
        return *this;                                                              \
    }

namespace sycl {
namespace detail {

template <class T, int D, bool IsAtomic>
class local_elements : public elements<T, D, access::address_space::local_space, IsAtomic> {
  public:
    template <access::decorated Decorated>
    using accessor_ptr = multi_ptr<T, access::address_space::local_space, Decorated>;

    local_elements() = default;
    template <int N = D, when<N == 0> = 0>
    local_elements(handler &h, const property_list &properties = {}) {
        open(1, h, properties);
    }
    template <int N = D, when<N != 0> = 0>
    local_elements(range<local_elements::rank> size, handler &h,
                   const property_list &properties = {}) {
        open(size, h, properties);
    }

    accessor_ptr<access::decorated::legacy> get_pointer() const noexcept {
        return get_multi_ptr<access::decorated::legacy>();
    }
    template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
        return accessor_ptr<Decorated>(this->first());
    }

  private:
    // Programs cast to vectors, so each starts as aligned as local memory does. A type that needs
    // more gets an element to spare.
    void open(range<local_elements::rank> size, handler &h, const property_list &properties) {
        auto &view = this->view_;
        view.size = view.whole = size;
        view.first = reinterpret_cast<void *>(h.command_.add_local_memory(
            size.size() + (alignof(T) > local_alignment), sizeof(T), local_alignment));
        view.state = shared(new accessor_state);
        view.state->first_byte = reinterpret_cast<std::uintptr_t>(view.first);
        view.state->properties = properties;
    }
};

} // namespace detail

template <class T, int D>
class local_accessor : public detail::local_elements<T, D, false>,
                       public detail::by_reference<local_accessor<T, D>> {
  public:
    using value_type = T;
    using detail::local_elements<T, D, false>::local_elements;

    local_accessor() = default;
    template <class U, detail::when<std::is_same_v<const U, T> && !std::is_const_v<U>> = 0>
    local_accessor(const local_accessor<U, D> &other) {
        this->view_ = other.view_;
    }

    FERRY_ASSIGNMENT_(local_accessor)

    void swap(local_accessor &other) {
        std::swap(this->view_, other.view_);
    }
};

// SYCL 1.2.1's name for it.
template <class T, int D, access_mode Mode, access::placeholder P>
class accessor<T, D, Mode, target::local, P>
    : public detail::local_elements<T, D, Mode == access_mode::atomic>,
      public detail::by_reference<accessor<T, D, Mode, target::local, P>> {
  public:
    using value_type = T;
    using detail::local_elements<T, D, Mode == access_mode::atomic>::local_elements;

    FERRY_ASSIGNMENT_(accessor)
};

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification, cert-dcl58-cpp): SYCL asks for it
template <class T, int D>
struct std::hash<sycl::local_accessor<T, D>> : sycl::detail::hash_identity {};
// NOLINTEND(bugprone-std-namespace-modification, cert-dcl58-cpp)

#include <sycl/detail/restore_macros.h>

#endif
