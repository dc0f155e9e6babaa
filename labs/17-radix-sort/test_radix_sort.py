from functools import partial

import numpy as np

from cudalab.testing import In, Out, Workload
from cudalab.testing.counted import counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model, tiles_of

TILE, DIGITS = 512, 16


def wide(rng, n):
    return rng.integers(0, 2**32, n, np.uint32)


def skewed(rng, n):
    """Most digits are 0 or 15, as a thread with no key might pretend to have, and many keys are equal."""
    small = wide(rng, n) >> rng.integers(0, 32, n, np.uint32)
    return np.where(rng.random(n) < 0.5, small, ~small)


def passes(rng):
    """Each is an array of keys, and a shift."""
    for n, shift in (1, 0), (2, 4), (33, 0), (511, 8), (512, 28), (513, 12), (2000, 16):
        keys = wide(rng, n)
        if n < TILE:  # an unstable pass must show as that, before it can mix real keys with the spare threads'
            keys[digits_of(keys, shift) == DIGITS - 1] ^= np.uint32(1 << shift)
        yield keys, shift
    yield wide(rng, 1537) | np.uint32(0xF << 20), 20  # every key has the same digit
    yield skewed(rng, 10_003), 24


def digits_of(keys, shift):
    return (keys >> np.uint32(shift)).astype(np.uint8) % DIGITS


def counts_of(keys, shift):
    tiles = -(-len(keys) // TILE)
    entries = digits_of(keys, shift).astype(np.int64) * tiles + np.arange(len(keys)) // TILE
    return np.bincount(entries, minlength=DIGITS * tiles).astype(np.uint32)


def exclusive_scan(counts):
    return np.cumsum(counts, axis=-1, dtype=np.uint32) - counts


def by_digit(keys, shift):
    return keys[np.argsort(digits_of(keys, shift), kind="stable")]


def launch(student, kernel, keys, shift, **arrays):
    """Room for four values a thread lets a kernel declare its shared array as extern."""
    limited, n = student.using(block_instructions=1_000_000), len(keys)
    return limited.launch(kernel, -(-n // TILE), TILE, 16 * TILE, keys=In(keys), **arrays, n=n, shift=shift)


def test_count(student, rng):
    for keys, shift in passes(rng):
        want = counts_of(keys, shift).reshape(DIGITS, -1)
        launch(student, "countDigits", keys, shift, counts=Out(want.shape, np.uint32)).expect("counts", want)


def scatter(student, keys, shift):
    starts = exclusive_scan(counts_of(keys, shift))
    return launch(student, "scatterKeys", keys, shift, starts=In(starts), moved=Out(len(keys), np.uint32))


def test_scatter(student, rng):
    for keys, shift in passes(rng):
        call, want = scatter(student, keys, shift), by_digit(keys, shift)
        got = call["moved"]
        same_digits = np.array_equal(digits_of(got, shift), digits_of(want, shift))
        if same_digits and (got != want).any() and np.array_equal(np.sort(got), np.sort(want)):
            first = (got != want).argmax()
            detail = (
                f"The digits are in order, but keys with one digit changed places: moved[{first}] is "
                f"{got[first]:#010x}, and should be {want[first]:#010x}."
            )
            raise call.wrong("not stable", detail, cause="unstable")
        call.expect("moved", want)


def test_staging(emulated, steps, rng):
    n = 8 * TILE
    call, warps = scatter(emulated.tolerant, wide(rng, n), 4), n // 32
    sectors = call.counter("global_store_sectors")
    attempted = sectors >= n / 8 and call.counter("shared_store_wavefronts") >= warps
    with counted(call, "scatter", passed=steps.passed("scatter"), attempted=attempted):
        expect_at_most(call, np.ceil(sectors / warps), 8, "sectors stored by a warp", "scattered")


def model_count(blocks, threads, keys, counts, n, shift):
    counts[: DIGITS * tiles_of(blocks, threads, n, TILE)] = counts_of(keys[:n], shift)


def model_scan_rows(_blocks, _threads, counts, tiles):
    table = counts[: DIGITS * tiles].reshape(DIGITS, tiles)
    counts[table.size : table.size + DIGITS] = table.sum(axis=1)
    table[:] = exclusive_scan(table)


def model_add_rows(_blocks, _threads, counts, tiles):
    counts[: DIGITS * tiles] += np.repeat(exclusive_scan(counts[DIGITS * tiles :][:DIGITS]), tiles)


def model_scatter(blocks, threads, keys, starts, moved, n, shift):
    starts = starts[: DIGITS * tiles_of(blocks, threads, n, TILE)]
    if np.shares_memory(keys[:n], moved[:n]) or not np.array_equal(starts, exclusive_scan(counts_of(keys[:n], shift))):
        raise ValueError("the keys would collide")
    moved[:n] = by_digit(keys[:n], shift)


def launcher(student, steps):
    models = {
        "countDigits": Model("count", model_count),
        "scanRows": Model(None, model_scan_rows),
        "addEarlierRows": Model(None, model_add_rows),
        "scatterKeys": Model("scatter", model_scatter),
    }
    return Launcher(student, "launchSort", models, steps.passed)


def arguments_for(keys):
    n = len(keys)
    room = {"spare": Out(n, np.uint32), "scratch": Out(n // 4 + 4096, np.uint32)}
    return {"keys": In(keys), "sorted": Out(n, np.uint32), "n": n, **room}


def expect_sorted(call, keys):
    call.expect("sorted", np.sort(keys))


def test_launch(student, steps, rng):
    falling = np.sort(wide(rng, 1025))[::-1].copy()
    small = wide(rng, 1), wide(rng, 33), falling, np.full(600, 2**32 - 1, np.uint32), skewed(rng, 20_003)
    more_tiles_than_a_tile = wide(rng, TILE * TILE + int(rng.integers(600, 2000)))
    for keys in *small, more_tiles_than_a_tile:
        launcher(student, steps).expect(arguments_for(keys), partial(expect_sorted, keys=keys))


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps).wait_for_kernels(arguments_for(wide(rng, 10_000)))

    def workload(rng, n):
        keys = wide(rng, n)
        arguments, check = arguments_for(keys), partial(expect_sorted, keys=keys)
        return Workload("launchSort", arguments, check, bytes_moved=8 * n, on_cpu=lambda: {"sorted": np.sort(keys)})

    # Even on the emulator there are more tiles than one round of scanRows takes.
    size = speed.size(emulator=TILE * TILE + 777, gpu=1 << 26, bytes_each=13)
    speed.judge(workload, size, no_marks_ratio=3.6, full_size={"n": 1 << 26})
