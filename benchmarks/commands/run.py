"""Times cudalab's commands by the wall clock on 2 cores, each beside a plain nvcc build on the same cores."""

import argparse
import json
import os
import queue
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import psutil
from answers import STYLES, answer

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = (ROOT / "solutions/02-vector-add/vector_add.cu").read_text()
EMULATOR = "--backend", "emulator"
CLASS_STYLES = [style for style in STYLES if style != "large"]


@dataclass
class Bench:
    """Runs commands on one pair of cores, in a folder of its own."""

    cudalab: str
    cores: str
    folder: Path
    repeats: int

    def start(self, *command: object) -> subprocess.Popen[bytes]:
        with (self.folder / "log").open("wb") as log:
            pinned = ["taskset", "--cpu-list", self.cores, *map(str, command)]
            return subprocess.Popen(pinned, cwd=self.folder, stdout=log, stderr=log)

    def wait(self, process: subprocess.Popen[bytes]) -> None:
        if process.wait():
            sys.exit(f"{process.args!r} failed:\n{(self.folder / 'log').read_text()[-3000:]}")

    def time(self, *command: object) -> float:
        started = time.perf_counter()
        self.wait(self.start(*command))
        return time.perf_counter() - started

    def nvcc(self, file: Path) -> float:
        link = [] if "main(" in file.read_text() else ["-c"]
        return self.time("nvcc", *link, f"-I{ROOT}/common/include", file, "-o", "plain")

    def compare(self, name: str, source: str, *arguments: str, edit: bool = True) -> str:
        """`arguments` work on answer.cu. The first two runs fill the caches, as a student's first saves do."""
        file, edits = self.folder / "answer.cu", count()
        file.write_text(source)

        def ours() -> float:
            if edit:
                number = next(edits)
                file.write_text("\n" * number + f"{source}\n__global__ void edit{number}() {{}}\n")
            return self.time(self.cudalab, *arguments)

        ours(), ours()
        seconds, plain = zip(*((ours(), self.nvcc(file)) for _ in range(self.repeats)), strict=True)
        return row(name, statistics.median(seconds), statistics.median(plain))


def row(name: str, seconds: float, plain_seconds: float) -> str:
    return f"| {name} | {seconds:.2f} | {plain_seconds:.2f} | {seconds / plain_seconds:.2f}× |"


def first_check(bench: Bench) -> str:
    (file := bench.folder / "answer.cu").write_text(answer("skeleton", 0, REFERENCE))
    empty = f"CUDALAB_CACHE={bench.folder / 'cache'}"
    seconds = bench.time("env", empty, bench.cudalab, "check", "vector-add", file, *EMULATOR)
    return row("`check vector-add`, the first ever, with empty caches", seconds, bench.nvcc(file))


def grade(size: int, bench: Bench) -> str:
    """With empty caches. The plain builds of the first 100 stand for those of a larger class."""
    files = [bench.folder / "class" / f"student{number}" / "vector_add.cu" for number in range(size)]
    for number, file in enumerate(files):
        file.parent.mkdir(parents=True)
        file.write_text(answer(CLASS_STYLES[number % len(CLASS_STYLES)], number, REFERENCE))
    empty = f"CUDALAB_CACHE={bench.folder / 'cache'}"
    started, peak_mb = time.perf_counter(), 0.0
    process = bench.start("env", empty, bench.cudalab, "grade", "class", "--lab=vector-add", "--out=out", *EMULATOR)
    while process.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.5)
        peak_mb = max(peak_mb, python_mb(process.pid))
    seconds = time.perf_counter() - started
    bench.wait(process)
    students = json.loads((bench.folder / "out/results.json").read_text())["students"]
    if [student["labs"][0]["status"] for student in students] != ["pass"] * size:
        sys.exit("grade did not pass every answer")
    plain_seconds = size * statistics.mean(map(bench.nvcc, files[:100]))
    return row(f"`grade` of {size:,} answers, in {peak_mb:.0f} MB of its own", seconds, plain_seconds)


