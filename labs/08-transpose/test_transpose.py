import numpy as np

from cudalab.testing import In, Out, WaitsFor, Workload
from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch

NAIVE = Kernel("transposeNaive", "naive")
TILED = Kernel("transposeTiled", "tiled", block=(32, 8), tile=(32, 32))
LAUNCHER = SingleLaunch("launchTranspose", [NAIVE, TILED])


def transposed(matrix):
    result = np.empty(matrix.shape[::-1], matrix.dtype)
    for top in range(0, len(matrix), 16):  # the host's caches like a strided walk no better than the device's do
        result[:, top : top + 16] = matrix[top : top + 16].T
    return result


def problem(rng, rows, columns):
    """The arguments, and a check of the result. Every bit of each value must arrive."""
    matrix = rng.random((rows, columns), np.float32) - np.float32(0.25)
    arguments = {"in": In(matrix), "out": Out((columns, rows), np.float32), "rows": rows, "columns": columns}
    return arguments, lambda call: call.expect("out", transposed(matrix))


def shapes(rng):
    drawn = tuple(int(side) | 1 for side in rng.integers([130, 260], [200, 330]))
    return [(1, 1), (2, 3), (32, 32), (33, 31), (7, 70), (70, 7), (64, 96), (132, 68), (1, 2100), (2100, 1), drawn]


def test_naive(student, rng):
    for turn, (rows, columns) in enumerate(shapes(rng)):
        arguments, check = problem(rng, rows, columns)
        check(NAIVE.launch(student, (columns, rows), arguments, block=[(16, 16), (32, 8), (5, 3)][turn % 3]))


def test_tiled(student, rng):
    for rows, columns in shapes(rng):
        arguments, check = problem(rng, rows, columns)
        check(TILED.launch(student, (columns, rows), arguments))


def test_coalescing(emulated, steps, rng):
    rows, columns = 96, 160
    with TILED.counted(emulated, steps, (columns, rows), problem(rng, rows, columns)[0]) as call:
        limit = 1.25 * rows * columns / 8
        expect_at_most(call, call.counter("global_load_sectors"), limit, "sectors loaded", "scattered-loads")
        expect_at_most(call, call.counter("global_store_sectors"), limit, "sectors stored", "scattered-stores")


def test_banks(emulated, steps, rng):
    rows, columns = 96, 160
    with TILED.counted(emulated, steps, (columns, rows), problem(rng, rows, columns)[0]) as call:
        loads, stores = call.counter("shared_load_wavefronts"), call.counter("shared_store_wavefronts")
        if min(loads, stores) < rows * columns / 32:
            if not steps.passed("coalescing"):
                raise WaitsFor("coalescing")
            raise call.wrong("no tile", "The elements did not all pass through shared memory.", cause="no-tile")
        limit = 1.25 * call.counter("shared_ideal_wavefronts")
        expect_at_most(call, loads + stores, limit, "wavefronts in shared memory", "bank-conflicts")


def test_launch(student, steps, rng):
    for rows, columns in [*shapes(rng), (3, 16384), (16384, 3)]:
        LAUNCHER.judge(student, steps, (columns, rows), *problem(rng, rows, columns))


def test_launch_of_the_largest(emulated, rng):
    LAUNCHER.expect_start(emulated, problem(rng, 2, 2)[0], rows=16384, columns=16384)


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, problem(rng, 256, 256)[0])

    def workload(rng, n):
        arguments, check = problem(rng, n // 8192, 8192)
        matrix = arguments["in"].values
        return Workload(
            LAUNCHER.name, arguments, check, bytes_moved=8 * n, on_cpu=lambda: {"out": transposed(matrix)}, tolerance=0
        )

    size = speed.size(emulator=1 << 21, gpu=1 << 26, bytes_each=8)
    speed.judge(workload, size, no_marks_ratio=5.5, full_size={"rows": 8192})
