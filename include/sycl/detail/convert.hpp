// Converts one number to another type, under a rounding mode.
#ifndef FERRY_SYCL_CONVERT_HPP
#define FERRY_SYCL_CONVERT_HPP

#include <sycl/detail/lanes.hpp>

namespace sycl {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

// The next real further from zero, or nearer to it.
template <class T> T neighbor(T x, bool is_outward) {
    auto bits = __builtin_bit_cast(bits_t<T>, x);
    return __builtin_bit_cast(T, static_cast<bits_t<T>>(is_outward ? bits + 1 : bits - 1));
}

// The sign of `near - exact`, where `near` is a real that `exact` was rounded to.
template <class Real, class From> int excess(Real near, From exact) {
    if constexpr (std::is_integral_v<From>) {
        using limits = std::numeric_limits<From>;
        constexpr From half_of_end = limits::max() / 2 + 1;
        if (near >= 2 * static_cast<Real>(half_of_end))
            return 1;
        if (near < static_cast<Real>(limits::min()))
            return -1;
        return (static_cast<From>(near) > exact) - (static_cast<From>(near) < exact);
    } else {
        using both = std::common_type_t<Real, From>;
        return (both(near) > both(exact)) - (both(near) < both(exact));
    }
}

template <class To, rounding_mode Mode, class From> To convert(From from) {
    using mode = rounding_mode;
    auto x = static_cast<std::conditional_t<std::is_enum_v<From>, unsigned, widened_t<From>>>(from);
    if constexpr (is_real_v<To> && Mode != mode::automatic && Mode != mode::rte) {
        auto near = static_cast<To>(x);
        int over = excess(static_cast<widened_t<To>>(near), x);
        bool is_up = Mode == mode::rtz ? x < 0 : Mode == mode::rtp;
        return (is_up ? over < 0 : over > 0) ? neighbor(near, is_up == (x > 0)) : near;
    } else if constexpr (is_real_v<From> && !is_real_v<To>) {
        // Unlike a cast, the automatic mode takes a real to the nearest integer.
        return static_cast<To>(Mode == mode::rtz   ? x
                               : Mode == mode::rtp ? __builtin_elementwise_ceil(x)
                               : Mode == mode::rtn ? __builtin_elementwise_floor(x)
                                                   : __builtin_elementwise_rint(x));
    } else {
        return static_cast<To>(x);
    }
}

} // namespace detail
} // namespace sycl

#endif
