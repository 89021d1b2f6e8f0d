// Treats scalars, vecs, swizzles and marrays alike, as rows of lanes, and gives the last three
// their operators.
#ifndef FERRY_SYCL_LANES_HPP
#define FERRY_SYCL_LANES_HPP

#include <sycl/half.hpp>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and operators

// Unrolled, the lanes can stay in registers.
#define FERRY_EACH_LANE_(i, count) _Pragma("unroll 16") for (int i = 0; i < int(count); i++)

// Calls `define` with the stem and element type of each family of aliases.
// clang-format off
#define FERRY_EACH_ELEMENT_(define)                                                          \
    define(char, std::int8_t)    define(uchar, std::uint8_t)    define(half, half)           \
    define(short, std::int16_t)  define(ushort, std::uint16_t)  define(float, float)         \
    define(int, std::int32_t)    define(uint, std::uint32_t)    define(double, double)       \
    define(long, std::int64_t)   define(ulong, std::uint64_t)
// clang-format on

#define FERRY_EACH_SIZE_(stem, row, T) \
    using stem##2 = row<T, 2>;         \
    using stem##3 = row<T, 3>;         \
    using stem##4 = row<T, 4>;         \
    using stem##8 = row<T, 8>;         \
    using stem##16 = row<T, 16>;

