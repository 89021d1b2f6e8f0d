#!/usr/bin/env python3
"""Writes a CUDA program of random inline PTX, with the results that a model of the ISA gives.

Each case is a series of statements, with scratch registers, guards and random spacing. On
NVIDIA's GPUs the text runs as it is, which tests the model.
"""
import random
import sys
from dataclasses import dataclass
from typing import Callable

LANES, REGISTERS, STEPS, WORD = 32, 4, 10, 2**32 - 1
EDGES = [0, 1, 5, 31, 32, 33, 255, 0x80000000, 0x7FFFFFFF, WORD, 0x8080FF01]


def signed(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def field(value: int, first: int, count: int, is_signed: bool) -> int:
    bits = (signed(value) if is_signed else value) >> first % 256
    count %= 256
    return 0 if count == 0 else signed(bits, count) if is_signed else bits % (1 << count)


def insert(bits: int, into: int, first: int, count: int) -> int:
    mask: int = (2 ** (count % 256) - 1) << first % 256
    return into & ~mask | bits << first % 256 & mask


def permute(low: int, high: int, selector: int) -> int:
    picks = [selector >> 4 * i for i in range(4)]
    parts = [(high << 32 | low) >> 8 * (pick % 8) & 255 for pick in picks]
    return sum((255 * (parts[i] >> 7) if picks[i] & 8 else parts[i]) << 8 * i for i in range(4))


def look_up(table: int, a: int, b: int, c: int) -> int:
    rows = [4 * (a >> i & 1) + 2 * (b >> i & 1) + (c >> i & 1) for i in range(32)]
    return sum((table >> row & 1) << i for i, row in enumerate(rows))


def dot(a: int, b: int) -> int:
    return sum(signed(a >> i, 8) * (b >> i & 255) for i in range(0, 32, 8))


# D is the destination, A to C are sources, and the rest are scratch registers.
FORMS: dict[str, Callable[[int, int, int], int]] = {
    "mov.b32 D, A": lambda a, b, c: a,
    "add.s32 D, A, B": lambda a, b, c: a + b,
    "sub.u32 D, A, B": lambda a, b, c: a - b,
    "mul.hi.s32 D, A, B": lambda a, b, c: signed(a) * signed(b) >> 32,
    "mad.lo.u32 D, A, B, C": lambda a, b, c: a * b + c,
    "mad.hi.u32 D, A, B, C": lambda a, b, c: (a * b >> 32) + c,
    "mul.wide.s32 w, A, B; shr.s64 w, w, 9; cvt.u32.u64 D, w":
        lambda a, b, c: signed(a) * signed(b) >> 9,
    "or.b32 t, B, 1; rem.u32 D, A, t": lambda a, b, c: a % (b | 1),
    "min.s32 D, A, B": lambda a, b, c: min(signed(a), signed(b)),
    "max.u32 D, A, B": lambda a, b, c: max(a, b),
    "abs.s32 t, A; neg.s32 D, t": lambda a, b, c: -abs(signed(a)),
    "add.cc.u32 t, A, B; addc.cc.u32 t, B, C; addc.u32 D, t, 0":
        lambda a, b, c: (lambda total: total + (total >> 32))(b + c + (a + b >> 32)),
    "sub.cc.u32 t, A, B; subc.u32 D, C, 0": lambda a, b, c: c - (a < b),
    "not.b32 t, A; xor.b32 D, t, B": lambda a, b, c: ~a ^ b,
    "lop3.b32 D, A, B, C, 0xb8": lambda a, b, c: look_up(0xB8, a, b, c),
    "lop3.b32 D, A, B, C, 30": lambda a, b, c: look_up(30, a, b, c),
    "shl.b32 D, A, B": lambda a, b, c: a << min(b, 32),
    "shr.u32 D, A, B": lambda a, b, c: a >> b,
    "shr.s32 D, A, B": lambda a, b, c: signed(a) >> b,
    "shf.l.wrap.b32 D, A, B, C": lambda a, b, c: (b << 32 | a) << c % 32 >> 32,
    "shf.r.clamp.b32 D, A, B, C": lambda a, b, c: (b << 32 | a) >> min(c, 32),
    "and.b32 t, B, 63; and.b32 u, C, 63; bfe.u32 D, A, t, u":
        lambda a, b, c: field(a, b % 64, c % 64, False),
    "and.b32 t, B, 63; and.b32 u, C, 63; bfe.s32 D, A, t, u":
        lambda a, b, c: field(a, b % 64, c % 64, True),
    "and.b32 t, C, 63; bfi.b32 D, A, B, t, 9": lambda a, b, c: insert(a, b, c % 64, 9),
    "bmsk.wrap.b32 D, A, B": lambda a, b, c: (1 << b % 32) - 1 << a % 32,
    "popc.b32 t, A; clz.b32 u, B; mad.lo.s32 D, t, 64, u":
        lambda a, b, c: 64 * bin(a).count("1") + 32 - b.bit_length(),
    "brev.b32 D, A": lambda a, b, c: int(f"{a:032b}"[::-1], 2),
    "bfind.s32 D, A": lambda a, b, c: max(signed(a), ~signed(a)).bit_length() - 1,
    "prmt.b32 D, A, B, C": permute,
    "dp4a.s32.u32 D, A, B, C": lambda a, b, c: dot(a, b) + c,
    "mov.b32 t, A; cvt.s32.s8 D, t": lambda a, b, c: signed(a, 8),
    "mov.b64 w, {A, B}; shr.b64 w, w, 4; mov.b64 {t, u}, w; sub.s32 D, t, u":
        lambda a, b, c: ((b << 32 | a) >> 4) - (b >> 4),
    "setp.lt.s32 q, A, B; selp.b32 D, A, C, q": lambda a, b, c: a if signed(a) < signed(b) else c,
    "setp.hs.u32 q|s, A, B; setp.ne.or.b32 q, A, C, !s; selp.u32 D, 7, -7, q":
        lambda a, b, c: 7 if a != c or a >= b else -7,
    "shr.s32 t, A, 12; cvt.rn.f32.s32 f, t; mul.f32 f, f, 0f3E800000; cvt.rmi.s32.f32 D, f":
        lambda a, b, c: signed(a) >> 14,
    "cvt.rz.f32.u32 f, A; cvt.rzi.u32.f32 D, f":
        lambda a, b, c: a & -1 << max(a.bit_length() - 24, 0),
    "st.global.v2.b32 [%4+8], {A, B}; ld.global.cg.s16 D, [%4+14]":
        lambda a, b, c: signed(b) >> 16,
    "st.relaxed.gpu.b32 [%4], A; red.max.s32 [%4], B; atom.acq_rel.gpu.exch.b32 D, [%4], C":
        lambda a, b, c: max(signed(a), signed(b)),
    "st.b32 [%4], A; atom.dec.u32 t, [%4], B; fence.sc.cta; ld.volatile.b32 D, [%4]":
        lambda a, b, c: b if a == 0 or a > b else a - 1,
}

# These give a lane's result from its number and the first source of all lanes.
WARP_FORMS: dict[str, Callable[[int, list[int]], int]] = {
    "mov.u32 D, %%lanemask_le": lambda lane, a: (2 << lane) - 1,
    "mov.u32 t, %%tid.x; mov.u32 u, %%laneid; mad.lo.u32 D, t, WARP_SZ, u":
        lambda lane, a: 33 * lane,
    "shfl.sync.bfly.b32 D, A, 5, 0x1f, 0xffffffff": lambda lane, a: a[lane ^ 5],
    "shfl.sync.up.b32 t|q, A, 3, 0x1800, -1; @!q mov.b32 t, 9; mov.b32 D, t":
        lambda lane, a: a[lane - 3] if lane % 8 >= 3 else 9,
    "shfl.sync.down.b32 D, A, 4, 20, -1": lambda lane, a: a[lane + 4 if lane <= 16 else lane],
    "setp.gt.s32 q, A, 5; vote.sync.ballot.b32 D, !q, -1":
        lambda lane, a: sum((signed(value) <= 5) << i for i, value in enumerate(a)),
    "match.any.sync.b32 D, A, -1":
        lambda lane, a: sum((value == a[lane]) << i for i, value in enumerate(a)),
}


@dataclass
class Case:
    text: list[str]
    lanes: list[list[int]]  # the registers of each

    def source(self, allows_number: bool) -> tuple[str, list[int]]:
        if allows_number and random.random() < 0.2:
            number = random.choice(EDGES)
            text = random.choice([str(number), hex(number), f"0{number:o}", f"{number:#b}U"])
            return text, [number] * LANES
        register = random.randrange(REGISTERS)
        return f"%{register}", [own[register] for own in self.lanes]

    def add_step(self, form: str) -> None:
        is_plain = form in FORMS
        allows_numbers = is_plain and "{" not in form and "cvt.rz" not in form
        (a, first), (b, second), (c, third) = (self.source(allows_numbers) for _ in "abc")
        target = random.randrange(REGISTERS)
        guard = random.choice(["", "", "@p ", "@!p "]) if is_plain else ""
        for lane, own in enumerate(self.lanes):
            if not guard or (lane % 3 == 0) == (guard == "@p "):
                own[target] = WORD & (FORMS[form](first[lane], second[lane], third[lane])
                                      if is_plain else WARP_FORMS[form](lane, first))
        names = {"A": a, "B": b, "C": c, "D": f"%{target}"}
        for instruction in form.split("; "):
            head, _, operands = instruction.partition(" ")
            operands = "".join(names.get(letter, letter) if is_alone(operands, i) else letter
                               for i, letter in enumerate(operands))
            space = random.choice([" ", "\\t", " /* ; */ ", "\\n"])
            end = random.choice([";", " ;", ";\\n\\t", "; // }\\n"])
            self.text.append(f"{guard}{head}{space}{operands.replace(', ', ',' + space)}{end}")


def is_alone(text: str, index: int) -> bool:
    return not (text[index - 1:index].isalnum() or text[index + 1:index + 2].isalnum())


def write_case(seed: int, forms: list[str]) -> str:
    random.seed(seed)
    inputs = [[random.choice(EDGES) if random.random() < 0.4 else random.getrandbits(32)
               for _ in range(REGISTERS)] for _ in range(LANES)]
    case = Case([], [own.copy() for own in inputs])
    statements = []
    for form in forms:
        case.text = []
        case.add_step(form)
        body = "\n".join(f'        "{line}"' for line in case.text)
        statements.append(f"    STEP(\n{body});")
        # Every result counts in the end, and the registers stay varied.
        for own in case.lanes:
            own.append((31 * (own.pop() if len(own) > REGISTERS else 0) + sum(own)) & WORD)
    numbers = ", ".join(f"{value}U" for own in inputs for value in own)
    sums = ", ".join(f"{own[-1]}U" for own in case.lanes)
    return (f"__global__ void case_{seed}(unsigned *all, unsigned *cells) {{\n    BEGIN;\n"
            + "\n".join(statements) + "\n    END;\n}\n"
            f"static const unsigned inputs_{seed}[] = {{{numbers}}}, sums_{seed}[] = {{{sums}}};\n")


PRELUDE = r"""#include <stdio.h>
#include <string.h>

#define BEGIN                                                  \
    unsigned *own = all + 4 * threadIdx.x, sum = 0;            \
    unsigned a = own[0], b = own[1], c = own[2], d = own[3]
#define STEP(text)                                                                       \
    asm volatile("{ .reg .b32 t, u; .reg .b64 w; .reg .f32 f; .reg .pred p, q, s;"       \
                 "setp.eq.u32 p, %5, 0;" text "}"                                        \
                 : "+r"(a), "+r"(b), "+r"(c), "+r"(d)                                    \
                 : "l"(cells + 4 * threadIdx.x), "r"(threadIdx.x % 3) : "memory");       \
    sum = 31 * sum + a + b + c + d
#define END own[0] = sum

static int check(int seed, void (*kernel)(unsigned *, unsigned *), const unsigned *inputs,
                 const unsigned *sums) {
    unsigned *memory, found[128];
    cudaMalloc(&memory, 2 * sizeof found);
    cudaMemcpy(memory, inputs, sizeof found, cudaMemcpyHostToDevice);
    kernel<<<1, 32>>>(memory, memory + 128);
    cudaError_t error = cudaPeekAtLastError();
    cudaMemcpy(found, memory, sizeof found, cudaMemcpyDeviceToHost);
    cudaFree(memory);
    for (int lane = 0; lane < 32; lane++)
        if (error || found[4 * lane] != sums[lane])
            return printf("seed %d fails in lane %d: %s\n", seed, lane, cudaGetErrorString(error));
    return 0;
}
"""


def main() -> None:
    first, count, path = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    seeds = range(first, first + count)
    known, forms = [*FORMS, *WARP_FORMS], list[str]()
    while len(forms) < count * STEPS:
        forms += random.Random(first + len(forms)).sample(known, len(known))
    with open(path, "w", encoding="utf-8") as output:
        output.write(PRELUDE)
        for i, seed in enumerate(seeds):
            output.write(write_case(seed, forms[i * STEPS:(i + 1) * STEPS]))
        checks = " + ".join(f"check({s}, case_{s}, inputs_{s}, sums_{s})" for s in seeds)
        output.write(f"int main() {{\n    return {checks} > 0;\n}}\n")


main()
