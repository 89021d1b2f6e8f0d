// The members from xx() to wwww() and from rr() to aaaa(), which SYCL_SIMPLE_SWIZZLES asks for.
#ifndef FERRY_SYCL_SIMPLE_SWIZZLES_HPP
#define FERRY_SYCL_SIMPLE_SWIZZLES_HPP

namespace sycl::detail {

// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): only vector_members derives from it
template <class Self, bool IsShort> struct simple_swizzles {};

#ifdef SYCL_SIMPLE_SWIZZLES

#define FERRY_MEMBER_(name, qualifier, ...)                                          \
    auto name() qualifier {                                                          \
        return static_cast<qualifier Self *>(this)->template swizzle<__VA_ARGS__>(); \
    }
#define FERRY_SWIZZLE_(place, color, ...)    \
    FERRY_MEMBER_(place, , __VA_ARGS__)      \
    FERRY_MEMBER_(place, const, __VA_ARGS__) \
    FERRY_MEMBER_(color, , __VA_ARGS__) FERRY_MEMBER_(color, const, __VA_ARGS__)

// Each adds every letter to a name. They differ only because a macro cannot use itself.
// clang-format off
#define FERRY_ADD_4TH_(p, c, ...) FERRY_SWIZZLE_(p, c, __VA_ARGS__)                             \
    FERRY_SWIZZLE_(p##x, c##r, __VA_ARGS__, 0) FERRY_SWIZZLE_(p##y, c##g, __VA_ARGS__, 1)       \
    FERRY_SWIZZLE_(p##z, c##b, __VA_ARGS__, 2) FERRY_SWIZZLE_(p##w, c##a, __VA_ARGS__, 3)
#define FERRY_ADD_3RD_(p, c, ...) FERRY_SWIZZLE_(p, c, __VA_ARGS__)                             \
    FERRY_ADD_4TH_(p##x, c##r, __VA_ARGS__, 0) FERRY_ADD_4TH_(p##y, c##g, __VA_ARGS__, 1)       \
    FERRY_ADD_4TH_(p##z, c##b, __VA_ARGS__, 2) FERRY_ADD_4TH_(p##w, c##a, __VA_ARGS__, 3)
#define FERRY_ADD_2ND_(p, c, i)                                                                 \
    FERRY_ADD_3RD_(p##x, c##r, i, 0) FERRY_ADD_3RD_(p##y, c##g, i, 1)                           \
    FERRY_ADD_3RD_(p##z, c##b, i, 2) FERRY_ADD_3RD_(p##w, c##a, i, 3)

template <class Self> struct simple_swizzles<Self, true> {
    FERRY_ADD_2ND_(x, r, 0) FERRY_ADD_2ND_(y, g, 1) FERRY_ADD_2ND_(z, b, 2) FERRY_ADD_2ND_(w, a, 3)
};
// clang-format on

#undef FERRY_MEMBER_
#undef FERRY_SWIZZLE_
#undef FERRY_ADD_4TH_
#undef FERRY_ADD_3RD_
#undef FERRY_ADD_2ND_

#endif

} // namespace sycl::detail

#endif
