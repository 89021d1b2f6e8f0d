#!/usr/bin/env python3
"""Checks that the includes under a source folder point one way: layers.py [FOLDER]."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath

Include = tuple[PurePath, PurePath]

# What each layer may include. It may also include whatever those may.
BELOW: dict[str, list[str]] = {
    "cli": ["driver", "runtime/core"],
    "explore": ["format"],
    "heap": ["format"],
    "selftest": [],
    "driver": ["frontend"],
    "frontend": ["compiler"],
    "compiler": ["format"],
    "device": ["format"],
    "runtime/api/*": ["runtime/core"],
    "runtime/core": ["runtime/compile"],
    "runtime/compile": ["runtime/devices"],
    "runtime/devices": ["runtime/base"],
    "runtime/base": ["format"],
    "format": ["support"],
    "support": [],
}


def read_includes(root: Path) -> Iterator[Include]:
    for source in sorted(root.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include "(.+)"', source.read_text(), re.MULTILINE):
            for header in (source.parent / name, root / name):
                if header.is_file():
                    yield source.relative_to(root), header.resolve().relative_to(root)
                    break


def layer_of(file: PurePath) -> tuple[PurePath, str]:
    """The folder that makes the file's layer, and its key in BELOW."""
    for folder in file.parents[:-1]:
        for pattern in BELOW:
            if PurePath("/", folder).match("/" + pattern):
                return folder, pattern
    sys.exit(f"{file} is in no layer: add its folder to {Path(__file__).name}")


def all_below(layer: str) -> set[str]:
    return set(BELOW[layer]).union(*map(all_below, BELOW[layer]))


def wrong_ways(includes: list[Include]) -> Iterator[str]:
    for source, header in includes:
        (own_folder, own), (other_folder, other) = layer_of(source), layer_of(header)
        if own_folder != other_folder and other not in all_below(own):
            yield f"{source} includes {header}, but {other_folder} is not below {own_folder}"
        elif header.parent in source.parent.parents:
            yield f"{source} includes {header}, a loose file of a folder above it"


def steps_to(file: PurePath) -> list[PurePath]:
    return [*file.parents[::-1], file.with_suffix("")]


def circles(includes: list[Include]) -> Iterator[str]:
    """Among the entries of each folder, where a source and its header count as one."""
    uses: dict[PurePath, set[PurePath]] = defaultdict(set)
    for source, header in includes:
        for user, used in zip(steps_to(source), steps_to(header)):
            if user != used:
                uses[user].add(used)
                break
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            uses[circle[0]].remove(circle[1])
            yield "a circle of includes: " + " -> ".join(map(str, circle))


def main() -> None:
    root = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parent.parent / "src").resolve()
    includes = list(read_includes(root))
    if not includes:
        sys.exit(f"no source under {root} includes another")
    sys.exit("\n".join([*wrong_ways(includes), *circles(includes)]) or None)


if __name__ == "__main__":
    main()
