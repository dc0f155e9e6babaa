import math

import numpy as np

from cudalab.testing import Failure, In, Out, WaitsFor, Workload

LONG = 200_000_001  # a float cannot hold it
MOST_EACH = 16


def problem(rng, n):
    """The arguments (a, b, c, n), and the right c."""
    a, b = rng.bit_generator.random_raw(n).view(np.uint32).reshape(2, n)
    return {"a": In(a), "b": In(b), "c": Out(n, np.uint32), "n": n}, a + b


def odd_between(rng, low, high):
    return int(rng.integers(low, high)) | 1


def test_kernel(student, rng):
    # Each is a length, a block size, and a number of blocks beyond those that the length needs.
    cases = [(1, 1, 0), (1, 32, 0), (7, 4, 0), (100, 96, 0), (256, 256, 0), (1000, 256, 3), (2500, 1024, 0)]
    cases += [(odd_between(rng, 3000, 9000), odd_between(rng, 33, 250), 1), (odd_between(rng, 66_000, 70_000), 1, 0)]
    cases += [(odd_between(rng, 1_050_000, 1_100_000), 256, 0)]
    for n, block, spare in cases:
        arguments, want = problem(rng, n)
        impatient = student.using(block_instructions=200_000 + 60 * n)
        call = impatient.tolerant.launch("vecAdd", math.ceil(n / block) + spare, block, **arguments)
        if block > 256 and call.failure and call.failure.cause in ("invalid-launch", "cuda-error"):
            continue  # __launch_bounds__ may rule out large blocks
        call.expect("c", want)


def test_launch(student, steps, rng):
    lengths = [1, 2, 31, 33, 255, 256, 257, 1000, 1024, 1025, odd_between(rng, 4000, 70_000)]
    for n in [*lengths, odd_between(rng, 1_050_000, 1_100_000)]:
        arguments, want = problem(rng, n)
        limit = 200_000 + (60 if steps.passed("kernel") else 2) * n
        call = student.using(block_instructions=limit).tolerant.call("launchVecAdd", **arguments)
        try:
            call.expect("c", want)
        except Failure as failure:
            if steps.passed("kernel") or not may_be_the_kernels(failure, call):
                raise
            judge_without_the_result(student, rng, call, n)


def test_launch_again_on_new_values(student, steps, rng):
    if steps.passed("kernel"):
        arguments, wants = zip(problem(rng, 777), problem(rng, 777), strict=True)
        first, second = student.using(case="new values in the same arrays").calls("launchVecAdd", *arguments)
        first.expect("c", wants[0])
        second.expect("c", wants[1])


def test_launch_covers_a_long_array(emulated, rng):
    """A fixed or capped grid can pass at every length that is worth emulating, so look at the grid alone."""
    arguments, _ = problem(rng, 100_000)
    dry = emulated.using(dry_seconds=1e-3).tolerant
    if len(dry.call("launchVecAdd", **arguments).launches) == 1:
        call = dry.call("launchVecAdd", **arguments | {"n": LONG})
        if len(call.launches) == len(launches_of_vec_add(call)) == 1:
            threads = threads_of(emulated, rng, call.launches[0])
            block = call.launches[0].block[0]
            if threads < LONG and 0 < (each := elements_per_thread(emulated, rng, block)) < MOST_EACH:
                tail = 0 if each == 1 else each * block  # which a kernel of vectors may add by itself
                if threads * each + tail < LONG:
                    expect_threads(call, threads * each, LONG)


def launches_of_vec_add(call):
    return [launch for launch in call.launches if launch.kernel.partition("<")[0] == "vecAdd"]


def threads_of(emulated, rng, launch):
    """Those in y and z count only if the kernel gives them elements of their own."""
    along_x, in_all = launch.grid[0] * launch.block[0], math.prod(launch.grid) * math.prod(launch.block)
    if in_all == along_x:
        return along_x
    grid, block = ([min(size, 2) for size in extent] for extent in (launch.grid, launch.block))
    call = emulated.using(block_instructions=100_000).tolerant.launch("vecAdd", grid, block, **problem(rng, 64)[0])
    return in_all if call.written("c") >= math.prod(grid + block) else along_x