namespace sycl::detail {

template <std::size_t Bytes>
using signed_of_size_t =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;
template <class T> using bits_t = std::make_unsigned_t<signed_of_size_t<sizeof(T)>>;

// `whole` holds the value of an X, `with` is its like for another element, and `mask` takes the
// results of comparisons, where `yes` stands for true.
template <class X, class = void> struct declared_shape {
    using element = X;
    using whole = X;
    using mask = bool;
    template <class U> using with = U;
    static constexpr int count = 1, yes = 1;
    static constexpr bool is_row = false;
};
// Swizzles name theirs, and a class that is derived from a row inherits the name.
template <class X>
struct declared_shape<X, std::void_t<typename X::ferry_shape>> : X::ferry_shape {};
template <class X> struct shape : declared_shape<X> {};

template <class T, int N> struct shape<vec<T, N>> {
    using element = T;
    using whole = vec<T, N>;
    using mask = vec<signed_of_size_t<sizeof(T)>, N>;
    template <class U> using with = vec<U, N>;
    static constexpr int count = N, yes = -1;
    static constexpr bool is_row = true;
};

template <class T, std::size_t N> struct shape<marray<T, N>> {
    using element = T;
    using whole = marray<T, N>;
    using mask = marray<bool, N>;
    template <class U> using with = marray<U, N>;
    static constexpr int count = N, yes = 1;
    static constexpr bool is_row = true;
};

template <class X> using element_t = typename shape<X>::element;
template <class X> using whole_t = typename shape<X>::whole;
template <class X> using mask_t = typename shape<X>::mask;
template <class X, class U> using with_element_t = typename shape<X>::template with<U>;

// A scalar is the same in every lane.
template <class X> constexpr decltype(auto) lane(X &x, [[maybe_unused]] int i) {
    if constexpr (shape<std::remove_const_t<X>>::is_row)
        return x[i];
    else
        return x;
}

// How many lanes of a Row an X fills, as an argument of its constructor. Negative if it is none.
template <class Row, class X>
constexpr int part_size_v = std::is_same_v<with_element_t<X, element_t<Row>>, whole_t<X>> &&
                                    shape<X>::yes == shape<Row>::yes
                                ? shape<X>::count
                            : std::is_convertible_v<const X &, element_t<Row>> ? 1
                                                                               : -0x10000;

template <class Row, class X> constexpr void append_part(Row &row, int &end, const X &part) {
    if constexpr (part_size_v<Row, X> == 1) {
        row[end++] = static_cast<element_t<Row>>(part);
    } else {
        FERRY_EACH_LANE_(i, shape<X>::count) {
            row[end++] = part[i];
        }
    }
}

template <class Row, class... Parts>
constexpr bool fills_v = (part_size_v<Row, Parts> + ...) == shape<Row>::count;

template <class Row, class... Parts> constexpr void fill(Row &row, const Parts &...parts) {
    int end = 0;
    (detail::append_part(row, end, parts), ...);
}

// Lookup finds these operators through the base class. As friends, each would be declared anew
// for every instance of every row.
namespace lanewise {

// Each row has its own, so that a row of rows needs no padding.
template <class Self> struct operand {}; // NOLINT(bugprone-crtp-constructor-accessibility)

// The other operand of a row is its like, or can become one of its elements.
template <class Row, class X, bool = shape<Row>::is_row> constexpr bool takes_v = false;
template <class Row, class X>
constexpr bool takes_v<Row, X, true> =
    std::is_same_v<whole_t<Row>, whole_t<X>> || std::is_convertible_v<const X &, element_t<Row>>;

template <class A, class B>
using result_t = whole_t<
    std::enable_if_t<takes_v<A, B> || takes_v<B, A>, std::conditional_t<takes_v<A, B>, A, B>>>;
template <class A> using row_t = std::enable_if_t<shape<A>::is_row, whole_t<A>>;

template <class Row, class X> constexpr element_t<Row> at(const X &x, [[maybe_unused]] int i) {
    if constexpr (std::is_same_v<Row, whole_t<X>>)
        return x[i];
    else
        return static_cast<element_t<Row>>(x);
}

// An operator exists where the elements have it. Products may be fused with sums, as those of
// scalars in one expression are.
#define FERRY_BINARY_(op, Result, factor)                                                   \
    template <class A, class B, class V = result_t<A, B>, class T = element_t<V>,           \
              class = decltype(T() op T())>                                                 \
    constexpr Result operator op(const A &a, const B &b) {                                  \
        _Pragma("clang fp contract(fast)");                                                 \
        Result result{};                                                                    \
        FERRY_EACH_LANE_(i, shape<V>::count) {                                              \
            result[i] = static_cast<element_t<Result>>(factor(at<V>(a, i) op at<V>(b, i))); \
        }                                                                                   \
        return result;                                                                      \
    }
#define FERRY_ARITHMETIC_(op)                                                   \
    FERRY_BINARY_(op, V, )                                                      \
    template <class A, class V = row_t<std::decay_t<A>>, class B = V>           \
    constexpr auto operator op## = (A && a, const B &b)->decltype(a = a op b) { \
        return a = a op b;                                                      \
    }
#define FERRY_COMPARISON_(op) FERRY_BINARY_(op, mask_t<V>, shape<V>::yes *bool)
#define FERRY_UNARY_(op, Result, factor)                                        \
    template <class A, class V = row_t<A>, class = decltype(op element_t<V>())> \
    constexpr Result operator op(const A &a) {                                  \
        Result result{};                                                        \
        FERRY_EACH_LANE_(i, shape<V>::count) {                                  \
            result[i] = static_cast<element_t<Result>>(factor(op a[i]));        \
        }                                                                       \
        return result;                                                          \
    }
#define FERRY_STEP_(op)                                                                          \
    template <class A, class V = row_t<std::decay_t<A>>,                                         \
              class = decltype(op std::declval<element_t<V> &>())>                               \
    constexpr auto operator op(A &&a)->decltype(a = V()) {                                       \
        FERRY_EACH_LANE_(i, shape<V>::count) {                                                   \
            op a[i];                                                                             \
        }                                                                                        \
        return a;                                                                                \
    }                                                                                            \
    template <class A, class V = row_t<std::decay_t<A>>, class = decltype(op std::declval<A>())> \
    constexpr V operator op(A &&a, int) {                                                        \
        V before = a;                                                                            \
        op a;                                                                                    \
        return before;                                                                           \
    }

// clang-format off
FERRY_ARITHMETIC_(+)   FERRY_ARITHMETIC_(-)   FERRY_ARITHMETIC_(*)   FERRY_ARITHMETIC_(/)
FERRY_ARITHMETIC_(%)   FERRY_ARITHMETIC_(&)   FERRY_ARITHMETIC_(|)   FERRY_ARITHMETIC_(^)
FERRY_ARITHMETIC_(<<)  FERRY_ARITHMETIC_(>>)
FERRY_COMPARISON_(==)  FERRY_COMPARISON_(!=)  FERRY_COMPARISON_(<)   FERRY_COMPARISON_(>)
FERRY_COMPARISON_(<=)  FERRY_COMPARISON_(>=)  FERRY_COMPARISON_(&&)  FERRY_COMPARISON_(||)
FERRY_UNARY_(+, V, )   FERRY_UNARY_(-, V, )   FERRY_UNARY_(~, V, )
FERRY_UNARY_(!, mask_t<V>, shape<V>::yes * bool)
FERRY_STEP_(++)        FERRY_STEP_(--)
// clang-format on

#undef FERRY_BINARY_
#undef FERRY_ARITHMETIC_
#undef FERRY_COMPARISON_
#undef FERRY_UNARY_
#undef FERRY_STEP_
// NOLINTEND(bugprone-macro-parentheses)

} // namespace lanewise

// What a row of several lanes converts to, in place of its element.
template <class T, bool IsSingle> struct sole_element {
    using type = T;
};
template <class T> struct sole_element<T, false> {
    struct type {};
};

} // namespace sycl::detail

#endif
