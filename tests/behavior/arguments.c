// Arguments of every kind arrive whole, however the x86 ABI passes them.
#include "check.h"

#include <stdint.h>

typedef struct small {
    float x, y;
    int n;
} small;

typedef struct odd {
    char bytes[3];
} odd;

typedef struct large {
    double values[400];
    int *target;
} large;

typedef struct aligned {
    _Alignas(64) int value;
} aligned;

typedef struct __attribute__((packed)) packed {
    char tag;
    double value;
} packed;

FERRY_KERNEL void scalars(bool flag, signed char c, unsigned short s, float f, int64_t i, double d,
                          __int128 wide, double *out) {
    out[0] = flag;
    out[1] = c;
    out[2] = s;
    out[3] = f;
    out[4] = (double)i;
    out[5] = d;
    out[6] = (double)(int64_t)(wide >> 64);
}

// The first structs come split into registers, the later ones in memory.
FERRY_KERNEL void structs(small a, odd b, small c, small d, small e, small f, small g, packed h,
                          aligned i, double *out) {
    out[0] = a.x + c.x + d.x + e.x + f.x + g.x;
    out[1] = a.y + g.y;
    out[2] = a.n + g.n;
    out[3] = b.bytes[0] + 10 * b.bytes[2];
    out[4] = h.tag + h.value;
    out[5] = i.value;
}

__attribute__((noinline)) static double spoil(large copy, size_t i) {
    copy.values[i] += 1000;
    return copy.values[i];
}

// Each work-item has a copy of its own.
FERRY_KERNEL void change_copy(large all) {
    size_t i = ferry_global_id(0);
    all.values[(i + 1) % 400] = -1;
    all.target[i] = (int)(spoil(all, i) + all.values[i]);
}

FERRY_KERNEL void store(int *target, int value) {
    *target = value;
}

FERRY_KERNEL void call_kernel(int *target) {
    int own;
    store(&own, 20);
    *target = own + 1;
}

static int launch_inside(ferry_queue *queue, int *target) {
    CHECK_OK(ferry_launch(queue, ferry_range(1), store, target, 7));
    return 8;
}

int main(void) {
    ferry_queue *queue = open_queue();
    double *out = zeroed_pinned(queue, 8 * sizeof *out);
    // The float and the double are given as integers, which the call converts.
    ferry_launch(queue, ferry_range(1), scalars, true, -3, 65000, 2, -(INT64_C(1) << 40), 5,
                 (__int128)9 << 64, out);
    CHECK_OK(ferry_wait(queue));
    CHECK(out[0] == 1 && out[1] == -3 && out[2] == 65000 && out[3] == 2);
    CHECK(out[4] == -0x1p40 && out[5] == 5 && out[6] == 9);

    small one = {1, 2, 3}, last = {10, 20, 30};
    ferry_launch(queue, ferry_range(1), structs, one, (odd){{4, 5, 6}}, one, one, one, one, last,
                 (packed){1, 0.5}, (aligned){77}, out);
    CHECK_OK(ferry_wait(queue));
    CHECK(out[0] == 15 && out[1] == 22 && out[2] == 33 && out[3] == 64 && out[4] == 1.5 &&
          out[5] == 77);

    large all = {.target = zeroed_pinned(queue, 400 * sizeof(int))};
    for (int i = 0; i < 400; i++)
        all.values[i] = i;
    ferry_launch(queue, ferry_range(400), change_copy, all);
    memset(all.values, 0, sizeof all.values);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < 400; i++)
        CHECK(all.target[i] == 1000 + 2 * i);

    int *cells = all.target;
    ferry_launch(queue, ferry_range(1), store, cells, launch_inside(queue, cells + 1));
    ferry_launch(queue, ferry_range((size_t)launch_inside(queue, cells + 2) - 7), call_kernel,
                 cells + 3);
    CHECK_OK(ferry_wait(queue));
    CHECK(cells[0] == 8 && cells[1] == 7 && cells[2] == 7 && cells[3] == 21);
}
