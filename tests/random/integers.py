#!/usr/bin/env python3
"""Writes a C program of random arithmetic on integers of many widths, with the host as reference.

Usage: integers.py FIRST-SEED COUNT OUTPUT

It has what some targets must spell out: odd and wide integers, overflow, saturation, rotation,
counting of bits, and the classes of floats.
"""

import random
import sys

WIDTHS = [3, 8, 16, 24, 32, 33, 48, 64, 65, 100, 128]
STEPS = 14

FRAME = """#include "check.h"
#include <stdint.h>
enum { ITEMS = 300, INPUTS = 4 };
typedef unsigned __int128 widest;
%s
static void prepare(uint64_t *in) {
    static const uint64_t edges[] = {0, 1, -1, 1ULL << 63, 0x7ff0000000000000, 0xff800000, 127, 128,
                                     0x7fc00000, 1ULL << 31, (1ULL << 63) - 1, 0x7ff8000000000000};
    uint64_t state = 1;
    for (int i = 0; i < ITEMS * INPUTS; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        in[i] = state >> 62 ? state ^ state >> 29 : edges[(state >> 33) %% 12];
    }
}
int main(void) {
    ferry_queue *queue = open_queue();
    uint64_t *in = zeroed_pinned(queue, ITEMS * INPUTS * sizeof *in);
    uint64_t *out = zeroed_pinned(queue, ITEMS * sizeof *out);
    prepare(in);
%s}
"""

CASE = """static uint64_t case_{seed}(const uint64_t *in) {{
    widest v[] = {{(widest)in[0] << 64 | in[1], (widest)in[2] << 64 | in[3], (int64_t)in[1]}};
    uint64_t sum = 0;
{steps}    return sum;
}}
FERRY_KERNEL void kernel_{seed}(const uint64_t *in, uint64_t *out) {{
    out[ferry_global_id(0)] = case_{seed}(in + INPUTS * ferry_global_id(0));
}}
"""

RUN = """    ferry_launch(queue, ferry_range(ITEMS), kernel_{seed}, in, out);
    CHECK_OK(ferry_wait(queue));
    for (int i = 0; i < ITEMS; i++)
        CHECK(out[i] == case_{seed}(in + INPUTS * i));
"""


def expression(rng: random.Random, bits: int) -> str:
    """Of `a` and `b`, which have the unsigned type U, and of their signed twins `x` and `y`."""
    shift = f"(unsigned)(b & 127) % {bits}"
    choices = [
        "a + b", "a - b", "a * b", "(a & b) ^ (a >> 1 | b)", f"a << {shift}", f"a >> {shift}",
        f"x >> {shift}", "b ? a / b : a", "b ? a % b : a", "y > 0 ? x / y : x", "y > 0 ? x % y : x",
        "a < b ? a : b", "x > y ? x : y", "(x <= y) + 2 * (a >= b) + 4 * (a == b)",
        "(x > y) - (x < y)", "(a > b) - (a < b)", "x < 0 ? -a : a", "__builtin_popcountg(a)",
        f"__builtin_clzg(a, {bits})", f"__builtin_ctzg(a, {bits})",
        f"a << {shift} | a >> ({bits} - {shift}) % {bits}",
        "__builtin_add_overflow(x, y, &(S){0})", "__builtin_sub_overflow(x, y, &(S){0}) ? a : b",
        "__builtin_add_overflow(a, b, &(U){0}) ? a : b", "__builtin_sub_overflow(a, b, &(U){0})",
        "__builtin_elementwise_add_sat(x, y)", "__builtin_elementwise_sub_sat(x, y)",
        "__builtin_elementwise_add_sat(a, b)", "__builtin_elementwise_sub_sat(a, b)",
        "__builtin_elementwise_bitreverse(a)", "(U)(double)(a >> 1)", "(S)((float)x / 4)",
        f"__builtin_isfpclass(__builtin_bit_cast(double, (uint64_t)a), {rng.randrange(1024) & ~1})",
        f"__builtin_isfpclass(__builtin_bit_cast(float, (uint32_t)a), {rng.randrange(1024) | 3})",
        "({ volatile U kept[2] = {a, b}; kept[b & 1]; })",
        "({ for (int i = 0; i < (int)(b & 7); i++) a = 3 * a + b; a; })",
        "({ switch (a & 7) { case 1: a = b; break; case 2: a += b; case 5: a *= b; } a; })",
    ]
    if bits <= 64:
        choices += ["__builtin_mul_overflow(x, y, &(S){0})", "__builtin_bswap64((uint64_t)a)",
                    "__builtin_mul_overflow(a, b, &(U){0})"]
    return rng.choice(choices)


def step(rng: random.Random) -> str:
    bits = rng.choice(WIDTHS)
    first, second, result = (rng.randrange(3) for _ in range(3))
    text = expression(rng, bits)
    return (f"    {{ typedef unsigned _BitInt({bits}) U; typedef _BitInt({bits}) S;\n"
            f"      U a = (U)v[{first}], b = (U)(v[{second}] >> 3); S x = (S)a, y = (S)b;\n"
            f"      widest r = (widest)({rng.choice('US')})({text});\n"
            f"      v[{result}] ^= r; sum = 31 * sum + (uint64_t)r + (uint64_t)(r >> 64); }}\n")


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    cases, runs = "", ""
    for seed in range(first, first + count):
        rng = random.Random(seed)
        cases += CASE.format(seed=seed, steps="".join(step(rng) for _ in range(STEPS)))
        runs += RUN.format(seed=seed)
    with open(sys.argv[3], "w", encoding="utf-8") as output:
        output.write(FRAME % (cases, runs))


if __name__ == "__main__":
    main()
