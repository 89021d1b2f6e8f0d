// sycl::bit_cast.
#ifndef FERRY_SYCL_BIT_CAST_HPP
#define FERRY_SYCL_BIT_CAST_HPP

#include <sycl/detail/base.hpp>

namespace sycl {

template <class To, class From,
          detail::when<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                       std::is_trivially_copyable_v<From>> = 0>
constexpr To bit_cast(const From &from) noexcept {
    return __builtin_bit_cast(To, from);
}

} // namespace sycl

#endif