def python_mb(pid: int) -> float:
    """The memory of the Python processes from `pid` down, with shared pages counted once."""
    total = 0.0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in root, *root.children(recursive=True):
            with suppress(psutil.Error):
                if Path(process.exe()).name.startswith("python"):
                    total += process.memory_full_info().pss / 1e6
    return total


def rows(class_size: int) -> Iterator[tuple[set[str], Callable[[Bench], str]]]:
    """Each row, with the words that select it."""

    def comparison(name: str, source: str, *arguments: str, edit: bool = True) -> Callable[[Bench], str]:
        return lambda bench: bench.compare(name, source, *arguments, edit=edit)

    check = "check", "vector-add", "answer.cu", *EMULATOR
    for style in STYLES:
        yield {"check", style}, comparison(f"`check vector-add`, {style}", answer(style, 0, REFERENCE), *check)
    yield {"check", "first"}, first_check
    yield {"instant"}, comparison("`check` of an unchanged file", REFERENCE, *check, edit=False)
    for command in "list", "hint vector-add", "--help":
        yield {"instant"}, comparison(f"`{command}`", REFERENCE, *command.split(), edit=False)
    for style in "c", "iostream":
        yield {"run"}, comparison(f"`run`, {style}", answer(style, 0, REFERENCE), "run", "answer.cu", *EMULATOR)
    for folder in sorted(ROOT.glob("solutions/[0-9]*")):
        if (lab := folder.name.partition("-")[2]) != "vector-add":
            source = (folder / f"{lab.replace('-', '_')}.cu").read_text()
            yield {"labs", lab}, comparison(f"`check {lab}`", source, "check", lab, "answer.cu", *EMULATOR)
    yield {"grade"}, partial(grade, class_size)
    yield {"scale"}, partial(grade, 10 * class_size)


def pairs_of_cores() -> list[str]:
    """Two threads of one core would slow each other, so each core lends only one."""
    cores: dict[str, int] = {}
    for thread in sorted(os.sched_getaffinity(0)):
        cores.setdefault(Path(f"/sys/devices/system/cpu/cpu{thread}/topology/thread_siblings_list").read_text(), thread)
    threads = list(cores.values()) if len(cores) > 1 else sorted(os.sched_getaffinity(0))
    return [f"{first},{second}" for first, second in zip(threads[::2], threads[1::2], strict=False)]


def main(arguments: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", help="check, instant, run, labs, grade, scale, a style or a lab. None means all"
    )
    parser.add_argument("--cudalab", default=shutil.which("cudalab") or ROOT / "cudalab", help="the command to time")
    parser.add_argument("--repeats", type=int, default=5, help="a time is the median of this many")
    parser.add_argument("--pairs", type=int, default=1, help="rows to run at once, each on its own pair of cores")
    parser.add_argument("--class-size", type=int, default=100, help="for grade; scale takes ten times as many")
    options = parser.parse_args(arguments)
    chosen = [job for words, job in rows(options.class_size) if not options.rows or words & set(options.rows)]
    pairs = pairs_of_cores()[: options.pairs]
    if not (chosen and pairs and shutil.which("nvcc")):
        parser.error("this needs the name of a row, 2 cores, and nvcc on PATH")
    free: queue.Queue[str] = queue.Queue()
    for pair in pairs:
        free.put(pair)

    def measure(job: Callable[[Bench], str]) -> str:
        cores = free.get()
        try:
            with tempfile.TemporaryDirectory() as folder:
                return job(Bench(os.path.abspath(options.cudalab), cores, Path(folder), options.repeats))
        finally:
            free.put(cores)

    print("| Command | Seconds | `nvcc` | Ratio |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(len(pairs)) as pool:
        os.environ["CUDALAB_CACHE"] = cache
        for line in pool.map(measure, chosen):
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
