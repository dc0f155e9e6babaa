"""Times programs side by side on a GPU."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cudalab import paths
from cudalab.errors import CudalabError
from cudalab.testing.arguments import Staged, describe
from cudalab.testing.outcome import Call
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, Workload, our_fault
from cudalab.testing.student import Student

_SAMPLES = 15  # in each round
_MOST_ROUNDS = 4
_ATTEMPTS = 6  # at an undisturbed round
_PAUSE_SECONDS = 0.3
_MOST_NOISE = 0.1
_TIMER_JITTER_MS = 0.01
_has_turn = ContextVar("has_turn", default=False)
_LONGEST_ROUND_SECONDS = 2  # very slow code needs few samples


def measure(
    student: Student, reference: Callable[[], Student], workload: Workload, another: Callable[[], Workload]
) -> dict[str, Any]:
    """The two take turns. Each round begins with new inputs and a verified sample, which no cache can serve."""
    mine = Timer(student, workload)
    with our_fault():
        theirs = Timer(reference(), workload)
        theirs.sample()
    mine.sample()  # the first call loads the code
    fresh: list[float] = []
    while len(fresh) < _MOST_ROUNDS and (not fresh or min(fresh) > 1.25 * mine.median):
        mine.load(another())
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
                with our_fault():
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
