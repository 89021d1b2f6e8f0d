// What the two reals of 16 bits, half and bfloat16, share: operators, limits and hashes.
#ifndef FERRY_SYCL_NARROW_HPP
#define FERRY_SYCL_NARROW_HPP

#include <iosfwd>
#include <limits>
#include <sycl/detail/base.hpp>
#include <typeindex> // the smallest header that declares std::hash

namespace sycl::ext::oneapi {
class bfloat16;
} // namespace sycl::ext::oneapi

namespace sycl::detail {

template <class T>
constexpr bool is_narrow_v = std::is_same_v<T, half> || std::is_same_v<T, ext::oneapi::bfloat16>;
template <class T> constexpr bool is_real_v = std::is_floating_point_v<T> || is_narrow_v<T>;
template <class T> constexpr bool is_number_v = std::is_arithmetic_v<T> || is_narrow_v<T>;

// The type to compute in. Float has over twice the digits of a narrow real, so a sum, product,
// quotient or root that is rounded twice is still right. LLVM knows that, and narrows the
// operation.
template <class T> using widened_t = std::conditional_t<is_narrow_v<T>, float, T>;

// Lookup finds these operators through the base class. Comparisons and output are those of float.
namespace narrow {

struct operand {};

// As in DPC++, bfloat16 prevails over every type, and half only over integers.
template <class A, class B>
constexpr bool prevails_v =
    std::is_same_v<A, half>
        ? !std::is_floating_point_v<B> && (!is_narrow_v<B> || std::is_same_v<A, B>)
        : is_narrow_v<A> || (std::is_floating_point_v<A> && std::is_same_v<B, half>);

template <class A, class B>
using result_t =
    std::enable_if_t<is_number_v<A> && is_number_v<B> && (is_narrow_v<A> || is_narrow_v<B>),
                     std::conditional_t<prevails_v<A, B>, A, B>>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define FERRY_ARITHMETIC_(op)                                                                 \
    template <class A, class B, class R = result_t<A, B>> constexpr R operator op(A a, B b) { \
        _Pragma("clang fp contract(fast)");                                                   \
        return static_cast<widened_t<R>>(a) op static_cast<widened_t<R>>(b);                  \
    }                                                                                         \
    template <class A, class B, when<is_narrow_v<A> && std::is_convertible_v<B, float>> = 0>  \
    constexpr A &operator op## = (A & a, const B &b) {                                        \
        return a = a op static_cast<std::conditional_t<is_number_v<B>, B, float>>(b);         \
    }
FERRY_ARITHMETIC_(+)
FERRY_ARITHMETIC_(-)
FERRY_ARITHMETIC_(*)
FERRY_ARITHMETIC_(/)
#undef FERRY_ARITHMETIC_

#define FERRY_STEP_(op)                                                                   \
    template <class A, when<is_narrow_v<A>> = 0> constexpr A operator op(A a) {           \
        return op static_cast<float>(a);                                                  \
    }                                                                                     \
    template <class A, when<is_narrow_v<A>> = 0> constexpr A &operator op##op(A &a) {     \
        return a = a op 1;                                                                \
    }                                                                                     \
    template <class A, when<is_narrow_v<A>> = 0> constexpr A operator op##op(A &a, int) { \
        A before = a;                                                                     \
        a = a op 1;                                                                       \
        return before;                                                                    \
    }
FERRY_STEP_(+)
FERRY_STEP_(-)
#undef FERRY_STEP_
// NOLINTEND(bugprone-macro-parentheses)

template <class Char, class Traits, class A, when<is_narrow_v<A>> = 0>
std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &in, A &a) {
    float wide = a;
    in >> wide;
    a = wide;
    return in;
}

} // namespace narrow

template <class T> struct narrow_hash {
    // Adding zero makes the two zeros, which are equal, alike.
    std::size_t operator()(T x) const noexcept {
        return __builtin_bit_cast(std::uint16_t, T(x + 0));
    }
};

template <class T, int Digits> struct narrow_limits : std::numeric_limits<float> {
  private:
    static constexpr int fraction = Digits - 1, bias = (1 << (15 - Digits)) - 1;
    static constexpr int infinite = (2 * bias + 1) << fraction;
    static constexpr T of_bits(int bits) {
        return __builtin_bit_cast(T, static_cast<std::uint16_t>(bits));
    }
    // Times log10(2), rounded toward zero.
    static constexpr int decimal_permille = 301;

  public:
    static constexpr bool is_iec559 = std::is_same_v<T, half>;
    static constexpr int digits = Digits, max_exponent = bias + 1, min_exponent = 2 - bias;
    static constexpr int digits10 = fraction * decimal_permille / 1000;
    static constexpr int max_digits10 = 2 + Digits * decimal_permille / 1000;
    static constexpr int max_exponent10 = max_exponent * decimal_permille / 1000;
    static constexpr int min_exponent10 = (min_exponent - 1) * decimal_permille / 1000;

#define FERRY_LIMIT_(name, bits)          \
    static constexpr T(name)() noexcept { \
        return of_bits(bits);             \
    }
    FERRY_LIMIT_(min, 1 << fraction)
    FERRY_LIMIT_(max, infinite - 1)
    FERRY_LIMIT_(lowest, 0x8000 + infinite - 1)
    FERRY_LIMIT_(epsilon, (bias - fraction) << fraction)
    FERRY_LIMIT_(round_error, (bias - 1) << fraction)
    FERRY_LIMIT_(infinity, infinite)
    FERRY_LIMIT_(quiet_NaN, infinite + (1 << (fraction - 1)))
    FERRY_LIMIT_(signaling_NaN, infinite + (1 << (fraction - 2)))
    FERRY_LIMIT_(denorm_min, 1)
#undef FERRY_LIMIT_
};

} // namespace sycl::detail

#endif
