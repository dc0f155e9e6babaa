"""What a speed step times."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cudalab.base.errors import CudalabError
from cudalab.results.failure import Failure
from cudalab.testing.outcome import Call
from cudalab.testing.student import Student
from cudalab.toolchain import CompileError

FULL_MARKS_RATIO = 1.2
MODELLED_FULL_MARKS_RATIO = 1.3  # so that the model's error costs no points that a card would give


@dataclass
class Workload:
    """One call to time."""

    function: str
    arguments: Mapping[str, Any]
    check: Callable[[Call], None]  # raises Failure if the result is wrong. An output that it never reads is scratch
    bytes_moved: int = 0  # the least that the work must read and write
    flops: int = 0
    on_cpu: Callable[[], Mapping[str, ArrayLike]] | None = None  # the same work in NumPy, giving the outputs by name
    # On a GPU, each timed call gets the inputs cut up and joined anew, and must agree with the reference on them.
    fixed: Collection[str] = ()  # inputs that must stay whole, such as the offsets of rows
    tolerance: float = 0.01  # between two right results in floating point, as a share of the largest
    uneven: bool = False  # is it pieces of many lengths, such as rows, of which a larger size only has more?


MakeWorkload = Callable[[np.random.Generator, int], Workload]


class Solution(Protocol):
    def __call__(self, name: str, *, emulated: bool = False) -> Student | None:
        """One of the lab's own programs, by its file's name. It is for the GPU, if there is one, unless `emulated`."""


@contextmanager
def our_fault(program: str = "the reference solution") -> Iterator[None]:
    """Our own program's failure is no fault of the student's."""
    try:
        yield
    except (Failure, CompileError) as error:
        raise CudalabError(f"{program} failed: {error}") from None
