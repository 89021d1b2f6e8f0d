// Makes a built-in function for all shapes from what it does in one lane.
//
// Each is a single short template, because every program parses all of them.
#ifndef FERRY_SYCL_BUILTIN_HPP
#define FERRY_SYCL_BUILTIN_HPP

#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

// A function's arguments are alike, with these elements, unless further bits say otherwise.
namespace takes {
enum : unsigned {
    floats = 1 << 0,
    reals = floats | 1 << 1,
    bfloats = 1 << 2,
    integers = 1 << 3,
    numbers = reals | integers,
    // Beside a row, one value may stand for all lanes.
    spread = 1 << 4,
    // Scalars are converted as if there were an overload for each of the reals.
    converted = 1 << 5,
    // Halves and bfloats are computed as floats.
    widened = 1 << 6,
    // The result is a mask.
    tested = 1 << 7,

    common = reals | widened,
    maths = common | converted,
    tests = maths | tested,
    narrow_maths = maths & ~widened,
    narrow_tests = tests & ~widened,
    float_maths = floats | converted,
    bfloat_maths = bfloats | widened,
    bfloat_tests = bfloat_maths | tested,
    spread_common = common | spread,
    spread_maths = maths | spread,
    spread_numbers = numbers | spread,
};
} // namespace takes

template <class T>
constexpr unsigned kind_v =
    std::is_integral_v<T> && !std::is_same_v<T, bool> ? +takes::integers : 0;
template <> inline constexpr unsigned kind_v<float> = takes::floats;
template <> inline constexpr unsigned kind_v<double> = takes::reals & ~takes::floats;
template <> inline constexpr unsigned kind_v<half> = kind_v<double>;
template <> inline constexpr unsigned kind_v<ext::oneapi::bfloat16> = takes::bfloats;

template <unsigned Kinds, class A, class... Others>
constexpr bool are_alike_v = (Kinds & kind_v<element_t<A>>) != 0 &&
                             ((std::is_same_v<whole_t<A>, whole_t<Others>> ||
                               ((Kinds & takes::spread) != 0 && lanewise::takes_v<A, Others>)) &&
                              ...);

template <class T, class> using again_t = T;
template <class T, class... A> struct overload {
    static T pick(again_t<T, A>...);
};
template <bool OnlyFloat, class... A> struct overloads : overload<float, A...> {};
template <class... A>
struct overloads<false, A...>
    : overload<float, A...>, overload<double, A...>, overload<half, A...> {
    using overload<float, A...>::pick, overload<double, A...>::pick, overload<half, A...>::pick;
};

template <unsigned Kinds, class V> struct accepted {
    using whole = V;
    using element = element_t<V>;
    using result = std::conditional_t<(Kinds & takes::tested) != 0, mask_t<V>, V>;
};

template <unsigned Kinds, class A, class... Others, when<are_alike_v<Kinds, A, Others...>> = 0>
accepted<Kinds, whole_t<A>> accept(int);
template <unsigned Kinds, class... A, when<(Kinds & takes::converted) != 0> = 0>
auto accept(long) -> accepted<
    Kinds, decltype(overloads<(Kinds & kind_v<double>) == 0, A...>::pick(std::declval<A>()...))>;
template <unsigned Kinds, class... A> std::false_type accept(...);

// Has the members of `accepted` only if a function takes these arguments.
template <unsigned Kinds, class... A> struct call : decltype(detail::accept<Kinds, A...>(0)) {};

// Makes a Result from `compute` of each lane of the arguments.
template <class Result, class F, class... A> Result map_lanes(F compute, const A &...a) {
    if constexpr (shape<Result>::is_row) {
        Result result{};
        FERRY_EACH_LANE_(i, shape<Result>::count) {
            result[i] = static_cast<element_t<Result>>(compute(detail::lane(a, i)...));
        }
        return result;
    } else {
        return static_cast<Result>(compute(a...));
    }
}

template <unsigned Kinds, class F, class... A> auto apply_builtin(F compute, A... a) {
    using Call = call<Kinds, A...>;
    using V = typename Call::whole;
    using T = typename Call::element;
    using Operand = std::conditional_t<(Kinds & takes::widened) != 0, widened_t<T>, T>;
    if constexpr (shape<V>::is_row) {
        typename Call::result result{};
        FERRY_EACH_LANE_(i, shape<V>::count) {
            auto value = compute(static_cast<Operand>(lanewise::at<V>(a, i))...);
            if constexpr ((Kinds & takes::tested) != 0)
                result[i] = value ? shape<V>::yes : 0;
            else
                result[i] = static_cast<T>(value);
        }
        return result;
    } else {
        return static_cast<typename Call::result>(
            compute(static_cast<Operand>(static_cast<T>(a))...));
    }
}

} // namespace sycl::detail

// Functions of one, two or three arguments. What follows `kinds` computes a lane from `x`, `y` and
// `z`. The empty pack lets a template from <cmath> win where a using-directive shows both.
#define FERRY_BUILTIN_TYPE_(kinds, ...) \
    typename sycl::detail::call<sycl::detail::takes::kinds, __VA_ARGS__>::result
#define FERRY_BUILTIN_APPLY_(kinds) sycl::detail::apply_builtin<sycl::detail::takes::kinds>
#define FERRY_BUILTIN_1_(name, kinds, ...)                                         \
    template <class A> FERRY_BUILTIN_TYPE_(kinds, A) name(A a) {                   \
        return FERRY_BUILTIN_APPLY_(kinds)([](auto x) { return __VA_ARGS__; }, a); \
    }
#define FERRY_BUILTIN_2_(name, kinds, ...)                                                    \
    template <class A, class B, class... None>                                                \
    FERRY_BUILTIN_TYPE_(kinds * !sizeof...(None), A, B)                                       \
    name(A a, B b, None...) {                                                                 \
        return FERRY_BUILTIN_APPLY_(kinds)([](auto x, auto y) { return __VA_ARGS__; }, a, b); \
    }
#define FERRY_BUILTIN_3_(name, kinds, ...)                                                        \
    template <class A, class B, class C, class... None>                                           \
    FERRY_BUILTIN_TYPE_(kinds * !sizeof...(None), A, B, C)                                        \
    name(A a, B b, C c, None...) {                                                                \
        return FERRY_BUILTIN_APPLY_(kinds)([](auto x, auto y, auto z) { return __VA_ARGS__; }, a, \
                                           b, c);                                                 \
    }

// The function of <math.h> for the type of `x`, which is float or double.
#define FERRY_LIBM_(name, ...)                                             \
    __builtin_choose_expr(sizeof x == 4, __builtin_##name##f(__VA_ARGS__), \
                          __builtin_##name(__VA_ARGS__))

#endif
