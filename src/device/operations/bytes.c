// Implements the operations on the bytes of a word.
#include "device/common/primitives.h"

#include <cuda/detail/library.h>

// Each nibble of the selector picks a byte, or with its top bit that byte's sign.
unsigned ferry_op_permute_(unsigned low, unsigned high, unsigned selector) {
    uint32_t result = 0;
#pragma unroll
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint8_t byte = (uint8_t)((selector & 4 ? high : low) >> selector % 4 * 8);
        result |= (uint32_t)(selector & 8 ? (uint8_t)((int8_t)byte >> 7) : byte) << 8 * i;
    }
    return result;
}

INLINE uint32_t part_of(uint32_t word, unsigned index, unsigned bits, bool is_signed) {
    word <<= 32 - bits * (index + 1);
    return is_signed ? (uint32_t)((int32_t)word >> (32 - bits)) : word >> (32 - bits);
}

unsigned ferry_op_dot4_(unsigned a, unsigned b, unsigned sum, int signs) {
#pragma unroll
    for (unsigned i = 0; i < 4; i++)
        sum += part_of(a, i, 8, signs & 1) * part_of(b, i, 8, signs & 2);
    return sum;
}

unsigned ferry_op_dot2_(unsigned a, unsigned b, unsigned sum, int signs, int is_high) {
#pragma unroll
    for (unsigned i = 0; i < 2; i++)
        sum += part_of(a, i, 16, signs & 1) * part_of(b, is_high ? i + 2 : i, 8, signs & 2);
    return sum;
}
