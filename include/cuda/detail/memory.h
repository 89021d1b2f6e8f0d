// Loads and stores with cache hints, and the questions about address spaces.
#ifndef FERRY_CUDA_DETAIL_MEMORY_H
#define FERRY_CUDA_DETAIL_MEMORY_H

#include "base.h"

#include <type_traits>

#pragma clang force_cuda_host_device begin
#include <sycl/detail/spaces.h>
#pragma clang force_cuda_host_device end

// The compiler knows this function by its name, and may take its load for invariant.
template <class T> FERRY_DEVICE_ T ferry_read_only_(const T *address) {
    return *address;
}

namespace ferry_detail {

// A value moves as one word of its size, in the register that PTX has for that.
template <int Bytes> struct word;

#define FERRY_LOAD_(hint, suffix, places, ...)                             \
    static FERRY_DEVICE_ type ld##hint(const void *address) {              \
        held v;                                                            \
        __asm__ volatile("ld.global." #hint suffix " " places ", [%[at]];" \
                         : __VA_ARGS__                                     \
                         : [at] "l"(address)                               \
                         : "memory");                                      \
        return (type)v;                                                    \
    }
#define FERRY_STORE_(hint, suffix, places, ...)                            \
    static FERRY_DEVICE_ void st##hint(void *address, held v) {            \
        __asm__ volatile("st.global." #hint suffix " [%[at]], " places ";" \
                         :                                                 \
                         : __VA_ARGS__, [at] "l"(address)                  \
                         : "memory");                                      \
    }
#define FERRY_WORD_(bytes, own_type, held_type, suffix, places, operands) \
    template <> struct word<bytes> {                                      \
        typedef own_type type;                                            \
        typedef held_type held;                                           \
        FERRY_LOAD_(ca, suffix, places, operands("="))                    \
        FERRY_LOAD_(cg, suffix, places, operands("="))                    \
        FERRY_LOAD_(cs, suffix, places, operands("="))                    \
        FERRY_LOAD_(lu, suffix, places, operands("="))                    \
        FERRY_LOAD_(cv, suffix, places, operands("="))                    \
        FERRY_STORE_(wb, suffix, places, operands(""))                    \
        FERRY_STORE_(cg, suffix, places, operands(""))                    \
        FERRY_STORE_(cs, suffix, places, operands(""))                    \
        FERRY_STORE_(wt, suffix, places, operands(""))                    \
    };
#define FERRY_SHORT_(mode) mode "h"(v)
#define FERRY_INT_(mode) mode "r"(v)
#define FERRY_LONG_(mode) mode "l"(v)
#define FERRY_FOUR_INTS_(mode) mode "r"(v.x), mode "r"(v.y), mode "r"(v.z), mode "r"(v.w)

typedef unsigned four_ints __attribute__((ext_vector_type(4)));

// clang-format off
FERRY_WORD_(1, unsigned char, unsigned short, ".u8", "%0", FERRY_SHORT_)
FERRY_WORD_(2, unsigned short, unsigned short, ".b16", "%0", FERRY_SHORT_)
FERRY_WORD_(4, unsigned, unsigned, ".b32", "%0", FERRY_INT_)
FERRY_WORD_(8, unsigned long, unsigned long, ".b64", "%0", FERRY_LONG_)
FERRY_WORD_(16, four_ints, four_ints, ".v4.b32", "{%0, %1, %2, %3}", FERRY_FOUR_INTS_)
// clang-format on

#undef FERRY_LOAD_
#undef FERRY_STORE_
#undef FERRY_WORD_
#undef FERRY_SHORT_
#undef FERRY_INT_
#undef FERRY_LONG_
#undef FERRY_FOUR_INTS_

// This exists only for a type that one access can move.
template <class T>
using word_of =
    typename std::enable_if<sizeof(T) == alignof(T) && sizeof(T) <= 16, word<sizeof(T)>>::type;

} // namespace ferry_detail

// A wide vector is read as words, which the code generator joins again. LLVM would split a load of
// the whole, and forget that it is invariant.
template <class T, class Word = ferry_detail::word_of<T>> FERRY_DEVICE_ T __ldg(const T *address) {
    typedef typename std::conditional<__is_class(T) && (sizeof(T) > 4), unsigned,
                                      typename Word::type>::type part;
    const part *first =
        (const part *)(sizeof(T) > sizeof(part) ? __builtin_assume_aligned(address, sizeof(T))
                                                : address);
    part parts[sizeof(T) / sizeof(part)]; // NOLINT(*-sizeof-expression,cert-arr39-c): may be 1
#pragma unroll
    for (unsigned i = 0; i < sizeof parts / sizeof *parts; i++)
        parts[i] = ferry_read_only_(first + i);
    return __builtin_bit_cast(T, parts);
}

#define FERRY_LOAD_(hint)                                      \
    template <class T, class Word = ferry_detail::word_of<T>>  \
    FERRY_DEVICE_ T __ld##hint(const T *address) {             \
        return __builtin_bit_cast(T, Word::ld##hint(address)); \
    }
#define FERRY_STORE_(hint)                                                                      \
    template <class T, class Word = ferry_detail::word_of<T>>                                   \
    FERRY_DEVICE_ void __st##hint(T *address, typename ferry_detail::identity<T>::type value) { \
        Word::st##hint(address, __builtin_bit_cast(typename Word::type, value));                \
    }

// clang-format off
FERRY_LOAD_(ca) FERRY_LOAD_(cg) FERRY_LOAD_(cs) FERRY_LOAD_(lu) FERRY_LOAD_(cv)
FERRY_STORE_(wb) FERRY_STORE_(cg) FERRY_STORE_(cs) FERRY_STORE_(wt)

#undef FERRY_LOAD_
#undef FERRY_STORE_

// Constants and a kernel's parameters have no address spaces of their own.
static FERRY_DEVICE_ unsigned __isGlobal(const void *p) { return (ferry_spaces_of_(p) & FERRY_SPACE_GLOBAL) != 0; }
static FERRY_DEVICE_ unsigned __isShared(const void *p) { return (ferry_spaces_of_(p) & FERRY_SPACE_LOCAL) != 0; }
static FERRY_DEVICE_ unsigned __isLocal(const void *p) { return (ferry_spaces_of_(p) & FERRY_SPACE_PRIVATE) != 0; }
static FERRY_DEVICE_ unsigned __isCtaShared(const void *p) { return __isShared(p); }
static FERRY_DEVICE_ unsigned __isClusterShared(const void *p) { return __isShared(p); }
static FERRY_DEVICE_ unsigned __isConstant(const void *) { return 0; }
static FERRY_DEVICE_ unsigned __isGridConstant(const void *) { return 0; }

// The property is only a hint for the cache.
static FERRY_DEVICE_ void *__nv_associate_access_property(const void *p, unsigned long long) { return (void *)p; }

static FERRY_DEVICE_ size_t __cvta_generic_to_global(const void *p) { return (size_t)p; }
static FERRY_DEVICE_ void *__cvta_global_to_generic(size_t address) { return (void *)address; }
static FERRY_DEVICE_ size_t __cvta_generic_to_shared(const void *p) { return ferry_op_shared_address_(p); }
static FERRY_DEVICE_ void *__cvta_shared_to_generic(size_t address) { return ferry_op_shared_pointer_((unsigned)address); }
// clang-format on

#endif
