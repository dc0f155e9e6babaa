"""Turns times into points."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cudalab.execution.submission import Submission
from cudalab.failure import Failure
from cudalab.testing.arguments import describe
from cudalab.testing.speed.measuring import measure
from cudalab.testing.speed.modelling import modelled_call, modelled_ms, reference_ms, why_slow
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, MakeWorkload
from cudalab.testing.student import Student
from cudalab.toolchain import Gpu


@dataclass
class Speed:
    student: Student
    reference: Callable[[], Student]  # builds it, so it is called only when needed
    submission: Submission
    rng: np.random.Generator
    note: Callable[[str, dict[str, Any]], None]
    programs: int = 2  # that hold a workload's arrays at once

    def size(self, *, emulator: int, gpu: int, bytes_each: int) -> int:
        """The size for this back end, made smaller if every program's arrays would not fit."""
        if not (card := self.submission.gpu):
            return emulator
        host_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
        fitting = min(card.memory_bytes // (self.programs + 1), host_bytes // 8) // bytes_each
        return gpu if gpu <= fitting else 1 << (fitting.bit_length() - 1)

    def judge(self, make: MakeWorkload, size: int, *, no_marks_ratio: float, **rules: Any) -> None:
        """Full marks up to 1.2 times the reference's time, falling on a log scale to none at `no_marks_ratio`."""
        card = self.submission.gpu
        workload = make(self.rng, size)
        student = self.student.using(**rules)

        def reference() -> Student:
            return self.reference().using(**rules)

        if card:
            figures, reason = measure(student, reference, workload, lambda: make(self.rng, size)), ""
        else:
            call = modelled_call(student, workload)
            figures = {
                "milliseconds": modelled_ms(call),
                "reference_milliseconds": reference_ms(self.submission.lab, reference, make, size),
            }
            reason = why_slow(call)
        figures |= {"method": "measured" if card else "modelled", "size": size, "full_marks_ratio": FULL_MARKS_RATIO}
        figures["ratio"] = ratio = figures["milliseconds"] / figures["reference_milliseconds"]
        rates = []
        for amount, key, unit in (workload.bytes_moved, "gb_per_second", "GB/s"), (workload.flops, "gflops", "GFLOP/s"):
            if amount:
                figures[key] = amount / figures["milliseconds"] / 1e6
                rates.append(f"{figures[key]:,.0f} {unit}")
        summary = ", ".join([f"{figures['milliseconds']:.3g} ms", *rates, f"{ratio:.2f}× the reference's time"])
        summary += f" ({_method(card, figures)})"
        self.note(summary, figures)
        if ratio > FULL_MARKS_RATIO:
            credit = 1 - math.log(ratio / FULL_MARKS_RATIO) / math.log(no_marks_ratio / FULL_MARKS_RATIO)
            detail = f"{summary}. Full marks need {FULL_MARKS_RATIO}× or less.{reason}"
            raise Failure(f"slow, with {describe(workload.arguments)}", detail, cause="slow", credit=max(credit, 0))


def _method(card: Gpu | None, figures: Mapping[str, Any]) -> str:
    if card is None:
        return "modelled"
    return f"measured, median of {len(figures['samples'])}, noise {figures['noise']:.1%}"
