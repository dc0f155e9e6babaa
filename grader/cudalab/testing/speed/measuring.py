"""Times the student's program and the reference in turns, until nothing has disturbed them."""

import statistics
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cudalab.errors import CudalabError
from cudalab.testing.speed.puzzles import draw_puzzle, expect_same
from cudalab.testing.speed.timer import LONGEST_BATCH, Batch, Timer
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, Workload, our_fault
from cudalab.testing.student import Student
from cudalab.testing.turns import turn_on_the_card

_TURNS = 10  # in a round
_FEWEST_TURNS = 3
_LONGEST_ROUND_SECONDS = 1.5  # very slow code needs few samples
_BATCH_MS = 20
_ATTEMPTS = 6  # at an undisturbed round
_PAUSE_SECONDS = 0.3
_MOST_NOISE = 0.1
_JITTER_MS = 0.01  # of events, and of a launch that the device has to wait for
_CLOCK_TOLERANCE = 0.02


@dataclass
class Times:
    """One program's, in milliseconds."""

    samples: list[float] = field(default_factory=list)  # by events
    waits: list[float] = field(default_factory=list)  # for a call of a batch, by our clock
    overheads: list[float] = field(default_factory=list)  # what the events leave of each wait

    @property
    def median(self) -> float:
        return statistics.median(self.samples)

    @property
    def noise(self) -> float:
        """The interquartile range over the median."""
        lower, _, upper = statistics.quantiles(self.samples, n=4)
        return (upper - lower) / self.median

    @property
    def is_steady(self) -> bool:
        return self.noise <= max(_MOST_NOISE, _JITTER_MS / self.median)

    def add(self, by_events: Batch, by_our_clock: Batch) -> None:
        self.samples += by_events.samples
        self.waits.append(by_our_clock.wait)
        self.overheads.append(by_our_clock.wait - statistics.fmean(by_our_clock.samples))


@dataclass
class Round:
    """The turns that no other process disturbed."""

    mine: Times = field(default_factory=Times)
    theirs: Times = field(default_factory=Times)

    @property
    def by_our_clock(self) -> float:
        """The least that the student's call can have taken, whatever its events say, and on whatever stream."""
        return min(self.mine.waits) - min(self.theirs.overheads)

    @property
    def is_confirmed(self) -> bool:
        return self.by_our_clock <= (1 + _CLOCK_TOLERANCE) * self.mine.median + _JITTER_MS

    @property
    def milliseconds(self) -> float:
        return self.mine.median if self.is_confirmed else self.by_our_clock

    @property
    def earns_full_marks(self) -> bool:
        """Noise only adds time, so they stand if the reference's best sample allows them."""
        return self.milliseconds <= FULL_MARKS_RATIO * min(self.theirs.samples)

    @property
    def machine_is_steady(self) -> bool:
        return self.theirs.is_steady and (self.is_confirmed or self._are_steady(self.theirs.overheads))

    @property
    def student_is_steady(self) -> bool:
        return self.mine.is_steady if self.is_confirmed else self._are_steady(self.mine.waits)

    def _are_steady(self, waits: list[float]) -> bool:
        return statistics.median(waits) - min(waits) <= _MOST_NOISE * self.milliseconds


def measure(student: Student, reference: Student, workload: Workload, rng: np.random.Generator) -> dict[str, Any]:
    with ExitStack() as processes, ThreadPoolExecutor(1) as thread:
        processes.callback(student.restart)
        processes.callback(reference.restart)
        starting = thread.submit(Timer, reference, workload)
        mine = Timer(student, workload)
        results = mine.verify()
        with our_fault():
            theirs = starting.result()
        found = undisturbed(_Contest(mine, theirs, workload, results, rng).take_round)
    figures = {
        "milliseconds": found.milliseconds,
        "reference_milliseconds": found.theirs.median,
        "clock": "events",
        "noise": found.mine.noise,
        "samples": found.mine.samples,
        "reference_samples": found.theirs.samples,
    }
    if not found.is_confirmed:
        own = Times([wait - min(found.theirs.overheads) for wait in found.mine.waits])
        figures |= {"clock": "grader", "noise": own.noise, "samples": own.samples}
    return figures


