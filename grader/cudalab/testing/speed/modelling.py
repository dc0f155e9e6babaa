"""Takes times from the emulator's cost model: those of an H100, at the size at which a card would be timed."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from cudalab.base import paths
from cudalab.curriculum.prebuilt import read_prebuilt
from cudalab.emulator import Cost, Device
from cudalab.execution.submission import Submission
from cudalab.results.failure import Failure
from cudalab.testing.arguments import Staged, describe
from cudalab.testing.outcome import Call
from cudalab.testing.speed.ceilings import Peaks
from cudalab.testing.speed.coverage import expect_covered, input_bytes
from cudalab.testing.speed.lengthening import enlargement
from cudalab.testing.speed.memo import kept
from cudalab.testing.speed.projection import MULTIPROCESSORS, Chore, Plan, project
from cudalab.testing.speed.workload import Workload
from cudalab.testing.student import Student
from cudalab.toolchain import find_nvcc

_HERTZ = 1.98e9
MODELLED_PEAKS = Peaks(3.352e12, 256 * MULTIPROCESSORS * _HERTZ, 4096 * MULTIPROCESSORS * _HERTZ)
_CARD = {"multiprocessors": MULTIPROCESSORS, "hertz": _HERTZ, "peak_bytes_per_second": MODELLED_PEAKS.bytes}
# Seconds for each call, and for each byte.
_CHORES = {
    "memset": (2e-6, 1 / 3e12),
    "copy": (2e-6, 2 / 3e12),
    "transfer": (10e-6, 1 / 25e9),
    "alloc": (25e-6, 0.75e-12),
    "sync": (7e-6, 0),
}


@dataclass(frozen=True)
class Timing:
    """A plan, with the time of each of its parts."""

    plan: Plan
    batches: list[Cost]  # each for all its launches
    chores: list[float]  # seconds

    @property
    def milliseconds(self) -> float:
        return max(1000 * (sum(cost.seconds for cost in self.batches) + sum(self.chores)), 1e-6)


def costs_on_card(device: Device, workloads: Sequence[Mapping[str, Any]]) -> list[Cost]:
    return device.costs(workloads, _CARD)


def timing_of(plan: Plan, device: Device) -> Timing:
    costs = costs_on_card(device, [batch.workload() for batch in plan.batches])
    totals = [
        Cost(batch.turns * cost.seconds, {name: batch.turns * seconds for name, seconds in cost.limits.items()})
        for batch, cost in zip(plan.batches, costs, strict=True)
    ]
    return Timing(plan, totals, list(map(_seconds_of, plan.chores)))


def _seconds_of(chore: Chore) -> float:
    for_a_call, for_a_byte = _CHORES[chore.kind]
    return chore.count * for_a_call + chore.bytes * for_a_byte


@dataclass(frozen=True)
class Scale:
    """From the emulator's size to the card's."""

    arguments: Mapping[str, int]  # those that differ, as on the card
    growth: float = 0  # of the work, if it is not that of their product

    @property
    def is_linear(self) -> bool:
        """The work is in proportion to one argument."""
        return len(self.arguments) == 1 and not self.growth

    def growth_of(self, workload: Workload) -> float:
        return self.growth or math.prod(size / workload.arguments[name] for name, size in self.arguments.items())

    def apply(self, workload: Workload) -> Workload:
        """Its arrays stay small, so no kernel may run on it."""
        growth, arguments = self.growth_of(workload), {**workload.arguments, **self.arguments}
        moved, flops = round(growth * workload.bytes_moved), round(growth * workload.flops)
        return replace(workload, arguments=arguments, bytes_moved=moved, flops=flops)


def on_modelled_card(student: Student) -> Student:
    """For calls in which nothing runs. A grid that depends on the device is then as it would be on the card."""
    card = [{"multiProcessorCount": MULTIPROCESSORS}]
    return student.using(dry_seconds=0, dry_copies=True, devices=card).tolerant


def plan_of(
    student: Student, workload: Workload, scale: Scale, enlarged: Callable[[int], Workload] | None = None
) -> Plan:
    """Runs the workload, and checks its result. `enlarged` makes it with so many times the size."""
    call = student.using(demands=True).call(workload.function, **workload.arguments)
    try:
        workload.check(call)
    except Failure as failure:
        failure.hint = failure.hint or "The other steps try smaller inputs. What does your code do differently here?"
        raise
    assert call.report
    growth = scale.growth_of(workload)
    if large := _dry_call(on_modelled_card(student), scale.apply(workload)) if scale.arguments else call:
        expect_covered(call, large, student.reaches, workload.bytes_moved, growth)
        if enlarged and scale.is_linear and (factor := enlargement(call, large, workload.bytes_moved, growth)):
            with suppress(Failure):  # the lab's limits were not set for this size
                return plan_of(student, enlarged(factor), scale)
    stores_grow = workload.bytes_moved > input_bytes(call)
    return project(
        call.report, large.report if large else None, growth, stores_grow=stores_grow, uneven=workload.uneven
    )


def _dry_call(dry: Student, workload: Workload) -> Call | None:
    """The second call, since a card's timing leaves out what only the first one sets up."""
    for _ in range(2):
        call = Call(describe(workload.arguments), function=workload.function, arguments=workload.arguments)
        with dry.attending(call) as session:
            dry.invoke(call, Staged(session, workload.arguments, filled=False))
        if call.gave_up or not call.report or len(call.launches) < call.report.launch_count:
            return None
    return call


def solution_plan(submission: Submission, label: str, find: Callable[[], Plan | None]) -> Plan | None:
    """That of one of the lab's own programs, if it has it. The emulator is deterministic, so the answer keeps."""
    if prebuilt := read_prebuilt(submission.lab):
        stored = prebuilt.plans.get(label)
    else:
        key = [label, find_nvcc(), *sorted(paths.native().glob("cudalab-device*"))]
        if stored := kept(submission.lab, key, lambda: plan.to_json() if (plan := find()) else None):
            submission.solution_plans[label] = stored
    return Plan.from_json(stored) if stored else None
