// Reads and writes the elements of arrays of any real type, on the host.
#ifndef FERRY_RUNTIME_API_CUDA_LIBRARY_ELEMENTS_H
#define FERRY_RUNTIME_API_CUDA_LIBRARY_ELEMENTS_H

#include "runtime/api/cuda/library_routines.h"

#include <math.h>
#include <string.h>

static inline float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float widen_half(uint32_t half) {
    uint32_t size = (half & 0x7fff) << 13;
    float value = size >= 0x7c00 << 13 ? float_of(size | 0x7f800000) : float_of(size) * 0x1p112F;
    return half >> 15 ? -value : value;
}

static inline uint32_t round_off(uint32_t bits, unsigned lost) {
    return (bits + (1U << (lost - 1)) - 1 + (bits >> lost & 1)) >> lost;
}

// Adding 0.5 leaves a subnormal half in the lowest bits.
static inline uint16_t narrow_half(float value) {
    float size = fabsf(value);
    uint32_t bits = size < 0x1p-14F ? bits_of(size + 0.5F) & 0xffff
                    : size < 65520  ? round_off(bits_of(size * 0x1p-112F), 13)
                    : isnan(size)   ? 0x7fff
                                    : 0x7c00;
    return (uint16_t)(bits | (bits_of(value) >> 16 & 0x8000));
}

static inline double load_element(word type, const void *array, word index) {
    switch (type) {
    case CUDA_R_8I:
        return ((const int8_t *)array)[index];
    case CUDA_R_32I:
        return ((const int32_t *)array)[index];
    case CUDA_R_16F:
        return (double)widen_half(((const uint16_t *)array)[index]);
    case CUDA_R_16BF:
        return (double)float_of((uint32_t)((const uint16_t *)array)[index] << 16);
    case CUDA_R_32F:
        return (double)((const float *)array)[index];
    default:
        return ((const double *)array)[index];
    }
}

static inline void store_element(word type, void *array, word index, double value) {
    if (type == CUDA_R_32F)
        ((float *)array)[index] = (float)value;
    else if (type == CUDA_R_64F)
        ((double *)array)[index] = value;
    else if (type == CUDA_R_16F)
        ((uint16_t *)array)[index] = narrow_half((float)value);
    else if (type == CUDA_R_16BF)
        ((uint16_t *)array)[index] =
            isnan(value) ? 0x7fff : (uint16_t)round_off(bits_of((float)value), 16);
    else
        ((uint32_t *)array)[index] = (uint32_t)(int64_t)value;
}

// A vector with a negative increment starts at its highest address.
static inline word vector_index(word element, word length, word increment) {
    return (increment < 0 ? element + 1 - length : element) * increment;
}

static inline bool is_complex(word type) {
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

#endif
