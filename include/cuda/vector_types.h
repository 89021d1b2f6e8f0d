// CUDA's vector types, dim3, and the functions that make them. Any C or C++ compiler can read this.
#ifndef FERRY_CUDA_VECTOR_TYPES_H
#define FERRY_CUDA_VECTOR_TYPES_H

// Libraries test this name to see whether the types exist.
#define __VECTOR_TYPES_H__

#if defined(__CUDA__) || defined(__HIP__)
#define FERRY_ANYWHERE_ __attribute__((host, device))
#else
#define FERRY_ANYWHERE_
#endif

#define FERRY_VECTOR_(name, type, alignment, members, parameters)                                  \
    typedef struct __attribute__((aligned(alignment))) FERRY_LIST_(name) {                         \
        type FERRY_LIST_ members;                                                                  \
    } FERRY_LIST_(name);                                                                           \
    static __inline__ __attribute__((always_inline)) FERRY_ANYWHERE_ name make_##name parameters { \
        name made = {FERRY_LIST_ members};                                                         \
        return made;                                                                               \
    }
#define FERRY_LIST_(...) __VA_ARGS__
#define FERRY_VECTOR4_(name, type, alignment) \
    FERRY_VECTOR_(name, type, alignment, (x, y, z, w), (type x, type y, type z, type w))
#define FERRY_VECTORS_(name, type)                                                  \
    FERRY_VECTOR_(name##1, type, sizeof(type), (x), (type x))                       \
    FERRY_VECTOR_(name##2, type, 2 * sizeof(type), (x, y), (type x, type y))        \
    FERRY_VECTOR_(name##3, type, sizeof(type), (x, y, z), (type x, type y, type z)) \
    FERRY_VECTOR4_(name##4, type, sizeof(type) < 4 ? 4 * sizeof(type) : 16)
#define FERRY_WIDE_VECTORS_(name, type)   \
    FERRY_VECTORS_(name, type)            \
    FERRY_VECTOR4_(name##4_16a, type, 16) \
    FERRY_VECTOR4_(name##4_32a, type, 32)

FERRY_VECTORS_(char, signed char)
FERRY_VECTORS_(uchar, unsigned char)
FERRY_VECTORS_(short, short)
FERRY_VECTORS_(ushort, unsigned short)
FERRY_VECTORS_(int, int)
FERRY_VECTORS_(uint, unsigned)
FERRY_VECTORS_(float, float)
FERRY_WIDE_VECTORS_(long, long)
FERRY_WIDE_VECTORS_(ulong, unsigned long)
FERRY_WIDE_VECTORS_(longlong, long long)
FERRY_WIDE_VECTORS_(ulonglong, unsigned long long)
FERRY_WIDE_VECTORS_(double, double)

#undef FERRY_VECTOR_
#undef FERRY_LIST_
#undef FERRY_VECTOR4_
#undef FERRY_VECTORS_
#undef FERRY_WIDE_VECTORS_

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    FERRY_ANYWHERE_ constexpr dim3(unsigned x_ = 1, unsigned y_ = 1, unsigned z_ = 1)
        : x(x_), y(y_), z(z_) {}
    FERRY_ANYWHERE_ constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
    FERRY_ANYWHERE_ constexpr operator uint3() const {
        return uint3{x, y, z};
    }
#endif
} dim3;

#endif
