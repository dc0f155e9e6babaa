import math

import numpy as np

from cudalab.testing import In, InOut, Out

BLOCK = 256


def series(rng):
    """Readings of both signs, and then some that are all below zero, or have their peak at one end."""
    for n in 1, 2, 7, 40, 256, 257, 1792, int(rng.integers(4000, 6000)) | 1:
        yield rng.integers(-(10**6), 10**6, n, np.int32)
    rising = np.sort(rng.integers(-(10**8), -5, 777, np.int32))
    yield from (rising, rising[::-1].copy())


def blocks_for(threads):
    """The larger cases get a block too many."""
    return math.ceil(threads / BLOCK) + (threads > BLOCK)


def test_changes(student, rng):
    for x in series(rng):
        n = len(x)
        call = student.launch("dailyChanges", blocks_for(n), BLOCK, x=In(x), changes=Out(n, np.int32), n=n)
        call.expect("changes", np.diff(x, prepend=x[0]))


def test_totals(student, rng):
    for x in series(rng):
        want = np.add.reduceat(x, range(0, len(x), 7))
        arguments = {"x": In(x), "totals": Out(len(want), np.int32), "n": len(x)}
        student.launch("weeklyTotals", blocks_for(len(want)), BLOCK, **arguments).expect("totals", want)


def test_count(student, rng):
    for x in series(rng):
        for limit in int(x.min()) - 1, int(rng.choice(x)):
            arguments = {"x": In(x), "count": InOut(np.zeros(1, np.int32)), "n": len(x), "limit": limit}
            student.launch("countAbove", blocks_for(len(x)), BLOCK, **arguments).expect("count", [(x > limit).sum()])


def test_reverse(student, rng):
    for x in series(rng):
        pages = [x[start : start + BLOCK][::-1] for start in range(0, len(x), BLOCK)]
        call = student.launch("reversePages", len(pages), BLOCK, x=In(x), out=Out(len(x), np.int32), n=len(x))
        call.expect("out", np.concatenate(pages))


def test_peak(student, rng):
    for x in series(rng):
        call = student.launch("belowPeak", 1, BLOCK, x=In(x), gaps=Out(len(x), np.int32), n=len(x))
        call.expect("gaps", x.max() - x)
