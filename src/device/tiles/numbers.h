// The arithmetic of a product without matrix units. Numbers are passed as the bits of their type.
#ifndef FERRY_DEVICE_TILES_NUMBERS_H
#define FERRY_DEVICE_TILES_NUMBERS_H

#include "device/tiles/tile.h"

INLINE uint64_t number_at(const void *array, uint32_t type, uint32_t index) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, (const uint8_t *)array + (size_t)index * bytes_of(type),
                     bytes_of(type));
    return bits;
}

INLINE void set_number(void *array, uint32_t type, uint32_t index, uint64_t bits) {
    __builtin_memcpy((uint8_t *)array + (size_t)index * bytes_of(type), &bits, bytes_of(type));
}

#define AS(type, value) __builtin_bit_cast(type, value)

// Gives a float, a double or a 32-bit integer.
INLINE uint64_t widened(uint32_t type, uint64_t bits) {
    return type == FERRY_HALF_     ? AS(uint32_t, (float)AS(_Float16, (uint16_t)bits))
           : type == FERRY_BFLOAT_ ? (uint32_t)bits << 16
           : type == FERRY_TF32_   ? bits & ~(uint64_t)TF32_IGNORED_BITS
           : type == FERRY_INT8_   ? (uint32_t)(int8_t)bits
                                   : bits;
}

// Rounds a float to the nearest real of 16 bits.
INLINE uint16_t narrowed(uint32_t type, uint32_t bits) {
    return type == FERRY_HALF_ ? AS(uint16_t, (_Float16)AS(float, bits))
                               : ferry_to_bfloat16(AS(float, bits)).bits;
}

INLINE uint64_t multiply_add(uint32_t type, uint64_t a, uint64_t b, uint64_t sum) {
    if (type == FERRY_DOUBLE_)
        return AS(uint64_t, AS(double, a) * AS(double, b) + AS(double, sum));
    if (type == FERRY_INT32_)
        return (uint32_t)a * (uint32_t)b + (uint32_t)sum;
    return AS(uint32_t, AS(float, (uint32_t)a) * AS(float, (uint32_t)b) + AS(float, (uint32_t)sum));
}

#endif