def undisturbed(take_round: Callable[[], Round | None]) -> Round:
    """Another job on the machine must never cost points, so a noisy round is repeated, and at last is an error."""
    calm: list[Round] = []  # the latest rounds in a row in which only the student's own times were noisy
    for attempt in range(_ATTEMPTS):
        time.sleep(_PAUSE_SECONDS * attempt)
        found = take_round()
        if found and (found.earns_full_marks or (found.machine_is_steady and found.student_is_steady)):
            return found
        calm = [*calm, found] if found and found.machine_is_steady else []
        if len(calm) == _ATTEMPTS // 2:
            return min(calm, key=lambda each: each.milliseconds)
    raise CudalabError(
        f"the GPU is too busy to time: something else used the machine in {_ATTEMPTS} tries. "
        "Try again when it is idle, or use --backend emulator"
    )


def measure_alone(program: Student, workload: Workload, rng: np.random.Generator) -> float | None:
    """One of our own programs' time, unless the card is busy."""
    with ExitStack() as resources:
        resources.callback(program.restart)
        timer = Timer(program, workload)
        resources.enter_context(turn_on_the_card(alone=True))
        samples = timer.run([draw_puzzle(rng, workload, ()) for _ in range(LONGEST_BATCH)]).samples
        return statistics.median(samples) if timer.card_is_quiet() else None


def turns_of_a_round() -> Iterator[int]:
    deadline = time.monotonic() + _LONGEST_ROUND_SECONDS
    return (turn for turn in range(_TURNS) if turn < _FEWEST_TURNS or time.monotonic() < deadline)


def batch_length(milliseconds: float) -> int:
    return max(1, min(int(_BATCH_MS / milliseconds), LONGEST_BATCH))


@dataclass
class _Contest:
    mine: Timer
    theirs: Timer
    workload: Workload
    results: Collection[str]
    rng: np.random.Generator

    def take_round(self) -> Round | None:
        """None if another process had the card in most turns."""
        found, turns = Round(), 0
        with turn_on_the_card(alone=True):
            length = batch_length(max(batch.wait for batch in self._run_both(1, turn=0, queued_ahead=True)))
            is_quiet = self._card_is_quiet()
            for turn in turns_of_a_round():
                by_events = self._run_both(length, turn, queued_ahead=True)
                by_our_clock = self._run_both(length, turn, queued_ahead=False)
                was_quiet, is_quiet, turns = is_quiet, self._card_is_quiet(), turns + 1
                if was_quiet and is_quiet:
                    for times, *batches in zip((found.mine, found.theirs), by_events, by_our_clock, strict=True):
                        times.add(*batches)
        return found if len(found.mine.waits) >= max(_FEWEST_TURNS, turns / 2) else None

    def _run_both(self, length: int, turn: int, *, queued_ahead: bool) -> tuple[Batch, Batch]:
        """Each goes first in every other turn, since the first one warms the card for the second."""
        puzzles = [draw_puzzle(self.rng, self.workload, self.results) for _ in range(length)]
        batches = {}
        for timer in (self.theirs, self.mine) if turn % 2 else (self.mine, self.theirs):
            with our_fault() if timer is self.theirs else nullcontext():
                batches[timer] = timer.run(puzzles, queued_ahead=queued_ahead)
        for spots in zip(puzzles, batches[self.mine].spots, batches[self.theirs].spots, strict=True):
            expect_same(self.workload, *spots)
        return batches[self.mine], batches[self.theirs]

    def _card_is_quiet(self) -> bool:
        with our_fault():
            return self.theirs.card_is_quiet()
