import numpy as np

from cudalab.testing import Failure, In, InOut, Out, WaitsFor, Workload
from cudalab.testing.counted import expect_at_most
from cudalab.testing.grids import Kernel, SingleLaunch

NAIVE = Kernel("stepNaive", "naive")
COARSENED = Kernel("stepCoarsened", "coarsened", block=(32, 8, 1), tile=(32, 8, 8))
LAUNCHER = SingleLaunch("launchStep", [NAIVE, COARSENED])
ROUNDINGS = 12 * 2.0**-24  # of a step's terms, however it is grouped


def advance(field, rate, own=-6):
    out = field.copy()
    for z in range(1, len(field) - 1):  # a plane at a time stays in the cache
        below, here, above = field[z - 1 : z + 2]
        around = here[1:-1, :-2] + here[1:-1, 2:] + here[:-2, 1:-1] + here[2:, 1:-1] + (below + above)[1:-1, 1:-1]
        out[z, 1:-1, 1:-1] += rate * (around + own * here[1:-1, 1:-1])
    return out


def problem(rng, nx, ny, nz, *, skewed=False):
    """The arguments, and a check of the result."""
    if skewed:
        field, rate = rng.lognormal(0, 3, (nz, ny, nx)).astype(np.float32), float(np.float32(rng.uniform(0.05, 0.16)))
        want, tolerance = advance(field.astype(float), rate), ROUNDINGS * advance(field, rate, own=6)
    else:  # every sum is exact in a float, and not in fewer bits
        field, rate = rng.integers(0, 2**16, (nz, ny, nx), np.uint16).astype(np.float32), int(rng.integers(1, 6)) / 32
        want, tolerance = advance(field, rate), 0
    arguments = {"in": In(field), "out": Out(field.shape, np.float32), "nx": nx, "ny": ny, "nz": nz, "rate": rate}
    return arguments, lambda call: call.expect("out", want, atol=tolerance)


def problems(rng, *more_shapes):
    drawn = tuple(int(side) | 1 for side in rng.integers([66, 18, 26], [80, 24, 32]))
    shapes = [(1, 1, 1), (3, 3, 3), (5, 4, 3), (2, 7, 9), (32, 8, 8), (33, 9, 17), (7, 40, 1), (132, 6, 10), (4, 5, 42)]
    for extent in *shapes, drawn, *more_shapes:
        yield extent, *problem(rng, *extent, skewed=extent == drawn)


def test_naive(student, rng):
    for turn, (extent, arguments, check) in enumerate(problems(rng)):
        check(NAIVE.launch(student, extent, arguments, block=[(32, 4, 2), (4, 4, 4), (5, 3, 2)][turn % 3]))


def test_coarsened(student, rng):
    for extent, arguments, check in problems(rng):
        check(COARSENED.launch(student, extent, arguments))


def test_reuse(emulated, steps, rng):
    nx, ny, nz = 64, 48, 48
    with COARSENED.counted(emulated, steps, (nx, ny, nz), problem(rng, nx, ny, nz)[0]) as call:
        expect_at_most(call, call.counter("global_load_requests"), 5.5 * nx * ny * nz / 32, "global loads", "no-reuse")


def test_launch(student, steps, rng):
    for case in problems(rng, (1024, 3, 3), (3, 1024, 3), (3, 3, 1024)):
        LAUNCHER.judge(student, steps, *case)


def test_launch_of_the_largest(emulated, rng):
    LAUNCHER.expect_start(emulated, problem(rng, 2, 2, 2)[0], nx=1024, ny=1024, nz=1024)


def test_simulate(student, steps, rng):
    nx, ny, nz, rate = 35, 10, 19, 0.125
    for count in 0, 1, 2, 3, 8, 13:
        field = rng.integers(1, 1000, (nz, ny, nx)).astype(np.float32)
        arguments = {"field": InOut(field), "spare": Out(field.shape, np.float32), "nx": nx, "ny": ny, "nz": nz}
        arguments |= {"rate": rate, "steps": count}
        want = field.astype(float)
        for _ in range(count):
            want = advance(want, rate)
        call = student.tolerant.call("simulate", **arguments)
        try:
            # A step's terms add up to at most 2.5 times the largest value, and it never magnifies an earlier error.
            call.expect("field", want, atol=count * ROUNDINGS * 2.5 * field.max())
        except Failure:
            faulty = [kernel.step for kernel in LAUNCHER.faulty_kernels(call, steps)]
            if not (faulty := faulty or ["launch"] * (not steps.passed("launch"))):
                raise
            call = student.using(stand_ins={"launchStep": "cudalabCountingStep"}).tolerant.call("simulate", **arguments)
            if {launch.kernel for launch in call.launches} != {"cudalabAddOne"}:
                raise WaitsFor(*faulty) from None
            if call.failure or (call["field"] != field + count).any():
                detail = "With a right launchStep in place of yours, `field` still ended at the wrong step."
                raise call.wrong("wrong result", detail) from None


def test_speed(speed, emulated, steps, rng):
    LAUNCHER.wait_for_kernels(emulated, steps, problem(rng, 64, 32, 32)[0])

    def workload(rng, n):
        side = 512 if n > 1 << 22 else 128
        arguments, check = problem(rng, side, side, n // side**2)
        field, rate = arguments["in"].values, arguments["rate"]
        return Workload(
            LAUNCHER.name,
            arguments,
            check,
            bytes_moved=8 * n,
            on_cpu=lambda: {"out": advance(field, rate)},
            tolerance=0,
        )

    size = speed.size(emulator=1 << 21, gpu=1 << 26, bytes_each=8)
    speed.judge(workload, size, no_marks_ratio=11, full_size={"nx": 512, "ny": 512, "nz": 256})
