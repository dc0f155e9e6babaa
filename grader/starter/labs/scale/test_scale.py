import math

import numpy as np

from cudalab.testing import InOut, Workload


def problem(rng, n):
    """The arguments, in the order of the parameters, and the right x."""
    x, factor = rng.standard_normal(n, np.float32), np.float32(rng.uniform(2, 3))
    return {"x": InOut(x), "factor": float(factor), "n": n}, factor * x


def test_kernel(student, rng):
    for n, block in (1, 32), (100, 96), (1000, 256):
        arguments, want = problem(rng, n)
        student.launch("scale", math.ceil(n / block), block, **arguments).expect("x", want, rtol=1e-6)


def test_launch(student, rng):
    for n in 1, 257, int(rng.integers(100_000, 200_000)):
        arguments, want = problem(rng, n)
        student.call("launchScale", **arguments).expect("x", want, rtol=1e-6)


def test_speed(speed):
    def workload(rng, n):
        arguments, want = problem(rng, n)
        return Workload("launchScale", arguments, lambda call: call.expect("x", want, rtol=1e-6), bytes_moved=8 * n)

    speed.judge(workload, speed.size(emulator=1 << 21, gpu=1 << 27, bytes_each=4), no_marks_ratio=6)
