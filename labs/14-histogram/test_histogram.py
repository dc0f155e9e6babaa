from functools import partial

import numpy as np

from cudalab.testing import In, InOut, Out, Workload
from cudalab.testing.counted import counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model

BINS = 256


def uniform(rng, n):
    return rng.integers(0, BINS, n, np.uint8)


def dark(rng, n):
    """Each bit is set one time in four, so a tenth of the bytes are 0, and few are bright."""
    return uniform(rng, n) & uniform(rng, n)


def flat(rng, n):
    return np.full(n, rng.integers(128, BINS), np.uint8)


def histogram(x):
    """In pieces, since bincount widens every byte to eight."""
    return sum(np.bincount(piece, minlength=BINS) for piece in np.array_split(x, len(x) // 2**16 + 1))


def launch(student, kernel, blocks, threads, x, before):
    """Room for one set of bins lets a kernel declare its shared array as extern."""
    limited = student.using(block_instructions=1_000_000 + 100 * len(x))
    return limited.launch(kernel, blocks, threads, 4 * BINS, x=In(x), bins=InOut(before), n=len(x))


def judge_kernel(student, rng, kernel):
    for n, blocks, threads, draw in [
        (1, 1, 256, uniform),
        (255, 1, 256, flat),
        (257, 2, 256, uniform),
        (4099, 3, 256, dark),
        (3001, 2, 64, uniform),
        (2002, 7, 100, uniform),
        (1500, 4, 1024, dark),
        (70_001, 1, 512, flat),  # more in one bin than 16 bits hold
        (int(rng.integers(40_000, 50_000)) | 1, 13, 128, uniform),
    ]:
        x, before = draw(rng, n), rng.integers(0, 100, BINS, np.uint32) * np.uint32(n > 1000)
        launch(student, kernel, blocks, threads, x, before).expect("bins", before + histogram(x))


def test_global(student, rng):
    judge_kernel(student, rng, "countInGlobal")


def test_shared(student, rng):
    judge_kernel(student, rng, "countInShared")


def test_privatised(emulated, steps, rng):
    blocks, n = 4, 1 << 15
    call = launch(emulated.tolerant, "countInShared", blocks, 256, uniform(rng, n), np.zeros(BINS, np.uint32))
    merged = call.counter("global_atomics") + call.counter("global_store_requests") > 0
    attempted = call.counter("shared_atomics") > 0 and merged
    with counted(call, "shared", passed=steps.passed("shared"), attempted=attempted):
        atomics = call.counter("global_atomics") / blocks
        expect_at_most(call, atomics, BINS, "atomic operations on global memory a block", "many-atomics")
        expect_at_most(call, call.counter("global_load_sectors"), 1.25 * n / 32, "sectors loaded", "scattered")


def count(_blocks, _threads, x, bins, n):
    bins[:BINS] += histogram(x[:n]).astype(np.uint32)


def launcher(student, steps):
    models = {"countInGlobal": Model("global", count), "countInShared": Model("shared", count)}
    return Launcher(student, "launchHistogram", models, steps.passed)


def arguments_for(x):
    return {"x": In(x), "bins": Out(BINS, np.uint32), "n": len(x)}


def expect_bins(call, want):
    call.expect("bins", want)


def brightest(_, n):
    return np.full(n, 255, np.uint8)


def test_launch(student, steps, rng):
    for n, draw in (1, brightest), (15, flat), (257, uniform), (4099, dark), (70_001, flat), (600_011, uniform):
        x = draw(rng, n)
        launcher(student, steps).expect(arguments_for(x), partial(expect_bins, want=histogram(x)))


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps).wait_for_kernels(arguments_for(dark(rng, 100_000)))

    def workload(rng, n):
        x = dark(rng, n)
        check = partial(expect_bins, want=histogram(x))
        return Workload(
            "launchHistogram", arguments_for(x), check, bytes_moved=n, on_cpu=lambda: {"bins": histogram(x)}
        )

    size = speed.size(emulator=1 << 22, gpu=1 << 28, bytes_each=1)
    speed.judge(workload, size, no_marks_ratio=220, full_size={"n": 1 << 28})
