// sycl_ext_oneapi_complex: complex numbers of half, float and double. As in DPC++, <sycl/sycl.hpp>
// brings them only to a program that has defined SYCL_EXT_ONEAPI_COMPLEX.
#ifndef FERRY_SYCL_COMPLEX_HPP
#define FERRY_SYCL_COMPLEX_HPP

#include <sycl/detail/hide_macros.h>

#include <complex>
#include <sycl/half.hpp>

#ifndef SYCL_EXT_ONEAPI_COMPLEX
#define SYCL_EXT_ONEAPI_COMPLEX 1
#endif

namespace sycl::ext::oneapi::experimental {

// It computes with the standard's complex numbers, and a half as a float.
template <class T> class complex {
    static_assert(std::is_same_v<T, half> || std::is_same_v<T, float> || std::is_same_v<T, double>,
                  "a complex number has parts of half, float or double");
    using standard = std::complex<sycl::detail::widened_t<T>>;

  public:
    using value_type = T;

    constexpr complex(T real_part = 0, T imaginary_part = 0)
        : real_(real_part), imag_(imaginary_part) {}
    template <class U>
    constexpr complex(const complex<U> &z)
        : complex(static_cast<T>(z.real()), static_cast<T>(z.imag())) {}
    template <class U>
    constexpr complex(const std::complex<U> &z)
        : complex(static_cast<T>(z.real()), static_cast<T>(z.imag())) {}
    template <class U> constexpr operator std::complex<U>() const {
        return {static_cast<U>(real_), static_cast<U>(imag_)};
    }

    constexpr T real() const {
        return real_;
    }
    constexpr T imag() const {
        return imag_;
    }
    void real(T value) {
        real_ = value;
    }
    void imag(T value) {
        imag_ = value;
    }

    constexpr standard standard_() const {
        return {real_, imag_};
    }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator
#define FERRY_ARITHMETIC_(op)                                         \
    friend complex operator op(const complex &z, const complex &w) {  \
        return z.standard_() op w.standard_();                        \
    }                                                                 \
    friend complex operator op(const complex &z, T y) {               \
        return z.standard_() op typename standard::value_type(y);     \
    }                                                                 \
    friend complex operator op(T x, const complex &w) {               \
        return typename standard::value_type(x) op w.standard_();     \
    }                                                                 \
    friend complex &operator op## = (complex & z, const complex &w) { \
        return z = z op w;                                            \
    }                                                                 \
    friend complex &operator op## = (complex & z, T y) {              \
        return z = z op y;                                            \
    }
    FERRY_ARITHMETIC_(+)
    FERRY_ARITHMETIC_(-)
    FERRY_ARITHMETIC_(*)
    FERRY_ARITHMETIC_(/)
#undef FERRY_ARITHMETIC_
    // NOLINTEND(bugprone-macro-parentheses)

    friend complex operator+(const complex &z) {
        return z;
    }
    friend complex operator-(const complex &z) {
        return -z.standard_();
    }
    friend constexpr bool operator==(const complex &z, const complex &w) {
        return z.standard_() == w.standard_();
    }
    friend constexpr bool operator!=(const complex &z, const complex &w) {
        return !(z == w);
    }

    template <class Char, class Traits>
    friend std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out,
                                                        const complex &z) {
        return out << z.standard_();
    }
    template <class Char, class Traits>
    friend std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &in,
                                                        complex &z) {
        standard read = z.standard_();
        in >> read;
        z = read;
        return in;
    }

  private:
    T real_, imag_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define FERRY_FUNCTION_(result, name)                     \
    template <class T> result name(const complex<T> &z) { \
        return std::name(z.standard_());                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define FERRY_COMPLEX_(name) FERRY_FUNCTION_(complex<T>, name)

// clang-format off
FERRY_FUNCTION_(T, abs)  FERRY_FUNCTION_(T, arg)  FERRY_FUNCTION_(T, norm)
FERRY_FUNCTION_(T, real) FERRY_FUNCTION_(T, imag)
FERRY_COMPLEX_(conj)  FERRY_COMPLEX_(proj)  FERRY_COMPLEX_(sqrt)
FERRY_COMPLEX_(exp)   FERRY_COMPLEX_(log)   FERRY_COMPLEX_(log10)
FERRY_COMPLEX_(sin)   FERRY_COMPLEX_(cos)   FERRY_COMPLEX_(tan)
FERRY_COMPLEX_(sinh)  FERRY_COMPLEX_(cosh)  FERRY_COMPLEX_(tanh)
FERRY_COMPLEX_(asin)  FERRY_COMPLEX_(acos)  FERRY_COMPLEX_(atan)
FERRY_COMPLEX_(asinh) FERRY_COMPLEX_(acosh) FERRY_COMPLEX_(atanh)
// clang-format on

#undef FERRY_FUNCTION_
#undef FERRY_COMPLEX_

                        template <class T>
                        complex<T> polar(const T &length, const T &angle = 0) {
    return std::polar<sycl::detail::widened_t<T>>(length, angle);
}

template <class T> complex<T> pow(const complex<T> &z, const complex<T> &w) {
    return std::pow(z.standard_(), w.standard_());
}
template <class T> complex<T> pow(const complex<T> &z, const typename complex<T>::value_type &y) {
    return std::pow(z.standard_(), sycl::detail::widened_t<T>(y));
}
template <class T> complex<T> pow(const typename complex<T>::value_type &x, const complex<T> &w) {
    return std::pow(sycl::detail::widened_t<T>(x), w.standard_());
}

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/restore_macros.h>

#endif
