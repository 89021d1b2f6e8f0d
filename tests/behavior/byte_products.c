// Sums of products of bytes, which a GPU may compute four at a time, and sums that only resemble
// them.
#include "check.h"

#include <stdint.h>

enum { ITEMS = 512, SUMS = 9 };

#define S(word, index) ((int8_t)((word) >> 8 * (index)))
#define U(word, index) ((uint8_t)((word) >> 8 * (index)))
#define DOT(A, a, B, b) \
    (A(a, 0) * B(b, 0) + A(a, 1) * B(b, 1) + A(a, 2) * B(b, 2) + A(a, 3) * B(b, 3))

static int through_memory(uint32_t a, uint32_t b) {
    int8_t first[4], second[4];
    memcpy(first, &a, sizeof a);
    memcpy(second, &b, sizeof b);
    int sum = 0;
    for (int i = 0; i < 4; i++)
        sum += first[i] * second[i];
    return sum;
}

static void compute(uint64_t in, int *sums) {
    uint32_t a = (uint32_t)in, b = (uint32_t)(in >> 32);
    uint32_t halves = (uint16_t)(a * 3) | (uint32_t)(uint16_t)(b * 5) << 16;
    sums[0] = DOT(S, a, S, b) + 7;
    sums[1] = DOT(U, a, U, b) - DOT(S, a, U, b);
    sums[2] = (int)(b >> 9) + DOT(U, a >> 4 & 0x0f0f0f0f, S, b) + DOT(S, halves, S, in >> 24);
    sums[3] = S(a, 0) + S(a, 1) + S(a, 2) + S(a, 3);
    sums[4] = through_memory(a, b) ^ through_memory(halves, a >> 16 | b << 16);
    sums[5] = S(a, 0) * S(b, 0) + S(a, 1) * S(b, 1) + S(a, 2) * S(b, 2) + U(a, 3) * S(b, 3);
    sums[6] = S(a, 2) * S(b, 0) + S(a, 3) * S(b, 1) + S(a, 0) * S(b, 2) + S(a, 1) * S(b, 3);
    sums[7] = S(a, 1) * S(b, 0) + S(a, 0) * S(b, 1) + S(a, 2) * S(b, 2) + S(a, 3) * S(b, 3);
    sums[8] = DOT(S, (int32_t)a >> 8, U, b & 0xffff00ff);
}

FERRY_KERNEL void compute_all(const uint64_t *in, int *sums) {
    compute(in[ferry_global_id(0)], sums + SUMS * ferry_global_id(0));
}

int main(void) {
    ferry_queue *queue = open_queue();
    uint64_t *in = zeroed_pinned(queue, ITEMS * sizeof *in), state = 1;
    int *sums = zeroed_pinned(queue, sizeof(int[ITEMS][SUMS])), wanted[SUMS];
    for (size_t i = 0; i < ITEMS; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        in[i] = i < 256 ? i * 0x0101010101010101 : state ^ state >> 29;
    }
    ferry_launch(queue, ferry_range(ITEMS), compute_all, in, sums);
    CHECK_OK(ferry_wait(queue));
    for (size_t i = 0; i < ITEMS; i++) {
        compute(in[i], wanted);
        CHECK(memcmp(wanted, sums + SUMS * i, sizeof wanted) == 0);
    }
    return 0;
}
