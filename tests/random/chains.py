#!/usr/bin/env python3
"""Writes a C program of random host code around target regions, which must be over when it looks.

Usage: chains.py FIRST-SEED COUNT OUTPUT
"""
import random
import sys

HEAD = """#include "check.h"
#include <omp.h>
static long *cell, expected;
// Slow enough that a missing wait shows.
void bump(long *to) {
    expected++;
#pragma omp target is_device_ptr(to)
    {
        for (volatile int step = 0; step < 2000; step++) {}
        ++*to;
    }
}
static void look(void) { CHECK(*cell == expected); }
"""


def statement(rng: random.Random, callees: list[str], depth: int) -> str:
    call = rng.choice(callees)
    choices = ["bump(cell);", "bump(cell);", "n = 3 * n + 1;", "look();", f"{call}(n % 7);",
               "CHECK(*cell == expected);", "if (n % 5 == 0) return;",
               f"{{ void (*volatile pointed)(unsigned) = {call}; pointed(n); }}"]
    if depth and rng.random() < 0.4:
        first, second = (block(rng, callees, depth - 1) for _ in range(2))
        choices = [f"if (n % 2) {first} else {second}",
                   f"for (int i = 0; i < n % 3 && i < 2; i++) {first}",
                   f"for (int i = 0; i < 2; i++) {{ {first} if (n & 2) continue; {second} }}",
                   f"switch (n % 3) {{ case 0: {first} case 1: {second} }}"]
    return rng.choice(choices)


def block(rng: random.Random, callees: list[str], depth: int) -> str:
    return "{ " + " ".join(statement(rng, callees, depth) for _ in range(rng.randint(1, 4))) + " }"


def case(seed: int) -> str:
    rng = random.Random(seed)
    names = [f"case_{seed}_{i}" for i in range(3)]
    text = f"static void {names[0]}(unsigned n) {{ if (n % 3) bump(cell); }}\n"
    for i in (1, 2):
        linkage = rng.choice(["", "static ", "__attribute__((weak)) ", "__attribute__((optnone)) "])
        text += f"{linkage}void {names[i]}(unsigned n) {block(rng, names[:i], 2)}\n"
    return text


def main() -> None:
    seeds = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    runs = "".join(f"        case_{seed}_2(n);\n        look();\n" for seed in seeds)
    with open(sys.argv[3], "w", encoding="utf-8") as output:
        output.write(HEAD + "".join(map(case, seeds)) + "int main(void) {\n"
                     "    cell = omp_calloc(1, sizeof *cell, llvm_omp_target_host_mem_alloc);\n"
                     f"    for (unsigned n = 1; n < 4; n++) {{\n{runs}    }}\n"
                     "    CHECK(expected > 0);\n}\n")


main()
