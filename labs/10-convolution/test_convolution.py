import numpy as np

from cudalab.testing import In, Out, Workload, expect_array
from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch

DIRECT = Kernel("convolveDirect", "direct")
TILED = Kernel("convolveTiled", "tiled", block=(32, 16))
LAUNCHER = SingleLaunch("launchConvolve", [DIRECT, TILED])


def convolve(image, weights):
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 3), image.shape)
    out = np.zeros_like(image)
    for rows in range(0, len(image), 16):  # a band at a time stays in the cache
        for tap in np.ndindex(7, 7):
            out[rows : rows + 16] += weights[tap] * windows[tap][rows : rows + 16]
    return out


def problem(rng, width, height, *, skewed=False):
    """The weights, the arguments, and a check of the result."""
    if skewed:  # in any order, a sum of 49 products loses at most 50 roundings of the sum of their magnitudes
        image = rng.lognormal(0, 3, (height, width)).astype(np.float32)
        weights = rng.standard_normal((7, 7), np.float32)
        want, tolerance = convolve(image.astype(float), weights), 50 * 2.0**-24 * convolve(image, abs(weights))
    else:  # every sum is exact in a float, and not in fewer bits
        image = rng.integers(-(2**13), 2**13, (height, width), np.int16).astype(np.float32)
        weights = (rng.permutation(49) + 1).reshape(7, 7).astype(np.float32) / 64
        want, tolerance = convolve(image, weights), 0
    arguments = {"in": In(image), "out": Out(image.shape, np.float32), "width": width, "height": height}
    return In(weights, "host"), arguments, lambda call: call.expect("out", want, atol=tolerance)


def problems(student, rng, *more_shapes):
    """Each is an extent, the arguments and a check, and comes once its weights are in `filter`."""
    drawn = tuple(int(side) | 1 for side in rng.integers([130, 50], [160, 80]))
    for extent in (1, 1), (3, 2), (32, 16), (33, 17), (70, 5), (5, 70), (96, 48), (132, 35), drawn, *more_shapes:
        weights, arguments, check = problem(rng, *extent, skewed=extent == drawn)
        student.call("cudalabWriteFilter", weights=weights)
        yield extent, arguments, check


def test_filter(student, rng):
    for turn in "the first filter", "a second filter":
        weights = rng.standard_normal((7, 7), np.float32)
        call = student.using(case=turn).call("setFilter", weights=In(weights, "host"))
        if call.report and call.report.handled:
            raise call.failure_of(call.report.handled)
        held = student.call("cudalabReadFilter", weights=Out((7, 7), np.float32, "host"))["weights"]
        expect_array("filter", held, weights, case=turn)


def test_direct(student, rng):
    for turn, (extent, arguments, check) in enumerate(problems(student, rng)):
        check(DIRECT.launch(student, extent, arguments, block=[(16, 16), (5, 3), (32, 8)][turn % 3]))


def test_tiled(student, rng):
    for extent, arguments, check in problems(student, rng):
        check(TILED.launch(student, extent, arguments))


def test_halo(emulated, steps, rng):
    width, height = 160, 80
    weights, arguments, _ = problem(rng, width, height)
    emulated.call("cudalabWriteFilter", weights=weights)
    with TILED.counted(emulated, steps, (width, height), arguments) as call:
        if not call.counter("constant_requests"):
            raise call.wrong("no constant memory", "The kernel never read it.", cause="not-constant")
        warps = width * height / 32
        expect_at_most(call, call.counter("global_load_requests"), 8 * warps, "global loads", "no-reuse")
        expect_at_most(call, call.counter("global_load_sectors"), 24 * warps, "sectors loaded", "scattered")


def test_launch(student, steps, rng):
    for case in problems(student, rng, (2100, 2), (2, 2100)):
        LAUNCHER.judge(student, steps, *case)


def test_launch_of_the_largest(emulated, rng):
    LAUNCHER.expect_start(emulated, problem(rng, 2, 2)[1], width=16384, height=16384)


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, problem(rng, 128, 128)[1])

    def workload(rng, n):
        weights, arguments, check = problem(rng, 4096, n // 4096)
        return Workload(
            "timedConvolve",
            {"weights": weights} | arguments,
            check,
            bytes_moved=8 * n,
            flops=2 * 49 * n,
            on_cpu=lambda: {"out": convolve(arguments["in"].values, weights.values)},
            tolerance=0,
        )

    size = speed.size(emulator=1 << 21, gpu=1 << 25, bytes_each=8)
    speed.judge(workload, size, no_marks_ratio=2, full_size={"height": 8192})
