"""Holds each lab against Gradescope's default limits, with its reference and with answers that hang in every function.

usage: run.py [--answers KIND...] [--labs LAB...] [--per-core N]
Each check has one core, as it has there. Memory is the peak of the whole process tree, with shared pages counted once.
"""

import argparse
import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "grader"))

from cudalab.base import paths
from cudalab.curriculum.labs import Lab, bundled_labs, find_lab

CPU_SHARE, MEGABYTES, SECONDS = 0.5, 768, 570
LOOP = "for (volatile unsigned turn = 0;; turn = turn + 1) {}"
# What each function begins with, on the host and on the device.
ANSWERS = {"reference": ("", ""), "loop": (LOOP, ""), "sleep": ("for (;;) sleep(1);", ""), "kernel": ("", LOOP)}
PRELUDE = """#include <unistd.h>
__host__ __device__ inline void hang() {{
#ifndef __CUDA_ARCH__
    {}
#else
    {}
#endif
}}
"""
FUNCTION = re.compile(r"^(?!.*constexpr)\w[^;{}=]*\)\s*\{$", re.M)


def source_of(lab: Lab, answer: str) -> str:
    text = lab.reference.read_text()
    return text if answer == "reference" else PRELUDE.format(*ANSWERS[answer]) + FUNCTION.sub(r"\g<0> hang();", text)


def tree_megabytes(root: psutil.Process) -> float:
    total = 0.0
    for process in root, *root.children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss / 2**20
    return total


def measure(lab: Lab, answer: str, cores: "queue.Queue[int]") -> bool:
    core = cores.get()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, lab.file).write_text(source_of(lab, answer))
        check = ["check", lab.id, lab.file, "--backend=emulator", "--fresh", "--seed=1", "--json=record.json"]
        started, peak = time.monotonic(), 0.0
        process = psutil.Popen(
            ["taskset", "-c", str(core), *paths.OWN_COMMAND, *check], cwd=folder, stdout=subprocess.DEVNULL
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak = max(peak, tree_megabytes(process))
            time.sleep(0.05)
        wall, cpu = time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime
        record = json.loads(Path(folder, "record.json").read_text())
    cores.put(core)
    there = cpu / CPU_SHARE + max(wall - cpu, 0)
    causes = {step["cause"] for step in record["steps"]} - {""}
    is_right = record["status"] == "pass" if answer == "reference" else not causes - {"timeout"}
    fits = is_right and record["status"] != "error" and peak <= MEGABYTES and there <= SECONDS
    verdict = " ".join([record["status"], *sorted(causes)])
    print(
        f"| {lab.id} | {answer} | {verdict} | {cpu:.1f} | {there:.0f} | {peak:.0f} | {'yes' if fits else 'NO'} |",
        flush=True,
    )
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", nargs="+", choices=ANSWERS, default=list(ANSWERS))
    parser.add_argument("--labs", nargs="+", type=find_lab, default=bundled_labs())
    parser.add_argument("--per-core", type=int, default=1, help="checks at once on each core, for those that sleep")
    options = parser.parse_args()
    paths.native()
    cores: queue.Queue[int] = queue.Queue()
    for core in [*os.sched_getaffinity(0)] * options.per_core:
        cores.put(core)
    print("| Lab | Answer | Verdict | CPU s | At half a CPU, s | Peak MB | Fits |\n" + "|---" * 7 + "|")
    with ThreadPoolExecutor(cores.qsize()) as threads:
        jobs = [threads.submit(measure, lab, answer, cores) for answer in options.answers for lab in options.labs]
    sys.exit(0 if all(job.result() for job in jobs) else 1)


if __name__ == "__main__":
    main()
