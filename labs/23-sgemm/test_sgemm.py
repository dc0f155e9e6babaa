from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch
from cudalab.testing.products import exact_product, skewed_product, timed_product

PATCHES = Kernel("sgemmPatches", "patches", block=(16, 16), tile=(128, 128))
LAUNCHER = SingleLaunch("launchSgemm", [PATCHES])


def problems(rng):
    """Each is the extent of c, the arguments, and a check of the result."""
    small = (1, 1, 1), (2, 3, 4), (128, 128, 32), (5, 260, 16), (260, 4, 48), (129, 127, 35), (130, 132, 20)
    for m, n, k in *small, (3, 130, 64), (1, 1, 299):
        yield (n, m), *exact_product(rng, m, n, k)
    m, n, k = (int(side) | 1 for side in rng.integers([130, 66, 66], [160, 96, 96]))
    yield (n, m), *skewed_product(rng, m, n, k)


def test_patches(student, rng):
    for extent, arguments, check in problems(rng):
        check(PATCHES.launch(student, extent, arguments))


def test_registers(emulated, steps, rng):
    m, n, k = 128, 128, 256
    with PATCHES.counted(emulated, steps, (n, m), exact_product(rng, m, n, k)[0]) as call:
        multiply_adds = m * n * k / 32  # by whole warps
        expect_at_most(call, call.counter("local_requests"), multiply_adds / 10, "accesses to local memory", "local")
        reads = call.counter("shared_load_wavefronts") + call.counter("global_load_requests")
        expect_at_most(call, reads, 0.8 * multiply_adds, "reads of shared and global memory", "no-reuse")


def test_reuse(emulated, steps, rng):
    m, n, k = 128, 256, 128
    with PATCHES.counted(emulated, steps, (n, m), exact_product(rng, m, n, k)[0]) as call:
        sectors = 2 * m * n * k / 128 / 8  # each float is loaded once for 128 uses
        expect_at_most(call, call.counter("global_load_sectors"), 1.5 * sectors, "sectors loaded", "reloaded")


def test_launch(student, steps, rng):
    for case in problems(rng):
        LAUNCHER.judge(student, steps, *case)
    for m, n in (2100, 2), (2, 2100):
        LAUNCHER.judge(student, steps, (n, m), *exact_product(rng, m, n, 2))


def resident_blocks(threads, registers, shared_bytes):
    warps = -(-threads // 32)
    warps_with_registers = 4 * (64 // -(-registers // 8))
    return min(32, 64 // warps, warps_with_registers // warps, 1312 // (8 + -(-shared_bytes // 128)))


def test_occupancy(emulated, rng):
    one_rule_each = [(256, 32, 0), (1, 1, 0), (65, 16, 0), (256, 128, 0), (256, 33, 0), (32, 88, 0), (1024, 255, 0)]
    one_rule_each += [(64, 16, 41_984), (32, 16, 32_550), (128, 32, 166_912)]
    drawn = rng.integers([1, 1, 0], [1025, 129, 49_153], (12, 3)).tolist()
    for threads, registers, shared in one_rule_each + drawn:
        call = emulated.call("residentBlocks", threads=threads, registers=registers, sharedBytes=shared)
        if call.value != (want := resident_blocks(threads, registers, shared)):
            raise call.wrong("wrong result", f"It returned {call.value}, and {want} blocks fit.", cause="wrong-result")


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, exact_product(rng, 256, 256, 64)[0])

    def workload(rng, side):
        # On the emulator, two tiles for each multiprocessor.
        m, n, k = (side, side, side) if side != 2304 else (1536, side, 128)
        return timed_product(LAUNCHER.name, rng, m, n, k)

    size = speed.size(emulator=2304, gpu=4096, bytes_each=12 * 4096)
    speed.judge(workload, size, no_marks_ratio=4.5, full_size=dict.fromkeys("mnk", 4096))
