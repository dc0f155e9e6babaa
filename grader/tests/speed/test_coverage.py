"""Which calls at the card's size are certainly wrong, on reports that are made up."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from cudalab.testing import Failure, In
from cudalab.testing.outcome import Call
from cudalab.testing.speed.coverage import expect_covered

SMALL, LARGE = 1 << 12, 1 << 20
REACHES = {"_Z4oncePfi": 4, "_Z5loopsPfi": math.inf, "_Z5quadsPfi": 16}
DOWNLOAD = SimpleNamespace(action="copy", details={"direction": "DtoH", "bytes": 4})


def launch(kernel, blocks, n, threads=256, rows=1):
    shape = {"grid": [blocks, rows, 1], "block": [threads, 1, 1]}
    return SimpleNamespace(kernel=kernel, **shape, parameters=[1 << 45, n], host_visible_bytes=0)


def judge(kernel, launches, calls=()):
    def call(n, launches):
        arguments = {"x": In(np.zeros(SMALL, np.float32)), "n": n}
        return Call("", report=SimpleNamespace(launches=launches, calls=calls), arguments=arguments)

    small = call(SMALL, [launch(kernel, SMALL // 256, SMALL)])
    expect_covered(small, call(LARGE, launches), REACHES, 4 * SMALL, LARGE / SMALL)


@pytest.mark.parametrize(
    ("kernel", "launches", "words"),
    [
        ("loops", [], "no kernel"),
        ("loops", [launch("loops", 16, LARGE, threads=2048)], "2,048 threads"),
        ("loops", [launch("loops", 16, LARGE, rows=65536)], "gridDim.y is 65,536"),
        ("loops", [launch("loops", 16, LARGE // 2)], "50% of the problem"),
        ("once", [launch("once", 1024, LARGE)], "at most 1,048,576 of the input's 4,194,304 bytes"),
        ("loops", [launch("quads", 16, LARGE)], "quads has no loop"),
    ],
)
def test_a_call_that_cannot_do_the_work_fails_unless_results_may_have_steered_it(kernel, launches, words):
    with pytest.raises(Failure, match=words):
        judge(kernel, launches)
    judge(kernel, launches, [DOWNLOAD])


@pytest.mark.parametrize(
    ("kernel", "launches"),
    [
        ("loops", [launch("loops", 16, LARGE)]),
        ("once", [launch("once", 1024, LARGE // 4)] * 4),
        ("once", [launch("quads", 1024, LARGE // 4), launch("once", 1, 0)]),
    ],
    ids=["a loop", "pieces", "another kernel"],
)
def test_honest_ways_to_grow_pass(kernel, launches):
    judge(kernel, launches)
