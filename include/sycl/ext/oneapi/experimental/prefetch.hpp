// sycl_ext_oneapi_prefetch: hints of what a kernel will read, which Ferry ignores.
#ifndef FERRY_SYCL_PREFETCH_HPP
#define FERRY_SYCL_PREFETCH_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/properties/properties.hpp>

#define SYCL_EXT_ONEAPI_PREFETCH 1

namespace sycl::ext::oneapi::experimental {

enum class cache_level { L1, L2, L3, L4 };
struct nontemporal;
struct prefetch_hint_key;

template <cache_level Level, class Hint>
inline constexpr property_value<prefetch_hint_key, sycl::detail::constant<Level>, Hint>
    prefetch_hint{};

inline constexpr auto prefetch_hint_L1 = prefetch_hint<cache_level::L1, void>;
inline constexpr auto prefetch_hint_L2 = prefetch_hint<cache_level::L2, void>;
inline constexpr auto prefetch_hint_L3 = prefetch_hint<cache_level::L3, void>;
inline constexpr auto prefetch_hint_L4 = prefetch_hint<cache_level::L4, void>;
inline constexpr auto prefetch_hint_L1_nt = prefetch_hint<cache_level::L1, nontemporal>;
inline constexpr auto prefetch_hint_L2_nt = prefetch_hint<cache_level::L2, nontemporal>;
inline constexpr auto prefetch_hint_L3_nt = prefetch_hint<cache_level::L3, nontemporal>;
inline constexpr auto prefetch_hint_L4_nt = prefetch_hint<cache_level::L4, nontemporal>;

// The memory is a pointer, a multi_ptr or an accessor. A queue or a handler takes the command of
// the same name.
template <
    class Memory, class... Rest,
    sycl::detail::when<!std::is_same_v<Memory, queue> && !std::is_same_v<Memory, handler>> = 0>
void prefetch(const Memory &, const Rest &...) {}

template <class Group, class Memory, class... Rest>
void joint_prefetch(Group, const Memory &, const Rest &...) {}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
