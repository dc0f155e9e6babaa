import numpy as np

from cudalab.testing import In, Out, Workload
from cudalab.testing.counted import counted, expect_at_most
from cudalab.testing.rehearsal import Launcher, Model


def row_sums(starts, terms):
    sums = np.add.reduceat(np.append(terms, 0), starts[:-1], dtype=np.float64)
    return np.where(np.diff(starts) > 0, sums, 0)


def problem(lengths, columns, values, x, *, exact):
    """The kernels' arguments, and a check. In any order, a sum of n products loses at most n + 1 roundings."""
    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    arguments = {"rowStart": In(starts), "columns": In(columns), "values": In(values), "x": In(x)}
    arguments |= {"y": Out(len(lengths), np.float32), "rows": len(lengths)}

    def check(call):
        terms = values * x[columns] if exact else values * x[columns].astype(np.float64)
        tolerance = 0 if exact else (np.diff(starts) + 1) * 2.0**-24 * row_sums(starts, np.abs(terms))
        call.expect("y", row_sums(starts, terms), atol=tolerance)

    return arguments, check


def exact_problem(rng, lengths, columns, width):
    """Whole numbers whose sums are exact."""
    values, x = (rng.integers(-20, 21, size, np.int8).astype(np.float32) for size in (len(columns), width))
    return problem(lengths, columns, values, x, exact=True)


def power_law(rng, rows, longest):
    """The same lengths every time, in a new order: a median of 18, and a few of the longest."""
    lengths = 32 * (((np.arange(rows) + 0.5) / rows) ** (-2 / 3) - 1)
    return rng.permutation(np.minimum(lengths, longest).astype(np.int32))


def problems(rng):
    shapes = [([1], 1), ([2, 0, 3], 5), ([0, 0, 1, 0, 0], 2), ([31, 32, 33, 64, 65, 0, 1], 70)]
    shapes += [(rng.integers(0, 3, 1027), 9), (power_law(rng, int(rng.integers(260, 300)), 2000), 3001)]
    for lengths, width in shapes:
        columns = np.concatenate([np.sort(rng.choice(width, length, replace=False)) for length in lengths])
        values, x = (rng.lognormal(0, 2, size) * rng.choice([-1, 1], size) for size in (len(columns), width))
        yield problem(lengths, columns.astype(np.int32), values.astype(np.float32), x.astype(np.float32), exact=False)
    lengths = [0, 4096, 0, 0, 3, 9001, *[0] * 600, 1]
    yield exact_problem(rng, lengths, rng.integers(0, 10_000, sum(lengths), np.int32), 10_000)


def with_entries(arguments):
    return arguments | {"entries": len(arguments["values"].values)}


def launcher(student, steps):
    def model(step, threads_in_row):
        def run(blocks, threads, starts, columns, values, x, y, rows):
            if threads % threads_in_row:
                raise ValueError("not whole warps")
            done = min(rows, blocks * threads // threads_in_row)
            y[:done] = row_sums(starts[: rows + 1], values * x[columns].astype(np.float64))[:done]

        return Model(step, run)

    models = {"spmvByThreads": model("threads", 1), "spmvByWarps": model("warps", 32)}
    return Launcher(student.using(building_blocks=True), "launchSpmv", models, steps.passed)


def launch(student, kernel, blocks, threads, arguments):
    """The lesson is who takes which entries, so a library may add up a warp's sums."""
    return student.using(building_blocks=True).launch(kernel, blocks, threads, **arguments)


def test_threads(student, rng):
    for turn, (arguments, check) in enumerate(problems(rng)):
        block = [128, 50][turn % 2]
        check(launch(student, "spmvByThreads", arguments["rows"] // block + 1, block, arguments))


def test_warps(student, rng):
    for turn, (arguments, check) in enumerate(problems(rng)):
        warps = [4, 1, 32, 3][turn % 4]
        check(launch(student, "spmvByWarps", arguments["rows"] // warps + 1, 32 * warps, arguments))


def test_coalescing(emulated, steps, rng):
    rows, length = 16, 1024
    arguments, _ = exact_problem(rng, [length] * rows, np.tile(np.arange(length, dtype=np.int32), rows), length)
    call = launch(emulated.tolerant, "spmvByWarps", rows // 4, 128, arguments)
    least = 3 * rows * length / 8  # of columns, values and x
    sectors = call.counter("global_load_sectors")
    with counted(call, "warps", passed=steps.passed("warps"), attempted=sectors >= least):
        expect_at_most(call, sectors, 1.5 * least, "sectors loaded", "scattered")


def test_launch(student, steps, rng):
    lengths = rng.integers(0, 2, 70_001)  # more rows than a grid with a fixed limit is likely to cover
    tall = exact_problem(rng, lengths, rng.integers(0, 100, lengths.sum(), np.int32), 100)
    for arguments, check in *problems(rng), tall:
        launcher(student, steps).expect(with_entries(arguments), check)


def workload(rng, rows):
    """A square matrix whose entries lie in a band beside the diagonal."""
    lengths = power_law(rng, rows, 8192)
    columns = np.repeat(np.arange(rows, dtype=np.int32), lengths)
    columns += rng.integers(0, 4096, len(columns), np.int16)
    columns &= rows - 1
    arguments, check = exact_problem(rng, lengths, columns, rows)
    starts, values, x = (arguments[name].values for name in ("rowStart", "values", "x"))
    return Workload(
        "launchSpmv",
        with_entries(arguments),
        check,
        bytes_moved=8 * len(columns) + 12 * rows,
        on_cpu=lambda: {"y": row_sums(starts, values * x[columns])},
        fixed=["rowStart", "columns"],
        tolerance=0,
        uneven=True,
    )


def test_speed(speed, emulated, steps, rng):
    launcher(emulated, steps).wait_for_kernels(workload(rng, 256).arguments)
    size = speed.size(emulator=1 << 16, gpu=1 << 19, bytes_each=600)
    full_size = {"rows": 1 << 19, "entries": 31_201_318}
    speed.judge(workload, size, no_marks_ratio=3.5, full_size=full_size, growth=8, building_blocks=True)
