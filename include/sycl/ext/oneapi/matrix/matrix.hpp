// sycl_ext_oneapi_matrix, with the stores of factors and the coordinates of sycl_ext_intel_matrix.
// Every device has every shape.
#ifndef FERRY_SYCL_EXT_ONEAPI_MATRIX_HPP
#define FERRY_SYCL_EXT_ONEAPI_MATRIX_HPP

#include <sycl/detail/hide_macros.h>

#include <ferry/tile_calls.h>
#include <sycl/detail/sub_group.hpp>
#include <sycl/detail/thin.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/experimental/prefetch.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>
#include <sycl/multi_ptr.hpp>

#define SYCL_EXT_ONEAPI_MATRIX 1

namespace sycl::ext::oneapi::experimental::matrix {

enum class use { a = FERRY_TILE_A_, b = FERRY_TILE_B_, accumulator = FERRY_TILE_SUMS_ };
enum class layout {
    row_major = FERRY_ROW_MAJOR,
    col_major = FERRY_COLUMN_MAJOR,
    ext_intel_packed = FERRY_PACKED_,
    dynamic,
};

namespace precision {
class tf32;
} // namespace precision

template <class T> inline constexpr int code_of_ = -1;
template <> inline constexpr int code_of_<half> = FERRY_HALF_;
template <> inline constexpr int code_of_<bfloat16> = FERRY_BFLOAT_;
template <> inline constexpr int code_of_<precision::tf32> = FERRY_TF32_;
template <> inline constexpr int code_of_<float> = FERRY_FLOAT_;
template <> inline constexpr int code_of_<double> = FERRY_DOUBLE_;
template <> inline constexpr int code_of_<std::int8_t> = FERRY_INT8_;
template <> inline constexpr int code_of_<std::uint8_t> = FERRY_UINT8_;
template <> inline constexpr int code_of_<std::int32_t> = FERRY_INT32_;

template <class T>
using stored_ = std::conditional_t<std::is_same_v<std::remove_const_t<T>, precision::tf32>, float,
                                   std::remove_const_t<T>>;

template <class Group, class T, use Use, std::size_t Rows, std::size_t Columns,
          layout Layout = layout::dynamic>
struct joint_matrix {
    static_assert(std::is_same_v<Group, sub_group>, "a joint_matrix belongs to a sub_group");
    static_assert(code_of_<std::remove_const_t<T>> >= 0,
                  "a joint_matrix holds half, bfloat16, tf32, float, double, int8_t, uint8_t or "
                  "int32_t");
    static_assert(FERRY_IS_TILE_SHAPE_(Rows, Columns), "its sides are from 1 to 256");
    static_assert(Layout != layout::ext_intel_packed || Use == use::b, "only use::b can be packed");

    static constexpr unsigned kind_ =
        FERRY_KIND_(code_of_<std::remove_const_t<T>>, Use, FERRY_OF_SUB_GROUP_, Rows, Columns, 0);

    // Calls the function with the index and the place of each element that the caller holds.
    template <class Function> FERRY_THIN_ static void each_(Function function) {
#pragma unroll
        for (unsigned i = 0; i < FERRY_TILE_ROOM_(Rows, Columns); i++)
            if (unsigned place = ferry_tile_place_(kind_, i); place != FERRY_NO_ELEMENT_)
                function(i, place);
    }

