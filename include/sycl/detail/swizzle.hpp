// The view that a swizzle gives of a vec, and the members that the two have in common.
#ifndef FERRY_SYCL_SWIZZLE_HPP
#define FERRY_SYCL_SWIZZLE_HPP

#include <sycl/bit_cast.hpp>
#include <sycl/detail/convert.hpp>
#include <sycl/detail/simple_swizzles.hpp>
#include <utility>

namespace sycl::detail {

template <class Element, int N, bool IsAssignable> class swizzle_view;

template <class X> constexpr bool is_swizzle_v = false;
template <class Element, int N, bool IsAssignable>
constexpr bool is_swizzle_v<swizzle_view<Element, N, IsAssignable>> = true;

// A vector of three has a fourth lane, whose value is not defined.
constexpr int padded_count(int count) {
    return count == 3 ? 4 : count;
}

template <class Self, class T, int N>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): only vec and swizzle_view derive from it
class vector_members : lanewise::operand<Self>, public simple_swizzles<Self, N <= 4> {
    static_assert(N == 1 || N == 2 || N == 3 || N == 4 || N == 8 || N == 16,
                  "a vec has 1, 2, 3, 4, 8 or 16 elements");

  public:
    using element_type = T;
    using value_type = T;
    using ferry_shape = shape<vec<T, N>>;

    constexpr operator typename sole_element<T, N == 1>::type() const {
        return self()[0];
    }
    template <class U,
              when<N == 1 && !std::is_same_v<U, T> && (is_number_v<U> || std::is_enum_v<U>)> = 0,
              class = decltype(static_cast<U>(T()))>
    explicit constexpr operator U() const {
        return static_cast<U>(self()[0]);
    }

    static constexpr std::size_t size() noexcept {
        return N;
    }
    static constexpr std::size_t byte_size() noexcept {
        return sizeof(T) * padded_count(N);
    }
    static constexpr std::size_t get_count() {
        return size();
    }
    static constexpr std::size_t get_size() {
        return byte_size();
    }

    template <class To, rounding_mode Mode = rounding_mode::automatic> vec<To, N> convert() const {
        vec<To, N> result{};
        FERRY_EACH_LANE_(i, N) {
            result[i] = detail::convert<To, Mode, T>(self()[i]);
        }
        return result;
    }
    template <class To> To as() const {
        return sycl::bit_cast<To>(vec<T, N>(self()));
    }

    // Each takes a pointer or a multi_ptr, which needs only the alignment of one element.
    template <class Pointer> void load(std::size_t offset, Pointer from) {
        vec<T, N> loaded{};
        FERRY_EACH_LANE_(i, N) {
            loaded[i] = (&from[0])[offset * N + i];
        }
        self() = loaded;
    }
    template <class Pointer> void store(std::size_t offset, Pointer to) const {
        vec<T, N> stored = self();
        FERRY_EACH_LANE_(i, N) {
            (&to[0])[offset * N + i] = stored[i];
        }
    }

