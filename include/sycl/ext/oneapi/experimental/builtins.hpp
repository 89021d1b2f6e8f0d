// DPC++'s printf() and clock() for kernels, and its native functions for halves.
#ifndef FERRY_SYCL_BUILTINS_HPP
#define FERRY_SYCL_BUILTINS_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/math.hpp>

#define SYCL_EXT_ONEAPI_NATIVE_MATH 1

namespace sycl::ext::oneapi::experimental {

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-nonliteral"
#pragma clang diagnostic ignored "-Wformat-security"
#pragma clang diagnostic ignored "-Wdouble-promotion"

template <class... Arguments> int printf(const char *format, Arguments... arguments) {
    return __builtin_printf(
        format, static_cast<std::conditional_t<std::is_same_v<Arguments, half>, float, Arguments>>(
                    arguments)...);
}

#pragma clang diagnostic pop

// These may have any error, so the accurate functions serve.
namespace native {
using sycl::exp2, sycl::tanh;
} // namespace native

// One clock serves all scopes.
enum class clock_scope { sub_group, work_group, device };
template <clock_scope = clock_scope::sub_group> std::uint64_t clock() {
    return ferry_clock();
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
