"""Measures how far a speed step's ratio moves from one check to the next, on the GPU that is present.

usage: python3 benchmarks/repeatability.py [--file tuned.cu] [--repeats 10] [LAB]...
Each repeat has new processes and new inputs. Only the builds are shared.
"""

import argparse
import statistics
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "grader"))

import pytest

from cudalab.bench import is_timed
from cudalab.checking.check import run_tests
from cudalab.curriculum.labs import Lab, bundled_labs, find_lab
from cudalab.grading import Grading
from cudalab.results.failure import Failure
from cudalab.testing.speed import Speed


class Repeater:
    """A pytest plugin that runs the speed tests alone, and has each judge several times."""

    def __init__(self, repeats: int) -> None:
        self.repeats = repeats
        self.figures: list[dict[str, Any]] = []
        self.seconds: list[float] = []

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if "speed" in item.fixturenames]

    @pytest.fixture
    def speed(self, speed: Speed) -> Speed:
        noting = replace(speed, note=lambda _, figures: self.figures.append(figures))

        def judge(*arguments: Any, **options: Any) -> None:
            for _ in range(self.repeats):
                started = time.monotonic()
                try:
                    noting.judge(*arguments, **options)
                except Failure as failure:
                    if failure.cause != "slow":
                        raise
                self.seconds.append(time.monotonic() - started)

        speed.judge = judge  # type: ignore[method-assign]
        return speed


def row(lab: Lab, file: str, repeats: int) -> str:
    repeater = Repeater(repeats)
    with closing(Grading(lab, lab.solutions / file, "gpu")) as grading:
        run_tests(grading, repeater)
        if len(repeater.figures) < repeats:
            return f"| {lab.id} | {next(step.message for step in grading.record().steps if step.id == 'speed')} |"
    ratios = [figures["ratio"] for figures in repeater.figures]
    ratio, milliseconds = statistics.median(ratios), statistics.median(f["milliseconds"] for f in repeater.figures)
    spread = f"{(max(ratios) - min(ratios)) / ratio:.2%} | {statistics.stdev(ratios) / ratio:.2%}"
    return f"| {lab.id} | {milliseconds:.3f} | {ratio:.4f} | {spread} | {statistics.median(repeater.seconds):.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labs", nargs="*")
    parser.add_argument("--file", default="tuned.cu", help="the solution that plays the student")
    parser.add_argument("--repeats", type=int, default=10)
    options = parser.parse_args()
    print(
        "| Lab | ms | Ratio | Largest less smallest | Standard deviation | Seconds a step |\n|---|---|---|---|---|---|"
    )
    for lab in list(map(find_lab, options.labs)) or filter(is_timed, bundled_labs()):
        print(row(lab, options.file, options.repeats), flush=True)


if __name__ == "__main__":
    main()
