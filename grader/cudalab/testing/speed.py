"""Scores a correct answer's speed against the reference's: measured on a GPU, or else modelled by the emulator."""

import json
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cudalab import paths
from cudalab.errors import CudalabError
from cudalab.execution.submission import Submission
from cudalab.failure import Failure
from cudalab.testing.arguments import Staged, describe
from cudalab.testing.outcome import Call
from cudalab.testing.student import Student
from cudalab.toolchain import CompileError, Gpu, find_nvcc

FULL_MARKS_RATIO = 1.2
_SAMPLES = 15  # in each round
_MOST_ROUNDS = 4
_ATTEMPTS = 6  # at an undisturbed round
_PAUSE_SECONDS = 0.3
_MOST_NOISE = 0.1
_TIMER_JITTER_MS = 0.01
_has_turn = ContextVar("has_turn", default=False)
_LONGEST_ROUND_SECONDS = 2  # very slow code needs few samples


@dataclass
class Workload:
    """One call to time. All workloads of one size must have arrays of the same sizes."""

    function: str
    arguments: Mapping[str, Any]
    check: Callable[[Call], None]  # raises Failure if the result is wrong
    bytes_moved: int = 0  # the least that the work must read and write
    flops: int = 0


MakeWorkload = Callable[[np.random.Generator, int], Workload]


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
        if card:
            figures, reason = self._measure(make, size, workload, rules), ""
        else:
            call = _modelled_call(self.student.using(**rules), workload)
            figures = {
                "milliseconds": _modelled_ms(call),
                "reference_milliseconds": self._model_reference(make, size, rules),
            }
            reason = _model_reason(call)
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

    def _model_reference(self, make: MakeWorkload, size: int, rules: Mapping[str, Any]) -> float:
        """The model is deterministic, so the answer keeps."""
        lab = self.submission.lab
        emulator = sorted(paths.native().glob("cudalab-device*"))
        inputs = [lab.reference, lab.exports, lab.tests, *emulator, *sorted(paths.COMMON_INCLUDE.glob("*/*"))]
        key = paths.fingerprint(*inputs, find_nvcc(), lab.flags, make.__qualname__, size)
        memo = paths.cache_folder() / f"reference-{paths.fingerprint(str(lab.folder), make.__qualname__)}.json"
        with suppress(OSError, ValueError, KeyError):
            return float(json.loads(memo.read_text())[key])
        with _our_fault():
            call = _modelled_call(self.reference().using(**rules), make(np.random.default_rng(0), size))
        paths.write_whole(memo, json.dumps({key: _modelled_ms(call)}))
        return _modelled_ms(call)

    def _measure(self, make: MakeWorkload, size: int, workload: Workload, rules: Mapping[str, Any]) -> dict[str, Any]:
        """The two take turns. Each round begins with new inputs and a verified sample, which no cache can serve."""
        mine = Timer(self.student.using(**rules), workload)
        with _our_fault():
            theirs = Timer(self.reference().using(**rules), workload)
            theirs.sample()
        mine.sample()  # the first call loads the code
        fresh: list[float] = []
        while len(fresh) < _MOST_ROUNDS and (not fresh or min(fresh) > 1.25 * mine.median):
            mine.load(make(self.rng, size))
            fresh.append(mine.sample(verify=True))
            take_undisturbed_samples(mine, theirs)

        milliseconds = mine.median if min(fresh) <= 1.25 * mine.median else min(fresh)
        # The events were read in the student's process. Our own clock, less the overhead of asking, must agree.
        by_our_clock = min(mine.waits) - (min(theirs.waits) - theirs.median)
        if not milliseconds > by_our_clock - 0.15 * theirs.median - 0.2:
            milliseconds = by_our_clock
        return {
            "milliseconds": max(milliseconds, 1e-6),
            "reference_milliseconds": theirs.median,
            "noise": mine.noise,
            "samples": mine.samples,
            "reference_samples": theirs.samples,
        }


