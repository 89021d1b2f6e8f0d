#!/usr/bin/env python3
"""Writes a C program of random collapsed loops whose bounds depend on outer counters.

Usage: triangles.py FIRST-SEED COUNT OUTPUT

Each case runs at several sizes, at the least of which an inner loop often has no iteration. The
same loops without a directive are the reference.
"""

import random
import sys
from pathlib import Path

CONSTRUCTS = ["target teams distribute parallel for", "target teams distribute parallel for",
              "target teams distribute", "target teams loop", "target parallel for simd",
              "parallel for num_threads(2)"]
SIGNED = ["int", "int", "long", "short"]
MIRRORED = str.maketrans("<>", "><")


def loop(chance: random.Random, level: int, kind: str) -> str:
    """No bound is below 1, so that an unsigned counter can count down to it."""
    i = f"i{level}"
    outer = f"i{chance.randrange(level)}" if level else "1"
    falling = "20 - i0" if outer == "i0" else "2"
    low = chance.choice(["1", "3", outer, f"{outer} + 1", f"{outer} + 2", falling])
    high = chance.choice(["n", "n + 3", outer, f"{outer} + n", f"2 * {outer} + 1"])
    rises = chance.random() < 0.8
    step = chance.choice([1, 1, 2, 3]) if rises or kind in SIGNED else 1
    sign = chance.choice(["<", "<="] if rises else [">", ">="])
    if chance.random() < 0.1:
        sign, step, high = "!=", 1, f"{low} + n"
    start, end = (low, high) if rises else (high, low)
    test = f"{i} {sign} {end}" if chance.random() < 0.9 else f"{end} {sign.translate(MIRRORED)} {i}"
    return f"for ({kind} {i} = {start}; {test}; {i} {'+=' if rises else '-='} {step})"


def case(seed: int) -> str:
    chance = random.Random(seed)
    depth, kind = chance.choice([2, 2, 2, 3]), chance.choice(SIGNED + ["unsigned", "size_t"])
    heads = [loop(chance, level, kind) for level in range(depth)]
    between = chance.choice(["", "", "", "size_t unused = i0;"])
    point = " + ".join(f"((size_t)i{level} << {8 * level + 16})" for level in range(depth))
    nest = f"{heads[0]} {{ {between} {' '.join(heads[1:])} sum += 1 + {point}; }}"
    count = chance.choice([f"{depth}", f"{depth}", f"({depth})"])
    return f"""
static void case_{seed}({kind} n) {{
size_t sum = 0;
{nest}
size_t expected = sum;
sum = 0;
#pragma omp {chance.choice(CONSTRUCTS)} collapse({count}) reduction(+ : sum)
{nest}
CHECK(sum == expected);
}}
"""


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    seeds = range(first, first + count)
    cases = "".join(case(seed) for seed in seeds)
    calls = "".join(f"case_{seed}(n);\n" for seed in seeds)
    Path(sys.argv[3]).write_text(f"""#include "check.h"
{cases}
int main(void) {{
for (int n = 1; n < 15; n *= 3) {{
{calls}}}
}}
""")


if __name__ == "__main__":
    main()
