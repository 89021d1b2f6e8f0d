// On NVIDIA, four products of the bytes of two words are one instruction, and so is a word's sum.
// SHOW: --target sm_90 -O2
// CHECK-DAG: dp4a.s32.u32
// CHECK-DAG: dp4a.u32.u32
// CHECK-NOT: mad.lo.s32
#include <ferry.h>
#include <stdint.h>
#include <string.h>

FERRY_KERNEL void products(uint32_t *words) {
    int8_t first[4];
    uint8_t second[4];
    uint32_t nibbles = words[1] & 0x0f0f0f0f, other = words[2];
    memcpy(first, words, sizeof first);
    memcpy(second, &nibbles, sizeof second);
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += first[i] * second[i];
    words[0] = (uint32_t)sum;
    words[1] = (other & 255) + (other >> 8 & 255) + (other >> 16 & 255) + (other >> 24);
}
