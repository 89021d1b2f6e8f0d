#!/usr/bin/env python3
"""Checks Ferry's declarations of Level Zero against the official header, if that is installed."""

import re
import subprocess
import sys
from pathlib import Path

OWN = Path(__file__).parents[2] / "src/runtime/devices/level_zero/api.h"
OFFICIAL = "#include <level_zero/ze_api.h>\n"


def compile_c(text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["clang", "-xc", "-S", "-emit-llvm", "-o", "-", "-"], input=text,
                          capture_output=True, text=True)


def list_facts(header: str) -> list[str]:
    facts = re.findall(r"\b(ZE_\w+) =", header)
    facts += [f"sizeof({name})" for name in re.findall(r"\} (ze_\w+_t);", header)]
    for name, body in re.findall(r"^CHAINED\((\w+),(.*?)\);", header, re.DOTALL | re.MULTILINE):
        facts.append(f"sizeof(ze_{name}_t)")
        facts += [f"__builtin_offsetof(ze_{name}_t, {member})"
                  for member in re.findall(r"(\w+)(?:\[\w+\])?(?:[,;]|$)", body)]
    return facts


def describe(include: str, facts: list[str], functions: list[str]) -> list[str]:
    """In IR, the facts are numbers, and the functions' types have no names."""
    lines = [f"long fact{i} = {fact};" for i, fact in enumerate(facts)]
    lines += [f"void *use_{name} = {name};" for name in functions]
    result = compile_c(include + "\n".join(lines))
    if result.returncode:
        sys.exit(result.stderr)
    return re.findall(r"^(?:@fact|declare ).*", result.stdout, re.MULTILINE)


def main() -> None:
    if compile_c(OFFICIAL).returncode:
        print("skipped, for want of Level Zero's headers")
        sys.exit(77)
    header = OWN.read_text()
    facts, functions = list_facts(header), re.findall(r"ze_result_t\s(ze\w+)\(", header)
    own = describe(f'#include "{OWN}"\n', facts, functions)
    official = describe(OFFICIAL, facts, functions)
    assert len(own) == len(official) == len(facts) + len(functions) > 150
    sys.exit("\n".join(f"{name}: {ours} should be {theirs}" for name, ours, theirs
                       in zip(facts + functions, own, official) if ours != theirs) or None)


if __name__ == "__main__":
    main()
