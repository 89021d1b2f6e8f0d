// At the portable level a kernel gives the same bits on every device, whatever its flags allow.
#include "check.h"

#include <complex.h>
#include <math.h>
#include <stdint.h>

#pragma float_control(precise, off)

enum { CASES = 20000, RESULTS = 12 };

typedef struct results {
    float narrow[RESULTS];
    double wide[RESULTS];
    long whole;
} results;

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type
#define EVALUATE(type, f)                                                            \
    static void evaluate##f(type x, type y, type *out) {                             \
        type sum = 0;                                                                \
        for (int i = 0; i < 37; i++)                                                 \
            sum += x * (type)i / (y + (type)i);                                      \
        type complex z = cexp##f(__builtin_complex(x, y)) / __builtin_complex(y, x); \
        const type all[RESULTS] = {x * y + x,                                        \
                                   sum,                                              \
                                   y > 0 ? sqrt##f(x) : 1 / sqrt##f(x),              \
                                   sin##f(x) + cos##f(y),                            \
                                   exp##f(x) - log##f(y),                            \
                                   pow##f(x, y),                                     \
                                   fmin##f(x * 0, y * 0),                            \
                                   tan##f((type)1.5) * tgamma##f(x),                 \
                                   erfc##f(x) * atan2##f(x, y),                      \
                                   copysign##f(1, x / y - x / y),                    \
                                   creal##f(z * z),                                  \
                                   (type)((_Float16)x * (_Float16)y)};               \
        memcpy(out, all, sizeof all);                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)
EVALUATE(float, f)
EVALUATE(double, )

static double input(uint64_t index) {
    static const double specials[] = {0, -0.0, 1e-42, -1e-310, 1e38, -1e300};
    uint64_t bits = index * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
    return bits % 64 < 6 ? specials[bits % 64]
                         : ldexp((double)((int64_t)bits >> 11), (int)(bits % 13) - 57);
}

FERRY_KERNEL void evaluate_all(results *out) {
    size_t i = ferry_global_id(0);
    double x = input(2 * i), y = input(2 * i + 1);
    evaluate(x, y, out[i].wide);
    evaluatef((float)x, (float)y, out[i].narrow);
    out[i].whole = (long)(x * 1e18) ^ (int)(y * 1e8);
}

static results *run_on(ferry_queue *queue) {
    CHECK(queue != NULL);
    results *out = zeroed_pinned(queue, CASES * sizeof *out);
    ferry_launch(queue, ferry_range(CASES), evaluate_all, out);
    CHECK_OK(ferry_wait(queue));
    return out;
}

int main(int argc, char **argv) {
    if (has_role(argc, argv, "open")) {
        CHECK(!ferry_queue_open(NULL));
        return puts(ferry_last_error()) < 0;
    }
    expect_child("open", SETTINGS("FERRY_MATH=exact"), 0, "FERRY_MATH must be");
    setenv("FERRY_MATH", " Portable\r", true);
    ferry_queue *queue = open_queue();
    const results *own = run_on(queue),
                  *other = run_on(ferry_queue_open(runs_on(queue, "cpu") ? "check" : "cpu"));
    for (int i = 0; i < CASES; i++) {
        uint32_t words[2][sizeof(results) / sizeof(uint32_t)];
        memcpy(words[0], &own[i], sizeof *words);
        memcpy(words[1], &other[i], sizeof *words);
        for (size_t j = 0; j < sizeof *words / sizeof **words; j++) {
            if (words[0][j] != words[1][j])
                fprintf(stderr, "case %d, word %zu: %08x and %08x\n", i, j, words[0][j],
                        words[1][j]);
            CHECK(words[0][j] == words[1][j]);
        }
    }
}