def elements_per_thread(emulated, rng, block=128):
    """1 for a plain kernel, more for a vector type, MOST_EACH for a loop, and 0 if the kernel is too broken to tell."""
    arguments, _ = problem(rng, 2 * block * MOST_EACH)
    call = emulated.using(block_instructions=100_000).tolerant.launch("vecAdd", 2, block, **arguments)
    return math.ceil(call.written("c") / (2 * block))


def expect_threads(call, threads, n):
    if threads < n:
        raise call.wrong("too few threads", f"The launch reaches {threads} of the elements.", cause="too-few-threads")


def may_be_the_kernels(failure, call):
    causes = {failure.cause, *(finding.kind for finding in failure.findings)}
    return launches_of_vec_add(call) and not causes & {"invalid-launch", "bad-copy", "host-work", "library", "crash"}


def judge_without_the_result(emulated, rng, call, n):
    """Beside a faulty kernel, a launch is right if it hands over the right arrays and starts enough threads."""
    if len(launches_of_vec_add(call)) < len(call.launches):
        raise WaitsFor("kernel")
    a, b, c = (call.addresses[name] for name in "abc")
    handed = reached = 0
    for launch in call.launches:
        first, second, result, count = launch.parameters[:4]
        skipped = result - c
        if {first - skipped, second - skipped} != {a, b} or not 0 <= skipped <= 4 * (n - count):
            raise call.wrong("wrong arguments", "vecAdd was not given a, b, c and n.", cause="wrong-arguments")
        handed += count
        reached += min(count, threads_of(emulated, rng, launch))
    if reached < n:
        each = elements_per_thread(emulated, rng)
        if each == 0 or (call.gave_up and handed < n):
            raise WaitsFor("kernel")
        expect_threads(call, reached if each == 1 else handed, n)


def test_timing(emulated, steps, rng):
    """Launches run nothing here and take a secret time, so neither a faulty kernel nor a guess can matter."""
    stand_ins = {} if steps.passed("launch") else {"launchVecAdd": "cudalabOneLaunch"}
    student = emulated.using(stand_ins=stand_ins, transfers=True, libraries=True).tolerant
    for launch_ms in rng.uniform(0.2, 0.8), rng.uniform(20, 80):
        dry = student.using(dry_seconds=launch_ms / 1000)
        arguments, _ = problem(rng, odd_between(rng, 5000, 9000))
        launch, timer = dry.call("launchVecAdd", **arguments), dry.call("timeVecAdd", **arguments)
        try:
            judge_timer(timer, launch, launch_ms)
        except Failure:
            # A static launchVecAdd cannot be replaced.
            if (launch.failure or not launch.launches) and (timer.failure or timer.api_calls("record")):
                raise WaitsFor("launch") from None
            raise


def judge_timer(timer, launch, launch_ms):
    readings = timer.api_calls("elapsed")
    if any(reading.error == 600 for reading in readings[-1:]):  # cudaErrorNotReady
        detail = "cudaEventElapsedTime returned cudaErrorNotReady."
        raise timer.wrong("the time was read too early", detail, cause="not-waited")
    if any(record.error for record in timer.api_calls("record")):  # the launch's own check may be the first to notice
        detail = "cudaEventRecord failed. Was each event created first, and not yet destroyed?"
        raise timer.wrong("no time was measured", detail, cause="bad-events")
    if timer.failure:
        raise timer.failure
    if not readings:
        detail = "timeVecAdd never called cudaEventElapsedTime."
        raise timer.wrong("not measured with CUDA events", detail, cause="no-events")
    if readings[-1].error:
        detail = "cudaEventElapsedTime failed. Were both events created, with timing, and recorded?"
        raise timer.wrong("no time was measured", detail, cause="bad-events")
    if not timer.launches:
        raise timer.wrong("nothing was timed", "timeVecAdd launched no kernel.", cause="no-launch")

    longest_ms = launch_ms * max(len(launch.launches), 1)
    if not isinstance(timer.value, float) or not 0.99 * launch_ms <= timer.value <= 1.01 * longest_ms + 0.02:
        returned = f"{timer.value:.4g}" if isinstance(timer.value, float) else f"{timer.value}, which is not a float"
        detail = f"The launch took {longest_ms:.4g} ms, and timeVecAdd returned {returned}."
        raise timer.wrong("wrong time", detail, cause="wrong-time")
    start, *_, stop = (record.index for record in timer.api_calls("record"))
    extras = [call for call in timer.api_calls("copy", "memset") if start < call.index < stop]
    if extras and len(timer.api_calls("record")) == 2 and not launch.api_calls("copy", "memset"):
        raise timer.wrong("wrong time", f"{extras[0].name} was timed along with the launch.", cause="wrong-time")


