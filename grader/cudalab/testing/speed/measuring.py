"""Times the student's program and the reference in turns, until nothing has disturbed them."""

import itertools
import math
import statistics
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cudalab.base.errors import CudalabError
from cudalab.testing.speed.puzzles import draw_puzzle, expect_same
from cudalab.testing.speed.timer import LONGEST_BATCH, Batch, Timer
from cudalab.testing.speed.workload import FULL_MARKS_RATIO, Workload, our_fault
from cudalab.testing.student import Student
from cudalab.testing.turns import turn_on_the_card

_TURNS = 6  # in a round, and more while the ratio is uncertain
_FEWEST_TURNS = 3
_MOST_UNCERTAINTY = 0.001  # the ratio's standard error, as a share of it
_LONGEST_ROUND_SECONDS = 1.5  # very slow code needs few samples
_BATCH_MS = 30
_SAMPLES_ALONE = 5
_ATTEMPTS = 6  # at an undisturbed round
_PAUSE_SECONDS = 0.3
_MOST_NOISE = 0.1
_JITTER_MS = 0.01  # of events, and of a launch that the device has to wait for
_CLOCK_TOLERANCE = 0.02
_OVERHEAD_SPREAD_MS = 0.08  # some puzzles take longer to set than others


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
    def usual(self) -> list[float]:
        middle = statistics.median_low(self.samples)
        return [sample for sample in self.samples if abs(sample - middle) <= _MOST_NOISE * middle]

    @property
    def mean(self) -> float:
        """Some kernels take either of two times at random, and the median would jump between them."""
        return statistics.fmean(self.usual)

    @property
    def uncertainty(self) -> float:
        """The standard error over the mean."""
        return statistics.pstdev(usual := self.usual) / math.sqrt(len(usual)) / self.mean

    @property
    def noise(self) -> float:
        """The interquartile range over the median."""
        lower, _, upper = statistics.quantiles(self.samples, n=4)
        return (upper - lower) / self.median

    @property
    def is_steady(self) -> bool:
        return self.noise <= max(_MOST_NOISE, _JITTER_MS / self.median)

    def add(self, by_events: Batch, by_our_clock: Batch | None) -> None:
        self.samples += by_events.samples
        if by_our_clock:
            self.waits.append(by_our_clock.wait)
            self.overheads.append(by_our_clock.wait - statistics.fmean(by_our_clock.samples))


@dataclass
class Round:
    """The turns that no other process disturbed."""

    mine: Times = field(default_factory=Times)
    theirs: Times = field(default_factory=Times)
    turns: int = 0
    dropped_turns: int = 0

    @property
    def is_mostly_quiet(self) -> bool:
        return self.turns >= max(_FEWEST_TURNS, self.dropped_turns)

    @property
    def by_our_clock(self) -> Times:
        """The student's calls, on whatever stream. In one turn both have the same puzzles, and so the same overhead."""
        return Times([wait - overhead for wait, overhead in zip(self.mine.waits, self.theirs.overheads, strict=True)])

    @property
    def is_confirmed(self) -> bool:
        """Unless our clock disagrees in three turns of four."""
        lower, _, _ = statistics.quantiles(self.by_our_clock.samples, n=4, method="inclusive")
        return lower <= (1 + _CLOCK_TOLERANCE) * self.mine.mean + _JITTER_MS

    @property
    def milliseconds(self) -> float:
        return self.mine.mean if self.is_confirmed else self.by_our_clock.median

    @property
    def is_precise(self) -> bool:
        return math.hypot(self.mine.uncertainty, self.theirs.uncertainty) <= _MOST_UNCERTAINTY

    @property
    def earns_full_marks(self) -> bool:
        """Noise only adds time, so they stand if the reference's best sample allows them."""
        return self.milliseconds <= FULL_MARKS_RATIO * min(self.theirs.samples)

    @property
    def host_is_steady(self) -> bool:
        """Otherwise our clock could neither overrule the events nor vouch for them."""
        delay = statistics.median(self.theirs.overheads) - min(self.theirs.overheads)
        return delay <= max(_MOST_NOISE * self.milliseconds, _OVERHEAD_SPREAD_MS)

    @property
    def machine_is_steady(self) -> bool:
        return self.host_is_steady and self.theirs.is_steady

    @property
    def is_conclusive(self) -> bool:
        """Our own clock suffers from a busy host, so it overrules the events only after every attempt."""
        are_steady = self.mine.is_steady and self.theirs.is_steady
        return self.is_confirmed and self.host_is_steady and (self.earns_full_marks or are_steady)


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
        "reference_milliseconds": found.theirs.mean,
        "clock": "events",
        "noise": found.mine.noise,
        "samples": found.mine.samples,
        "reference_samples": found.theirs.samples,
    }
    if not found.is_confirmed:
        own = found.by_our_clock
        figures |= {"clock": "grader", "noise": own.noise, "samples": own.samples}
    return figures


