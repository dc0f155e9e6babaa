import math
import re
from contextlib import contextmanager
from itertools import pairwise

import numpy as np

from cudalab.testing import Failure, In, Out, WaitsFor, expect_array
from cudalab.testing.counted import expect_at_most

VERBS = {
    "add": np.add,
    "mul": np.multiply,
    "div": np.divide,
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
}
FOLDS = ["add", "mul", "div"]
CHUNK_VALUES = 1 << 17
MOST_MEBIBYTES = 32  # of CUDA memory: room for several chunks in flight, on the host and on the device
OLD_OUTPUT = b"an earlier result\n"


def result_of(verb, table):
    return VERBS[verb].accumulate(table, axis=1)[:, -1] if verb in FOLDS else VERBS[verb](table[:, 0])


def number_of(verb):
    return list(VERBS).index(verb)


def expect_doubles(call, want, atol):
    """Any order of at most 100 operations, and CUDA's functions, stay within 1e-13. A float is out by 1e-8."""
    try:
        call.expect("results", want, rtol=1e-13, atol=1e-13 * atol)
    except Failure as failure:
        if not call.failure and np.allclose(call["results"], want, rtol=1e-4, atol=1e-4 * np.max(atol)):
            failure.cause = "low-precision"
        raise


def test_fold(student, rng):
    for rows, columns, block, spare in (1, 2, 1, 0), (1, 1, 32, 0), (7, 3, 4, 0), (3, 100, 32, 1), (1001, 5, 96, 0):
        for verb in FOLDS:
            table = rng.uniform(0.5, 2, (rows, columns)) * rng.choice([-1, 1], (rows, columns))
            blocks = math.ceil(rows / block) + spare
            case = f"{verb}, rows = {rows}, columns = {columns} and <<<{blocks}, {block}>>>"
            arguments = {"verb": number_of(verb), "table": In(table), "rows": rows, "columns": columns}
            call = student.using(case=case).launch("foldRows", blocks, block, **arguments, results=Out(rows, float))
            expect_doubles(call, result_of(verb, table), columns if verb == "add" else 0)


def test_map(student, rng):
    for n, block, spare in (1, 1, 0), (7, 4, 0), (1001, 96, 2):
        for verb in "exp", "sin", "cos", "tan":
            values = rng.uniform(-20, 20, n)
            blocks = math.ceil(n / block) + spare
            arguments = {"verb": number_of(verb), "values": In(values), "n": n, "results": Out(n, float)}
            case = f"{verb}, n = {n} and <<<{blocks}, {block}>>>"
            call = student.using(case=case).launch("mapValues", blocks, block, **arguments)
            expect_doubles(call, VERBS[verb](values), 0 if verb == "exp" else 1)


def usable_verbs(steps):
    """The whole program is judged through the kernels that are right, so a faulty one costs only its own step."""
    verbs = [verb for verb in VERBS if steps.passed("fold" if verb in FOLDS else "map")]
    if not verbs:
        raise WaitsFor("fold")
    return verbs


@contextmanager
def unless_chunks_failed(steps):
    try:
        yield
    except Failure:
        if not steps.passed("chunks"):
            raise WaitsFor("chunks") from None
        raise


