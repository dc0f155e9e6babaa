"""Runs one program's timed calls on a GPU."""

import math
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cudalab.execution.session import Refused
from cudalab.testing.arguments import Array, In, Out, Staged, describe
from cudalab.testing.outcome import Call
from cudalab.testing.speed.puzzles import MOST_SPOTS, Puzzle, device_arrays, refilled
from cudalab.testing.speed.workload import Workload
from cudalab.testing.student import Student

LONGEST_BATCH = 10
_PROBE_FLUSHES = 80  # about 5 ms, and the driver passes a shared card on every 2 ms
_MOST_LOST_SHARE = 0.05

Step = dict[str, Any]  # a transfer, as the harness takes it


@dataclass
class Batch:
    samples: list[float]  # milliseconds, by events that were read in the program's own process
    wait: float  # milliseconds for each call and all that goes with it, by our clock
    spots: list[dict[str, Array]]  # for each call


class Timer:
    """Keeps a workload's arrays in place in the program's process, which the caller ends."""

    def __init__(self, student: Student, workload: Workload) -> None:
        self._student = student.using(transfers=True)  # the harness's own, when an emulator stands in for the card
        self._workload = workload
        self._types = {name: np.dtype(array.dtype) for name, array in device_arrays(workload).items()}
        with self._student.attending(self._new_call()) as session:
            self._staged = Staged(session, workload.arguments)
            memory = session.memory("device")
            self._originals = {}
            for name in refilled(workload):
                array = self._staged.buffers[name]
                self._originals[name] = memory.allocate(f"all of {name}", array.size, "device").address
                session.ask("copy", to=self._originals[name], source=array.address, bytes=array.size)
            room = LONGEST_BATCH * MOST_SPOTS * sum(kind.itemsize for kind in self._types.values())
            self._spots = memory.allocate("spots", room, "device")
            self._spots_on_host = session.host.allocate("spots", room, "host")
            memory.write(self._spots, np.zeros(room, np.uint8))

    def verify(self) -> set[str]:
        """Checks all of a plain call's result, as the first use of a timer. Returns the arrays that are the result."""
        call, arguments = self._new_call(), self._workload.arguments
        with self._student.attending(call):
            self._student.invoke(call, self._staged)
            inputs = {name: array.values for name, array in arguments.items() if isinstance(array, In)}
            outputs = {} if call.failure else self._staged.read(leaving=inputs)
        call.arrays = watched = _Watched(inputs | outputs)
        self._workload.check(call)
        return watched.used

    def run(self, puzzles: Sequence[Puzzle], *, queued_ahead: bool = True) -> Batch:
        """One call for each puzzle. Our clock runs from before the puzzles leave until their answers are here."""
        call = self._new_call()
        batch: list[dict[str, list[Step]]] = []
        places: list[dict[str, slice]] = []
        filled = 0
        for puzzle in puzzles:
            batch.append({"before": list(self._preparation(puzzle)), "after": []})
            places.append({})
            for name, spots in puzzle.spots.items():
                batch[-1]["after"].append(self._gathering(name, spots, self._spots.address + filled))
                places[-1][name] = slice(filled, filled := filled + len(spots) * self._types[name].itemsize)
        batch[-1]["after"].append(_copy(self._spots_on_host.address, self._spots.address, filled))

        with self._student.attending(call) as session:
            started = time.perf_counter()
            reply = self._student.invoke(call, self._staged, batch=batch, queued_ahead=queued_ahead)
            answers = session.host.read(self._spots_on_host)
            wait = (time.perf_counter() - started) * 1000 / len(puzzles)
            samples = [] if call.failure else _times(reply, len(puzzles))
        found = [{name: answers[at].view(self._types[name]) for name, at in place.items()} for place in places]
        return Batch(samples, wait, found)

    def card_is_quiet(self) -> bool:
        """Whether the card stays with this process. Only ask one of our own programs."""
        with self._student.attending(self._new_call()) as session:
            times = _times(session.ask("probe", count=_PROBE_FLUSHES), _PROBE_FLUSHES)
        return len(times) * statistics.median(times) >= (1 - _MOST_LOST_SHARE) * sum(times)

    def _preparation(self, puzzle: Puzzle) -> Iterator[Step]:
        for name, array in device_arrays(self._workload).items():
            buffer = self._staged.buffers[name]
            if isinstance(array, Out):
                yield {"command": "fill", "address": buffer.address, "byte": array.poison_byte, "bytes": buffer.size}
            for piece in puzzle.pieces.get(name, []):
                yield _copy(buffer.address + piece.to, self._originals[name] + piece.source, piece.size)

    def _gathering(self, name: str, spots: range, to: int) -> Step:
        size = self._types[name].itemsize
        first = _copy(to, self._staged.buffers[name].address + spots.start * size, size)
        return first | {"command": "gather", "stride": spots.step * size, "count": len(spots)}

    def _new_call(self) -> Call:
        arguments = self._workload.arguments
        return Call(describe(arguments), function=self._workload.function, arguments=arguments)


class _Watched(dict[str, Array]):
    def __init__(self, arrays: dict[str, Array]) -> None:
        super().__init__(arrays)
        self.used: set[str] = set()

    def __getitem__(self, name: str) -> Array:
        self.used.add(name)
        return super().__getitem__(name)


def _copy(to: int, source: int, size: int) -> Step:
    return {"command": "copy", "to": to, "source": source, "bytes": size}


def _times(reply: dict[str, Any], count: int) -> list[float]:
    times = reply.get("milliseconds")
    if not (isinstance(times, list) and len(times) == count and all(isinstance(each, float) for each in times)):
        raise Refused("Something wrote to the grader's socket.")
    return [each if 1e-6 < each < math.inf else 1e-6 for each in times]