def test_timing_does_the_real_work(student, steps, rng):
    if steps.passed("kernel") and steps.passed("launch"):
        arguments, want = problem(rng, odd_between(rng, 100_000, 200_000))
        call = student.call("timeVecAdd", **arguments)
        call.expect("c", want)
        if not (isinstance(call.value, float) and 0 < call.value < math.inf):
            raise call.wrong("wrong time", f"timeVecAdd returned {call.value}.", cause="wrong-time")


def test_validation(emulated, rng):
    student = emulated.using(transfers=True, libraries=True)
    for n in 1, 2, 19, 64, 1000, odd_between(rng, 1_050_000, 1_100_000):
        arguments, right = problem(rng, n)
        places = range(n) if n < 20 else [n - 1, *rng.integers(n, size=2 if n > 1000 else 8)]
        errors = [{}, *({place: [1, -1, 1 << 31, 1 << 16][turn % 4]} for turn, place in enumerate(places))]
        errors += [{0: 1, n - 1: -1}] if n == 19 else []  # these cancel in a checksum
        inputs = {name: In(arguments[name].values, "host") for name in "ab"}
        cases = [inputs | {"c": In(spoiled(right, error), "host"), "n": n} for error in errors]
        for error, call in zip(errors, student.calls("validate", *cases), strict=True):
            if not error and not call.value:
                raise call.wrong("a right result was rejected", "Every c[i] was a[i] + b[i].", cause="false-alarm")
            if error and call.value:
                detail = " ".join(f"c[{i}] was {call['c'][i]}, and a[{i}] + b[{i}] is {right[i]}." for i in error)
                raise call.wrong("a wrong result was accepted", detail, cause="missed-error")


def spoiled(right, error):
    c = right.copy()
    for place, amount in error.items():
        c[place] = (int(c[place]) + amount) % 2**32
    return c


def test_report(emulated, rng):
    for valid, kernel_ms, host_ms in (True, 1, 9), (False, 1, 9), (False, 9, 1), (True, 9, 1):
        times = {"kernelMs": kernel_ms * rng.uniform(0.5, 1), "hostMs": host_ms * rng.uniform(0.5, 1)}
        call = emulated.using(case=f"valid = {str(valid).lower()}").call("report", valid=valid, **times)
        verdict, opposite = ("Results are VALID", "Results are INVALID")[:: 1 if valid else -1]
        if verdict not in call.output or opposite in call.output:
            printed = f'"{" / ".join(call.output.strip().splitlines())[-200:]}"' if call.output.strip() else "nothing"
            detail = f'It should print "{verdict}" and no other verdict. It printed {printed}.'
            raise call.wrong("wrong verdict", detail, cause="wrong-verdict")
        # A shell sees only the low byte of an exit status.
        if not isinstance(call.value, int) or (call.value != 0 if valid else call.value % 256 == 0):
            detail = f"It returned {'nothing' if call.value is None else int(call.value)}."
            raise call.wrong("wrong exit status", detail, cause="wrong-status")


def test_speed(speed):
    def workload(rng, n):
        arguments, want = problem(rng, n)
        a, b = arguments["a"].values, arguments["b"].values
        return Workload(
            "launchVecAdd",
            arguments,
            lambda call: call.expect("c", want),
            bytes_moved=12 * n,
            on_cpu=lambda: {"c": a + b},
        )

    size = speed.size(emulator=1 << 21, gpu=1 << 26, bytes_each=12)
    speed.judge(workload, size, no_marks_ratio=8, full_size={"n": 1 << 26})
