// sycl_ext_oneapi_annotated_ptr and sycl_ext_oneapi_annotated_arg: pointers and arguments with
// promises, of which Ferry makes no use.
#ifndef FERRY_SYCL_ANNOTATED_PTR_HPP
#define FERRY_SYCL_ANNOTATED_PTR_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/properties/properties.hpp>

#define SYCL_EXT_ONEAPI_ANNOTATED_PTR 1
#define SYCL_EXT_ONEAPI_ANNOTATED_ARG 1

namespace sycl::ext::oneapi::experimental {

inline constexpr property_value<struct unaliased_key> unaliased{};

template <class T, class Properties = empty_properties_t>
class annotated_ptr : public sycl::detail::with_property_list<Properties> {
  public:
    using element_type = T;
    using value_type = std::remove_cv_t<T>;
    using difference_type = std::ptrdiff_t;
    using reference = std::add_lvalue_reference_t<T>;

    annotated_ptr() noexcept = default;
    template <class... Given>
    explicit annotated_ptr(T *pointer, const Given &...) noexcept : pointer_(pointer) {}
    template <class U, class P, class... Given>
    explicit annotated_ptr(const annotated_ptr<U, P> &other, const Given &...) noexcept
        : pointer_(other.get()) {}

    T *get() const noexcept {
        return pointer_;
    }
    explicit operator bool() const noexcept {
        return pointer_ != nullptr;
    }
    reference operator*() const noexcept {
        return *pointer_;
    }
    reference operator[](std::ptrdiff_t index) const noexcept {
        return pointer_[index];
    }

    annotated_ptr operator+(std::ptrdiff_t count) const noexcept {
        return annotated_ptr(pointer_ + count);
    }
    std::ptrdiff_t operator-(annotated_ptr other) const noexcept {
        return pointer_ - other.pointer_;
    }
    annotated_ptr &operator++() noexcept {
        return *this = *this + 1;
    }
    annotated_ptr &operator--() noexcept {
        return *this = *this + -1;
    }
    annotated_ptr operator++(int) noexcept {
        return annotated_ptr(pointer_++);
    }
    annotated_ptr operator--(int) noexcept {
        return annotated_ptr(pointer_--);
    }

  private:
    T *pointer_ = nullptr;
};

template <class T, class... Given>
annotated_ptr(T *, const Given &...given) -> annotated_ptr<T, decltype(properties{given...})>;

// Built-in operators reach the value through the conversion.
template <class T, class Properties = empty_properties_t>
class annotated_arg : public sycl::detail::with_property_list<Properties> {
  public:
    annotated_arg() noexcept = default;
    template <class... Given>
    annotated_arg(const T &value, const Given &...) noexcept : value_(value) {}

    operator T() const noexcept {
        return value_;
    }
    T operator->() const noexcept {
        return value_;
    }
    template <class Index> decltype(auto) operator[](Index index) const {
        return value_[index];
    }

  private:
    T value_ = {};
};

template <class T, class... Given>
annotated_arg(T, const Given &...given) -> annotated_arg<T, decltype(properties{given...})>;

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
