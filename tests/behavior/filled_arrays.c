// Private arrays that are filled with one byte and then only read, at an index from memory.
#include "check.h"

enum { ITEMS = 256, FILL = 7 };

#define KERNEL(name, type, length, byte)                         \
    FERRY_KERNEL void name(int *out, const int *in, int given) { \
        size_t i = ferry_global_id(0);                           \
        type table[length];                                      \
        memset(table, byte, sizeof table);                       \
        out[i] = (int)table[in[i] % (length)] + given;           \
    }

KERNEL(few_shorts, short, 5, FILL)
KERNEL(many_ints, int, 40, FILL)
KERNEL(given_bytes, unsigned char, 9, given)

#define CHECK_KERNEL(name, wanted)                                                       \
    ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS), 64), name, out, in, FILL); \
    CHECK_OK(ferry_wait(queue));                                                         \
    for (int i = 0; i < ITEMS; i++)                                                      \
    CHECK(out[i] == (wanted) + FILL)

int main(void) {
    ferry_queue *queue = open_queue();
    int *out = zeroed_pinned(queue, ITEMS * sizeof *out),
        *in = zeroed_pinned(queue, ITEMS * sizeof *in);
    for (int i = 0; i < ITEMS; i++)
        in[i] = i * 7 + i / 5;
    CHECK_KERNEL(few_shorts, FILL * 0x0101);
    CHECK_KERNEL(many_ints, FILL * 0x01010101);
    CHECK_KERNEL(given_bytes, FILL);
    return 0;
}
