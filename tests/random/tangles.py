#!/usr/bin/env python3
"""Prints a seeded, random test program for tangles.

Each case is a kernel of nested branches, switches, loops, jumps and calls, in which work-items note
their tangles. The reference is the same source on the host, one work-item at a time. There each
notes its path instead: the calls that it is in, and how often it has gone round each open loop.
Work-items of one sub-group are in a tangle if they come to a place by equal paths.
"""

import random
import sys

HELPERS = 2

COMMON = r"""
#include "check.h"

enum { SIZE = 150, ITEMS = 2 * SIZE, MAX_NOTES = 48 };

typedef struct note {
    unsigned place, rank, sum;
    ferry_lanes lanes;
    unsigned long path;
} note;

typedef struct item {
    unsigned random, id, count;
    note *notes;
} item;

static unsigned draw(item *me, unsigned bound) {
    me->random = me->random * 1664525 + 1013904223;
    return (me->random >> 16) % bound;
}

static unsigned long extend(unsigned long path, unsigned long step) {
    path = (path ^ step) * 0x9e3779b97f4a7c15;
    return path ^ path >> 29;
}

static void keep(item *me, note made) {
    if (me->count < MAX_NOTES)
        me->notes[me->count++] = made;
}

static void note_device(item *me, unsigned place, unsigned long path) {
    ferry_group tangle = ferry_tangle_group(ferry_sub_group());
    keep(me, (note){place, ferry_member_id(tangle), ferry_reduce(tangle, me->id, FERRY_ADD),
                    ferry_ballot(tangle, true), 0});
}

static void note_host(item *me, unsigned place, unsigned long path) {
    if (me->count < 1000)
        me->notes[me->count++] = (note){.place = place, .path = extend(path, place)};
}

static item start(size_t id, note *notes) {
    return (item){(unsigned)extend(id, 77), (unsigned)id, 0, notes};
}

static ferry_queue *queue;
static note (*got)[MAX_NOTES], expected[ITEMS][1000];
static unsigned counts[ITEMS];

static bool came_by(unsigned id, unsigned long path) {
    for (unsigned i = 0; i < counts[id]; i++)
        if (expected[id][i].path == path)
            return true;
    return false;
}

static void compare(unsigned (*on_host)(item *, unsigned long), int seed) {
    CHECK_OK(ferry_wait(queue));
    unsigned lanes = ferry_queue_device(queue)->subgroup_size;
    for (unsigned id = 0; id < ITEMS; id++) {
        item me = start(id, expected[id]);
        on_host(&me, 0);
        CHECK((counts[id] = me.count) < 1000);
    }
    for (unsigned id = 0; id < ITEMS; id++) {
        unsigned first = id - id % SIZE % lanes, end = (id / SIZE + 1) * SIZE;
        for (unsigned i = 0; i < MAX_NOTES; i++) {
            note want = {i < counts[id] ? expected[id][i].place : 0}, *have = &got[id][i];
            for (unsigned lane = 0; want.place && lane < lanes && first + lane < end; lane++) {
                if (came_by(first + lane, expected[id][i].path)) {
                    want.lanes.words[lane / 64] |= 1UL << lane % 64;
                    want.rank += first + lane < id;
                    want.sum += first + lane;
                }
            }
            if (have->place != want.place || have->rank != want.rank || have->sum != want.sum ||
                memcmp(&have->lanes, &want.lanes, sizeof want.lanes) != 0) {
                printf("seed %d, work-item %u, place %u: lanes %lx, not %lx\n", seed, id,
                       want.place, have->lanes.words[0], want.lanes.words[0]);
                exit(1);
            }
        }
    }
    memset(got, 0, ITEMS * sizeof *got);
}
"""


