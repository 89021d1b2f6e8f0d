// An operation that the language leaves undefined costs a kernel nothing else, and has the same
// result once its operands are constants.
#include "check.h"

#include <limits.h>
#include <math.h>

enum { ITEMS = 64, RESULTS = 12 };

static unsigned bits_of(float real) {
    unsigned bits;
    memcpy(&bits, &real, sizeof bits);
    return bits;
}

// NOLINTBEGIN(clang-analyzer-core.*,misc-redundant-expression): undefined on purpose
FERRY_KERNEL void strain(float huge, float zero, float signaling, int none, int most,
                         unsigned (*out)[ITEMS]) {
    int i = (int)ferry_global_id(0);
    out[0][i] = (int)huge < i ? 1 : 2;
    out[1][i] = (unsigned)__builtin_clz((unsigned)none) + (unsigned)i;
    out[2][i] = bits_of(fmaxf(-zero, zero));
    out[3][i] = bits_of(fminf(zero, -zero));
    out[4][i] = (unsigned)((i + 1) * most % 7);
    out[5][i] = most + i < 0;
    out[6][i] = (unsigned)i << (unsigned)most;
    out[7][i] = bits_of(fmaxf(-(zero / zero), (float)i));
    out[8][i] = (unsigned char)(-300 - zero);
    out[9][i] = isnan(huge * huge - huge * huge + zero / zero);
    out[10][i] = bits_of(fminf(signaling, (float)i));
    out[11][i] = bits_of(fmaxf((float)i, i % 2 ? signaling : -1));
}

// Fast maths promises that there is no infinity, but programs pass one for "no limit".
#pragma float_control(precise, off, push)
FERRY_KERNEL void clamp(float limit, unsigned *out) {
    size_t i = ferry_global_id(0);
    out[i] = (float)i < 2 * limit + 1 ? 1 : 2;
}
#pragma float_control(pop)

FERRY_KERNEL void divide(int divisor, const int *missing, unsigned *out) {
    size_t i = ferry_global_id(0);
    if (out[i] == 1)
        out[i] = (unsigned)(100 / divisor);
    else if (out[i] == 2)
        out[i] = (unsigned)missing[i];
}
// NOLINTEND(clang-analyzer-core.*,misc-redundant-expression)

static bool saturates(ferry_queue *queue) {
    volatile float huge = 1e30F;
    return !is_built_in(queue) || (int)huge > 0;
}

static void check_results(ferry_queue *queue, unsigned (*out)[ITEMS]) {
    ferry_launch(queue, ferry_range(ITEMS), strain, 1e30F, 0.0F, __builtin_nansf(""), 0, INT_MAX,
                 out);
    CHECK_OK(ferry_wait(queue));
    for (unsigned i = 0; i < ITEMS; i++) {
        CHECK(out[0][i] == (saturates(queue) ? 2 : 1) && out[1][i] == 32 + i);
        CHECK(out[2][i] == bits_of(0.0F) && out[3][i] == bits_of(-0.0F));
        CHECK((int)out[4][i] == (int)((i + 1) * INT_MAX) % 7 && out[5][i] == (i > 0));
        CHECK(out[6][i] == (runs_on(queue, "cuda") ? 0 : i << 31));
        CHECK(out[7][i] == bits_of((float)i) && out[8][i] == (unsigned char)-300 && out[9][i]);
        CHECK(!is_built_in(queue) || (out[10][i] == out[7][i] && out[11][i] == out[7][i]));
    }
    memset(out, 0, sizeof *out);
    ferry_launch(queue, ferry_range(ITEMS), clamp, INFINITY, *out);
    CHECK_OK(ferry_wait(queue));
    for (unsigned i = 0; i < ITEMS; i++)
        CHECK(out[0][i] == 1);
}

// A processor reports a division by zero and a null pointer, in every version.
static void check_faults(ferry_queue *queue, unsigned *out, unsigned chosen) {
    memset(out, 0, ITEMS * sizeof *out);
    out[3] = chosen;
    ferry_launch(queue, ferry_range(ITEMS), divide, 0, NULL, out);
    ferry_status status = ferry_wait(queue);
    CHECK(is_built_in(queue) ? status == FERRY_ERROR_FAULT : status == FERRY_OK && out[3] == 100);
}

int main(int argc, char **argv) {
    ferry_queue *queue = open_queue();
    unsigned (*out)[ITEMS] = zeroed_pinned(queue, RESULTS * sizeof *out);
    if (argc > 1) {
        check_results(queue, out);
        check_faults(queue, *out, has_role(argc, argv, "null") ? 2 : 1);
        return 0;
    }
    expect_child("zero", SETTINGS("FERRY_SPECIALIZE=off"), 0, "");
    expect_child("zero", SETTINGS("FERRY_SPECIALIZE=eager", "FERRY_WIDTH=1"), 0, "");
    expect_child(runs_on(queue, "cpu") ? "null" : "zero",
                 SETTINGS("FERRY_SPECIALIZE=eager", "FERRY_WIDTH=4"), 0, "");
}