    template <int... Indices> constexpr auto swizzle() {
        return view<Indices...>(self());
    }
    template <int... Indices> constexpr auto swizzle() const {
        return view<Indices...>(self());
    }

#define FERRY_MEMBER_(name, ...)            \
    constexpr decltype(auto) name() {       \
        return __VA_ARGS__(self());         \
    }                                       \
    constexpr decltype(auto) name() const { \
        return __VA_ARGS__(self());         \
    }
#define FERRY_ELEMENT_(name, index) FERRY_MEMBER_(name, element<index>)
    // clang-format off
    FERRY_ELEMENT_(x, 0)    FERRY_ELEMENT_(y, 1)    FERRY_ELEMENT_(z, 2)    FERRY_ELEMENT_(w, 3)
    FERRY_ELEMENT_(r, 0)    FERRY_ELEMENT_(g, 1)    FERRY_ELEMENT_(b, 2)    FERRY_ELEMENT_(a, 3)
    FERRY_ELEMENT_(s0, 0)   FERRY_ELEMENT_(s1, 1)   FERRY_ELEMENT_(s2, 2)   FERRY_ELEMENT_(s3, 3)
    FERRY_ELEMENT_(s4, 4)   FERRY_ELEMENT_(s5, 5)   FERRY_ELEMENT_(s6, 6)   FERRY_ELEMENT_(s7, 7)
    FERRY_ELEMENT_(s8, 8)   FERRY_ELEMENT_(s9, 9)   FERRY_ELEMENT_(sA, 10)  FERRY_ELEMENT_(sB, 11)
    FERRY_ELEMENT_(sC, 12)  FERRY_ELEMENT_(sD, 13)  FERRY_ELEMENT_(sE, 14)  FERRY_ELEMENT_(sF, 15)
    FERRY_MEMBER_(lo, halve<0, 1>)    FERRY_MEMBER_(hi, halve<(N + 1) / 2, 1>)
    FERRY_MEMBER_(even, halve<0, 2>)  FERRY_MEMBER_(odd, halve<1, 2>)
#undef FERRY_ELEMENT_
#undef FERRY_MEMBER_

  private:
    constexpr Self &self() {
        // clang-format on
        return static_cast<Self &>(*this);
    }
    constexpr const Self &self() const {
        return static_cast<const Self &>(*this);
    }

    template <int Index, class Row> static constexpr auto &element(Row &row) {
        static_assert(Index >= 0 && Index < N, "the vec has no such element");
        return row[Index];
    }

    template <int... Indices, class Row> static constexpr auto view(Row &row) {
        using Element = std::remove_reference_t<decltype(row[0])>;
        constexpr bool are_distinct = ((1 << Indices) + ...) == ((1 << Indices) | ...);
        return swizzle_view < Element, sizeof...(Indices),
               are_distinct && !std::is_const_v < Element >> (&element<Indices>(row)...);
    }

    // In place of the fourth of three lanes, the other of its half is taken again.
    template <int First, int Step, class Row, int... I>
    static constexpr auto halve(Row &row, std::integer_sequence<int, I...>) {
        using Element = std::remove_reference_t<decltype(row[0])>;
        return swizzle_view<Element, sizeof...(I), !std::is_const_v<Element>>(
            &row[First + I * Step < N ? First + I * Step : First]...);
    }
    template <int First, int Step, class Row> static constexpr auto halve(Row &row) {
        static_assert(N > 1, "a vec of one element has no halves");
        return halve<First, Step>(row, std::make_integer_sequence<int, (N + 1) / 2>());
    }
};

// The indices are no part of the type, so a program has few of these to compile. The pointers are
// gone once the view's uses are inlined.
template <class Element, int N, bool IsAssignable>
class swizzle_view : public vector_members<swizzle_view<Element, N, IsAssignable>,
                                           std::remove_const_t<Element>, N> {
    using whole = vec<std::remove_const_t<Element>, N>;

  public:
    swizzle_view(const swizzle_view &) = default;

    constexpr Element &operator[](int index) const {
        return *places[index];
    }

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment, cert-oop54-cpp): the source is read first
    constexpr const swizzle_view &operator=(const swizzle_view &source) const {
        static_assert(IsAssignable, "the swizzle repeats an element, or its vec is const");
        return *this = whole(source);
    }
    template <class X = whole, when<IsAssignable && lanewise::takes_v<whole, X>> = 0>
    constexpr const swizzle_view &operator=(const X &source) const {
        whole copy{};
        copy = source;
        // Backwards, so that the stand-in for a fourth lane does not have the last word.
        FERRY_EACH_LANE_(i, N) {
            *places[N - 1 - i] = copy[N - 1 - i];
        }
        return *this;
    }

  private:
    template <class, class, int> friend class vector_members;
    template <class... Same> explicit constexpr swizzle_view(Same *...places) : places{places...} {}

    Element *places[N];
};

} // namespace sycl::detail

#endif
