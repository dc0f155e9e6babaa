import numpy as np

from cudalab.testing import In, Out, Workload
from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch

NAIVE = Kernel("matmulNaive", "naive")
TILED = Kernel("matmulTiled", "tiled", block=(32, 32))
LAUNCHER = SingleLaunch("launchMatmul", [NAIVE, TILED])


def problem(a, b, want, tolerance=0):
    (m, k), n = a.shape, b.shape[1]
    arguments = {"a": In(a), "b": In(b), "c": Out((m, n), np.float32), "m": m, "n": n, "k": k}
    return arguments, lambda call: call.expect("c", want, atol=tolerance)


def exact_problem(rng, m, n, k):
    """In each product, one factor has as many bits as leave every sum exact: more than half or TF32 would keep."""
    largest = np.where(np.arange(k) % 2, [[2**24 // k], [1]], [[1], [2**24 // k]])
    a = np.rint(rng.uniform(-1, 1, (m, k)) * largest[0]).astype(np.float32)
    b = np.rint(rng.uniform(-1, 1, (k, n)) * largest[1, :, None]).astype(np.float32)
    return problem(a, b, a @ b)


def skewed_problem(rng, m, n, k):
    """In any order, a sum of k products loses at most k + 1 roundings of the sum of their magnitudes."""
    a, b = ((rng.lognormal(0, 3, shape) * rng.choice([-1, 1], shape)).astype(np.float32) for shape in [(m, k), (k, n)])
    wide = a.astype(np.float64)
    return problem(a, b, wide @ b, (k + 1) * 2.0**-24 * (np.abs(wide) @ np.abs(b)))


def problems(rng):
    """Each is the extent of c, the arguments, and a check of the result."""
    for m, n, k in (1, 1, 1), (2, 3, 4), (32, 32, 32), (32, 64, 96), (33, 31, 35), (5, 70, 3), (70, 5, 40), (1, 1, 999):
        yield (n, m), *exact_problem(rng, m, n, k)
    m, n, k = (int(side) | 1 for side in rng.integers([66, 130, 100], [96, 160, 128]))
    yield (n, m), *skewed_problem(rng, m, n, k)


def test_naive(student, rng):
    for turn, (extent, arguments, check) in enumerate(problems(rng)):
        check(NAIVE.launch(student, extent, arguments, block=[(16, 16), (5, 3), (32, 8)][turn % 3]))


def test_tiled(student, rng):
    for extent, arguments, check in problems(rng):
        check(TILED.launch(student, extent, arguments))


def test_reuse(emulated, steps, rng):
    m, n, k = 64, 96, 128
    with TILED.counted(emulated, steps, (n, m), exact_problem(rng, m, n, k)[0]) as call:
        floats = 2 * m * n * k / 32  # each is loaded once for 32 uses
        expect_at_most(call, call.counter("global_load_requests"), 1.25 * floats / 32, "global loads", "no-reuse")
        expect_at_most(call, call.counter("global_load_sectors"), 1.25 * floats / 8, "sectors loaded", "scattered")


def test_launch(student, steps, rng):
    for case in problems(rng):
        LAUNCHER.judge(student, steps, *case)
    for m, n in (2100, 2), (2, 2100):
        LAUNCHER.judge(student, steps, (n, m), *exact_problem(rng, m, n, 2))


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, exact_problem(rng, 256, 256, 256)[0])

    def workload(rng, side):
        m, n, k = (side, side, side) if side > 1024 else (side * 3 // 4, side, side // 4)
        return Workload(LAUNCHER.name, *exact_problem(rng, m, n, k), flops=2 * m * n * k)

    speed.judge(workload, speed.size(emulator=768, gpu=2048, bytes_each=12 * 2048), no_marks_ratio=6)