    alignas(16) stored_<T> elements_[FERRY_TILE_ROOM_(Rows, Columns)];
};

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define FERRY_PARAMETERS_ \
    class Group, class T, use Use, std::size_t Rows, std::size_t Columns, layout Layout
#define FERRY_MATRIX_TYPE_ joint_matrix<Group, T, Use, Rows, Columns, Layout>
#define FERRY_POINTER_PARAMETERS_ class U, access::address_space Space, access::decorated Decorated
// NOLINTEND(bugprone-macro-parentheses)

template <FERRY_PARAMETERS_, class Value>
FERRY_THIN_ void joint_matrix_fill(Group, FERRY_MATRIX_TYPE_ &tile, const Value &value) {
    const auto converted = static_cast<stored_<T>>(value);
#pragma unroll
    for (auto &element : tile.elements_)
        element = converted;
}

template <FERRY_PARAMETERS_, FERRY_POINTER_PARAMETERS_>
FERRY_THIN_ void joint_matrix_load(Group, FERRY_MATRIX_TYPE_ &tile,
                                   multi_ptr<U, Space, Decorated> from, std::size_t stride,
                                   layout order) {
    const stored_<T> *matrix = from.get();
    ferry_tile_load_(tile.elements_, tile.kind_, matrix, stride, static_cast<int>(order));
}

template <FERRY_PARAMETERS_, FERRY_POINTER_PARAMETERS_>
FERRY_THIN_ void joint_matrix_load(Group group, FERRY_MATRIX_TYPE_ &tile,
                                   multi_ptr<U, Space, Decorated> from, std::size_t stride) {
    static_assert(Layout != layout::dynamic, "the load of this matrix needs a layout");
    joint_matrix_load(group, tile, from, stride, Layout);
}

template <FERRY_PARAMETERS_, FERRY_POINTER_PARAMETERS_>
FERRY_THIN_ void joint_matrix_store(Group, const FERRY_MATRIX_TYPE_ &tile,
                                    multi_ptr<U, Space, Decorated> to, std::size_t stride,
                                    layout order) {
    stored_<T> *matrix = to.get();
    ferry_tile_store_(tile.elements_, tile.kind_, matrix, stride, static_cast<int>(order));
}

template <FERRY_PARAMETERS_, class Function>
FERRY_THIN_ void joint_matrix_apply(Group, FERRY_MATRIX_TYPE_ &tile, Function &&function) {
    tile.each_([&](unsigned i, unsigned) { function(tile.elements_[i]); });
}

template <FERRY_PARAMETERS_, class To, use ToUse, layout ToLayout>
FERRY_THIN_ void joint_matrix_copy(Group, const FERRY_MATRIX_TYPE_ &from,
                                   joint_matrix<Group, To, ToUse, Rows, Columns, ToLayout> &to) {
    stored_<To> converted[FERRY_TILE_ROOM_(Rows, Columns)];
    from.each_(
        [&](unsigned i, unsigned) { converted[i] = static_cast<stored_<To>>(from.elements_[i]); });
    ferry_tile_rearrange_(to.elements_, to.kind_, converted, from.kind_, sizeof *converted);
}

// The function gets the elements of one place in both.
template <FERRY_PARAMETERS_, class Other, class Function>
FERRY_THIN_ void joint_matrix_apply(Group, FERRY_MATRIX_TYPE_ &first,
                                    joint_matrix<Group, Other, Use, Rows, Columns, Layout> &second,
                                    Function &&function) {
    stored_<Other> aligned[FERRY_TILE_ROOM_(Rows, Columns)];
    ferry_tile_rearrange_(aligned, first.kind_, second.elements_, second.kind_, sizeof *aligned);
    first.each_([&](unsigned i, unsigned) { function(first.elements_[i], aligned[i]); });
    ferry_tile_rearrange_(second.elements_, second.kind_, aligned, first.kind_, sizeof *aligned);
}

// The sums are made in the wider of the two accumulators' types.
template <class Group, class A, class B, class C, class D, std::size_t M, std::size_t K,
          std::size_t N, layout LayoutA, layout LayoutB>
FERRY_THIN_ void joint_matrix_mad(Group group, joint_matrix<Group, D, use::accumulator, M, N> &d,
                                  const joint_matrix<Group, A, use::a, M, K, LayoutA> &a,
                                  const joint_matrix<Group, B, use::b, K, N, LayoutB> &b,
                                  const joint_matrix<Group, C, use::accumulator, M, N> &c) {
    joint_matrix<Group, std::conditional_t<(sizeof(C) > sizeof(D)), C, D>, use::accumulator, M, N>
        sums;
    static_assert(FERRY_IS_PRODUCT_OF_TYPES_(FERRY_TYPE_IN_(sums.kind_),
                                             code_of_<std::remove_const_t<A>>,
                                             code_of_<std::remove_const_t<B>>),
                  FERRY_PRODUCT_TYPES_);
    joint_matrix_copy(group, c, sums);
    ferry_tile_multiply_(sums.elements_, sums.kind_, a.elements_, a.kind_, b.elements_, b.kind_);
    joint_matrix_copy(group, sums, d);
}

// This is only a hint.
template <std::size_t Rows, std::size_t Columns, class Group, class T, class... Properties>
void joint_matrix_prefetch(Group, T *, std::size_t, layout, Properties...) {}

// Rounds to ten bits of fraction, with ties to even.
inline float round_to_tf32(float x) {
    auto bits = __builtin_bit_cast(std::uint32_t, x);
    return __builtin_isnan(x)
               ? x
               : __builtin_bit_cast(float, (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU);
}

// Without sizes, it has a shape that suits the matrix units of all vendors.
template <architecture, class A, class B, class C, class D = C, std::size_t Rows = 0,
          std::size_t Columns = 0, std::size_t Depth = 0>
struct matrix_params {
    static constexpr std::size_t M = Rows ? Rows : 16, N = Columns ? Columns : 16,
                                 K = Depth ? Depth : 32 / sizeof(stored_<A>);
    static_assert(FERRY_IS_TILE_SHAPE_(M, N) && K <= FERRY_LONGEST_SIDE_,
                  "a matrix's sides are from 1 to 256");
    static_assert(FERRY_IS_PRODUCT_OF_TYPES_(code_of_<C>, code_of_<A>, code_of_<B>) &&
                      FERRY_IS_PRODUCT_OF_TYPES_(code_of_<D>, code_of_<A>, code_of_<B>),
                  FERRY_PRODUCT_TYPES_);

    template <class Group, layout Layout>
    using joint_matrix_a = joint_matrix<Group, A, use::a, M, K, Layout>;
    template <class Group, layout Layout>
    using joint_matrix_b = joint_matrix<Group, B, use::b, K, N, Layout>;
    template <class Group> using joint_matrix_c = joint_matrix<Group, C, use::accumulator, M, N>;
    template <class Group> using joint_matrix_d = joint_matrix<Group, D, use::accumulator, M, N>;
};

} // namespace sycl::ext::oneapi::experimental::matrix

namespace sycl::ext::intel::experimental::matrix {

template <class Group, class T, oneapi::experimental::matrix::use Use, std::size_t Rows,
          std::size_t Columns, oneapi::experimental::matrix::layout Layout,
          FERRY_POINTER_PARAMETERS_>
FERRY_THIN_ void joint_matrix_store(Group group,
                                    const oneapi::experimental::matrix::FERRY_MATRIX_TYPE_ &tile,
                                    multi_ptr<U, Space, Decorated> to, std::size_t stride) {
    static_assert(Layout != decltype(Layout)::dynamic, "the store of this matrix needs a layout");
    oneapi::experimental::matrix::joint_matrix_store(group, tile, to, stride, Layout);
}

// The function also gets each element's row and column.
template <class Tile, class Function>
FERRY_THIN_ void joint_matrix_apply(sub_group, Tile &tile, Function &&function) {
    tile.each_([&](unsigned i, std::size_t place) {
        function(tile.elements_[i], place >> 16, place & 0xffff);
    });
}

} // namespace sycl::ext::intel::experimental::matrix

// The headers of Intel's migration tool reach the elements through this.
namespace sycl::ext::oneapi::detail {

template <class Tile> struct wi_data {
    Tile &tile_;

    FERRY_THIN_ std::size_t length() const {
        return ferry_tile_count_(Tile::kind_);
    }
    auto &operator[](std::size_t index) const {
        return tile_.elements_[index];
    }
};

template <class Tile> wi_data<Tile> get_wi_data(sub_group, Tile &tile) {
    return {tile};
}

} // namespace sycl::ext::oneapi::detail

#undef FERRY_PARAMETERS_
#undef FERRY_MATRIX_TYPE_
#undef FERRY_POINTER_PARAMETERS_

#include <sycl/detail/restore_macros.h>

#endif
