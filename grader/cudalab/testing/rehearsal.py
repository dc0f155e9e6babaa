"""Judges a function that launches several kernels, even if one is faulty, by replaying its calls on NumPy models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from cudalab.results.failure import Failure, WaitsFor
from cudalab.testing.arguments import Array, bytes_of
from cudalab.testing.outcome import Call
from cudalab.testing.student import Student


@dataclass(frozen=True)
class Model:
    """What a right kernel does."""

    step: str | None  # that judges the kernel, or None if it is given
    # Takes the blocks, the threads of each, and the kernel's arguments. A pointer is the rest of its array.
    # It raises ValueError or IndexError for a launch that breaks the kernel's terms.
    run: Callable[..., None]


def tiles_of(blocks: int, threads: int, n: int, tile: int) -> int:
    """For the model of a kernel that needs exactly one block of `tile` threads for each tile."""
    if (blocks, threads) != (-(-n // tile), tile):
        raise ValueError("not one block for each tile")
    return blocks


@dataclass(frozen=True)
class Launcher:
    student: Student
    function: str
    models: Mapping[str, Model]  # by kernel
    passed: Callable[[str], bool]

    def expect(self, arguments: Mapping[str, Any], check: Callable[[Call], None]) -> None:
        """Calls the function, and passes if `check` does, or would have with right kernels."""
        try:
            check(self.student.call(self.function, **arguments))
        except Failure:
            if self.student.on_gpu or not (faulty := self._faulty_steps(call := self._dry_call(arguments))):
                raise
            try:
                self._replay(call)
                check(call)
            except (Failure, LookupError, TypeError, ValueError):
                raise WaitsFor(*faulty) from None

    def wait_for_kernels(self, arguments: Mapping[str, Any]) -> None:
        """For a speed step, since only correct code is timed."""
        if faulty := self._faulty_steps(self._dry_call(arguments)):
            raise WaitsFor(*faulty)

    def _dry_call(self, arguments: Mapping[str, Any]) -> Call:
        return self.student.using(dry_seconds=1e-3).tolerant.call(self.function, **arguments)

    def _faulty_steps(self, call: Call) -> list[str]:
        used = {self.models[launch.kernel].step for launch in call.launches if launch.kernel in self.models}
        return sorted(step for step in used if step and not self.passed(step))

    def _replay(self, call: Call) -> None:
        """The trace has no offsets, so a copy or a memset counts as starting where its arrays do."""
        if call.failure:
            raise call.failure
        call.arrays = {name: array.copy() for name, array in call.arrays.items()}
        launches = {launch.call: launch for launch in call.launches}
        for api in call.api_calls("launch", "memset", "copy"):
            if api.action == "launch":
                launch = launches[api.index]
                arguments = [_argument(call, word) for word in launch.parameters]
                self.models[launch.kernel].run(launch.grid[0], launch.block[0], *arguments)
            else:
                size = api.details["bytes"]
                source = api.details["value"] if api.action == "memset" else bytes_of(call[api.details["from"]])[:size]
                bytes_of(call[api.details["to"]])[:size] = source


def _argument(call: Call, word: int) -> Array | int:
    for name, address in call.addresses.items():
        if 0 <= word - address < call[name].nbytes:
            return call[name][(word - address) // call[name].itemsize :]
    return word
