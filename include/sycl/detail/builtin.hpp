// The macros that make a built-in function for all shapes from what it does in one lane.
#ifndef FERRY_SYCL_BUILTIN_HPP
#define FERRY_SYCL_BUILTIN_HPP

#include <sycl/marray.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

// Which arguments a function takes: some of these elements, in rows, and perhaps by themselves.
namespace takes {
enum : unsigned {
    floats = 1 << 0,
    other_reals = 1 << 1,
    bfloats = 1 << 2,
    integers = 1 << 3,
    scalars = 1 << 4,
    reals = floats | other_reals,
    any_float = floats | scalars,
    any_real = reals | scalars,
    any_bfloat = bfloats | scalars,
    any_integer = integers | scalars,
    any_number = any_real | integers,
};
} // namespace takes

template <class T>
constexpr unsigned kind_v =
    std::is_integral_v<T> && !std::is_same_v<T, bool> ? +takes::integers : 0;
template <> inline constexpr unsigned kind_v<float> = takes::floats;
template <> inline constexpr unsigned kind_v<double> = takes::other_reals;
template <> inline constexpr unsigned kind_v<half> = takes::other_reals;
template <> inline constexpr unsigned kind_v<ext::oneapi::bfloat16> = takes::bfloats;

template <unsigned Kinds, class A, class... Others>
constexpr bool takes_v =
    (Kinds & kind_v<element_t<A>>) != 0 && (shape<A>::is_row || (Kinds & takes::scalars) != 0) &&
    (std::is_same_v<whole_t<A>, whole_t<Others>> && ...);

// The element of arguments that are alike, if the function takes them.
template <unsigned Kinds, class A, class... Others>
using taken_t = std::enable_if_t<takes_v<Kinds, A, Others...>, element_t<A>>;

} // namespace sycl::detail

// A body that computes each lane of its result from `x`, the lane of the argument `a`.
#define FERRY_LANES_(Result, others, ...)                                    \
    {                                                                        \
        Result result{};                                                     \
        FERRY_EACH_LANE_(i, ::sycl::detail::shape<A>::count) {               \
            const T x = ::sycl::detail::lane(a, i);                          \
            others;                                                          \
            ::sycl::detail::lane(result, i) =                                \
                static_cast<::sycl::detail::element_t<Result>>(__VA_ARGS__); \
        }                                                                    \
        return result;                                                       \
    }
#define FERRY_Y_ const auto y = ::sycl::detail::lane(b, i)
#define FERRY_YZ_ \
    FERRY_Y_;     \
    const auto z = ::sycl::detail::lane(c, i)
#define FERRY_TAKEN_(kinds, ...) ::sycl::detail::taken_t<::sycl::detail::takes::kinds, __VA_ARGS__>
#define FERRY_WHOLE_ ::sycl::detail::whole_t<A>

// Functions of one, two or three like arguments, whose lanes are `x`, `y` and `z` of type `T`.
#define FERRY_BUILTIN_1_(name, kinds, ...)               \
    template <class A, class T = FERRY_TAKEN_(kinds, A)> \
    FERRY_WHOLE_ name(A a) FERRY_LANES_(FERRY_WHOLE_, , __VA_ARGS__)
#define FERRY_BUILTIN_2_(name, kinds, ...)                           \
    template <class A, class B, class T = FERRY_TAKEN_(kinds, A, B)> \
    FERRY_WHOLE_ name(A a, B b) FERRY_LANES_(FERRY_WHOLE_, FERRY_Y_, __VA_ARGS__)
#define FERRY_BUILTIN_3_(name, kinds, ...)                                       \
    template <class A, class B, class C, class T = FERRY_TAKEN_(kinds, A, B, C)> \
    FERRY_WHOLE_ name(A a, B b, C c) FERRY_LANES_(FERRY_WHOLE_, FERRY_YZ_, __VA_ARGS__)

// An overload where scalars, of type `T`, stand for some rows. `V(scalar)` is such a row.
#define FERRY_SPREAD_(name, parameters, arguments)                                            \
    template <class A, class T = ::sycl::detail::taken_t<~::sycl::detail::takes::scalars, A>, \
              class V = FERRY_WHOLE_>                                                         \
    V name parameters {                                                                       \
        return sycl::name arguments;                                                          \
    }

// Begins an overload for scalars. As a template, it gives way to its namesake from <cmath> where
// a using-directive has made both visible.
#define FERRY_SCALAR_ template <int = 0>

#endif
