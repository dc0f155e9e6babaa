import ctypes
import math
import os
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np

from cudalab.testing import Failure, In, Out, WaitsFor, expect_array, expect_not_killed

OTHER_STEPS = ["memory", "kernel", "compute", "free"]
INPUT_LOCKS = {"input_a.lock": "", "input_b.lock": ""}
OUTPUT_LOCKS = ["output_a.lock", "output_b.lock"]
OLD_OUTPUTS = {"output_a.csv": "7,7\n", "output_b.csv": "7,7\n"} | dict.fromkeys(OUTPUT_LOCKS, "")
INOTIFY_EVENTS = {0x2: "wrote", 0x40: "removed", 0x80: "created", 0x100: "created", 0x200: "removed"}


def floats(rng, n):
    """Two arrays, of magnitudes that no fixed number of decimals can print."""
    return (rng.standard_normal((2, n)) * 10.0 ** rng.integers(-12, 12, n)).astype(np.float32)


def problem(rng, n, on):
    a, b = floats(rng, n)
    outputs = {"difference": Out(n, np.float32, on), "negation": Out(n, np.float32, on)}
    return {"a": In(a, on), "b": In(b, on), **outputs, "n": n}, a - b


def expect_results(call, want):
    call.expect("difference", want)
    call.expect("negation", -want)


def test_kernel(student, rng):
    for n, block, spare in (1, 1, 0), (7, 4, 0), (256, 256, 0), (1000, 96, 3), (70_001, 128, 0):
        arguments, want = problem(rng, n, "device")
        expect_results(student.launch("subtract", math.ceil(n / block) + spare, block, **arguments), want)


def test_memory(emulated, rng):
    for n in 1000, 1, int(rng.integers(100_000, 200_000)):
        call = emulated.using(transfers=True).call("allocateManaged", n=n)
        made = {alloc.details.get("address"): alloc.details for alloc in call.api_calls("alloc")}
        array = made.get(call.value)
        if not array or array["kind"] != "managed":
            detail = f"It returned {array['kind']} memory." if array else "It returned no array that CUDA allocated."
            raise call.wrong("not managed memory", detail, cause="not-managed")
        if array["bytes"] < 4 * n:
            detail = f"It allocated {array['bytes']} bytes, and needs {4 * n}."
            raise call.wrong("the array is too small", detail, cause="too-small")

    failing = emulated.using(fail={"action": "alloc"}, may_give_up=True, case="no memory left")
    if not (call := failing.call("allocateManaged", n=1000)).gave_up:
        detail = "The allocation failed, and allocateManaged returned as if it had not."
        raise call.wrong("an error went unnoticed", detail, cause="unchecked")


def test_free(emulated):
    array = emulated.call("cudalabNewManagedArray", n=1000).value
    call = emulated.using(case="an array from cudaMallocManaged").call("freeManaged", array=array)
    if not any(free.details.get("address") == array and not free.error for free in call.api_calls("free")):
        raise call.wrong("leak", "The array was not freed.", cause="leak")


def test_compute_launches_and_waits(emulated, steps, rng):
    """Launches run nothing here, so a faulty kernel cannot matter, and any result must be the host's."""
    for n in 1000, 1, 1025, 70_001:
        arguments, want = problem(rng, n, "managed")
        call = emulated.using(dry_seconds=1e-5, transfers=True).call("compute", **arguments)
        if (call["difference"] == want).any() or (call["negation"] == -want).any():
            raise call.wrong("the host did the work", "Results appeared that no kernel wrote.", cause="host-work")
        if not call.launches:
            raise call.wrong("nothing was launched", "compute started no kernel.", cause="no-launch")
        if call.report.unwaited_launches:
            detail = "compute returned while its kernel could still be running, and the host reads the results next."
            raise call.wrong("the host did not wait", detail, cause="not-waited")
        threads = sum(launch.grid[0] * launch.block[0] for launch in call.launches)
        if threads < n and not steps.passed("kernel"):
            raise WaitsFor("kernel")  # that is enough only for a kernel with a loop


def test_compute(student, steps, rng):
    for n in (1, 255, 257, 1025, 300_001) if steps.passed("kernel") else ():
        arguments, want = problem(rng, n, "managed")
        expect_results(student.using(transfers=True).call("compute", **arguments), want)


