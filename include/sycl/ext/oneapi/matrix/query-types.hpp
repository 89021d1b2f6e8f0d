// The query of sycl_ext_oneapi_matrix for a device's shapes and types.
#ifndef FERRY_SYCL_EXT_ONEAPI_MATRIX_QUERY_TYPES_HPP
#define FERRY_SYCL_EXT_ONEAPI_MATRIX_QUERY_TYPES_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <vector>

namespace sycl::ext::oneapi::experimental {

namespace matrix {

// clang-format off
enum class matrix_type {
    bf16, fp16, tf32, fp32, fp64, sint8, sint16, sint32, sint64, uint8, uint16, uint32, uint64,
};
// clang-format on

struct combination {
    std::size_t max_msize, max_nsize, max_ksize, msize, nsize, ksize;
    matrix_type atype, btype, ctype, dtype;
};

} // namespace matrix

namespace info::device {

// Other shapes work too, but these leave no part of a matrix unit idle.
struct matrix_combinations {
    using return_type = std::vector<matrix::combination>;

    template <class Combination = matrix::combination>
    static std::vector<Combination> of(const sycl::device &asked) {
        using type = matrix::matrix_type;
        std::vector<Combination> all;
        const auto add = [&](std::size_t depth, type a, type b, type c, type d) {
            all.push_back({0, 0, 0, 16, 16, depth, a, b, c, d});
        };
        for (type c : {type::fp32, type::fp16})
            for (type d : {type::fp32, type::fp16})
                if (asked.has(aspect::fp16))
                    add(16, type::fp16, type::fp16, c, d);
        add(16, type::bf16, type::bf16, type::fp32, type::fp32);
        add(8, type::tf32, type::tf32, type::fp32, type::fp32);
        for (std::size_t depth : {32U, 16U})
            for (type a : {type::sint8, type::uint8})
                for (type b : {type::sint8, type::uint8})
                    add(depth, a, b, type::sint32, type::sint32);
        if (asked.has(aspect::fp64))
            add(4, type::fp64, type::fp64, type::fp64, type::fp64);
        return all;
    }
};

} // namespace info::device

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
