"""Reads a technique from the counters of one launch."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from cudalab.results.failure import Failure, WaitsFor
from cudalab.testing.outcome import Call


def expect_at_most(call: Call, count: float, limit: float, what: str, cause: str) -> None:
    if count > limit:
        detail = f"It took {math.ceil(count):,}, and the limit is {math.floor(limit):,}."
        raise call.wrong(f"too many {what}", detail, cause=cause)


def atomics_of(call: Call) -> int:
    return call.counter("global_atomics") + call.counter("shared_atomics")


@contextmanager
def counted(call: Call, step: str, *, passed: bool, attempted: bool) -> Iterator[None]:
    """Surrounds the limits on a kernel whose results `step` judges.

    A faulty kernel still earns a technique that it `attempted`, but not a library's, and is never blamed twice.
    """
    if not passed and (not attempted or (call.failure and call.failure.cause == "library")):
        raise WaitsFor(step)
    try:
        if passed and call.failure:
            raise call.failure
        yield
    except Failure:
        if passed:
            raise
        raise WaitsFor(step) from None
