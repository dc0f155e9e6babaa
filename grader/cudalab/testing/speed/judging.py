"""Turns times into points, and sets them beside the device's ceiling, the naive baseline and the CPU."""

import math
import os
import platform
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

import numpy as np

from cudalab.base import paths
from cudalab.base.errors import CudalabError
from cudalab.execution.submission import Submission
from cudalab.reports.timing import comparison, summary
from cudalab.results.failure import Failure
from cudalab.testing.arguments import describe
from cudalab.testing.speed.ceilings import MODELLED_CPU_CORE, Peaks, ceiling_of, peaks_of
from cudalab.testing.speed.measuring import measure, measure_alone
from cudalab.testing.speed.memo import kept
from cudalab.testing.speed.modelling import (
    MODELLED_PEAKS,
    Scale,
    Timing,
    on_modelled_card,
    plan_of,
    solution_plan,
    timing_of,
)
from cudalab.testing.speed.ownership import expect_own_work
from cudalab.testing.speed.projection import Plan
from cudalab.testing.speed.slowness import Reason, reasons_for
from cudalab.testing.speed.workload import (
    FULL_MARKS_RATIO,
    MODELLED_FULL_MARKS_RATIO,
    MakeWorkload,
    Solution,
    Workload,
    our_fault,
)
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu

_BASELINE = "baseline.cu"

Figures = dict[str, Any]  # a step's `measurement`
Found = TypeVar("Found")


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
    emulator_size: int = 0  # as `size` was last told

    def size(self, *, emulator: int, gpu: int, bytes_each: int) -> int:
        """The size for this back end, made smaller if the arrays, and copies of the inputs, would not all fit."""
        self.emulator_size = emulator
        if not (card := self.submission.gpu):
            return emulator
        host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
        fitting = min(card.memory_bytes // (2 * self.programs + 1), host_bytes // 8) // bytes_each
        return gpu if gpu <= fitting else 1 << (fitting.bit_length() - 1)

    def judge(
        self,
        make: MakeWorkload,
        size: int,
        *,
        no_marks_ratio: float,
        full_size: Mapping[str, int] | None = None,
        growth: float = 0,
        **rules: Any,
    ) -> None:
        """Full marks up to a little over the reference's time, falling on a log scale to none at `no_marks_ratio`.

        full_size: the arguments that differ on a GPU, as they are there. The cost model scales its counts up to these.
        growth: how many times more work that is, if the product of those arguments does not tell.
        """
        ruled, scale = self._under(rules), Scale(full_size or {}, growth)
        card = self.submission.gpu
        workload, figures, reasons = ruled._measure(card, make, size) if card else ruled._model(make, size, scale)
        limit = FULL_MARKS_RATIO if card else MODELLED_FULL_MARKS_RATIO
        figures = _with_ratios(figures | {"size": size, "full_marks_ratio": limit}, workload)
        self.note(f"{summary(figures)}\n{comparison(figures)}".strip(), figures)
        if (ratio := figures["ratio"]) > limit:
            credit = 1 - math.log(ratio / limit) / math.log(no_marks_ratio / limit)
            detail = f"{summary(figures)}. Full marks need {limit}× or less.\n{comparison(figures)}".strip()
            headline = f"slow, with {describe(workload.arguments)}"
            reasons += ruled._modelled_reasons(make, scale) if card else []
            detail = "\n".join([*(reason.text for reason in reasons), detail])
            places = [place for reason in reasons for place in reason.locations]
            raise Failure(headline, detail, cause="slow", locations=places, credit=max(credit, 0))

    def _under(self, rules: dict[str, Any]) -> "Speed":
        @cache
        def solution(name: str, *, emulated: bool = False) -> Student | None:
            program = self.solution(name, emulated=emulated)
            return program and program.using(**rules)

        return replace(
            self, student=self.student.using(**rules), emulated=self.emulated.using(**rules), solution=solution
        )

    def _model(self, make: MakeWorkload, size: int, scale: Scale) -> tuple[Workload, Figures, list[Reason]]:
        """Every figure is the same on every machine."""
        small = make(self.rng, size)
        plan = plan_of(self.emulated, small, scale, lambda factor: make(self.rng, factor * size))
        workload, own = scale.apply(small), self._timing(plan)
        if not (reference := self._solution_timing(self.submission.lab.file, make, size, scale)):
            raise self._no_reference()
        baseline = _if_it_works(lambda: self._solution_timing(_BASELINE, make, size, scale))
        on_cpu = ceiling_of(workload, MODELLED_CPU_CORE)

        figures = {
            "method": "modelled",
            "milliseconds": own.milliseconds,
            "reference_milliseconds": reference.milliseconds,
            "baseline_milliseconds": baseline and baseline.milliseconds,
            "cpu_milliseconds": on_cpu and on_cpu.milliseconds,
        }
        is_slow = own.milliseconds > FULL_MARKS_RATIO * reference.milliseconds
        reasons = reasons_for(own, reference, on_modelled_card(self.emulated).session()) if is_slow else []
        return workload, figures | _ceiling(MODELLED_PEAKS, workload), reasons

    def _modelled_reasons(self, make: MakeWorkload, scale: Scale) -> list[Reason]:
        """For a slow time on a card: none, unless the model finds the answer slow too."""
        with suppress(Failure, CudalabError):
            return self._model(make, self.emulator_size, scale)[2] if self.emulator_size else []
        return []

    def _timing(self, plan: Plan) -> Timing:
        device = on_modelled_card(self.emulated).session().device
        assert device
        return timing_of(plan, device)

    def _solution_timing(self, name: str, make: MakeWorkload, size: int, scale: Scale) -> Timing | None:
        def find() -> Plan | None:
            # If one's plan is not kept, the other's is not either, so the two build together.
            programs = {each: self.solution(each, emulated=True) for each in (self.submission.lab.file, _BASELINE)}
            if not (program := programs[name]):
                return None
            with our_fault(name):
                rng = np.random.default_rng(0)
                return plan_of(program, make(rng, size), scale, lambda factor: make(rng, factor * size))

        plan = solution_plan(self.submission, f"{name} {self._case(make, size)}", find)
        return self._timing(plan) if plan else None

    def _measure(self, card: Gpu, make: MakeWorkload, size: int) -> tuple[Workload, Figures, list[Reason]]:
        lab = self.submission.lab
        if not (reference := self.solution(lab.file)):
            raise self._no_reference()
        workload = make(self.rng, size)  # while the reference builds
        expect_own_work(self.emulated, self.student, card, workload)
        ceiling = _ceiling(peaks_of(self.student), workload)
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
        unconfirmed = "The default stream's events miss some of the work, so this time is by the grader's own clock."
        return workload, figures, [Reason(unconfirmed, [])] if figures["clock"] == "grader" else []

    def _case(self, make: MakeWorkload, size: int) -> str:
        """Tells this workload from the lab's others."""
        return f"{self.test} {getattr(make, '__name__', '')} {size}"

    def _no_reference(self) -> CudalabError:
        return CudalabError(f"speed is scored against {self.submission.lab.reference}, which is missing")


def _if_it_works(find: Callable[[], Found]) -> Found | None:
    """No points depend on the baseline, so its trouble costs only its figure."""
    try:
        return find()
    except CudalabError:
        return None


def _ceiling(peaks: Peaks, workload: Workload) -> Figures:
    ceiling = ceiling_of(workload, peaks)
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
