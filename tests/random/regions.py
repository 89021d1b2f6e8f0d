#!/usr/bin/env python3
"""Writes a C program of random parallel regions whose threads wait for each other.

Usage: regions.py FIRST-SEED COUNT OUTPUT

Each region mixes barriers, `critical`, locks, `ordered`, `single` and reductions with loops and
branches, and may have fewer threads than its team. Its results do not depend on the schedule, so
the host's OpenMP runs the same code as the reference.
"""

import random
import sys
from pathlib import Path

MOST_THREADS = 37


class Region:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"n{self.names}"

    def private_step(self, depth: int) -> str:
        """Threads may take different paths through this."""
        cell, number = self.random.randrange(3), self.random.randrange(2, 9)
        kind = self.random.randrange(6 if depth else 4)
        if kind == 0:
            return f"x = x * {number} + y; own[x % 4] += y;\n"
        if kind == 1:
            return f"y ^= own[me % 4] + {number};\n"
        if kind == 2:
            return f"#pragma omp critical(c{cell})\ntotals[{cell}] += x;\n"
        if kind == 3:
            return "omp_set_lock(&lock); totals[3] += y; omp_unset_lock(&lock);\n"
        body = "".join(self.private_step(depth - 1) for _ in range(self.random.randint(1, 2)))
        if kind == 4:
            return f"if (x % {number} < 2) {{\n{body}}}\n"
        i = self.name()
        return f"for (unsigned {i} = x % 3; {i} > 0; {i}--) {{\n{body}}}\n"

    def common_step(self, depth: int, has_locks: bool) -> str:
        """All threads take the same path through this."""
        kind, i = self.random.randrange(8 if depth else 6), self.name()
        if kind <= 1:
            return self.private_step(2) if has_locks else "x = x * 5 + y; own[x % 4] += me;\n"
        if kind == 2:
            return ("ring[me] = x;\n#pragma omp barrier\n"
                    f"y += ring[(me + {self.random.randrange(9)}) % size];\n#pragma omp barrier\n")
        if kind == 3:
            return ("#pragma omp for schedule(static, 2) reduction(+ : sum)\n"
                    f"for (int {i} = 0; {i} < 50; {i}++) sum += x + {i};\n"
                    "x ^= sum;\n#pragma omp barrier\n")
        if kind == 4 and has_locks:
            return ("#pragma omp for schedule(static, 3) ordered\n"
                    f"for (int {i} = 0; {i} < 45; {i}++) {{\n#pragma omp ordered\n"
                    "x += totals[4] = totals[4] * 3 + y;\n}\n")
        if kind <= 5:
            return (f"{{ unsigned {i};\n#pragma omp single copyprivate({i})\n"
                    f"{i} = ++totals[5];\nx += {i}; }}\n")
        body = "".join(self.common_step(depth - 1, has_locks) for _ in range(2))
        if kind == 6:
            return f"if (size % {self.random.randint(2, 3)}) {{\n{body}}}\n"
        return f"for (int {i} = 0; {i} < 1 + size % 3; {i}++) {{\n{body}}}\n"

    def function(self, name: str) -> str:
        has_locks = self.random.random() < 0.7
        body = "".join(self.common_step(2, has_locks) for _ in range(self.random.randint(2, 4)))
        return f"""
static void {name}(int on_device, int threads, unsigned *results) {{
#pragma omp target if(on_device) thread_limit({MOST_THREADS}) map(results[:RESULTS])
{{
unsigned ring[{MOST_THREADS}], sum = 0, *totals = results + {MOST_THREADS};
omp_lock_t lock;
omp_init_lock(&lock);
#pragma omp parallel num_threads(threads)
{{
unsigned me = omp_get_thread_num(), size = omp_get_num_threads();
unsigned x = me * 2654435761u >> 7, y = me + 1, own[4] = {{0}};
{body}results[me] = x + y + own[0] + own[3];
}}
omp_destroy_lock(&lock);
}}
}}
"""


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    seeds = range(first, first + count)
    functions = "".join(Region(seed).function(f"region_{seed}") for seed in seeds)
    calls = "".join(f"    compare(region_{seed}, {seed});\n" for seed in seeds)
    Path(sys.argv[3]).write_text(f"""#include "check.h"
#include <omp.h>
enum {{ RESULTS = {MOST_THREADS} + 6 }};
{functions}
static void compare(void (*region)(int, int, unsigned *), int seed) {{
    for (int threads = {MOST_THREADS}; threads > 0; threads -= 16 + seed % 3) {{
        unsigned expected[RESULTS] = {{0}}, got[RESULTS] = {{0}};
        region(0, threads, expected);
        region(1, threads, got);
        if (memcmp(got, expected, sizeof got) != 0) {{
            fprintf(stderr, "seed %d differs with %d threads\\n", seed, threads);
            exit(1);
        }}
    }}
}}

int main(void) {{
{calls}}}
""")


if __name__ == "__main__":
    main()
