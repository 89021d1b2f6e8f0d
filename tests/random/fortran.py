#!/usr/bin/env python3
"""Writes a Fortran program of random offloaded loops: fortran.py FIRST COUNT OUTPUT.

Each case prints its seed and its results, which do not depend on whether directives are obeyed.
"""

import random
import sys

# The declaration of the dummy array, and the part of the caller's array that it gets.
ARRAYS = [
    ("a(n, m)", "whole(:n, :m)"),
    ("a(:, :)", "whole(:n, :m)"),
    ("a(:, :)", "whole(2 * n:1:-2, m:1:-1)"),
    ("a(:, :)", "exact"),
    (", allocatable :: a(:, :)", "exact"),
    (", pointer :: a(:, :)", "view"),
]
REDUCTIONS = [
    ("+", "s = s + t"),
    ("max", "s = max(s, t)"),
    ("min", "s = min(s, t)"),
    ("ieor", "s = ieor(s, t)"),
    ("+", "bins(1 + modulo(t, 3)) = bins(1 + modulo(t, 3)) + 1"),
]
VALUES = [
    ["t = a(i, j) * k + i - 3 * j"],
    ["w = [i, j, a(i, j)]", "t = w(1 + mod(i + j, 3)) + sum(w)"],
    ["t = 0", "do l = 1, j", "t = t + l * table(1 + mod(l + i, 3))", "end do"],
    ["call mix(a(i, j), j, t)"],
    ["w = table * i", "w = w(3:1:-1)", "t = dot_product(w, table) + maxval(w)"],
]


def bounds(pick: random.Random, last: str) -> str:
    return pick.choice([f"1, {last}", f"1, {last}", f"{last}, 1, -1", f"2, {last}, k"])


def directives(pick: random.Random, clauses: str) -> tuple[list[str], list[str], list[str]]:
    """What comes before the outer loop, before the inner one, and after both."""
    sizes = pick.choice(["", "", "num_teams(3)", "thread_limit(5)", "num_teams(2) thread_limit(9)"])
    threads = pick.choice(["", "", "num_threads(3)", "schedule(static, 2)", "if(parallel: k > 2)"])
    both = f"private(t, w) firstprivate(table) {clauses}"
    loop = "distribute" if "bins" in clauses else "loop"  # flang refuses an array there
    target = "target map(tofrom: s, bins)"
    forms: list[tuple[list[str], list[str], list[str]]] = [
        ([f"target teams distribute parallel do collapse(2) {sizes} {threads} {both}"], [], []),
        ([f"target teams distribute parallel do {sizes} {threads} {both}"], [], []),
        ([f"target teams distribute collapse(2) {sizes} {both}"], [], []),
        ([f"target teams distribute {sizes} {clauses}"], [f"parallel do {threads} {both}"], []),
        ([f"target teams {loop} collapse(2) private(t, w) {clauses}"], [], []),
        ([f"target parallel do collapse(2) {threads} {both}"], [], []),
        ([target], [f"parallel do {threads} {both}"], ["end target"]),
        ([target, f"teams {sizes} {clauses}", f"distribute parallel do {both}"], [],
         ["end teams", "end target"]),
    ]
    return pick.choice(forms)


def concurrent(pick: random.Random, value: list[str]) -> list[str]:
    """A `do concurrent` that names none of its variables."""
    indices = [f"j = {bounds(pick, 'm')}".replace(",", ":"),
               f"i = {bounds(pick, 'n')}".replace(",", ":")]
    pick.shuffle(indices)
    update = pick.choice(["s = s + t", "s = max(s, t)", "if (i == n .and. j == m) s = s * t",
                          "if (j == 1) then; if (i == 2) bins(2) = bins(2) + t; end if"])
    return [f"do concurrent ({', '.join(indices)})", *value, "a(i, j) = t", update, "end do"]


def loops(pick: random.Random) -> list[str]:
    operator, update = pick.choice(REDUCTIONS)
    value = pick.choice(VALUES)
    if pick.random() < 0.3 and "table * i" not in value[0]:  # flang refuses that there
        return concurrent(pick, value)
    reduced = "bins" if "bins" in update else "s"
    outer, inner, end = ([f"!$omp {line}" for line in lines]
                         for lines in directives(pick, f"reduction({operator}: {reduced})"))
    return [*outer, f"do j = {bounds(pick, 'm')}", *inner, f"do i = {bounds(pick, 'n')}", *value,
            "a(i, j) = t", update, "end do", "end do", *end]


def case(seed: int) -> tuple[list[str], list[str]]:
    """The case's subroutine, and the lines that call it."""
    pick = random.Random(seed)
    declaration, argument = pick.choice(ARRAYS)
    rows, columns = pick.choice([0, 1, 7, 40, 150]), pick.choice([1, 3, 9])
    return [
        f"subroutine case{seed}(a, n, m, k)", f"integer {declaration}",
        "integer :: n, m, k, i, j, l, s, t, w(3), table(3), bins(3)",
        "s = 5; bins = 1; table = [3, 1, k]", *loops(pick), f"print '(5i12)', {seed}, s, bins",
        "end subroutine"
    ], [
        f"call prepare({rows}, {columns})",
        f"call case{seed}({argument.replace('n', str(rows)).replace('m', str(columns))}, "
        f"{rows}, {columns}, {pick.randint(2, 3)})",
        f"print '(3i12)', {seed}, digest(whole), digest(exact)"
    ]


SHARED = """module cases
integer, target :: whole(300, 9)
integer, allocatable :: exact(:, :)
integer, pointer :: view(:, :)
contains
subroutine prepare(n, m)
whole = reshape([(mod(7 * i, 23), i = 1, size(whole))], shape(whole))
exact = whole(:n, :m)
view => whole(2:2 * n:2, :m)
end subroutine
integer function digest(a)
integer :: a(:, :)
digest = 0
do j = 1, size(a, 2)
do i = 1, size(a, 1)
digest = modulo(31 * digest + a(i, j), 1000003)
end do
end do
end function
pure subroutine mix(x, y, z)
!$omp declare target
integer, intent(in) :: x, y
integer, intent(out) :: z
z = ieor(x, 5 * y)
end subroutine"""


def main() -> None:
    first, count = int(sys.argv[1]), int(sys.argv[2])
    cases = [case(seed) for seed in range(first, first + count)]
    lines = [SHARED, *(line for routine, _ in cases for line in routine), "end module", "use cases",
             *(line for _, calls in cases for line in calls), "end"]
    with open(sys.argv[3], "w") as output:
        output.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