def random_file(rng, rows, columns, scale=3.0):
    """Its text and its table. A long one repeats a prime number of rows, since making text is slow."""
    period = min(rows, 997)
    table = np.round(rng.uniform(0.1, 1, (period, columns)) * rng.choice([-scale, scale], (period, columns)), 4)
    lines = [" ".join(map(str, row)) + "\n" for row in table.tolist()]
    return "".join(lines) * (rows // period) + "".join(lines[: rows % period]), np.resize(table, (rows, columns))


def run_on(student, verb, *texts, case):
    files = dict(zip(("a.txt", "b.txt"), texts, strict=False))
    return student.using(case=f"{verb} on {case}").run(verb, *files, "out.txt", files=files | {"out.txt": OLD_OUTPUT})


def output_of(run):
    return (run.folder / "out.txt").read_bytes() if (run.folder / "out.txt").is_file() else b""


def expect_output(run, want):
    run.expect_success()
    if run.report and not run.counter("global_store_requests"):
        raise run.wrong("the device did no work", "No kernel wrote a result.", cause="host-work")
    text = output_of(run)
    if malformed := re.search(rb"(?m)^(?!-?\d+\.\d{6}$|\Z).*", text):
        line = text.count(b"\n", 0, malformed.start()) + 1
        detail = f'Line {line} of out.txt is "{malformed[0][:40].decode(errors="replace")}", and should be a number'
        raise run.wrong("wrong result", f"{detail} with six decimals.")
    expect_array("out.txt", np.array(text.split(), float), want, case=run.case, rtol=1e-12, atol=0.51e-6)


def check_on_random_files(student, rng, verb, rows, widths):
    scale = 1e5 if verb in ("add", "div") and sum(widths) < 10 else 3.0
    texts, tables = zip(*(random_file(rng, rows, width, scale) for width in widths), strict=True)
    case = f"{rows} row{'s' * (rows > 1)} of {' and '.join(map(str, widths))} column{'s' * (widths != [1])}"
    run = run_on(student, verb, *texts, case=case)
    expect_output(run, result_of(verb, np.hstack(tables)))
    return run


def test_chunks_small(emulated, steps, rng):
    cases = [("add", 1, [2]), ("mul", 300, [3, 2]), ("div", 1025, [1, 1]), ("exp", 5, [1]), ("tan", 1025, [1])]
    for verb, rows, widths in cases:
        if verb in usable_verbs(steps):
            check_on_random_files(emulated, rng, verb, rows, widths)


def test_chunks_come_from_the_device(emulated, steps, rng):
    """Launches run nothing here, so a right result must be the host's."""
    verb = "add" if "add" in usable_verbs(steps) else "cos"
    text, table = random_file(rng, 100, 1)
    run = run_on(emulated.using(dry_seconds=1e-5), verb, text, case="100 rows")
    if output_of(run).decode(errors="replace") == "".join(f"{value:.6f}\n" for value in result_of(verb, table)):
        raise run.wrong("the host did the work", "The results did not come from a kernel.", cause="host-work")


def test_chunks_several(student, steps, rng):
    verbs = usable_verbs(steps)
    for verb in "cos", "add":  # with one column, a chunk has the most rows
        if verb in verbs:
            check_on_random_files(student, rng, verb, CHUNK_VALUES + 1001, [1])
    if "add" not in verbs:
        return
    # Any round chunk holds whole rows of 8 values, and none holds whole rows of 7.
    check_on_random_files(student, rng, "add", CHUNK_VALUES // 8 + 1001, [8])
    with blaming("split-row"):
        check_on_random_files(student, rng, "add", 2 * CHUNK_VALUES // 7 + 1001, [4, 3])


@contextmanager
def blaming(cause):
    """For a case that differs from one that passed in just one way."""
    try:
        yield
    except Failure as failure:
        failure.cause = cause
        raise


def test_memory(emulated, steps):
    """The file ends in text, which only a program that streams meets after its launches. They run nothing here."""
    verb, columns = ("add", 64) if "add" in usable_verbs(steps) else ("cos", 1)
    dry = emulated.using(dry_seconds=1e-5)
    row = "1 " * columns + "\n"
    with unless_chunks_failed(steps):
        run = run_on(dry, verb, row * 200, case="200 rows")
        run.expect_success()
        if not run.launches:
            raise run.wrong("the device did no work", "No kernel was launched.", cause="host-work")
        if len(run.launches) > 20:
            raise run.wrong("tiny chunks", f"It made {len(run.launches)} launches.", cause="tiny-chunks")
        rows = 21 * CHUNK_VALUES // 2 // columns
        run = run_on(dry, verb, row * rows + "end\n", case=f"{rows} rows and then a line of text")
        if run.status != 0 and str(rows + 1) not in run.output:  # it stopped for another reason
            run.expect_success()

    launches = [call.index for call in run.api_calls("launch")]
    if len(launches) < 8:  # of 10, since a program may read a little ahead
        detail = f"It had read {rows * columns} values by then, and made {len(launches)} launches."
        raise run.wrong(
            "the file was not streamed", f"{detail} A chunk holds at most chunkValues.", cause="not-streamed"
        )
    allocations = np.array([call.index for call in run.api_calls("alloc")])
    again = sum(((first < allocations) & (allocations < second)).any() for first, second in pairwise(launches))
    if again > 4:  # a few sets of buffers may each be allocated at first use
        detail = f"It allocated {len(allocations)} times for {len(launches)} launches."
        raise run.wrong("memory is allocated for every chunk", detail, cause="allocates-every-chunk")


def test_memory_holds_a_wide_row(student, steps, rng):
    rows, columns = 2, CHUNK_VALUES + 1
    digits = rng.integers(10, size=(rows, columns), dtype=np.uint8)
    text = np.full((rows, 2 * columns), ord(" "), np.uint8)
    text[:, ::2], text[:, -1] = digits + ord("0"), ord("\n")
    if "add" in usable_verbs(steps):
        with unless_chunks_failed(steps), blaming("wide-row"):
            run = run_on(student, "add", text.tobytes(), case=f"{rows} rows of {columns} columns")
            expect_output(run, digits.sum(axis=1, dtype=float))
        allocated = sum(alloc.details.get("bytes", 0) for alloc in run.api_calls("alloc"))
        expect_at_most(run, math.ceil(allocated / 2**20), MOST_MEBIBYTES, "MiB of CUDA memory", "large-chunks")


def test_files_as_people_save_them(emulated, steps):
    verb = "add" if "add" in usable_verbs(steps) else "sin"
    text = "\ufeff+1.5 \t2\r\n\r\n  1E3  -.25 \r\n \n7. 2.5e-1" if verb == "add" else "\ufeff +1.5\r\n\r\n1E3 \n \n7."
    table = np.array([[1.5, 2], [1e3, -0.25], [7, 0.25]])
    with unless_chunks_failed(steps):
        run = run_on(emulated, verb, text, case="a BOM, CRLF, spaces, +1.5, 1E3, blank lines and no final newline")
        expect_output(run, result_of(verb, table))


def test_files_that_are_faulty(emulated, steps):
    long_file = "1 2 3 4 5 6 7 8\n" * 20_000
    # Each is a verb, a fault, the files, and the places of which the message must name one.
    cases = [
        ("add", "a ragged row", ["1 2\n3 4\n\n5\n6 7\n"], [("a.txt", 4)]),
        ("mul", "text", ["1\n2\n3\n4\n5\n", "1\n2\n3\n4\n5x\n"], [("b.txt", 5)]),
        ("div", "unequal row counts", ["1\n2\n3\n", "1\n2\n3\n4\n"], [("b.txt", 4), ("a.txt", 3)]),
        ("div", "two columns", ["\n\n1 2\n", "3\n"], [("a.txt", 3)]),
        ("sin", "a decimal comma", ["1\n2\n3\n1,5\n"], [("a.txt", 4)]),
        ("add", "a ragged row after the first chunk", [long_file + "1 2\n"], [("a.txt", 20_001)]),
    ]
    verbs = usable_verbs(steps)
    with unless_chunks_failed(steps):
        for verb, fault, texts, places in (case for case in cases if case[0] in verbs):
            run = run_on(emulated, verb, *texts, case=f"a file with {fault}")
            if run.status == 0:
                raise run.wrong("bad input was accepted", "It exited with status 0.", cause="bad-input-accepted")
            if not any(name in run.output and re.search(rf"\b{line}\b", run.output) for name, line in places):
                detail = "It should name {} and line {}.".format(*places[0])
                raise run.wrong("unclear error", detail + run.last_words, cause="unclear-error")
            if output_of(run) != OLD_OUTPUT:
                detail = "out.txt held an earlier result, and an error must leave it as it was."
                raise run.wrong("the old output was lost", detail, cause="output-lost")
