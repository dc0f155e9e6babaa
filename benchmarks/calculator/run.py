#!/usr/bin/env python3
"""Times the calculator's reference and tuned versions against plain iostream, on a GPU. Needs nvcc and g++.

usage: benchmarks/calculator/run.py [bytes of input, 1e9 by default]
"""

import filecmp
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SOLUTIONS = ROOT / "solutions/22-calculator"
WORKLOADS = [("add", 2, 4), ("div", 2, 1)]  # the verb, the files, and the columns of each
TUNED_RUNS = 3


def build(folder: Path, pool: ThreadPoolExecutor) -> None:
    cxx = ["g++", "-std=c++17", "-O2"]
    nvcc = ["nvcc", "-std=c++17", "-O2", "-arch=native", f"-I{ROOT}/common/include"]
    commands = [
        [*cxx, HERE / "generate.cpp", "-o", folder / "generate"],
        [*cxx, HERE / "iostream_calculator.cpp", "-o", folder / "iostream"],
        [*nvcc, SOLUTIONS / "calculator.cu", "-o", folder / "reference"],
        [*nvcc, SOLUTIONS / "tuned.cu", "-o", folder / "tuned"],
    ]
    list(pool.map(subprocess.check_call, commands))


def inputs_of(folder: Path, verb: str, files: int) -> list[Path]:
    return [folder / f"{verb}{seed}.txt" for seed in range(files)]


def generate(path: Path, size: float, columns: int, seed: int) -> None:
    with path.open("wb") as file:
        subprocess.check_call([path.parent / "generate", str(size), str(columns), str(seed)], stdout=file)


def measure(folder: Path, program: str, verb: str, files: int) -> tuple[float, float]:
    """The whole process's wall time in seconds, and its peak resident memory in MB."""
    output = folder / f"{verb}.{program}"
    output.unlink(missing_ok=True)
    command = [folder / program, verb, *inputs_of(folder, verb, files), output]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"{program} {verb} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    size = float(sys.argv[1]) if len(sys.argv) > 1 else 1e9
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(4) as pool:
        folder = Path(name)
        build(folder, pool)
        jobs = [
            pool.submit(generate, path, size / files, columns, seed)
            for verb, files, columns in WORKLOADS
            for seed, path in enumerate(inputs_of(folder, verb, files))
        ]
        for job in jobs:
            job.result()

        # The tuned version has the machine to itself. The others use one core each, so they run side by side.
        results = {}
        for verb, files, _ in WORKLOADS:
            seconds, memory = zip(*(measure(folder, "tuned", verb, files) for _ in range(TUNED_RUNS)), strict=True)
            results[verb, "tuned"] = statistics.median(seconds), max(memory)
            print(f"{verb}, tuned: {', '.join(f'{each:.2f}' for each in seconds)} s", file=sys.stderr)
        slow = {
            (verb, program): pool.submit(measure, folder, program, verb, files)
            for verb, files, _ in WORKLOADS
            for program in ("iostream", "reference")
        }

        print("| Input | Program | Seconds | Speedup | Peak MB |\n|---|---|---|---|---|", flush=True)
        for verb, files, columns in WORKLOADS:
            gigabytes = sum(path.stat().st_size for path in inputs_of(folder, verb, files)) / 1e9
            for program in "iostream", "reference", "tuned":
                took, peak = results.get((verb, program)) or slow[verb, program].result()
                if not filecmp.cmp(folder / f"{verb}.iostream", folder / f"{verb}.{program}", shallow=False):
                    sys.exit(f"{program} {verb} wrote another result than iostream")
                speedup = slow[verb, "iostream"].result()[0] / took
                workload = f"`{verb}`, {files} files × {columns} columns, {gigabytes:.2f} GB"
                print(f"| {workload} | {program} | {took:.2f} | {speedup:.1f}× | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
