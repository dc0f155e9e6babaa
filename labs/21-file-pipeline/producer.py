#!/usr/bin/env python3
"""Feeds random numbers to a file_pipeline that runs in the same folder, and checks its answers."""

import argparse
import random
import sys
import time
from array import array
from pathlib import Path

INPUT_LOCKS = [Path("input_a.lock"), Path("input_b.lock")]
OUTPUT_LOCKS = [Path("output_a.lock"), Path("output_b.lock")]


def wait_for_answer(patience: float) -> None:
    """Output locks from an earlier run say nothing. The pipeline removes them before it removes the input locks."""
    deadline = time.monotonic() + patience
    while any(lock.exists() for lock in INPUT_LOCKS) or not all(lock.exists() for lock in OUTPUT_LOCKS):
        if time.monotonic() > deadline:
            sys.exit(f"No answer in {patience:g} s. Is file_pipeline running in this folder, with the same count?")
        time.sleep(0.01)


def exchange(count: int, patience: float) -> bool:
    """One run. An array("f") rounds to 32 bits, as the GPU does."""
    a, b = (array("f", (random.uniform(-1000, 1000) for _ in range(count))) for _ in "ab")
    for lock, values in zip(INPUT_LOCKS, (a, b), strict=True):
        lock.with_suffix(".csv").write_text(",".join(f"{value:.9g}" for value in values) + "\n")
    for lock in INPUT_LOCKS:
        lock.touch()  # only now may the files be read
    wait_for_answer(patience)

    answers = [array("f", map(float, lock.with_suffix(".csv").read_text().split(","))) for lock in OUTPUT_LOCKS]
    difference = array("f", (x - y for x, y in zip(a, b, strict=True)))
    return answers == [difference, array("f", (-value for value in difference))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("element_count", type=int)
    parser.add_argument("runs", type=int)
    parser.add_argument("--patience", type=float, default=60, help="seconds to wait for each answer (default: 60)")
    options = parser.parse_args()
    if options.element_count < 1 or options.runs < 1:
        parser.error("element_count and runs must be at least 1")
    for run in range(1, options.runs + 1):
        if not exchange(options.element_count, options.patience):
            sys.exit(f"Answer {run} is WRONG. The inputs and outputs are still here for you to compare.")
        print(f"Answer {run} is right", flush=True)


if __name__ == "__main__":
    main()