def undisturbed(take_round: Callable[[], Round | None]) -> Round:
    """Another job on the machine must never cost points, so a noisy round is repeated, and at last is an error."""
    calm: list[Round] = []  # the latest rounds in a row that earned full marks, or whose doubt was the student's own
    for attempt in range(_ATTEMPTS):
        time.sleep(_PAUSE_SECONDS * attempt)
        found = take_round()
        if found and found.is_conclusive:
            return found
        calm = [*calm, found] if found and (found.machine_is_steady or found.earns_full_marks) else []
    if len(calm) >= _ATTEMPTS // 2:
        return min(calm, key=lambda each: (not each.host_is_steady, each.milliseconds))
    raise CudalabError(
        f"the GPU is too busy to time: something else used the machine in {_ATTEMPTS} tries. "
        "Try again when it is idle, or use --backend emulator"
    )


def measure_alone(program: Student, workload: Workload, rng: np.random.Generator) -> float:
    """The time of one of our own programs, by events alone."""
    with ExitStack() as resources:
        resources.callback(program.restart)
        timer = Timer(program, workload)
        resources.enter_context(turn_on_the_card(alone=True))
        samples = timer.run([draw_puzzle(rng, workload, ()) for _ in range(_SAMPLES_ALONE)]).samples
        if not timer.card_is_quiet():
            raise CudalabError("the GPU is too busy to time")
        return statistics.median(samples)


def turns_of_a_round(wants_more: Callable[[], bool] = lambda: False) -> Iterator[int]:
    deadline = time.monotonic() + _LONGEST_ROUND_SECONDS
    for turn in itertools.count():
        if turn >= _FEWEST_TURNS and (time.monotonic() > deadline or (turn >= _TURNS and not wants_more())):
            return
        yield turn


def batch_length(batch: Batch) -> int:
    """For the next one."""
    return max(1, min(int(_BATCH_MS / min(batch.samples)), LONGEST_BATCH))


@dataclass
class _Contest:
    mine: Timer
    theirs: Timer
    workload: Workload
    results: Collection[str]
    rng: np.random.Generator

    def take_round(self) -> Round | None:
        """None if another process had the card in most turns."""
        found = Round()
        with turn_on_the_card(alone=True):
            self._run_both(1, 0, queued_ahead=True)  # loads the code
            length = min(map(batch_length, self._run_both(1, 1, queued_ahead=True)))
            is_quiet = self._card_is_quiet()
            for turn in turns_of_a_round(wants_more=lambda: found.is_mostly_quiet and not found.is_precise):
                by_events = self._run_both(length, turn, queued_ahead=True)
                by_our_clock = (
                    self._run_both(length, turn, queued_ahead=False) if found.turns < _TURNS else (None, None)
                )
                was_quiet, is_quiet = is_quiet, self._card_is_quiet()
                if was_quiet and is_quiet:
                    found.mine.add(by_events[0], by_our_clock[0])
                    found.theirs.add(by_events[1], by_our_clock[1])
                    found.turns += 1
                else:
                    found.dropped_turns += 1
        return found if found.is_mostly_quiet else None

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
