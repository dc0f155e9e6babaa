import math
import shlex

import numpy as np

from cudalab.testing import Failure, In, InOut, WaitsFor

# After 11 rounds the result no longer changes, so it is the few rounds that tell one formula from another.
SIZES_AND_ROUNDS = [(1, 1), (5, 1), (5, 2), (5, 0), (100, 3), (1000, 10), (1000, 200)]


def problem(rng, n, rounds, on):
    """The arguments (x, y, n, rounds), and the right y."""
    x, y = rng.integers(1, 10 if n < 10 else 2**32, (2, n), np.uint32)
    want = y
    for _ in range(3 * min(rounds, 200)):
        want = (want + x) * np.uint32(2) + np.arange(3, n + 3, dtype=np.uint32)
    return {"x": In(x, on), "y": InOut(y, on), "n": n, "rounds": rounds}, want


def expect_mixed(call, want):
    """A wrong element comes with its inputs, so that it can be worked by hand."""
    try:
        call.expect("y", want)
    except Failure as failure:
        if call.failure or failure.findings:
            raise
        x, y = (call.arguments[name].values for name in "xy")
        if (call["y"] == y).all():
            raise call.wrong("wrong result", "y did not change.", cause="nothing-written") from None
        i = int((call["y"] != want).argmax())
        if call["y"][i] == y[i]:
            raise call.wrong("wrong result", f"y[{i}] did not change.", cause="partly-written") from None
        raise call.wrong(
            "wrong result", f"{failure.detail}\nAt first, x[{i}] was {x[i]} and y[{i}] was {y[i]}."
        ) from None


def test_kernel(student, rng):
    for n, rounds in [*SIZES_AND_ROUNDS, (int(rng.integers(66_000, 70_000)) | 1, 2)]:
        threads = 4 if n < 10 else int(rng.integers(33, 250)) | 1
        arguments, want = problem(rng, n, rounds, "managed")
        expect_mixed(student.launch("mix", math.ceil(n / threads) + (n == 1000), threads, **arguments), want)


def test_kernel_does_every_round(emulated, rng):
    few, many = (emulated.launch("mix", 1, 32, **problem(rng, 32, rounds, "managed")[0]) for rounds in (200, 20_000))
    if many.counter("instructions") < 2 * few.counter("instructions"):
        raise many.wrong("rounds were skipped", "It did little more work than for 200 rounds.", cause="skips-rounds")


def test_cpu(emulated, rng):
    for n, rounds in [*SIZES_AND_ROUNDS, (int(rng.integers(66_000, 70_000)), 2)]:
        arguments, want = problem(rng, n, rounds, "host")
        call = emulated.using(transfers=True).call("mixOnCpu", **arguments)
        if call.launches:
            raise call.wrong("the GPU did the work", "mixOnCpu launched a kernel.", cause="not-on-cpu")
        expect_mixed(call, want)


def test_cpu_does_every_round(emulated, rng):
    """No result shows a shortcut, so this asks for hours of work, and an honest loop has to be stopped."""
    call = emulated.using(cpu_seconds=0.1).tolerant.call("mixOnCpu", **problem(rng, 10_000, 500_000_000, "host")[0])
    if not call.failure:
        detail = "It returned at once, from work that should take hours."
        raise call.wrong("rounds were skipped", detail, cause="skips-rounds")


def dry_launch(emulated, rng, n, threads):
    """Launches run nothing here, so a faulty kernel cannot matter."""
    arguments, _ = problem(rng, n, int(rng.integers(2, 9)), "managed")
    return emulated.using(dry_seconds=1e-3, transfers=True).tolerant.call(
        "mixOnGpu", **arguments, threadsPerBlock=threads
    )


def kernel_strides(emulated, rng):
    call = emulated.using(block_instructions=100_000).tolerant.launch(
        "mix", 1, 32, **problem(rng, 256, 1, "managed")[0]
    )
    return not call.failure and (call["y"] != call.arguments["y"].values)[32:].any()


def test_launch(emulated, rng):
    for n, threads in (1000, 256), (1, 32), (2048, 1024), (7, 1), (int(rng.integers(70_000, 90_000)) | 1, 2), (97, 96):
        call = dry_launch(emulated, rng, n, threads)
        if call.failure:
            raise call.failure
        if [launch.kernel.partition("<")[0] for launch in call.launches] != ["mix"]:
            launched = ", ".join(launch.kernel for launch in call.launches[:3]) or "nothing"
            raise call.wrong("wrong launch", f"It should launch mix once, and launched {launched}.", cause="no-launch")
        (launch,) = call.launches
        if launch.block != [threads, 1, 1]:
            raise call.wrong(
                "wrong block size", f"Its blocks have {np.prod(launch.block)} threads.", cause="wrong-shape"
            )
        if list(launch.parameters[:4]) != [call.addresses["x"], call.addresses["y"], n, call.arguments["rounds"]]:
            raise call.wrong("wrong arguments", "mix was not given x, y, n and rounds.", cause="wrong-arguments")
        if (reached := launch.grid[0] * threads) < n and not kernel_strides(emulated, rng):
            detail = (
                f"It launched <<<{launch.grid[0]}, {threads}>>>, so the last {n - reached} elements have no thread."
            )
            raise call.wrong("too few threads", detail, cause="too-few-threads")


