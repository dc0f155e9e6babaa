"""Times a lab's ladder of solutions side by side, on the workload of its speed step."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from cudalab.base.decoding import read_text
from cudalab.base.errors import CudalabError
from cudalab.checking.check import run_tests
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.regions import whole_source
from cudalab.execution.submission import Submission
from cudalab.grading import Grading
from cudalab.results.failure import Failure
from cudalab.results.ladder import Ladder, Rung
from cudalab.sandbox import scratch_folder
from cudalab.testing.arguments import describe
from cudalab.testing.speed import MakeWorkload, Speed, Workload
from cudalab.testing.speed.measuring import Times, batch_length, turns_of_a_round
from cudalab.testing.speed.puzzles import draw_puzzle
from cudalab.testing.speed.timer import Timer
from cudalab.testing.student import Student
from cudalab.testing.turns import turn_on_the_card
from cudalab.toolchain import CompileError

_BUILDS_OF_A_LAB = 5  # four rungs, and the reference for the emulator


def is_timed(lab: Lab) -> bool:
    return bool(re.search(r"^def test_\w+\([^)]*\bspeed\b", lab.tests.read_text(encoding="utf-8"), re.M))


def ladders_of(labs: Sequence[Lab], backend: str = "gpu") -> Iterator[Ladder]:
    """In order. While one lab is timed, the next ones build on the cores that are to spare."""
    ahead = len(os.sched_getaffinity(0)) // _BUILDS_OF_A_LAB
    waiting, building = deque(labs), deque[_Bench]()
    with ExitStack() as resources:
        while waiting or building:
            while waiting and len(building) <= ahead:
                building.append(resources.enter_context(closing(_Bench(waiting.popleft(), backend))))
            with closing(building.popleft()) as bench:
                yield from bench.run()


class _Bench:
    """Starts to build the rungs at once. As a pytest plugin, it runs the speed tests alone, with its own `speed`."""

    def __init__(self, lab: Lab, backend: str) -> None:
        self._lab = lab
        self._ladders: list[Ladder] = []
        self._rungs: dict[str, Submission] = {}
        self._notes: dict[str, str] = {}  # the `// key: value` lines of library.cu
        with ExitStack() as self._resources:
            folder = self._resources.enter_context(scratch_folder())
            self._grading = self._resources.enter_context(closing(Grading(lab, lab.solution(), backend, seed=0)))
            for name in "baseline", "reference", "tuned", "library":
                if name == "reference":
                    self._rungs[name] = self._grading.programs.submission(self._grading.programs.gpu)
                elif (file := lab.solutions / f"{name}.cu").is_file():
                    self._rungs[name] = self._resources.enter_context(closing(self._start_build(file, folder)))
            self._resources = self._resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    def run(self) -> list[Ladder]:
        self._wait_for_builds()
        run_tests(self._grading, self)
        steps = [step for step in self._grading.record().steps if step.id in self._timed_steps]
        for step in steps:
            if step.status != "pass":
                raise CudalabError(f"{self._lab.id}: {step.message}")
        return self._ladders

    def pytest_collection_modifyitems(self, items: list[pytest.Function]) -> None:
        items[:] = [item for item in items if "speed" in item.fixturenames]
        self._timed_steps = {self._lab.step_of_test(item.originalname).id for item in items}

    @pytest.fixture
    def speed(self, rng: np.random.Generator) -> Speed:
        bench, programs = self, self._grading.programs

        class SideBySide(Speed):
            def judge(
                self,
                make: MakeWorkload,
                size: int,
                *,
                no_marks_ratio: float,
                full_size: object = None,
                growth: float = 0,
                **rules: Any,
            ) -> None:
                bench.measure(make(rng, size), rules, rng)

        student, submission = programs.student(programs.gpu), programs.submission(programs.gpu)
        emulated = programs.student(None)
        return SideBySide(
            student, emulated, programs.solution, submission, rng, lambda *_: None, programs=len(self._rungs)
        )

    def measure(self, workload: Workload, rules: dict[str, Any], rng: np.random.Generator) -> None:
        timers, starting = {}, {}
        times = {name: Times() for name in self._rungs}
        # Starting the driver and uploading take far longer than the samples, so the rungs do that together.
        with ThreadPoolExecutor(len(self._rungs)) as threads, ExitStack() as processes:
            for name, submission in self._rungs.items():
                student = Student(submission).using(**rules).using(libraries=True)
                processes.callback(student.restart)
                starting[name] = threads.submit(Timer, student, workload)
            processes.callback(wait, starting.values())
            for name, start in starting.items():
                with _blaming(name):
                    timers[name] = start.result()
                    if name != "library" or "unverified" not in self._notes:
                        timers[name].verify()
            with turn_on_the_card(alone=True):
                lengths = dict.fromkeys(timers, 1)
                for turn in turns_of_a_round():
                    puzzles = [draw_puzzle(rng, workload, ()) for _ in range(max(lengths.values()))]
                    for name, timer in timers.items():
                        with _blaming(name):
                            batch = timer.run(puzzles[: lengths[name]])
                        lengths[name] = batch_length(batch)
                        if turn:  # the first warms up
                            times[name].samples += batch.samples

        library = times.get("library")
        rungs = [
            Rung(
                name,
                own.median,
                own.noise,
                own.samples,
                workload.bytes_moved / own.median / 1e6 or None,
                workload.flops / own.median / 1e6 or None,
                library.median / own.median if library else None,
            )
            for name, own in times.items()
        ]
        library_name = self._notes.get("library", "library") if library else None
        self._ladders.append(Ladder(self._lab.id, describe(workload.arguments), library_name, rungs))

    def _start_build(self, file: Path, folder: Path) -> Submission:
        lab = self._lab
        if file.stem == "library":
            self._notes = dict(re.findall(r"^// (\w+): (.*)", read_text(file), re.M))
            lab = replace(lab, flags=[*lab.flags, *self._notes.get("links", "").split()])
        return Submission(lab, whole_source(lab, file, folder), self._grading.programs.gpu, folder / file.stem)

    def _wait_for_builds(self) -> None:
        for name, submission in list(self._rungs.items()):
            try:
                submission.build  # noqa: B018 (waits)
            except CompileError as error:
                problem = f"{self._lab.id}: the {name} rung does not build: {error.diagnostics[0].message}"
                if name != "library":
                    raise CudalabError(problem) from None
                print(f"cudalab: {problem}", file=sys.stderr)
                del self._rungs[name]


@contextmanager
def _blaming(rung: str) -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        raise CudalabError(f"the {rung} rung failed: {failure}") from None
