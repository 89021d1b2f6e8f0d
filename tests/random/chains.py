#!/usr/bin/env python3
"""Writes a C program of random host code around target regions, which must be over when it looks.

Usage: chains.py FIRST-SEED COUNT OUTPUT
"""
import random
import sys

HEAD = """#include "check.h"
#include <omp.h>
#include <stdint.h>
enum { SUMS = 3 };
// `cell` and `step` are in pinned memory. `sums` is mapped, and so is the address in `chain`.
static long *cell, *step, expected, sums[SUMS], model[SUMS];
static uintptr_t chain[1];
// Slow enough that a missing wait shows.
void bump(long *to) {
    expected++;
#pragma omp target is_device_ptr(to)
    {
        for (volatile int step = 0; step < 2000; step++) {}
        ++*to;
    }
}
static void bump_linked(const uintptr_t *address) {
    expected++;
#pragma omp target
    {
        for (volatile int step = 0; step < 2000; step++) {}
        ++*(long *)*address;
    }
}
static void add(long *to, unsigned n) {
    model[n % SUMS] += n;
#pragma omp target
    {
        for (volatile int step = 0; step < 500; step++) {}
        to[n % SUMS] += n;
    }
}
static void add_step(long *to, const long *by) {
    model[0] += *by;
#pragma omp target
    {
        for (volatile int step = 0; step < 2000; step++) {}
        *to += *by;
    }
}
// The host's copy changes again as soon as the update has returned.
static void set(unsigned first, unsigned count, long value) {
    for (unsigned i = first; i < first + count; i++)
        sums[i] = model[i] = value;
#pragma omp target update to(sums[first : count])
    sums[first] = -1;
}
static void fetch(unsigned index) {
#pragma omp target update from(sums[index : 1])
    CHECK(sums[index] == model[index]);
}
static void twice(void (*action)(unsigned), unsigned n) { action(n); action(n + 1); }
static void look(void) { CHECK(*cell == expected); }
"""


def statement(rng: random.Random, callees: list[str], depth: int) -> str:
    call = rng.choice(callees)
    choices = ["bump(cell);", "bump(cell);", "n = 3 * n + 1;", "look();", f"{call}(n % 7);",
               "CHECK(*cell == expected);", "if (n % 5 == 0) return;",
               f"{{ void (*volatile pointed)(unsigned) = {call}; pointed(n); }}",
               f"twice({call}, n % 7);", "bump_linked(chain);", "add(sums, n);", "add(sums, 1);",
               "add_step(sums, step);", "add_step(sums, step); ++*step;", "set(n % SUMS, 1, n);",
               "set(n % 2, 2, n);", "set(0, 1, *cell); CHECK(model[0] == expected);",
               "fetch(n % SUMS);"]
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
    runs = "".join(f"        case_{seed}_2(n);\n        look();\n        fetch(n % SUMS);\n"
                   for seed in seeds)
    with open(sys.argv[3], "w", encoding="utf-8") as output:
        output.write(HEAD + "".join(map(case, seeds)) + "int main(void) {\n"
                     "    cell = omp_calloc(2, sizeof *cell, llvm_omp_target_host_mem_alloc);\n"
                     "    step = cell + 1;\n    chain[0] = (uintptr_t)cell;\n"
                     "#pragma omp target enter data map(to : sums, chain)\n"
                     f"    for (unsigned n = 1; n < 4; n++) {{\n{runs}    }}\n"
                     "    CHECK(expected > 0);\n}\n")


main()
