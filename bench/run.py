#!/usr/bin/env python3
"""Measures Ferry on the device that it would choose, against a peer in the same run.

Takes a build folder, or an unpacked archive from `make pack`. Every program checks its results.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import specializing
from measuring import CLANG, SOURCES, Site, Times, figures, in_turns, run, wall_time

LOOPS = ["copy", "triad", "dot", "stencil", "product"]


class Bench(Site):
    def build_peer(self) -> Path | None:
        peer = self.scratch / "peer"
        if self.kind == "gpu" and shutil.which("nvcc"):
            run("nvcc", "-O3", "-arch=native", SOURCES / "loops_cuda.cu", "-o", peer)
        elif self.kind == "cpu" and shutil.which(CLANG):
            flags = ["-O3", "-march=native", "-fopenmp", "-DON_HOST"]
            run(CLANG, *flags, SOURCES / "loops_openmp.c", "-o", peer)
        return peer if peer.exists() else None

    def against_opencl(self) -> None:
        peer = self.scratch / "peer"
        run(CLANG, "-O2", SOURCES / "loops_opencl.c", "-l:libOpenCL.so.1", "-o", peer)
        base, ferry = in_turns([peer, self.programs / "loops_c"], self.kind)
        print(f"\n{'Streams':<28}{'OpenCL C':>14}{'Ferry':>14}{'speed':>9}")
        for name, seconds in base.items():
            print(f"{name:<28}{1e3 * seconds:>11.3f} ms{1e3 * ferry[name]:>11.3f} ms"
                  f"{seconds / ferry[name]:>9.2f}")

    def loops(self) -> None:
        if self.device.startswith("opencl") and shutil.which(CLANG):
            self.against_opencl()
            return
        peer = self.build_peer()
        if not peer:
            print("\nskipped: the loops, for want of their peer's compiler")
            return
        languages = {"C": "loops_c", "OpenMP": "loops_openmp", "SYCL": "loops_sycl"}
        base, *own = in_turns([peer, *(self.programs / name for name in languages.values())],
                              self.kind)
        name = "CUDA" if self.kind == "gpu" else "host OpenMP"
        print(f"\n{'Speed, times the peer':<30}{name:>14}" + "".join(f"{x:>9}" for x in languages))
        for loop in LOOPS:
            print(f"{loop:<30}{1e3 * base[loop]:>11.3f} ms"
                  + "".join(f"{base[loop] / each[loop]:>9.2f}" for each in own))
        print(f"{'empty launch (times its time)':<30}{1e6 * base['empty']:>11.2f} us"
              + "".join(f"{each['empty'] / base['empty']:>9.2f}" for each in own))
        print(f"{'the same, with two buffers':<62}{own[-1]['buffers'] / base['empty']:>9.2f}")

    def launches(self) -> None:
        program = self.scratch / "launches"
        run(self.root / "bin" / "ferry-cc", "-O3", "-march=native", "-fopenmp",
            SOURCES / "launches.c", "-o", program, "-lm")
        host, ferry = in_turns([(program, {"ON_HOST": "1"}), (program, {"FERRY_DEVICE": "cpu"})])
        print(f"\n{'Launches on cpu':<28}{'host OpenMP':>14}{'Ferry':>14}{'speed':>9}")
        for name, seconds in host.items():
            print(f"{name:<28}{1e6 * seconds:>11.2f} us{1e6 * ferry[name]:>11.2f} us"
                  f"{seconds / ferry[name]:>9.2f}")

    def collapse(self) -> None:
        peer = self.scratch / "collapse"
        run(CLANG, "-O3", "-march=native", "-fopenmp", "-DON_HOST", SOURCES / "collapse.c",
            "-o", peer)
        host, ferry = in_turns([peer, (self.programs / "collapse", {"FERRY_DEVICE": "cpu"})])
        print(f"\n{'Collapsed loops on cpu':<28}{'host OpenMP':>14}{'Ferry':>14}{'speed':>9}")
        for name, seconds in host.items():
            print(f"{name:<28}{1e3 * seconds:>11.2f} ms{1e3 * ferry[name]:>11.2f} ms"
                  f"{seconds / ferry[name]:>9.2f}")

    def against_cuda(self, program: str, title: str) -> None:
        if self.kind != "gpu" or not shutil.which("nvcc"):
            print(f"\nskipped: {program}, for want of an NVIDIA GPU and nvcc")
            return
        peer = self.scratch / f"{program}_cuda"
        run("nvcc", "-O3", "-std=c++17", "-arch=native", SOURCES / f"{peer.name}.cu", "-o", peer)
        base, ferry = in_turns([peer, self.programs / program])
        print(f"\n{title:<28}{'CUDA':>14}{'Ferry':>14}{'speed':>9}")
        for name, seconds in ferry.items():
            print(f"{name:<28}{1e3 * base[name]:>11.3f} ms{1e3 * seconds:>11.3f} ms"
                  f"{base[name] / seconds:>9.2f}")

    def groups(self) -> None:
        self.against_cuda("groups", "Group operations")

    def bursts(self) -> None:
        self.against_cuda("bursts", "Bursts of launches")

    def overlap(self) -> None:
        program = self.programs / "overlap"
        base, ferry = in_turns([(program, {"IN_ORDER": "1"}), program])
        print(f"\n{'SYCL queues':<28}{'in order':>14}{'out of order':>14}{'speed':>9}")
        for name, seconds in ferry.items():
            print(f"{name:<28}{1e3 * base[name]:>11.3f} ms{1e3 * seconds:>11.3f} ms"
                  f"{base[name] / seconds:>9.2f}")

    def teams(self) -> None:
        self.against_cuda("teams", "OpenMP's teams and copies")

    def same_source(self, program: str, title: str, *flags: str) -> None:
        if self.kind != "gpu" or not shutil.which("nvcc"):
            print(f"\nskipped: {program}, for want of an NVIDIA GPU and nvcc")
            return
        peer = self.scratch / program
        run("nvcc", "-O3", "-arch=native", SOURCES / f"{program}.cu", *flags, "-o", peer)
        base, ferry = in_turns([peer, self.programs / program])
        print(f"\n{title:<28}{'nvcc':>14}{'Ferry':>14}{'speed':>9}")
        for name, seconds in base.items():
            print(f"{name:<28}{1e6 * seconds:>11.2f} us{1e6 * ferry[name]:>11.2f} us"
                  f"{seconds / ferry[name]:>9.2f}")

    def product(self) -> None:
        if self.kind != "gpu" or not shutil.which("nvcc"):
            print("\nskipped: the product, for want of an NVIDIA GPU and nvcc")
            return
        peer = self.scratch / "product_cublas"
        run("nvcc", "-O3", "-arch=native", SOURCES / "product_cublas.cu", "-lcublas", "-o", peer)
        print(f"\n{'Products of halves, TFLOP/s':<28}{'cuBLAS':>14}{'Ferry':>14}{'speed':>9}")
        for size in ["4096", "8192", "8200"]:
            base, ferry = (float(run(program, size, size, size).stdout.split()[-2])
                           for program in [peer, self.programs / "product"])
            print(f"{size:<28}{base:>14.0f}{ferry:>14.0f}{ferry / base:>9.2f}")

    def math(self) -> None:
        if self.kind != "gpu" or not shutil.which("nvcc"):
            print("\nskipped: maths and the heap, for want of an NVIDIA GPU and nvcc")
            return
        peers = [self.scratch / "math_default", self.scratch / "math_fast"]
        options: list[list[str]] = [[], ["--use_fast_math"]]
        for peer, flags in zip(peers, options):
            run("nvcc", "-O3", "-arch=native", *flags, SOURCES / "math_cuda.cu", "-o", peer)
        plain, fast = (figures(run(peer).stdout) for peer in peers)
        levels: dict[str, tuple[dict[str, str], Times]] = {
            "default": ({}, plain), "no toolkit": ({"FERRY_VENDOR_MATH": "off"}, plain),
            "fast": ({"FERRY_MATH": "fast"}, fast), "portable": ({"FERRY_MATH": "portable"}, plain)}
        runs = [run(self.programs / "math", FERRY_LOG="1", **settings)
                for settings, _ in levels.values()]
        print(f"\n{'Maths, times the peer':<22}{'nvcc':>12}{'nvcc fast':>12}"
              + "".join(f"{level:>12}" for level in levels))
        for name in plain:
            print(f"{name:<22}{1e3 * plain[name]:>9.3f} ms{1e3 * fast[name]:>9.3f} ms"
                  + "".join(f"{base[name] / figures(done.stdout)[name]:>12.2f}"
                            for (_, base), done in zip(levels.values(), runs)))
        for name in plain:
            pattern = rf"'{name}'.* compiled in ([\d.]+) ms"
            times = [statistics.median(map(float, re.findall(pattern, r.stderr))) for r in runs]
            print(f"{'compiling ' + name:<46}" + "".join(f"{ms:>9.0f} ms" for ms in times))

    def checker(self) -> None:
        print(f"\n{'Whole run, warm cache':<28}{'cpu':>14}{'check':>14}{'ratio':>9}")
        for name in ["saxpy", "histogram", "heat"]:
            program = self.root / "examples" / name
            for device in ["cpu", "check"]:
                run(program, "64", "1", FERRY_DEVICE=device)
            plain = statistics.median(wall_time(program, FERRY_DEVICE="cpu") for _ in range(3))
            checked = wall_time(program, FERRY_DEVICE="check")
            print(f"{name:<28}{plain:>12.3f} s{checked:>12.3f} s{checked / plain:>9.0f}")
        self.oclgrind()

    def oclgrind(self) -> None:
        if not shutil.which("oclgrind-kernel"):
            print("skipped: the comparison with Oclgrind, which is not installed")
            return
        n, job = 256, self.scratch / "checked.sim"
        shutil.copy(SOURCES / "checked.cl", self.scratch)
        matrices = [f"<size={4 * n * n} float fill={how}>" for how in ["2", "3", "0 dump"]]
        job.write_text("\n".join([str(self.scratch / "checked.cl"), "product", f"{n} {n} 1",
                                  "16 16 1", f"<size=4 int> {n}", *matrices, ""]))
        start = time.perf_counter()
        done = run("oclgrind-kernel", "--data-races", job)
        peer = time.perf_counter() - start
        if done.stderr or done.stdout.count(f"] = {6 * n}\n") != n * n:
            sys.exit(f"Oclgrind's product is wrong:\n{done.stderr}")
        own = wall_time(self.programs / "checked", str(n), FERRY_DEVICE="check")
        print(f"\n{'Whole run, cold cache':<28}{'Oclgrind':>14}{'check':>14}{'speed':>9}")
        print(f"{'tiled product':<28}{peer:>12.3f} s{own:>12.3f} s{peer / own:>9.1f}")

    def starts(self) -> None:
        print(f"\n{'First launch':<28}{'compiler':>14}{'warm start':>14}  children when warm")
        for language in ["c", "openmp"]:
            command: list[str | Path] = [self.programs / "startup", language, self.kind]
            compiles, warm = [], []
            for _ in range(5):
                cache = tempfile.mkdtemp(dir=self.scratch)
                log = run(*command, FERRY_CACHE_DIR=cache, FERRY_LOG="1").stderr
                compiles.append(sum(map(float, re.findall(r"compiled in ([\d.]+) ms", log))))
                warm.append(figures(run(*command, FERRY_CACHE_DIR=cache).stdout))
            print(f"{language:<28}{statistics.median(compiles):>11.1f} ms"
                  f"{1e3 * statistics.median(w['start'] for w in warm):>11.1f} ms"
                  f"  {'some' if any(w['children'] for w in warm) else 'none'}")

    def compile_times(self) -> None:
        print(f"\n{'Compile time at -O3':<28}{'clang':>14}{'ferry-cc':>14}{'ratio':>9}")
        for case in ["loops_c.c", "loops_openmp.c -fopenmp", "startup.c", "startup.c -fopenmp"]:
            source, *flags = case.split()
            rest = ["-O3", "-w", *flags, "-c", str(SOURCES / source)]
            rest += ["-o", str(self.scratch / "object.o")]
            pairs = [(wall_time(CLANG, "-D__FERRY__", "-I", self.root / "include", *rest),
                      wall_time(self.root / "bin" / "ferry-cc", *rest)) for _ in range(11)]
            plain, ferry = (statistics.median(pair[i] for pair in pairs) for i in range(2))
            print(f"{case:<28}{1e3 * plain:>11.0f} ms"
                  f"{1e3 * ferry:>11.0f} ms{ferry / plain:>9.2f}")
        self.against_dpcpp()

    def against_dpcpp(self) -> None:
        if not shutil.which("icpx"):
            print("skipped: the comparison with DPC++, whose icpx is not on the PATH")
            return
        rest = ["-O3", "-fsycl", "-c", str(SOURCES.parent / "examples" / "dot.cpp")]
        rest += ["-o", str(self.scratch / "object.o")]
        pairs = [(wall_time("icpx", *rest), wall_time(self.root / "bin" / "ferry-c++", *rest))
                 for _ in range(5)]
        peer, ferry = (statistics.median(column) for column in zip(*pairs))
        print(f"{'dot.cpp, against DPC++':<28}{1e3 * peer:>11.0f} ms"
              f"{1e3 * ferry:>11.0f} ms{ferry / peer:>9.2f}")

    def many_kernels(self, count: int) -> Times:
        source, program = self.scratch / "many.c", self.scratch / "many"
        kernels = "".join(f"FERRY_KERNEL void k{i}(long *sum) {{ *sum += {i}; }}\n"
                          for i in range(count))
        launches = "".join(f"ferry_launch(q, ferry_range(1), k{i}, sum);\n" for i in range(count))
        source.write_text(
            f"#include <ferry.h>\n{kernels}int main(void) {{\n"
            "ferry_queue *q = ferry_queue_open(NULL);\n"
            "long *sum = ferry_alloc_pinned(q, sizeof *sum);\n"
            f"*sum = 0;\n{launches}"
            f"return ferry_wait(q) != FERRY_OK || *sum != {sum(range(count))};\n}}\n")
        cache = tempfile.mkdtemp(dir=self.scratch)
        return {
            "kernels, build": wall_time(self.root / "bin" / "ferry-cc", source, "-o", program),
            "kernels, first run": wall_time(program, FERRY_CACHE_DIR=cache),
            "kernels, second run": wall_time(program, FERRY_CACHE_DIR=cache),
        }

    def scaling(self) -> None:
        run(self.programs / "scaling", "1000")  # fills the caches, which takes time and memory
        small, large = (figures(run(self.programs / "scaling", n).stdout)
                        for n in ["10000", "100000"])
        print(f"\n{'Ten times the work':<28}{'a tenth':>14}{'all':>14}{'ratio':>9}")
        run(self.programs / "loops_sycl", "10000")
        few, many = (figures(run(self.programs / "loops_sycl", n).stdout)
                     for n in ["10000", "100000"])
        for name, tenth, whole in [("1000000 launches", small, large),
                                   ("100000 submissions", few, many)]:
            print(f"{name + ', memory':<28}{tenth['kilobytes'] / 1024:>10.1f} MiB"
                  f"{whole['kilobytes'] / 1024:>10.1f} MiB"
                  f"{whole['kilobytes'] / tenth['kilobytes']:>9.2f}")
        small, large = small | few, large | many
        rows = [("1000000", "launches"), ("100000", "submissions"), ("100000", "mappings")]
        if shutil.which(CLANG):
            kernels = self.many_kernels(1000)
            small, large = small | self.many_kernels(100), large | kernels
            rows += [("1000", name) for name in kernels]
        for count, name in rows:
            print(f"{count + ' ' + name:<28}{small[name]:>12.3f} s{large[name]:>12.3f} s"
                  f"{large[name] / small[name]:>9.2f}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} BUILD-FOLDER [PART...]")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FERRY_CACHE_DIR"] = str(Path(scratch, "cache"))
        bench = Bench(Path(sys.argv[1]).resolve(), Path(scratch))
        print(bench.device)
        parts: dict[str, Callable[[], None]] = {
            "loops": bench.loops, "groups": bench.groups, "starts": bench.starts,
            "compile": bench.compile_times, "scaling": bench.scaling, "math": bench.math,
            "teams": bench.teams, "check": bench.checker, "launches": bench.launches,
            "collapse": bench.collapse, "dozen": lambda: specializing.dozen(bench),
            "tensor-cores": lambda: bench.same_source("tensor_cores", "Kernels with wmma"),
            "product": bench.product,
            "cuda-api": lambda: bench.same_source("cuda_api", "The runtime API"),
            "libraries": lambda: bench.same_source("libraries", "The libraries", "-lcublas",
                                                   "-lcufft", "-lcurand"),
            "escape": lambda: specializing.escape(bench),
            "bursts": bench.bursts, "overlap": bench.overlap,
            "costs": lambda: specializing.costs(bench)}
        for name in sys.argv[2:] or parts:
            if name not in parts:
                sys.exit(f"there is no benchmark '{name}', only {', '.join(parts)}")
            if name in ("compile", "launches", "collapse") and not shutil.which(CLANG):
                print(f"\nskipped: {name}, for want of clang")
            else:
                parts[name]()


if __name__ == "__main__":
    main()
