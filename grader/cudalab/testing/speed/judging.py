"""Turns times into points, and sets them beside the device's ceiling, the naive baseline and the CPU."""

import math
import os
import platform
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from cudalab import paths
from cudalab.errors import CudalabError
from cudalab.execution.submission import Submission
from cudalab.failure import Failure
from cudalab.reports.timing import comparison, summary
from cudalab.testing.arguments import describe
from cudalab.testing.speed.ceilings import MODELLED_CPU_CORE, ceiling_of, peaks_of
from cudalab.testing.speed.measuring import measure, measure_alone
from cudalab.testing.speed.memo import kept
from cudalab.testing.speed.modelling import modelled_call, modelled_ms, solution_ms, why_slow
from cudalab.testing.speed.ownership import expect_own_work
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, MakeWorkload, Solution, Workload, our_fault
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu

_BASELINE = "baseline.cu"

Figures = dict[str, Any]  # a step's `measurement`


@dataclass
class Speed:
    student: Student
    emulated: Student
    solution: Solution
    submission: Submission
    rng: np.random.Generator
    note: Callable[[str, Figures], None]
    test: str = ""  # its name
    programs: int = 2  # that hold a workload's arrays at once

    def size(self, *, emulator: int, gpu: int, bytes_each: int) -> int:
        """The size for this back end, made smaller if the arrays, and copies of the inputs, would not all fit."""
        if not (card := self.submission.gpu):
            return emulator
        host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
        fitting = min(card.memory_bytes // (2 * self.programs + 1), host_bytes // 8) // bytes_each
        return gpu if gpu <= fitting else 1 << (fitting.bit_length() - 1)

    def judge(self, make: MakeWorkload, size: int, *, no_marks_ratio: float, **rules: Any) -> None:
        """Full marks up to 1.2 times the reference's time, falling on a log scale to none at `no_marks_ratio`."""
        ruled = self._under(rules)
        card = self.submission.gpu
        workload, figures, reason = ruled._measure(card, make, size) if card else ruled._model(make, size)
        figures = _with_ratios(figures | {"size": size, "full_marks_ratio": FULL_MARKS_RATIO}, workload)
        self.note(f"{summary(figures)}\n{comparison(figures)}".strip(), figures)
        if (ratio := figures["ratio"]) > FULL_MARKS_RATIO:
            credit = 1 - math.log(ratio / FULL_MARKS_RATIO) / math.log(no_marks_ratio / FULL_MARKS_RATIO)
            detail = f"{summary(figures)}. Full marks need {FULL_MARKS_RATIO}× or less.\n{comparison(figures)}".strip()
            headline = f"slow, with {describe(workload.arguments)}"
            raise Failure(headline, detail + reason, cause="slow", credit=max(credit, 0))

    def _under(self, rules: dict[str, Any]) -> "Speed":
        @cache
        def solution(name: str) -> Student | None:
            program = self.solution(name)
            return program and program.using(**rules)

        return replace(
            self, student=self.student.using(**rules), emulated=self.emulated.using(**rules), solution=solution
        )

    def _model(self, make: MakeWorkload, size: int) -> tuple[Workload, Figures, str]:
        """Every figure is the same on every machine."""
        lab, workload = self.submission.lab, make(self.rng, size)
        call = modelled_call(self.student, workload)
        on_cpu = ceiling_of(workload, MODELLED_CPU_CORE)

        def solution(name: str) -> Student | None:
            """If one's time is not kept, the other's is not either, so the two build together."""
            return {each: self.solution(each) for each in (lab.file, _BASELINE)}[name]

        def time_of(name: str) -> float | None:
            return solution_ms(self.submission, name, solution, make, size, self._case(make, size))

        figures = {
            "method": "modelled",
            "milliseconds": modelled_ms(call),
            "reference_milliseconds": time_of(lab.file),
            "baseline_milliseconds": _if_it_works(lambda: time_of(_BASELINE)),
            "cpu_milliseconds": on_cpu and on_cpu.milliseconds,
        }
        if not figures["reference_milliseconds"]:
            raise self._no_reference()
        return workload, figures | _ceiling(self.student, workload), why_slow(call)

    def _measure(self, card: Gpu, make: MakeWorkload, size: int) -> tuple[Workload, Figures, str]:
        lab = self.submission.lab
        if not (reference := self.solution(lab.file)):
            raise self._no_reference()
        workload = make(self.rng, size)  # while the reference builds
        expect_own_work(self.emulated, self.student, card, workload)
        ceiling = _ceiling(self.student, workload)
        figures = {"method": "measured", **measure(self.student, reference, workload, self.rng), **ceiling}

        def baseline_ms() -> float | None:
            if not (baseline := self.solution(_BASELINE)):
                return None
            with our_fault(_BASELINE):
                return measure_alone(baseline, workload, self.rng)

        key: list[object] = [self._case(make, size), platform.node()]
        ours = sorted(paths.native().iterdir())
        figures["baseline_milliseconds"] = _if_it_works(lambda: kept(lab, [*key, card, *ours], baseline_ms))
        figures["cpu_milliseconds"] = kept(lab, [*key, np.__version__], lambda: _cpu_ms(workload))
        unconfirmed = "\nThe default stream's events miss some of the work, so this time is by the grader's own clock."
        return workload, figures, unconfirmed if figures["clock"] == "grader" else ""

    def _case(self, make: MakeWorkload, size: int) -> str:
        """Tells this workload from the lab's others."""
        return f"{self.test} {getattr(make, '__name__', '')} {size}"

    def _no_reference(self) -> CudalabError:
        return CudalabError(f"speed is scored against {self.submission.lab.reference}, which is missing")


def _if_it_works(find: Callable[[], float | None]) -> float | None:
    """No points depend on the baseline, so its trouble costs only its figure."""
    try:
        return find()
    except CudalabError:
        return None


def _ceiling(student: Student, workload: Workload) -> Figures:
    ceiling = ceiling_of(workload, peaks_of(student))
    return {"ceiling_milliseconds": ceiling.milliseconds, "ceiling": ceiling.bound} if ceiling else {}


def _cpu_ms(workload: Workload) -> float | None:
    """In CPU time, which is one core's, and which other jobs do not lengthen."""
    if not workload.on_cpu:
        return None
    started = time.process_time()
    workload.on_cpu()
    return 1000 * (time.process_time() - started)


def _with_ratios(figures: Figures, workload: Workload) -> Figures:
    """Leaves out whatever is unknown."""
    milliseconds = figures["milliseconds"]
    dividends = {
        "gb_per_second": workload.bytes_moved / 1e6,
        "gflops": workload.flops / 1e6,
        "share_of_ceiling": figures.get("ceiling_milliseconds"),
        "speedup_over_baseline": figures["baseline_milliseconds"],
        "speedup_over_cpu": figures["cpu_milliseconds"],
    }
    ratios = {key: dividend / milliseconds for key, dividend in dividends.items() if dividend}
    known = {key: value for key, value in figures.items() if value is not None}
    return known | {"ratio": milliseconds / figures["reference_milliseconds"]} | ratios
