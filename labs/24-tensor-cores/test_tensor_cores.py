import numpy as np

from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch
from cudalab.testing.products import exact_product, skewed_product, timed_product

FRAGMENTS = Kernel("gemmFragments", "fragments", block=(32, 1), tile=(16, 16))
TILED = Kernel("gemmTiled", "tiled", block=(256, 1), tile=(128, 128))
LAUNCHER = SingleLaunch("launchGemm", [FRAGMENTS, TILED])
SHAPES = [(1, 8, 8), (3, 24, 16), (128, 128, 64), (5, 264, 40), (259, 8, 24), (2, 8, 520), (131, 136, 200)]


def exact(rng, m, n, k):
    return exact_product(rng, m, n, k, np.float16)


def problems(rng, shapes):
    """Each is the extent of c, the arguments, and a check of the result."""
    for m, n, k in shapes:
        yield (n, m), *exact(rng, m, n, k)
    yield (n, m), *skewed_product(rng, m, n, k, np.float16)


def test_fragments(student, rng):
    for extent, arguments, check in problems(rng, [(16, 16, 16), (16, 16, 48), (48, 16, 32), (32, 80, 112)]):
        check(FRAGMENTS.launch(student, extent, arguments))


def test_tiled(student, rng):
    for extent, arguments, check in problems(rng, SHAPES):
        check(TILED.launch(student, extent, arguments))


def test_tensor(emulated, steps, rng):
    for kernel, m, n, k in (FRAGMENTS, 32, 32, 512), (TILED, 128, 128, 512):
        with kernel.counted(emulated, steps, (n, m), exact(rng, m, n, k)[0]) as call:
            if not call.counter("tensor_instructions"):
                raise call.wrong(f"{kernel.name} did not use the tensor cores", cause="ordinary-cores")
            ordinary = m * n * k / 32  # the multiply-adds, by whole warps
            what = f"instructions in {kernel.name}"
            expect_at_most(call, call.counter("instructions"), 0.9 * ordinary, what, "ordinary-cores")


def test_reuse(emulated, steps, rng):
    m, n, k = 128, 256, 256
    with TILED.counted(emulated, steps, (n, m), exact(rng, m, n, k)[0]) as call:
        sectors = 2 * m * n * k / 128 / 16  # each half is loaded once for 128 uses
        expect_at_most(call, call.counter("global_load_sectors"), 1.5 * sectors, "sectors loaded", "reloaded")


def test_launch(student, steps, rng):
    for case in problems(rng, [*SHAPES[:2], (1100, 8, 8), (2, 1104, 8), *SHAPES[2:]]):
        LAUNCHER.judge(student, steps, *case)


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, exact(rng, 256, 256, 64)[0])

    def workload(rng, side):
        m, n, k = (side, side, side) if side != 1536 else (1152, side, 128)
        return timed_product(LAUNCHER.name, rng, m, n, k, np.float16)

    size = speed.size(emulator=1536, gpu=4096, bytes_each=8 * 4096)
    speed.judge(workload, size, no_marks_ratio=24, full_size=dict.fromkeys("mnk", 4096))
