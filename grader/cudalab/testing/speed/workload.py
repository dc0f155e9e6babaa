"""What a speed step times."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from cudalab.errors import CudalabError
from cudalab.failure import Failure
from cudalab.testing.outcome import Call
from cudalab.toolchain import CompileError

FULL_MARKS_RATIO = 1.2


@dataclass
class Workload:
    """One call to time. All workloads of one size must have arrays of the same sizes."""

    function: str
    arguments: Mapping[str, Any]
    check: Callable[[Call], None]  # raises Failure if the result is wrong
    bytes_moved: int = 0  # the least that the work must read and write
    flops: int = 0


MakeWorkload = Callable[[np.random.Generator, int], Workload]


@contextmanager
def our_fault() -> Iterator[None]:
    """The reference's failure is no fault of the student's."""
    try:
        yield
    except (Failure, CompileError) as error:
        raise CudalabError(f"the reference solution failed: {error}") from None
