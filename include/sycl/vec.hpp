// sycl::vec and its aliases.
#ifndef FERRY_SYCL_VEC_HPP
#define FERRY_SYCL_VEC_HPP

#include <sycl/detail/hide_macros.h>

#include <sycl/detail/swizzle.hpp>

namespace sycl {

struct elem {
    static constexpr int x = 0, y = 1, z = 2, w = 3;
    static constexpr int r = 0, g = 1, b = 2, a = 3;
    static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7;
    static constexpr int s8 = 8, s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

template <class T, int N> class vec : public detail::vector_members<vec<T, N>, T, N> {
    static constexpr std::size_t bytes = sizeof(T) * detail::padded_count(N);
    static constexpr std::size_t alignment = bytes < 64 ? bytes : 64;

  public:
    vec() = default;
    template <int Count = N, detail::when<Count == 1> = 0>
    constexpr vec(const T &only) : elements{only} {}
    // In DPC++, braces narrow a number without complaint.
    template <class U,
              detail::when<N == 1 && std::is_arithmetic_v<U> && std::is_convertible_v<U, T>> = 0>
    constexpr vec(U only) : elements{static_cast<T>(only)} {}
    template <int Count = N, detail::when<Count != 1> = 0>
    explicit constexpr vec(const T &all) : elements{} {
        *this = all;
    }
    template <class Element, bool IsAssignable,
              detail::when<std::is_same_v<const Element, const T>> = 0>
    constexpr vec(const detail::swizzle_view<Element, N, IsAssignable> &view) : elements{} {
        FERRY_EACH_LANE_(i, N) {
            elements[i] = view[i];
        }
    }
    template <class A, class B, class... Rest,
              detail::when<detail::fills_v<vec, A, B, Rest...>> = 0>
    constexpr vec(const A &first, const B &second, const Rest &...rest) : elements{} {
        detail::fill(*this, first, second, rest...);
    }

    // From a swizzle, which may view this vec, or from one value for all lanes.
    template <class X = T, detail::when<detail::lanewise::takes_v<vec, X>> = 0>
    constexpr vec &operator=(const X &source) {
        vec copy{};
        FERRY_EACH_LANE_(i, N) {
            copy.elements[i] = detail::lanewise::at<vec>(source, i);
        }
        return *this = static_cast<vec &&>(copy);
    }

    constexpr T &operator[](int index) {
        return aligned(elements)[index];
    }
    constexpr const T &operator[](int index) const {
        return aligned(elements)[index];
    }

  private:
    // A reference to an element would lose the alignment that lets neighbors be moved as one.
    template <class U> static constexpr U *aligned(U *start) {
        return __builtin_is_constant_evaluated()
                   ? start
                   : static_cast<U *>(__builtin_assume_aligned(start, alignment));
    }

    alignas(alignment) T elements[detail::padded_count(N)];
};

template <class T, class... U, detail::when<(std::is_same_v<T, U> && ...)> = 0>
vec(T, U...) -> vec<T, 1 + sizeof...(U)>;
template <class Element, int N, bool IsAssignable>
vec(detail::swizzle_view<Element, N, IsAssignable>) -> vec<std::remove_const_t<Element>, N>;

#define FERRY_ALIASES_(stem, T) FERRY_EACH_SIZE_(stem, vec, T)
FERRY_EACH_ELEMENT_(FERRY_ALIASES_)
#undef FERRY_ALIASES_

// These are from SYCL 1.2.1.
#define FERRY_ALIASES_(stem, T) FERRY_EACH_SIZE_(cl_##stem, vec, T)
FERRY_EACH_ELEMENT_(FERRY_ALIASES_)
#undef FERRY_ALIASES_

} // namespace sycl

#include <sycl/detail/restore_macros.h>

#endif
