import math
from contextlib import contextmanager

import numpy as np

from cudalab.testing import Failure, In, InOut, Out, WaitsFor, Workload
from cudalab.testing.counted import atomics_of, counted, expect_at_most

ONE_BLOCK, BLOCK = 1024, 256
STEP_OF = {"sumOneBlock": "one-block", "sumManyBlocks": "many-blocks", "sumWithShuffles": "shuffles"}


def exact_values(rng, n):
    """Sixteenths that use all of a float's 24 bits between them: any order gives one sum, and fewer bits another."""
    sixteenths = rng.integers(1, max(2**24 // (n + 1), 2), n, endpoint=True)
    return (sixteenths * rng.choice([1, 1, 1, -1], n) / 16).astype(np.float32)


def inputs(rng, lengths):
    """Each is an array, and the error allowed in its sum."""
    for n in lengths:
        yield exact_values(rng, n), 0
    # Sizes that are far apart. In any order, n additions lose at most n roundings of the sum of the magnitudes.
    x = (rng.lognormal(0, 3, 777) * rng.choice([1, 1, -1], 777)).astype(np.float32)
    yield x, len(x) * 2.0**-24 * np.abs(x).sum(dtype=np.float64)


def expect_sum(call, want, tolerance=0):
    if call.failure:
        raise call.failure
    if not abs((got := float(call["sum"][0])) - want) <= tolerance:
        if math.isnan(got):
            call.expect("sum", [want])  # this tells an unwritten result from a wrong one
        cause = "wrong-result" if got else "nothing-written"
        raise call.wrong("wrong result", f"*sum is {got:.12g}, and should be {want:.12g}.", cause=cause)


def total(x):
    return float(x.sum(dtype=np.float64))


def launch(student, kernel, blocks, x, before=None):
    """Room for a float a thread lets a kernel declare its shared array as extern."""
    threads = threads_of(kernel)
    result = Out(1, np.float32) if before is None else InOut(np.float32([before]))
    limited = student.using(block_instructions=1_000_000 + 50 * len(x))
    return limited.launch(kernel, blocks, threads, 4 * threads, x=In(x), sum=result, n=len(x))


def test_one_block(student, rng):
    for x, tolerance in inputs(rng, [1, 2, 33, 1000, 1024, 1025, 3072, int(rng.integers(70_000, 90_000)) | 1]):
        expect_sum(launch(student, "sumOneBlock", 1, x), total(x), tolerance)


def judge_many_blocks(student, rng, kernel):
    lengths = [1, 33, 256, 257, 1000, 300, 4096, int(rng.integers(140_000, 150_000)) | 1]
    grids = [1, 1, 1, 2, 1, 7, 4, int(rng.integers(33, 70)), 2]
    for blocks, (x, tolerance) in zip(grids, inputs(rng, lengths), strict=True):
        expect_sum(launch(student, kernel, blocks, x, before=0), total(x), tolerance)


def test_many_blocks(student, rng):
    judge_many_blocks(student, rng, "sumManyBlocks")


def test_shuffles(student, rng):
    judge_many_blocks(student, rng, "sumWithShuffles")


@contextmanager
def counted_sum(emulated, steps, rng, kernel, blocks):
    n, step = 8 * blocks * threads_of(kernel), STEP_OF[kernel]
    call = launch(emulated.tolerant, kernel, blocks, exact_values(rng, n), before=0)
    sectors = call.counter("global_load_sectors")
    attempted = sectors >= n / 8 and call.counter("shared_load_wavefronts") > 0
    with counted(call, step, passed=steps.passed(step), attempted=attempted):
        expect_at_most(call, sectors, 1.25 * n / 8, "sectors loaded", "scattered")
        yield call


def test_tree(emulated, steps, rng):
    with counted_sum(emulated, steps, rng, "sumOneBlock", 1) as call:
        expect_at_most(call, atomics_of(call), 0, "atomic operations", "no-tree")
        expect_at_most(call, call.counter("shuffles"), 10, "shuffles", "no-tree")
        loads, stores = call.counter("shared_load_wavefronts"), call.counter("shared_store_wavefronts")
        if loads < 16:  # the first level alone reads the upper half
            raise call.wrong("no tree", "It read next to nothing from shared memory.", cause="no-tree")
        conflicts = loads + stores > 1.25 * call.counter("shared_ideal_wavefronts")
        expect_at_most(call, loads, 200, "wavefronts of shared loads", "bank-conflicts" if conflicts else "idle-lanes")
        if (barriers := call.counter("barriers") // (ONE_BLOCK // 32)) < 3:
            detail = f"The block met at {barriers} barrier{'s' * (barriers != 1)}, too few for the levels of a tree."
            raise call.wrong("no tree", detail, cause="no-tree")


def test_atomics(emulated, steps, rng):
    with counted_sum(emulated, steps, rng, "sumManyBlocks", 6) as call:
        if not atomics_of(call):
            raise call.wrong("no atomic operation", "The blocks' sums should meet by atomicAdd.", cause="no-atomics")
        expect_at_most(call, atomics_of(call), 6, "atomic operations", "many-atomics")


def test_barriers(emulated, steps, rng):
    blocks, warps = 6, 6 * BLOCK // 32
    with counted_sum(emulated, steps, rng, "sumWithShuffles", blocks) as call:
        if call.counter("shuffles") < 5 * warps:
            detail = f"Its {warps} warps made {call.counter('shuffles')} shuffles, and folding a warp takes 5."
            raise call.wrong("too few shuffles", detail, cause="no-shuffles")
        expect_at_most(call, math.ceil(call.counter("barriers") / warps), 2, "barriers a block", "many-barriers")
        expect_at_most(call, atomics_of(call), blocks, "atomic operations", "many-atomics")


def call_launch_sum(student, x):
    return student.tolerant.call("launchSum", x=In(x), sum=Out(1, np.float32), n=len(x))


def faulty_kernels(call, steps):
    used = {STEP_OF.get(launch.kernel.partition("<")[0]) for launch in call.launches}
    return sorted(step for step in used if step and not steps.passed(step))


def test_launch(student, steps, rng):
    for x, tolerance in inputs(rng, [1, 255, 257, 1027, int(rng.integers(1_100_000, 1_200_000)) | 1]):
        call = call_launch_sum(student, x)
        faulty = faulty_kernels(call, steps)
        try:
            if not faulty:
                expect_cleared(call)
            expect_sum(call, total(x), tolerance)
        except Failure as failure:
            if not faulty:
                failure.detail += other_block(call)
                raise
            judge_without_the_result(student, x, faulty)
            return


def threads_of(kernel):
    return ONE_BLOCK if kernel == "sumOneBlock" else BLOCK


def other_block(call):
    """A finding alone would blame a line of a kernel that is right."""
    for each in call.launches:
        if each.kernel in STEP_OF and each.block[0] != (judged := threads_of(each.kernel)):
            return f"\n{each.kernel} is right for blocks of {judged} threads, and this launch has {each.block[0]}."
    return ""


def expect_cleared(call):
    """The first of the lab's kernels to add to *sum must find it written."""
    if call.launches and call.launches[0].kernel in ("sumManyBlocks", "sumWithShuffles"):
        first = call.launches[0]
        writes = [api.details for api in call.api_calls("memset", "copy") if api.index < first.call]
        cleared = sum(write["bytes"] for write in writes if write.get("to") == "sum")
        if first.parameters[1] == call.addresses["sum"] and cleared < 4:
            detail = f"{first.kernel} adds to what it holds, and {cleared or 'none'} of its 4 bytes had been set."
            raise call.wrong("*sum was not cleared", detail, cause="not-cleared")


def judge_without_the_result(emulated, x, faulty):
    """Beside a faulty kernel, a single launch is right if it keeps to that kernel's terms."""
    call = call_launch_sum(emulated.using(dry_seconds=1e-3, libraries=True), x)
    if call.failure or len(call.launches) != 1:
        raise WaitsFor(*faulty)
    (only,) = call.launches
    expect_cleared(call)
    if list(only.parameters[:3]) != [call.addresses["x"], call.addresses["sum"], len(x)]:
        raise call.wrong("wrong arguments", f"{only.kernel} was not given x, sum and n.", cause="wrong-arguments")
    if only.block[0] != threads_of(only.kernel):
        raise WaitsFor(*faulty)  # it may have been written for that size too


def test_speed(speed, emulated, steps, rng):
    if faulty := faulty_kernels(call_launch_sum(emulated.using(dry_seconds=1e-3), exact_values(rng, 100_000)), steps):
        raise WaitsFor(*faulty)

    def workload(rng, n):
        # The sum of any part of these stays far below 2²⁴, so it is exact.
        whole = rng.integers(-100, 100, n, np.int8, endpoint=True)
        arguments = {"x": In(whole.astype(np.float32)), "sum": Out(1, np.float32), "n": n}
        want = float(whole.sum(dtype=np.int64))
        return Workload(
            "launchSum",
            arguments,
            lambda call: expect_sum(call, want),
            bytes_moved=4 * n,
            on_cpu=lambda: {"sum": arguments["x"].values.sum(keepdims=True)},
            tolerance=0,
        )

    size = speed.size(emulator=1 << 22, gpu=1 << 27, bytes_each=4)
    speed.judge(workload, size, no_marks_ratio=55, full_size={"n": 1 << 27})
