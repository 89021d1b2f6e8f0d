// The built-ins of SPIR-V that the headers of Intel's migration tool call under __SPIR__, for
// CUDA's shuffles with a mask. They work on every device.
#ifndef FERRY_SYCL_SPIRV_HPP
#define FERRY_SYCL_SPIRV_HPP

#include <sycl/ext/oneapi/experimental/tangle.hpp>
#include <sycl/info.hpp>

namespace sycl::detail {

// The lanes that take part are those that came by the same path. One that names another lane gets
// its own value.
template <class T> T shuffle_among_active(T value, unsigned lane) {
    const ext::oneapi::experimental::tangle<sub_group> active(
        ferry_tangle_group(ferry_sub_group()));
    const ferry_lanes lanes = ferry_ballot(active.members_(), true);
    const std::uint64_t word = lane < 64 ? lanes.words[0] : lanes.words[1],
                        bit = std::uint64_t{1} << lane % 64;
    const auto rank = static_cast<unsigned>(__builtin_popcountll(word & (bit - 1)) +
                                            __builtin_popcountll(lane < 64 ? 0 : lanes.words[0]));
    return select_from_group(active, value,
                             lane < max_lanes && word & bit ? rank : active.get_local_linear_id());
}

} // namespace sycl::detail

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): DPC++ chose the names
namespace __spv {
struct Scope {
    enum Flag : std::uint32_t { Subgroup = 3 };
};
} // namespace __spv

template <class T>
T __spirv_GroupNonUniformShuffle(__spv::Scope::Flag, T value, unsigned lane) noexcept {
    return sycl::detail::shuffle_among_active(value, lane);
}
template <class T>
T __spirv_GroupNonUniformShuffleDown(__spv::Scope::Flag, T value, unsigned delta) noexcept {
    return sycl::detail::shuffle_among_active(value, ferry_member_id(ferry_sub_group()) + delta);
}
template <class T>
T __spirv_GroupNonUniformShuffleUp(__spv::Scope::Flag, T value, unsigned delta) noexcept {
    return sycl::detail::shuffle_among_active(value, ferry_member_id(ferry_sub_group()) - delta);
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

#endif