class Generator:
    """Writes one case. SIDE stands for `device` or `host`, and `path` names the innermost path."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.seed = seed
        self.places = 0
        self.callable = 0

    def place(self) -> int:
        self.places += 1
        return self.places

    def call(self, path: str) -> str:
        helper = self.random.randrange(self.callable)
        return f"f{self.seed}_{helper}_SIDE(me, extend({path}, {self.place()}))"

    def condition(self, path: str, depth: int = 1) -> str:
        choice = self.random.random()
        if depth and choice < 0.25:
            first, second = self.condition(path, 0), self.condition(path, 0)
            return self.random.choice([f"({first} && {second})", f"({first} || {second})",
                                       f"(draw(me, 2) ? {first} : {second})"])
        if self.callable and choice < 0.4:
            return self.call(path)
        return f"draw(me, {self.random.choice([2, 3, 4])})"

    def loop(self, depth: int, path: str) -> str:
        n = self.place()
        inner = f"extend({path}, {n} + ((unsigned long)i{n} << 32))"
        body = self.block(depth - 1, inner, ["break", "continue"])
        more = f"i{n} < limit{n}"
        if self.random.random() < 0.3:
            more += f" && {self.condition(f'extend({inner}, 0)', 0)}"
        form = self.random.choice([
            f"for (; {more}; i{n}++) {body}",
            f"while ({more}) {{ i{n}++; {body} }}",
            f"while (1) {{ if (++i{n} > limit{n}) break; {body} }}",
            f"while (1) {{ if (++i{n} > limit{n}) return 1; {body} }}",
            f"for (;;) {{ if (++i{n} > limit{n}) break; {body} }}",
            f"do {{ i{n}++; {body} }} while ({more});",
        ])
        return f"{{ unsigned i{n} = 0, limit{n} = draw(me, 4); {form} }}"

    def switch(self, depth: int, path: str, jumps: list[str]) -> str:
        labels = ["case 0", "case 1", "case 2", "default"]
        self.random.shuffle(labels)
        inner = sorted({*jumps, "break"})
        cases = [f"{label}: {self.block(depth - 1, path, inner)} "
                 + self.random.choice(["break;", "break;", ""])
                 for label in labels[:self.random.randint(2, 4)]]
        return f"switch (draw(me, 5)) {{ {' '.join(cases)} }}"

    def jump(self, jumps: list[str]) -> str:
        return self.random.choice([*jumps, *jumps, "return draw(me, 2)"]) + ";"

    def statement(self, depth: int, path: str, jumps: list[str]) -> str:
        choice = self.random.random()
        if depth == 0 or choice < 0.2:
            if self.callable and self.random.random() < 0.15:
                return self.call(path) + ";"
            return self.random.choice([f"note_SIDE(me, {self.place()}, {path});"] * 2
                                      + ["draw(me, 2);"])
        if choice < 0.35:
            return f"if (!{self.condition(path)}) {self.jump(jumps)}"
        if choice < 0.6:
            text = f"if ({self.condition(path)}) {self.block(depth - 1, path, jumps)}"
            if self.random.random() < 0.5:
                text += f" else {self.block(depth - 1, path, jumps)}"
            return text
        return self.loop(depth, path) if choice < 0.88 else self.switch(depth, path, jumps)

    def block(self, depth: int, path: str, jumps: list[str]) -> str:
        parts = [self.statement(depth, path, jumps) for _ in range(self.random.randint(1, 3))]
        if jumps and self.random.random() < 0.25:
            parts = [f"if (draw(me, 2)) {self.jump(jumps)}", *parts, self.jump(jumps)]
        return "{\n" + "\n".join(parts) + "\n}"

    def case(self) -> str:
        functions = []
        for number in range(HELPERS + 1):
            self.callable = number if number == HELPERS else 0
            body = self.block(3 if number == HELPERS else 1, "path", [])
            functions.append(f"static unsigned f{self.seed}_{number}_SIDE(item *me, "
                             f"unsigned long path) {{ {body} note_SIDE(me, {self.place()}, path); "
                             "return draw(me, 2); }\n")
        text = "".join(functions)
        return (text.replace("SIDE", "device") + text.replace("SIDE", "host")
                + f"FERRY_KERNEL void k{self.seed}(note (*notes)[MAX_NOTES]) {{\n"
                "item me = start(ferry_global_id(0), notes[ferry_global_id(0)]);\n"
                f"f{self.seed}_{HELPERS}_device(&me, 0);\n}}\n")


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(f"usage: {sys.argv[0]} FIRST-SEED COUNT OUTPUT")
    seeds = range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2]))
    with open(sys.argv[3], "w") as output:
        output.write(COMMON + "".join(Generator(seed).case() for seed in seeds))
        output.write("int main(void) {\nqueue = open_queue();\n"
                     "got = zeroed_pinned(queue, ITEMS * sizeof *got);\n")
        for seed in seeds:
            output.write("ferry_launch(queue, ferry_with_groups(ferry_range(ITEMS), SIZE), "
                         f"k{seed}, got);\ncompare(f{seed}_{HELPERS}_host, {seed});\n")
        output.write("}\n")


if __name__ == "__main__":
    main()