class Pipeline:
    """The whole program. Beside a faulty kernel or launch, kernels run nothing and only the files are judged."""

    def __init__(self, student, steps):
        self.faulty = [step for step in OTHER_STEPS if not steps.passed(step)]
        self.computes = not {"kernel", "compute"} & set(self.faulty)
        self.student = student if self.computes else student.using(dry_seconds=1e-5)

    def __enter__(self):
        return self

    def __exit__(self, _, error, __):
        if isinstance(error, Failure) and self.faulty:
            raise WaitsFor(self.faulty[0]) from None

    def expect_answer(self, run, a, b):
        run.expect_success()
        if run.report and not run.launches:
            raise run.wrong("the host did the work", "The program launched no kernel.", cause="host-work")
        for name in [*INPUT_LOCKS, *OUTPUT_LOCKS]:
            if (run.folder / name).exists() != (name in OUTPUT_LOCKS):
                detail = f"At the end, {name} is {'missing' if name in OUTPUT_LOCKS else 'still there'}."
                raise run.wrong("wrong locks", detail, cause="wrong-locks")
        for name, want in ("output_a.csv", a - b), ("output_b.csv", b - a):
            try:
                (line,) = (run.folder / name).read_text().splitlines()
                got = np.array(line.split(","), np.float64).astype(np.float32)
            except (OSError, ValueError):
                detail = f"{name} is missing, or is not one line of comma-separated numbers."
                raise run.wrong("bad output", detail, cause="bad-output") from None
            if not self.computes:
                continue
            if got.shape == want.shape and (got != want).any() and np.allclose(got, want, rtol=1e-4, atol=1e-5):
                at = (got != want).argmax()
                detail = f"Value {at + 1} of {name} reads back as {got[at]!s}, and the float was {want[at]!s}."
                raise run.wrong("digits were lost", detail, cause="digits-lost")
            expect_array(name, got, want, case=run.case)


def csv_of(values):
    return ",".join(f"{value:.9g}" for value in values) + "\n"


@contextmanager
def watching(folder):
    """Gives a list, which at the end holds every change to the folder in order, as (what, file name)."""
    libc = ctypes.CDLL(None, use_errno=True)
    descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), "cannot watch the program's folder")
    with open(descriptor, "rb", buffering=0) as news:
        if libc.inotify_add_watch(descriptor, bytes(folder), sum(INOTIFY_EVENTS)) < 0:
            raise OSError(ctypes.get_errno(), "cannot watch the program's folder")
        changes = []
        yield changes
        events, offset = news.readall() or b"", 0
    while offset < len(events):
        _, mask, _, length = struct.unpack_from("iIII", events, offset)
        offset += 16 + length
        changes.append((INOTIFY_EVENTS.get(mask), os.fsdecode(events[offset - length : offset].rstrip(b"\0"))))


def expect_safe_order(run, changes):
    def expect_before(first, second, cause):
        if first not in changes:
            raise run.wrong("unsafe hand-over", f"It never {' '.join(first)}.", cause=cause)
        if second in changes and changes.index(second) < changes.index(first):
            detail = f"It {' '.join(second)} before it {' '.join(first)}."
            raise run.wrong("unsafe hand-over", detail, cause=cause)

    for output in "output_a.csv", "output_b.csv":
        if ("wrote", output) in changes:
            detail = f"{output} had its name while it was still being written."
            raise run.wrong("a reader could see half an output", detail, cause="half-output")
        for lock in OUTPUT_LOCKS:
            expect_before(("removed", lock), ("created", output), "half-output")
            expect_before(("created", output), ("created", lock), "half-output")
    for input_lock in INPUT_LOCKS:
        for lock in OUTPUT_LOCKS:
            expect_before(("removed", input_lock), ("created", lock), "wrong-order")


