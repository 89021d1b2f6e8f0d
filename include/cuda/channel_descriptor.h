// Makes the description of a texel, from numbers or from a type.
#ifndef FERRY_CUDA_CHANNEL_DESCRIPTOR_H
#define FERRY_CUDA_CHANNEL_DESCRIPTOR_H

#include "texture_types.h"

static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                              cudaChannelFormatKind kind) {
    cudaChannelFormatDesc made = {x, y, z, w, kind};
    return made;
}

#define FERRY_HALVES_(suffix, y, w)                                                   \
    static __inline__ cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix(void) { \
        return cudaCreateChannelDesc(16, y, w, w, cudaChannelFormatKindFloat);        \
    }
FERRY_HALVES_(, 0, 0)
FERRY_HALVES_(1, 0, 0)
FERRY_HALVES_(2, 16, 0)
FERRY_HALVES_(4, 16, 16)
#undef FERRY_HALVES_

#ifdef __cplusplus
extern "C++" {
namespace ferry_detail {

// A texel is a number, or a vector type of them.
template <class Texel> auto channel_in(const Texel *vector, int) -> decltype(vector->x);
template <class Texel> Texel channel_in(const Texel *number, long);

template <class Channel> struct channel_kind {
    static constexpr cudaChannelFormatKind value = cudaChannelFormatKindNone;
};
#define FERRY_CHANNEL_(type, kind)                           \
    template <> struct channel_kind<type> {                  \
        static constexpr cudaChannelFormatKind value = kind; \
    };
FERRY_CHANNEL_(char, cudaChannelFormatKindSigned)
FERRY_CHANNEL_(signed char, cudaChannelFormatKindSigned)
FERRY_CHANNEL_(short, cudaChannelFormatKindSigned)
FERRY_CHANNEL_(int, cudaChannelFormatKindSigned)
FERRY_CHANNEL_(unsigned char, cudaChannelFormatKindUnsigned)
FERRY_CHANNEL_(unsigned short, cudaChannelFormatKindUnsigned)
FERRY_CHANNEL_(unsigned, cudaChannelFormatKindUnsigned)
FERRY_CHANNEL_(float, cudaChannelFormatKindFloat)
#undef FERRY_CHANNEL_

template <class Texel> struct texel_traits {
    using channel = decltype(channel_in(static_cast<const Texel *>(nullptr), 0));
    static constexpr cudaChannelFormatKind kind = channel_kind<channel>::value;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): 1 unless it is a vector
    static constexpr unsigned bytes = sizeof(channel), count = sizeof(Texel) / bytes;
    static constexpr bool is_valid = kind != cudaChannelFormatKindNone && count != 3 && count <= 4;
};

} // namespace ferry_detail

template <class Texel> cudaChannelFormatDesc cudaCreateChannelDesc() {
    using traits = ferry_detail::texel_traits<Texel>;
    const int bits = traits::is_valid ? 8 * traits::bytes : 0, last = traits::count > 2 ? bits : 0;
    return {bits, traits::count > 1 ? bits : 0, last, last,
            traits::is_valid ? traits::kind : cudaChannelFormatKindNone};
}
}
#endif

#endif
