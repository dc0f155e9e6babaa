import numpy as np

from cudalab.testing import In, InOut, Out
from cudalab.testing.counted import atomics_of, counted, expect_at_most

# Elements, threads in a block, and blocks to spare.
LAUNCHES = [(1, 32, 0), (31, 32, 0), (32, 64, 0), (33, 32, 1), (100, 96, 0), (1024, 1024, 0), (5003, 256, 2)]
COUNTED = 4096  # elements in a launch whose counters are read


def launch(student, kernel, threads, block, spare, **arguments):
    return student.using(block_instructions=1_000_000).launch(kernel, -(-threads // block) + spare, block, **arguments)


def expect_registers_only(call, atomics=0):
    expect_at_most(call, call.counter("shared_ideal_wavefronts"), 0, "accesses to shared memory", "not-in-registers")
    expect_at_most(call, call.counter("barriers"), 0, "barriers", "not-in-registers")
    expect_at_most(call, atomics_of(call), atomics, "atomic operations", "many-atomics")


def expect_loads(call, times):
    expect_at_most(call, call.counter("global_load_sectors"), times * COUNTED / 8, "sectors loaded", "many-loads")


def read_everything(call):
    return call.counter("global_load_sectors") >= COUNTED / 8


def pack(student, x, threshold, block=256, spare=0):
    words = Out(-(-len(x) // 32), np.uint32)
    return launch(student, "packAbove", len(x), block, spare, x=In(x), words=words, n=len(x), threshold=threshold)


def test_pack(student, rng):
    for n, block, spare in LAUNCHES:
        # Some elements equal the first threshold. All are above the second, as a spare lane's 0 would be.
        for threshold in float(rng.integers(-1, 3)) / 2, -9.0:
            x = rng.integers(-4, 5, n).astype(np.float32) / 2
            bits = np.pad(x > threshold, (0, -n % 32))
            pack(student, x, threshold, block, spare).expect("words", np.packbits(bits, bitorder="little").view("<u4"))


def test_ballot(emulated, steps, rng):
    call = pack(emulated.tolerant, rng.standard_normal(COUNTED, np.float32), 0.0)
    one_store_a_word = call.counter("global_store_sectors") == call.written("words") == COUNTED // 32
    with counted(call, "pack", passed=steps.passed("pack"), attempted=read_everything(call) and one_store_a_word):
        expect_registers_only(call)
        expect_loads(call, 1.25)
        expect_at_most(call, call.counter("shuffles"), COUNTED / 32, "shuffles", "many-shuffles")


def differences(student, x, block=256, spare=0):
    return launch(student, "differences", len(x), block, spare, x=In(x), y=Out(len(x), np.float32), n=len(x))


def test_differences(student, rng):
    for n, block, spare in LAUNCHES:
        x = (rng.lognormal(0, 2, n) * rng.choice([1, -1], n)).astype(np.float32)
        differences(student, x, block, spare).expect("y", np.diff(x, prepend=np.float32(0)))


def test_neighbours(emulated, steps, rng):
    call = differences(emulated.tolerant, rng.standard_normal(COUNTED, np.float32))
    attempted = read_everything(call) and call.counter("shuffles") > 0
    with counted(call, "differences", passed=steps.passed("differences"), attempted=attempted):
        expect_registers_only(call)
        expect_loads(call, 1.5)


def subtract_row_max(student, x, block=256, spare=0):
    rows, columns = x.shape
    y = Out(x.shape, np.float32)
    return launch(student, "subtractRowMax", 32 * rows, block, spare, x=In(x), y=y, rows=rows, columns=columns)


def test_rows(student, rng):
    shapes = [(1, 1), (1, 32), (3, 5), (70, 32), (40, 33), (5, 2100), (131, 100)]
    for (rows, columns), (_, block, spare) in zip(shapes, LAUNCHES, strict=True):
        x = rng.standard_normal((rows, columns), np.float32)
        x[np.arange(rows), (-1 - np.arange(rows)) % columns] = 9  # every lane gets its turn at the maximum
        x[::3] -= 20  # and some rows lie below 0, or far below
        x[2::7] = (x[2::7] - 20) * 1e33
        subtract_row_max(student, x, block, spare).expect("y", x - x.max(axis=1, keepdims=True))


def test_butterfly(emulated, steps, rng):
    call = subtract_row_max(emulated.tolerant, rng.standard_normal((32, COUNTED // 32), np.float32))
    attempted = read_everything(call) and call.counter("shuffles") > 0
    with counted(call, "rows", passed=steps.passed("rows"), attempted=attempted):
        expect_registers_only(call)
        expect_loads(call, 2.5)
        expect_at_most(call, call.counter("shuffles") / 32, 6, "shuffles a row", "many-shuffles")


def take_tickets(student, queues, lengths, block=256, spare=0):
    arguments = {"queues": In(queues), "lengths": InOut(lengths), "tickets": Out(len(queues), np.int32)}
    return launch(student, "takeTickets", len(queues), block, spare, **arguments, n=len(queues))


def expect_tickets(call, queues, before):
    joined = np.bincount(queues, minlength=len(before))
    call.expect("lengths", before + joined)
    if call.written("tickets") < len(queues):
        raise call.wrong("wrong result", "Some customers were given no ticket.", cause="partly-written")
    order = np.lexsort((call["tickets"], queues))
    due = np.arange(len(queues)) + (before - (np.cumsum(joined) - joined))[queues[order]]
    if (wrong := call["tickets"][order] != due).any():
        place = wrong.argmax()
        queue = queues[order[place]]
        detail = (
            f"Queue {queue} should hand out {before[queue]} to {before[queue] + joined[queue] - 1}, each once. In "
            f"rising order, tickets[{order[place]}] = {call['tickets'][order[place]]} stands where {due[place]} should."
        )
        raise call.wrong("wrong tickets", detail, cause="wrong-tickets")


def test_tickets(student, rng):
    for n, block, spare in LAUNCHES:
        for queues in rng.integers(0, 1000, n), np.minimum(rng.geometric(0.5, n) - 1, 999), np.zeros(n):
            queues, before = queues.astype(np.int32), rng.integers(0, 50, 1000, np.int32)
            expect_tickets(take_tickets(student, queues, before, block, spare), queues, before)


def test_aggregation(emulated, steps, rng):
    queues = rng.choice(np.int32([2, 34, 258, 999]), COUNTED)
    call = take_tickets(emulated.tolerant, queues, np.zeros(1000, np.int32))
    groups = sum(len(set(warp)) for warp in queues.reshape(-1, 32))
    with counted(call, "tickets", passed=steps.passed("tickets"), attempted=atomics_of(call) >= groups):
        expect_registers_only(call, atomics=groups)
        expect_loads(call, 1.25)