def test_launch_does_the_real_work(student, steps, rng):
    if steps.passed("kernel"):
        for n, rounds, threads in (1000, 2, 96), (int(rng.integers(3000, 5000)) | 1, 200, 1024):
            arguments, want = problem(rng, n, rounds, "managed")
            student.call("mixOnGpu", **arguments, threadsPerBlock=threads).expect("y", want)


def test_wait(emulated, rng):
    call = dry_launch(emulated, rng, 1024, 32)
    if call.failure or not call.launches:
        raise WaitsFor("launch")
    if call.report.unwaited_launches:
        detail = "It returned while the kernel was still queued, so its caller would read y too early."
        raise call.wrong("mixOnGpu did not wait", detail, cause="missing-sync")


def call_prefetch(student, rng, n):
    x, y = rng.integers(2**32, size=(2, n), dtype=np.uint32)
    return student.using(transfers=True).call("prefetch", x=In(x, "managed"), y=In(y, "managed"), n=n)


def test_prefetch(student, rng):
    n = int(rng.integers(5000, 9000))
    call = call_prefetch(student, rng, n)
    if student.on_gpu:
        return  # this card may or may not prefetch, and the call has not failed
    if call.report.handled:
        raise call.failure_of(call.report.handled)
    moves = [api.details for api in call.api_calls("prefetch") if not api.error]
    for name in "xy":
        moved = sum(move["bytes"] for move in moves if (move["buffer"], move["to"]) == (name, "device"))
        if moved < 4 * n:
            detail = f"It prefetched {moved} of the {4 * n} bytes of {name} to the device."
            raise call.wrong("not prefetched", detail, cause="not-prefetched")
    if not call.value:
        raise call.wrong("wrong answer", "It prefetched, and returned false.", cause="wrong-answer")


def test_prefetch_where_there_is_none(emulated, rng):
    unable = emulated.using(devices=[{"concurrentManagedAccess": 0}], case="a device that cannot prefetch")
    call = call_prefetch(unable.using(may_give_up=True), rng, 1000)
    if call.api_calls("prefetch"):
        raise call.wrong("it tried anyway", "cudaMemPrefetchAsync failed.", cause="unsupported")
    if call.gave_up or call.value:
        raise call.wrong("wrong answer", f"It should return false.{call.last_words}", cause="wrong-answer")


def parse(emulated, *words):
    text = b"".join(f"{word}\0".encode() for word in ("unified_memory", *words))
    case = f"the arguments {shlex.join(map(str, words))}" if words else "no arguments"
    arrays = {"argv": InOut(np.frombuffer(text, np.uint8), "host"), "numbers": InOut(np.zeros(2, np.int32), "host")}
    return emulated.using(case=case).call("parseArguments", argc=len(words) + 1, **arrays)


def test_arguments(emulated, rng):
    for numbers in [1000, 256], [1, 1], [5, 1024], [2**31 - 1, int(rng.integers(1, 1024))]:
        call = parse(emulated, *numbers)
        if not call.value:
            raise call.wrong("good arguments were refused", "It returned false.", cause="refused")
        if call["numbers"].tolist() != numbers:
            raise call.wrong("wrong numbers", "It set n = {} and threadsPerBlock = {}.".format(*call["numbers"]))
    miscounted = [[], [1000], [1000, 256, 3]]
    out_of_range = [[0, 256], [-5, 256], [2**32 + 7, 256], [1000, 0], [1000, -32], [1000, 1025]]
    for words in *miscounted, *out_of_range, ["many", 256], ["1e6", 256], [1000, "32x"], ["", 32]:
        if (call := parse(emulated, *words)).value:
            raise call.wrong("bad arguments were accepted", "It returned true.", cause="accepted")


def test_arguments_reach_the_program(student, steps):
    if all(map(steps.passed, ["kernel", "cpu", "launch", "wait", "prefetch"])):
        run = student.run(1000, 96)
        run.expect_success()
        for phrase in "Allocation:", "CPU:", "CPU / GPU", "Prefetch:", "Results are VALID":
            if phrase not in run.stdout:
                raise run.wrong("wrong output", f'It should print "{phrase}", as the given code does.')