def take_undisturbed_samples(mine: "Timer", theirs: "Timer") -> None:
    """Another job on the card must never cost points, so a noisy round is repeated, and at last is an error."""
    for attempt in range(_ATTEMPTS):
        time.sleep(_PAUSE_SECONDS * attempt)
        mine.samples, theirs.samples = [], []
        with turn_to_time():
            for _ in turns_of_a_round():
                with _our_fault():
                    theirs.samples.append(theirs.sample())
                mine.samples.append(mine.sample())
        # Noise only adds time, so full marks stand if the best samples earn them too.
        full_marks = all(
            pick(mine.samples) <= FULL_MARKS_RATIO * pick(theirs.samples) for pick in (min, statistics.median)
        )
        if full_marks or (mine.is_steady and theirs.is_steady):
            return
    if not theirs.is_steady:  # otherwise the noise is the student's own
        raise CudalabError(
            f"the GPU is too busy to time: the reference's samples vary by {theirs.noise:.0%}. "
            "Try again when it is idle, or use --backend emulator"
        )


@contextmanager
def turn_to_time() -> Iterator[None]:
    """One grader on the machine times at once, whichever user runs it."""
    if _has_turn.get():
        yield
        return
    lock = Path(tempfile.gettempdir(), "cudalab-gpu.lock")
    with suppress(FileExistsError):
        lock.touch(0o444, exist_ok=False)
    with paths.locked(lock, "r"):
        _has_turn.set(True)
        try:
            yield
        finally:
            _has_turn.set(False)


def turns_of_a_round() -> Iterator[int]:
    deadline = time.monotonic() + _LONGEST_ROUND_SECONDS
    return (turn for turn in range(_SAMPLES) if turn < 3 or time.monotonic() < deadline)


@dataclass
class Timer:
    """Times one program on a workload, whose arrays it keeps in place."""

    student: Student
    workload: Workload
    samples: list[float] = field(default_factory=list)
    waits: list[float] = field(default_factory=list)  # for each reply, in milliseconds by our clock

    def __post_init__(self) -> None:
        self.student.restart()
        with self.student.attending(self._new_call()) as session:
            self._staged = Staged(session, self.workload.arguments)

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def noise(self) -> float:
        """The interquartile range over the median."""
        lower, _, upper = statistics.quantiles(self.samples, n=4)
        return (upper - lower) / max(self.median, 1e-6)

    @property
    def is_steady(self) -> bool:
        return self.noise * self.median <= max(_MOST_NOISE * self.median, _TIMER_JITTER_MS)

    def load(self, workload: Workload) -> None:
        self.workload = workload
        with self.student.attending(self._new_call()):
            self._staged.load(workload.arguments)

    def sample(self, *, verify: bool = False) -> float:
        call = self._new_call()
        with turn_to_time(), self.student.attending(call):
            self._staged.restore()
            started = time.perf_counter()
            self.student.invoke(call, self._staged, timed=True)
            self.waits.append((time.perf_counter() - started) * 1000)
            if verify:
                self.student.collect(call, self._staged)
        if verify:
            self.workload.check(call)
        return call.milliseconds if math.isfinite(call.milliseconds) else 0

    def _new_call(self) -> Call:
        arguments = self.workload.arguments
        return Call(describe(arguments), function=self.workload.function, arguments=arguments)


@contextmanager
def _our_fault() -> Iterator[None]:
    """The reference's failure is no fault of the student's."""
    try:
        yield
    except (Failure, CompileError) as error:
        raise CudalabError(f"the reference solution failed: {error}") from None


def _modelled_call(student: Student, workload: Workload) -> Call:
    call = student.call(workload.function, **workload.arguments)
    workload.check(call)
    return call


def _modelled_ms(call: Call) -> float:
    assert call.report
    return max(call.report.busy_seconds * 1000, 1e-6)


def _model_reason(call: Call) -> str:
    if not call.launches:
        return ""
    launch = max(call.launches, key=lambda launch: launch.modelled_seconds)
    shape = f"<<<{math.prod(launch.grid)}, {math.prod(launch.block)}>>>"
    among = f", the longest of {len(call.launches)} launches," if len(call.launches) > 1 else ""
    return f"\n{launch.kernel}{shape}{among} is limited by {launch.bound}."


def _method(card: Gpu | None, figures: Mapping[str, Any]) -> str:
    if card is None:
        return "modelled"
    return f"measured, median of {len(figures['samples'])}, noise {figures['noise']:.1%}"
