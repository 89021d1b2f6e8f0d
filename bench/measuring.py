"""What the benchmarks' scripts share: running programs, and reading their figures."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
CLANG = "clang-22"
TURNS = 3

Times = dict[str, float]
Settings = dict[str, str]


def run(*command: str | Path, **settings: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, env=os.environ | settings, cwd=SOURCES, capture_output=True,
                          text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done


def figures(output: str) -> Times:
    """Reads lines of "name number". Of several with one name, the least counts."""
    least: Times = {}
    for line in output.splitlines():
        name, number = line.split()
        least[name] = min(float(number), least.get(name, float("inf")))
    return least


def in_turns(programs: list[Path | tuple[Path, Settings]], *arguments: str,
             count: int = TURNS) -> list[Times]:
    """The median figures of each. Taking turns evens out a machine whose speed drifts."""
    runs = [each if isinstance(each, tuple) else (each, {}) for each in programs]
    turns = [[figures(run(program, *arguments, **settings).stdout) for program, settings in runs]
             for _ in range(count)]
    return [{name: statistics.median(turn[i][name] for turn in turns) for name in turns[0][i]}
            for i in range(len(programs))]


def wall_time(*command: str | Path, **settings: str) -> float:
    start = time.perf_counter()
    run(*command, **settings)
    return time.perf_counter() - start


class Site:
    """A build of Ferry, the device that it would choose, and a folder for the peers."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self.scratch = scratch
        self.programs = root / "bench" / "programs"
        listing = run(root / "bin" / "ferry", "devices").stdout
        self.device = next(line for line in listing.splitlines() if line.startswith("*"))[2:]
        self.kind = "cpu" if self.device.startswith(("cpu", "opencl")) else "gpu"
