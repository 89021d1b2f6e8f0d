// DPC++'s device_global: a variable that exists once on each device.
#ifndef FERRY_SYCL_DEVICE_GLOBAL_HPP
#define FERRY_SYCL_DEVICE_GLOBAL_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_ONEAPI_DEVICE_GLOBAL 1

namespace sycl::ext::oneapi::experimental {

// Hints, all of which hold or make no difference here.
enum class host_access_enum { read, write, read_write, none };

struct device_image_scope_key {
    using value_t = property_value<device_image_scope_key>;
};
struct device_constant_key {
    using value_t = property_value<device_constant_key>;
};
struct host_access_key {
    template <host_access_enum Access>
    using value_t = property_value<host_access_key, sycl::detail::constant<Access>>;
};

inline constexpr device_image_scope_key::value_t device_image_scope{};
inline constexpr device_constant_key::value_t device_constant{};
template <host_access_enum Access> inline constexpr host_access_key::value_t<Access> host_access{};
inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;

// ferry-c++ knows these variables by the name of this class.
template <class T, class Properties = empty_properties_t>
class device_global : public sycl::detail::with_property_list<Properties> {
  public:
    using element_type = std::remove_extent_t<T>;

    constexpr device_global() : value_() {}
    template <class First, class... Rest,
              sycl::detail::when<!std::is_same_v<First, device_global>> = 0>
    explicit constexpr device_global(const First &first, const Rest &...rest)
        : value_{first, rest...} {}
    device_global(const device_global &) = delete;
    device_global &operator=(const device_global &) = delete;

    T &get() noexcept {
        return value_;
    }
    const T &get() const noexcept {
        return value_;
    }
    operator T &() noexcept {
        return value_;
    }
    operator const T &() const noexcept {
        return value_;
    }

    device_global &operator=(const T &value) noexcept {
        __builtin_memcpy(static_cast<void *>(&value_), static_cast<const void *>(&value),
                         sizeof(T));
        return *this;
    }

    template <class U = T>
    auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U &>()[index]) {
        return value_[index];
    }
    template <class U = T>
    auto operator[](std::ptrdiff_t index) const noexcept
        -> decltype(std::declval<const U &>()[index]) {
        return value_[index];
    }
    T &operator->() noexcept {
        return value_;
    }
    const T &operator->() const noexcept {
        return value_;
    }

    template <access::decorated Decorated> auto get_multi_ptr() noexcept {
        return multi_ptr<T, access::address_space::global_space, Decorated>(&value_);
    }
    template <access::decorated Decorated> auto get_multi_ptr() const noexcept {
        return multi_ptr<const T, access::address_space::global_space, Decorated>(&value_);
    }

  private:
    T value_;
};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

// Has ferry-c++ look at a file that defines such a variable and no kernel.
[[gnu::used]] FERRY_ON_HOST_ inline void may_have_device_globals() {}

} // namespace sycl::detail

#include <sycl/detail/restore_macros.h>

#endif