def test_program_reads_files_as_people_save_them(emulated, steps):
    """The locks are there from the start, so it has no reason to sleep."""
    files = {"input_a.csv": "\ufeff+1.5, 1E3 ,-.25,\t7.\r\n\r\n", "input_b.csv": "\n 0.5 ,2.5e-1,+4,7"} | INPUT_LOCKS
    with Pipeline(emulated, steps) as pipeline:
        student = pipeline.student.using(case="a BOM, CRLF, spaces, +1.5, 1E3, blank lines and no final newline")
        pipeline.expect_answer(
            student.run(4, 1, 0, files=files), *np.float32([[1.5, 1e3, -0.25, 7], [0.5, 0.25, 4, 7]])
        )
        run = pipeline.student.using(idle_seconds=1).tolerant.run(4, 1, 600, files=files)
        if run.failure and run.failure.cause == "timeout":
            detail = "Both input locks were there from the start."
            raise run.wrong("it slept though the input was ready", detail, cause="needless-sleep")
        run.expect_success()


def test_program_hands_over_safely(emulated, steps, rng):
    a, b = floats(rng, 2000)
    with Pipeline(emulated, steps) as pipeline:
        for first, second in "ab", "ba":
            texts = {"a": csv_of(a), "b": csv_of(b)}
            files = {f"input_{first}.csv": texts[first], f"input_{first}.lock": "", f"input_{second}.csv": "1,"}
            with pipeline.student.start(len(a), 1, 0, files=files | OLD_OUTPUTS) as running:
                with watching(running.folder) as changes:
                    later = time.monotonic() + 0.1
                    running.wait_until(lambda later=later: time.monotonic() > later)
                    hasty = not all((running.folder / name).exists() for name in OLD_OUTPUTS)
                    (running.folder / f"input_{second}.csv").write_text(texts[second])
                    (running.folder / f"input_{second}.lock").touch()
                    run = running.finish()
                if hasty:
                    raise run.wrong(
                        "it started early", f"input_{second}.lock was not there yet.", cause="started-early"
                    )
                pipeline.expect_answer(run, a, b)
                expect_safe_order(run, changes)


def test_program_refuses_bad_input(emulated, steps):
    cases = [
        ("too many values", "input_a.csv", "1,2,3,4\n"),
        ("too few values", "input_b.csv", "1,2\n"),
        ("text", "input_b.csv", "1,2x,3\n"),
        ("decimal commas", "input_a.csv", "1,5;2,5\n"),
    ]
    with Pipeline(emulated, steps) as pipeline:
        for fault, name, text in cases:
            files = {"input_a.csv": "1,2,3\n", "input_b.csv": "4,5,6\n", name: text} | INPUT_LOCKS
            student = pipeline.student.using(case=f"element_count 3 and {fault} in {name}")
            run = student.run(3, 1, 0, files=files | OLD_OUTPUTS)
            if run.status == 0:
                detail = f"The file held {text.strip()}, and the program exited with status 0."
                raise run.wrong("bad input was accepted", detail, cause="bad-input-accepted")
            if name not in run.output:
                raise run.wrong("unclear error", f"It does not name {name}.{run.last_words}", cause="unclear-error")
            for kept, content in files.items():
                if not (run.folder / kept).is_file() or (run.folder / kept).read_bytes() != content.encode():
                    raise run.wrong("an input was lost", f"{kept} is gone or changed.", cause="lost-input")
            for lock in OUTPUT_LOCKS:
                if (run.folder / lock).exists():
                    raise run.wrong("wrong locks", f"{lock} is there after an error.", cause="wrong-locks")
        run = pipeline.student.run(3)
        if run.status == 0 or not run.output.strip():
            raise run.wrong("no usage message", "It should say how it is called, and fail.", cause="no-usage")


def last_words_of(producer):
    """It waits in short spells, so that time in which the check is suspended does not count."""
    for _ in range(100):
        with suppress(subprocess.TimeoutExpired):
            return producer.communicate(timeout=0.1)[0].strip().rpartition("\n")[2]
    return "The program ended, and the last answer never came."


def test_program_serves_the_producer(student, steps):
    if not all(map(steps.passed, OTHER_STEPS)):
        return
    command = [sys.executable, "-I", Path(__file__).with_name("producer.py"), "1000", "3", "--patience=inf"]
    with student.using(idle_seconds=10).start(1000, 3, 0) as running:
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, cwd=running.folder, text=True, **pipes) as producer:
            try:
                run = running.finish()
                run.expect_success()
                said = last_words_of(producer)
            finally:
                if producer.poll() is not None:
                    expect_not_killed("producer.py", producer.returncode)
                producer.kill()
    if producer.returncode != 0:
        raise run.wrong("producer.py was not served", said, cause="wrong-result")
