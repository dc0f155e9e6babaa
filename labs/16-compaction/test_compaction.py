from functools import partial

import numpy as np

from cudalab.testing import In, InOut, Out, Workload, expect_array
from cudalab.testing.counted import counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model, tiles_of

TILE = 512
LOWEST, HIGHEST = -(2**31), 2**31 - 1


def wide(rng, n):
    return rng.integers(LOWEST, HIGHEST, n, np.int32, endpoint=True)


def inputs(rng):
    """Each is an array and a threshold. A negative one would keep the 0 of a thread with no element."""
    yield np.int32([7]), 3
    for n in 2, 33, 511, 512, 513, 2000:
        yield rng.integers(-20, 20, n, np.int32), int(rng.integers(-8, 0))
    yield wide(rng, 1537), HIGHEST  # none stays
    yield wide(rng, 1537) | 1, LOWEST  # all do
    yield wide(rng, 5003), HIGHEST - 2**23  # some tiles keep nothing
    yield np.int32(2**30 + 99 * np.sin(np.arange(20_001) / 300)), 2**30 + 5  # long runs, and too fine for a float


def counts_of(x, threshold):
    return np.add.reduceat(x > threshold, np.arange(0, len(x), TILE), dtype=np.uint32)


def exclusive_scan(counts):
    return np.cumsum(counts, dtype=np.uint32) - counts


def launch(student, kernel, x, threshold, **arrays):
    """Room for two values a thread lets a kernel declare its shared array as extern."""
    limited = student.using(block_instructions=1_000_000)
    return limited.launch(kernel, -(-len(x) // TILE), TILE, 8 * TILE, x=In(x), **arrays, n=len(x), threshold=threshold)


def expect_kept(call, want):
    got = call["kept"][: len(want)]
    if not np.array_equal(got, want) and np.array_equal(np.sort(got), np.sort(want)):
        first = (got != want).argmax()
        detail = f"The right elements were kept, but kept[{first}] is {got[first]}, and should be {want[first]}."
        raise call.wrong("wrong order", detail, cause="wrong-order")
    expect_array("kept", got, want, case=call.case, poison_byte=call.arguments["kept"].poison_byte)


def test_any_order(student, rng):
    for x, threshold in inputs(rng):
        want = np.sort(x[x > threshold])
        call = launch(student, "keepInAnyOrder", x, threshold, kept=Out(len(x), np.int32), count=InOut(np.uint32([0])))
        call.expect("count", [len(want)])
        expect_array("sorted(kept)", np.sort(call["kept"][: len(want)]), want, case=call.case)


def test_count(student, rng):
    for x, threshold in inputs(rng):
        want = counts_of(x, threshold)
        launch(student, "countKept", x, threshold, counts=Out(len(want), np.uint32)).expect("counts", want)


def scatter(student, x, threshold):
    starts = exclusive_scan(counts_of(x, threshold))
    return launch(student, "scatterKept", x, threshold, starts=In(starts), kept=Out(len(x), np.int32))


def test_scatter(student, rng):
    for x, threshold in inputs(rng):
        call, want = scatter(student, x, threshold), x[x > threshold]
        expect_kept(call, want)
        if (written := call.written("kept")) > len(want):
            detail = f"It wrote {written} elements of kept, and only {len(want)} are above the threshold."
            raise call.wrong("too much was kept", detail, cause="wrong-result")


def test_ballots(emulated, steps, rng):
    n = 8 * TILE
    call, warps = scatter(emulated.tolerant, wide(rng, n), 0), n // 32
    shared_loads = call.counter("shared_load_wavefronts")
    with counted(call, "scatter", passed=steps.passed("scatter"), attempted=shared_loads > 0):
        # Twice over x, and one sector of starts for each warp, with room to spare.
        expect_at_most(call, call.counter("global_load_sectors"), 10 * warps, "sectors loaded", "many-loads")
        expect_at_most(call, np.ceil(call.counter("barriers") / warps), 3, "barriers a block", "no-ballots")
        expect_at_most(call, np.ceil(call.counter("shuffles") / warps), 2, "shuffles a warp", "many-shuffles")
        expect_at_most(call, np.ceil(shared_loads / warps), 20, "shared loads a warp", "no-ballots")
        stores = np.ceil(call.counter("shared_store_wavefronts") / warps)
        expect_at_most(call, stores, 4, "shared stores a warp", "no-ballots")


def signed(word):
    return np.uint32(word & 0xFFFFFFFF).view(np.int32)


def model_count(blocks, threads, x, counts, n, threshold):
    counts[: tiles_of(blocks, threads, n, TILE)] = counts_of(x[:n], signed(threshold))


def model_scan(blocks, threads, counts, tiles, total):
    tiles_of(blocks, threads, TILE, TILE)
    total[0], counts[:tiles] = counts[:tiles].sum(dtype=np.uint32), exclusive_scan(counts[:tiles])


def model_scatter(blocks, threads, x, starts, kept, n, threshold):
    x, threshold = x[:n], signed(threshold)
    counts = counts_of(x, threshold)
    shifts = starts[: tiles_of(blocks, threads, n, TILE)].astype(np.int64) - exclusive_scan(counts)
    kept[np.repeat(shifts, counts) + np.arange(int(counts.sum()))] = x[x > threshold]


def launcher(student, steps):
    models = {
        "countKept": Model("count", model_count),
        "scanCounts": Model(None, model_scan),
        "scatterKept": Model("scatter", model_scatter),
    }
    return Launcher(student, "launchCompact", models, steps.passed)


def arguments_for(x, threshold):
    n = len(x)
    outputs = {"kept": Out(n, np.int32), "count": Out(1, np.uint32)}
    return {"x": In(x), **outputs, "n": n, "threshold": threshold, "scratch": Out(n // 64 + 1024, np.uint32)}


def expect_compacted(call, x, threshold):
    want = np.compress(x > threshold, x)
    call.expect("count", [len(want)])
    expect_kept(call, want)


def test_launch(student, steps, rng):
    more_tiles_than_a_tile = wide(rng, TILE * TILE + int(rng.integers(2000, 9000)) | 1), -(2**29)
    for x, threshold in *inputs(rng), more_tiles_than_a_tile:
        check = partial(expect_compacted, x=x, threshold=threshold)
        launcher(student, steps).expect(arguments_for(x, threshold), check)


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps).wait_for_kernels(arguments_for(wide(rng, 100_000), 0))

    def workload(rng, n):
        x = wide(rng, n)
        check = partial(expect_compacted, x=x, threshold=0)

        def on_cpu():
            kept = np.compress(x > 0, x)
            return {"kept": kept, "count": [len(kept)]}

        return Workload("launchCompact", arguments_for(x, 0), check, bytes_moved=6 * n, on_cpu=on_cpu)

    size = speed.size(emulator=1 << 20, gpu=1 << 26, bytes_each=9)
    speed.judge(workload, size, no_marks_ratio=125, full_size={"n": 1 << 26})
