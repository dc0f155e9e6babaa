from functools import partial

import numpy as np

from cudalab.testing import In, InOut, Out, Workload
from cudalab.testing.counted import atomics_of, counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model, tiles_of

TILE = 1024
LENGTHS = [1, 2, 33, 1000, 1024, 1025, 3072, 7777]


def wide(rng, n):
    """These need all 32 bits, and their sums wrap."""
    return rng.integers(0, 2**32, n, np.uint32)


def inputs(rng, lengths):
    """Small values come first, since a wrong sum of them is easy to read."""
    for n in lengths:
        yield rng.integers(1, 10, n, np.uint32)
    yield wide(rng, n)
    yield wide(rng, n) * (rng.random(n) < 0.002)  # whole warps, and some tiles, of zeros


def scan(x):
    return np.cumsum(x, axis=-1, dtype=np.uint32)


def scanned_tiles(x):
    """The tiles' running totals, and their sums."""
    tiles = scan(np.pad(x, (0, -len(x) % TILE)).reshape(-1, TILE))
    return tiles.reshape(-1)[: len(x)], tiles[:, -1]


def earlier_tiles(scanned_totals, n):
    return np.repeat(np.pad(scanned_totals, (1, 0)), TILE)[:n]


def launch(student, kernel, **arguments):
    """Room for two values a thread lets a kernel declare its shared array as extern."""
    tiles = -(-arguments["n"] // TILE)
    return student.using(block_instructions=2_000_000).launch(kernel, tiles, TILE, 8 * TILE, **arguments)


def scan_one_block(student, x):
    return launch(student, "scanOneBlock", x=In(x), y=Out(len(x), np.uint32), n=len(x))


def scan_tiles(student, x):
    totals = Out(-(-len(x) // TILE), np.uint32)
    return launch(student, "scanTiles", x=In(x), y=Out(len(x), np.uint32), totals=totals, n=len(x))


def expect_one_reading(call, n):
    expect_at_most(call, call.counter("global_load_sectors"), 1.25 * n / 8, "sectors loaded", "many-loads")
    expect_at_most(call, atomics_of(call), 0, "atomic operations", "atomics")


def test_one_block(student, rng):
    for x in inputs(rng, [1, 2, 33, 513, 1000, 1024]):
        scan_one_block(student, x).expect("y", scan(x))


def test_doubling(emulated, steps, rng):
    call = scan_one_block(emulated.tolerant, wide(rng, TILE))
    loads = call.counter("shared_load_wavefronts")
    with counted(call, "one-block", passed=steps.passed("one-block"), attempted=loads >= 200):
        expect_one_reading(call, TILE)
        expect_at_most(call, call.counter("shuffles"), 0, "shuffles", "shuffles")
        expect_at_most(call, loads, 1000, "wavefronts of shared loads", "serial")
        if (busy := call.counter("active_lanes") / call.counter("instructions")) < 24:
            detail = f"An instruction ran in {busy:.1f} lanes on average, and the least is 24."
            raise call.wrong("too many idle lanes", detail, cause="serial")


def test_tiles(student, rng):
    for x in inputs(rng, LENGTHS):
        call, (y, totals) = scan_tiles(student, x), scanned_tiles(x)
        call.expect("y", y)
        call.expect("totals", totals)


def test_shuffles(emulated, steps, rng):
    n = 4 * TILE
    call, warps = scan_tiles(emulated.tolerant, wide(rng, n)), n // 32
    shuffles = call.counter("shuffles")
    with counted(call, "tiles", passed=steps.passed("tiles"), attempted=call.counter("shared_load_wavefronts") > 0):
        expect_one_reading(call, n)
        if shuffles < 5 * warps:
            detail = f"Its {warps} warps made {shuffles} shuffles, and scanning a warp takes 5."
            raise call.wrong("too few shuffles", detail, cause="no-shuffles")
        expect_at_most(call, shuffles / warps, 12, "shuffles a warp", "many-shuffles")
        expect_at_most(call, np.ceil(call.counter("barriers") / warps), 3, "barriers a block", "many-barriers")


def test_offsets(student, rng):
    for y in inputs(rng, LENGTHS):
        totals = scan(scanned_tiles(y)[1] + np.uint32(1))
        call = launch(student, "addEarlierTiles", y=InOut(y), scannedTotals=In(totals), n=len(y))
        call.expect("y", y + earlier_tiles(totals, len(y)))


def model_one_block(blocks, threads, x, y, n):
    tiles_of(1, blocks * threads, n, TILE)
    y[:n] = scan(x[:n])


def model_tiles(blocks, threads, x, y, totals, n):
    y[:n], totals[: tiles_of(blocks, threads, n, TILE)] = scanned_tiles(x[:n])


def model_offsets(blocks, threads, y, scanned_totals, n):
    y[:n] += earlier_tiles(scanned_totals[: tiles_of(blocks, threads, n, TILE)], n)


def launcher(student, steps):
    models = {
        "scanOneBlock": Model("one-block", model_one_block),
        "scanTiles": Model("tiles", model_tiles),
        "addEarlierTiles": Model("offsets", model_offsets),
    }
    return Launcher(student, "launchScan", models, steps.passed)


def arguments_for(x):
    n = len(x)
    return {"x": In(x), "y": Out(n, np.uint32), "n": n, "scratch": Out(n // 64 + 1024, np.uint32)}


def expect_scan(call, x):
    call.expect("y", scan(x))


def test_launch(student, steps, rng):
    more_tiles_than_a_tile = wide(rng, TILE * TILE + int(rng.integers(2000, 9000)) | 1)
    for x in *inputs(rng, [1, 1024, 1025, 40_002]), more_tiles_than_a_tile:
        launcher(student, steps).expect(arguments_for(x), partial(expect_scan, x=x))


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps).wait_for_kernels(arguments_for(wide(rng, 100_000)))

    def workload(rng, n):
        x = wide(rng, n)
        check = partial(expect_scan, x=x)
        return Workload("launchScan", arguments_for(x), check, bytes_moved=8 * n, on_cpu=lambda: {"y": scan(x)})

    size = speed.size(emulator=1 << 21, gpu=1 << 26, bytes_each=9)
    speed.judge(workload, size, no_marks_ratio=85, full_size={"n": 1 << 26})
