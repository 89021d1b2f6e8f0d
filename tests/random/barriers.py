#!/usr/bin/env python3
"""Prints a seeded, random test program for the passes that split kernels at barriers and guard a
team's serial code.

Each case is a tree of statements, printed three ways: as a C kernel with barriers, as an OpenMP
team whose serial code forks for the work-items' steps, and as plain loops that give the reference.
"""

import random
import sys
from dataclasses import dataclass

GROUPS = 3
OWN = ["a", "b", "c"]  # of each work-item
COMMON = ["u", "v"]  # the same for a whole group


@dataclass
class Step:
    """What each work-item does between two barriers."""

    code: str


@dataclass
class Common:
    """A statement that the whole group agrees on. With a body, it heads a loop or an if."""

    code: str
    body: "list[Step | Common] | None" = None


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.size = self.random.choice([1, 2, 7, 16, 33, 64])
        self.loops = 0

    def expression(self, leaves: list[str], depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.2:
            return self.random.choice(leaves + [f"{self.random.randrange(1, 99)}U"])
        left, right = (self.expression(leaves, depth - 1) for _ in range(2))
        shape = self.random.choice(["({} + {})", "({} ^ {})", "({} * {})", "({} - {})",
                                    "({} / ({} | 1))", "({} >> ({} & 7))", "({} & 1 ? {} : 5U)"])
        return shape.format(left, right)

    def own_statement(self, leaves: list[str], depth: int) -> str:
        value, target = self.expression(leaves), self.random.choice(OWN)
        kind = self.random.randrange(5 if depth else 3)
        if kind < 2:
            return f"OWN({target}) {self.random.choice(['=', '+='])} {value};"
        if kind == 2:
            return f"OWN(table)[{self.expression(leaves, 1)} % 4] = {value};"
        body = " ".join(self.own_statement(leaves, depth - 1) for _ in range(2))
        if kind == 3:
            return f"if ({value} % 3) {{ {body} }}"
        return f"for (unsigned k{depth} = {value} % 4; k{depth} > 0; k{depth}--) {{ {body} }}"

    def step(self, common: list[str]) -> Step:
        """Either writes the work-item's own cell or reads the others', so there is no race."""
        leaves = common + [f"OWN({name})" for name in OWN] + ["me", "OWN(table)[me % 4]", "in[me]"]
        writes = self.random.random() < 0.5
        if not writes:
            leaves += [f"{array}[(me + {self.expression(common, 1)}) % {self.size}]"
                       for array in ("cells", "cells", "side")] + ["out[group]"]
        code = " ".join(self.own_statement(leaves, 2) for _ in range(self.random.randrange(1, 3)))
        if not writes:
            return Step(code)
        array = self.random.choice(["cells", "side"])
        return Step(code + f" {array}[me] = {self.expression(leaves)};")

    def block(self, common: list[str], depth: int) -> list[Step | Common]:
        statements: list[Step | Common] = []
        for _ in range(self.random.randrange(2, 5)):
            kind, value = self.random.randrange(7 if depth else 4), self.expression(common)
            if kind < 2:
                statements.append(self.step(common))
            elif kind == 2:
                chosen = f"*({self.expression(common, 1)} & 4 ? &u : &v)"
                target = self.random.choice(COMMON * 2 + [chosen])
                source = self.random.choice([chosen, "1"])
                statements.append(Common(f"{target} += {source} + {value};"))
            elif kind == 3:
                statements.append(Common(f"ONCE(out[group] = out[group] * 3 + {value});"))
            elif kind == 4:
                statements.append(Common(f"if ({value} & 2)", self.block(common, depth - 1)))
            else:
                self.loops += 1
                i = f"i{self.loops}"
                body = self.block(common + [i], depth - 1)
                leave = self.random.choice(["break", "continue"])
                body.insert(self.random.randrange(len(body) + 1),
                            Common(f"if ({self.expression(common + [i])} % 5 == 0) {leave};"))
                statements.append(
                    Common(f"for (unsigned {i} = {value} % 4 + 1; {i} > 0; {i}--)", body))
        return statements


def text_of(statements: list[Step | Common]) -> str:
    lines = []
    for statement in statements:
        if isinstance(statement, Step):
            lines.append(f"STEP({statement.code})")
        elif statement.body is None:
            lines.append(statement.code)
        else:
            lines.append(f"{statement.code} {{\n{text_of(statement.body)}\n}}")
    return "\n".join(lines)


def case(seed: int) -> str:
    generator = Generator(seed)
    size = generator.size
    body = f"""unsigned u = seed, v = group, *side = sides + group * {size};
STEP(OWN(a) = me; OWN(b) = seed + me * group; OWN(c) = 1; cells[me] = side[me] = me * 7;
     for (int k = 0; k < 4; k++) OWN(table)[k] = k;)
{text_of(generator.block(COMMON + ["seed", "group"], 3))}
STEP(out[{GROUPS} + group * {size} + me] = OWN(a) + 3 * OWN(b) + 5 * OWN(c) + OWN(table)[v % 4] +
                                          u + cells[(me + 1) % {size}];)"""
    arrays = f"unsigned a[{size}], b[{size}], c[{size}], table[{size}][4], cells[{size}];"
    return f"""
#define OWN(name) name
#define STEP(...) {{ __VA_ARGS__ }} ferry_barrier();
#define ONCE(...) if (me == 0) {{ __VA_ARGS__; }} ferry_barrier()
FERRY_KERNEL static void kernel_{seed}(unsigned seed, unsigned *restrict out,
                                       unsigned *restrict sides, const unsigned *restrict in) {{
FERRY_LOCAL unsigned cells[{size}];
unsigned me = ferry_local_id(0), group = ferry_group_id(0), a, b, c, table[4];
{body}
}}
#undef OWN
#undef STEP
#undef ONCE

#define OWN(name) name[me]
#define STEP(...) _Pragma("omp parallel") {{ unsigned me = omp_get_thread_num(); __VA_ARGS__ }}
#define ONCE(...) __VA_ARGS__
static void teams_{seed}(unsigned seed, unsigned *out, unsigned *sides, const unsigned *in) {{
#pragma omp target teams num_teams({GROUPS}) thread_limit({size}) \\
    map(out[:CELLS], sides[:CELLS]) map(to: in[:CELLS])
{{
unsigned group = omp_get_team_num(); {arrays}
{body}
}}
}}
#undef STEP

#define STEP(...) for (unsigned me = 0; me < {size}; me++) {{ __VA_ARGS__ }}
static void reference_{seed}(unsigned seed, unsigned *out, unsigned *sides, const unsigned *in) {{
for (unsigned group = 0; group < {GROUPS}; group++) {{
{arrays}
{body}
}}
}}
#undef OWN
#undef STEP
#undef ONCE

static void case_{seed}(ferry_queue *queue, unsigned *out) {{
    unsigned *in = out + 2 * CELLS;
    for (unsigned seed = 0; seed < 4; seed++) {{
        for (unsigned i = 0; i < CELLS; i++)
            in[i] = i * 5 + seed;
        unsigned expected[CELLS] = {{0}}, of_teams[CELLS] = {{0}}, sides[CELLS] = {{0}};
        reference_{seed}(seed, expected, sides, in);
        memset(out, 0, sizeof expected);
        ferry_launch(queue, ferry_with_groups(ferry_range({GROUPS * size}), {size}),
                     kernel_{seed}, seed, out, out + CELLS, in);
        CHECK_OK(ferry_wait(queue));
        teams_{seed}(seed, of_teams, sides, in);
        CHECK(memcmp(out, expected, sizeof expected) == 0 && "the kernel of case {seed}");
        CHECK(memcmp(of_teams, expected, sizeof expected) == 0 && "the teams of case {seed}");
    }}
}}
"""


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(f"usage: {sys.argv[0]} FIRST-SEED COUNT OUTPUT")
    seeds = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    with open(sys.argv[3], "w", encoding="utf-8") as output:
        output.write(f'#include "check.h"\n#include <omp.h>\nenum {{ CELLS = {GROUPS * 65} }};\n')
        output.writelines(case(seed) for seed in seeds)
        output.write("int main(void) {\nferry_queue *queue = open_queue();\n"
                     "unsigned *out = zeroed_pinned(queue, 3 * CELLS * sizeof *out);\n")
        output.writelines(f"case_{seed}(queue, out);\n" for seed in seeds)
        output.write("}\n")


if __name__ == "__main__":
    main()
