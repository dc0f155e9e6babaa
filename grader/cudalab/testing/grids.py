"""For labs whose kernels cover a 2-D or 3-D array: judges a launch or a technique beside a faulty kernel."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from cudalab.results.failure import Failure, WaitsFor
from cudalab.testing.counted import counted
from cudalab.testing.outcome import Call
from cudalab.testing.shapes import refusal_of
from cudalab.testing.student import Student

Shape = Sequence[int]  # x first, as in a dim3


class Steps(Protocol):
    """The fixture `steps`."""

    def passed(self, step_id: str) -> bool: ...


@dataclass(frozen=True)
class Kernel:
    """One of the lab's kernels, and the launch that it is promised."""

    name: str
    step: str  # that judges its results
    block: Shape = ()  # if only one shape will do
    tile: Shape = ()  # what a block covers, if that is more than an element a thread

    def launch(self, student: Student, extent: Shape, arguments: Mapping[str, Any], block: Shape = ()) -> Call:
        block = block or self.block
        grid = [math.ceil(length / side) for length, side in zip(extent, self.tile or block, strict=True)]
        return student.launch(self.name, grid, block, **arguments)

    @contextmanager
    def counted(self, emulated: Student, steps: Steps, extent: Shape, arguments: Mapping[str, Any]) -> Iterator[Call]:
        """A launch to read the counters of. A faulty kernel earns a technique if it writes all its output with it."""
        call = self.launch(emulated.tolerant, extent, arguments)
        attempted = call.counter("global_store_sectors") >= math.prod(extent) / 8 and call.counter(
            "global_load_sectors"
        )
        with counted(call, self.step, passed=steps.passed(self.step), attempted=bool(attempted)):
            yield call


@dataclass(frozen=True)
class SingleLaunch:
    """A host function that may start one of these kernels, whose parameters are the same as its own."""

    name: str
    kernels: Sequence[Kernel]

    def judge(
        self,
        student: Student,
        steps: Steps,
        extent: Shape,
        arguments: Mapping[str, Any],
        check: Callable[[Call], None],
    ) -> None:
        """By the result or, if a faulty kernel may have spoilt that, by the launch alone."""
        call = student.tolerant.call(self.name, **arguments)
        try:
            check(call)
        except Failure as failure:
            if not (faulty := self.faulty_kernels(call, steps)):
                if len(call.launches) == 1 and (started := self._started(call)):
                    # A finding alone would blame a line of a kernel that is right.
                    _expect_arguments(call, started[0])
                    failure.detail += _other_block(call, started[0])
                raise
            call = student.using(dry_seconds=1e-3).call(self.name, **arguments)
            _expect_launch(call, faulty[0], extent)

    def expect_start(self, emulated: Student, arguments: Mapping[str, Any], **largest: int) -> None:
        """The largest sizes are too large to emulate, so this looks only at whether the launches would start."""
        call = emulated.using(dry_seconds=1e-3, dry_copies=True).tolerant.call(self.name, **{**arguments, **largest})
        for launch in call.launches:
            if refusal := refusal_of(launch):
                raise call.wrong("invalid-launch", refusal, cause="invalid-launch")

    def wait_for_kernels(self, emulated: Student, steps: Steps, arguments: Mapping[str, Any]) -> None:
        """Ends a test that needs right results, if the function starts a faulty kernel."""
        if not all(steps.passed(kernel.step) for kernel in self.kernels):
            call = emulated.using(dry_seconds=1e-3).tolerant.call(self.name, **arguments)
            if faulty := self.faulty_kernels(call, steps):
                raise WaitsFor(*(kernel.step for kernel in faulty))

    def faulty_kernels(self, call: Call, steps: Steps) -> list[Kernel]:
        return [kernel for kernel in self._started(call) if not steps.passed(kernel.step)]

    def _started(self, call: Call) -> list[Kernel]:
        started = {launch.kernel.partition("<")[0] for launch in call.launches}
        return [kernel for kernel in self.kernels if kernel.name in started]


def _expect_arguments(call: Call, kernel: Kernel) -> None:
    for given, (name, value) in zip(call.launches[0].parameters, call.arguments.items(), strict=False):
        spellings = [call.addresses.get(name, value)]
        if isinstance(value, float):
            spellings = [np.float32(value).view(np.uint32), np.float64(value).view(np.uint64)]
        if given not in spellings:
            detail = f"{kernel.name} was given something else in place of {name}."
            raise call.wrong("wrong arguments", detail, cause="wrong-arguments")


def _other_block(call: Call, kernel: Kernel) -> str:
    """Empty unless the kernel was judged with one shape of block, and launched with another."""
    block = call.launches[0].block
    if not kernel.block or block == [*kernel.block, 1, 1][:3]:
        return ""
    judged, used = (" × ".join(map(str, shape)) for shape in (kernel.block, block[: len(kernel.block)]))
    return f"\n{kernel.name} is right for blocks of {judged}, and this launch has {used}."


def _expect_launch(call: Call, kernel: Kernel, extent: Shape) -> None:
    launch = call.launches[0]
    if len(call.launches) > 1 or _other_block(call, kernel):
        raise WaitsFor(kernel.step)  # the kernel may have been written for such launches too
    _expect_arguments(call, kernel)
    for axis, length, blocks, side in zip("xyz", extent, launch.grid, kernel.tile or launch.block, strict=False):
        if blocks * side < length:
            detail = f"Along {axis}, the grid covers {blocks * side} of the {length} elements."
            raise call.wrong("too few blocks", detail, cause="partly-written")
