// HIP's vector types are CUDA's, with operators that work on each element.
#ifndef FERRY_HIP_VECTOR_TYPES_H
#define FERRY_HIP_VECTOR_TYPES_H

#include "../sycl/detail/hide_macros.h"

#include "../cuda/vector_types.h"

#ifdef __cplusplus
namespace ferry_detail {

template <class V> struct vector_traits {};

#define FERRY_TRAITS_(name)                  \
    template <> struct vector_traits<name> { \
        typedef decltype(name::x) element;   \
    };
#define FERRY_FAMILY_(name) \
    FERRY_TRAITS_(name##1) FERRY_TRAITS_(name##2) FERRY_TRAITS_(name##3) FERRY_TRAITS_(name##4)
// clang-format off
FERRY_FAMILY_(char)  FERRY_FAMILY_(short)  FERRY_FAMILY_(int)  FERRY_FAMILY_(long)  FERRY_FAMILY_(longlong)
FERRY_FAMILY_(uchar) FERRY_FAMILY_(ushort) FERRY_FAMILY_(uint) FERRY_FAMILY_(ulong) FERRY_FAMILY_(ulonglong)
FERRY_FAMILY_(float) FERRY_FAMILY_(double)
// clang-format on
#undef FERRY_TRAITS_
#undef FERRY_FAMILY_

            template <class V>
            using element_of = typename vector_traits<V>::element;

template <class V> struct elements {
    static constexpr int count = sizeof(V) / sizeof(element_of<V>);
    element_of<V> at[count];
};

template <class V, class Operation> FERRY_ANYWHERE_ inline V zip(V a, V b, Operation combine) {
    auto left = __builtin_bit_cast(elements<V>, a), right = __builtin_bit_cast(elements<V>, b);
    for (int i = 0; i < left.count; i++)
        left.at[i] = (element_of<V>)combine(left.at[i], right.at[i]);
    return __builtin_bit_cast(V, left);
}

template <class V> FERRY_ANYWHERE_ inline V spread(element_of<V> value) {
    return zip(V{}, V{}, [=](element_of<V>, element_of<V>) { return value; });
}

} // namespace ferry_detail

// A program's own operators take precedence, since these are templates.
// clang-format off
#define FERRY_FOR_VECTORS_ template <class V, class E = ferry_detail::element_of<V>> FERRY_ANYWHERE_ inline
#define FERRY_SCALAR_ ferry_detail::element_of<V>
#define FERRY_OPERATOR_(sign) \
    FERRY_FOR_VECTORS_ V operator sign(const V &a, const V &b) { return ferry_detail::zip(a, b, [](E x, E y) { return x sign y; }); } \
    FERRY_FOR_VECTORS_ V operator sign(const V &a, FERRY_SCALAR_ b) { return a sign ferry_detail::spread<V>(b); } \
    FERRY_FOR_VECTORS_ V operator sign(FERRY_SCALAR_ a, const V &b) { return ferry_detail::spread<V>(a) sign b; } \
    FERRY_FOR_VECTORS_ V &operator sign##=(V &a, const V &b) { return a = a sign b; } \
    FERRY_FOR_VECTORS_ V &operator sign##=(V &a, FERRY_SCALAR_ b) { return a = a sign b; }
FERRY_OPERATOR_(+) FERRY_OPERATOR_(-) FERRY_OPERATOR_(*) FERRY_OPERATOR_(/) FERRY_OPERATOR_(%)
FERRY_OPERATOR_(&) FERRY_OPERATOR_(|) FERRY_OPERATOR_(^) FERRY_OPERATOR_(<<) FERRY_OPERATOR_(>>)

FERRY_FOR_VECTORS_ V operator-(const V &a) { return ferry_detail::zip(a, a, [](E x, E) { return -x; }); }
FERRY_FOR_VECTORS_ V operator~(const V &a) { return ferry_detail::zip(a, a, [](E x, E) { return ~x; }); }
FERRY_FOR_VECTORS_ bool operator!=(const V &a, const V &b) {
    bool differs = false;
    ferry_detail::zip(a, b, [&](E x, E y) { return differs |= x != y; });
    return differs;
}
FERRY_FOR_VECTORS_ bool operator==(const V &a, const V &b) { return !(a != b); }
// clang-format on

#undef FERRY_FOR_VECTORS_
#undef FERRY_SCALAR_
#undef FERRY_OPERATOR_
#endif

#include "../sycl/detail/restore_macros.h"

#endif
