from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch
from cudalab.testing.products import exact_product, skewed_product, timed_product

NAIVE = Kernel("matmulNaive", "naive")
TILED = Kernel("matmulTiled", "tiled", block=(32, 32))
LAUNCHER = SingleLaunch("launchMatmul", [NAIVE, TILED])


def problems(rng):
    """Each is the extent of c, the arguments, and a check of the result."""
    for m, n, k in (1, 1, 1), (2, 3, 4), (32, 32, 32), (32, 64, 96), (33, 31, 35), (5, 70, 3), (70, 5, 40), (1, 1, 999):
        yield (n, m), *exact_product(rng, m, n, k)
    m, n, k = (int(side) | 1 for side in rng.integers([66, 130, 100], [96, 160, 128]))
    yield (n, m), *skewed_product(rng, m, n, k)


def test_naive(student, rng):
    for turn, (extent, arguments, check) in enumerate(problems(rng)):
        check(NAIVE.launch(student, extent, arguments, block=[(16, 16), (5, 3), (32, 8)][turn % 3]))


def test_tiled(student, rng):
    for extent, arguments, check in problems(rng):
        check(TILED.launch(student, extent, arguments))


def test_reuse(emulated, steps, rng):
    m, n, k = 64, 96, 128
    with TILED.counted(emulated, steps, (n, m), exact_product(rng, m, n, k)[0]) as call:
        floats = 2 * m * n * k / 32  # each is loaded once for 32 uses
        expect_at_most(call, call.counter("global_load_requests"), 1.25 * floats / 32, "global loads", "no-reuse")
        expect_at_most(call, call.counter("global_load_sectors"), 1.25 * floats / 8, "sectors loaded", "scattered")


def test_launch(student, steps, rng):
    for case in problems(rng):
        LAUNCHER.judge(student, steps, *case)
    for m, n in (2100, 2), (2, 2100):
        LAUNCHER.judge(student, steps, (n, m), *exact_product(rng, m, n, 2))


def test_launch_of_the_largest(emulated, rng):
    LAUNCHER.expect_start(emulated, exact_product(rng, 2, 2, 2)[0], m=16384, n=16384, k=16384)


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, exact_product(rng, 256, 256, 256)[0])

    def workload(rng, side):
        m, n, k = (side, side, side) if side > 1024 else (side * 3 // 4, side, side // 4)
        return timed_product(LAUNCHER.name, rng, m, n, k)

    size = speed.size(emulator=768, gpu=2048, bytes_each=12 * 2048)
    speed.judge(workload, size, no_marks_ratio=18, full_size=dict.fromkeys("mnk", 2048))
