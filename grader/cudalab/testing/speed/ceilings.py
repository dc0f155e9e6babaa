"""The least time that a workload could take on a device, by that device's own properties."""

from dataclasses import dataclass

import numpy as np

from cudalab.testing.arguments import InOut
from cudalab.testing.outcome import Call
from cudalab.testing.speed.workload import Workload
from cudalab.testing.student import Student

# cudaDeviceAttr's numbers.
_MULTIPROCESSORS, _KILOHERTZ, _MEMORY_KILOHERTZ, _BUS_BITS, _MAJOR, _MINOR = 16, 13, 36, 37, 75, 76
# A multiprocessor's operations in a cycle, by compute capability: on floats, and on halves in its tensor cores.
_FLOPS_IN_A_CYCLE = {
    (7, 5): (128, 1024),
    (8, 0): (128, 2048),
    (8, 6): (256, 1024),
    (8, 9): (256, 1024),
    (9, 0): (256, 4096),
    (10, 0): (256, 8192),
    (12, 0): (256, 1024),
}


@dataclass(frozen=True)
class Peaks:
    """In a second. Zero is unknown."""

    bytes: float
    flops: float
    tensor_flops: float


# A generous one: 3 GHz, with two 8-lane multiply-adds in each cycle.
MODELLED_CPU_CORE = Peaks(bytes=20e9, flops=96e9, tensor_flops=96e9)


@dataclass(frozen=True)
class Ceiling:
    milliseconds: float
    bound: str  # "memory bandwidth", "arithmetic" or "tensor-core arithmetic"


def peaks_of(student: Student) -> Peaks:
    """The program could lie, but would change only what its own author reads."""

    def attribute(which: int) -> int:
        with student.attending(Call("", function="the program")) as session:
            value = session.ask("attribute", which=which).get("value")
        return value if isinstance(value, int) and 0 < value < 2**31 else 0

    cycles = attribute(_MULTIPROCESSORS) * attribute(_KILOHERTZ) * 1e3
    flops, tensor_flops = _FLOPS_IN_A_CYCLE.get((attribute(_MAJOR), attribute(_MINOR)), (0, 0))
    transfers = 2 * attribute(_MEMORY_KILOHERTZ) * 1e3  # one on each edge of the clock
    return Peaks(transfers * attribute(_BUS_BITS) / 8, flops * cycles, tensor_flops * cycles)


def ceiling_of(workload: Workload, peaks: Peaks) -> Ceiling | None:
    """The slower of moving the bytes and doing the arithmetic, which is the tensor cores' if the inputs are halves."""
    halves = any(isinstance(array, InOut) and array.dtype == np.float16 for array in workload.arguments.values())
    needs = [
        (workload.bytes_moved, peaks.bytes, "memory bandwidth"),
        (workload.flops, *((peaks.tensor_flops, "tensor-core arithmetic") if halves else (peaks.flops, "arithmetic"))),
    ]
    if any(amount and not rate for amount, rate, _ in needs):
        return None
    ceilings = [Ceiling(1000 * amount / rate, bound) for amount, rate, bound in needs if amount]
    return max(ceilings, key=lambda ceiling: ceiling.milliseconds, default=None)
