from collections import Counter

import numpy as np

from cudalab.testing import Failure, In, InOut, Out, WaitsFor

STAGES = ["allocate", "upload", "compute", "download", "release"]
ERROR_NAMES = {
    0: "cudaSuccess",
    1: "cudaErrorInvalidValue",
    2: "cudaErrorMemoryAllocation",
    31: "cudaErrorNotYetImplemented",
    701: "cudaErrorLaunchOutOfResources",
    719: "cudaErrorLaunchFailure",
}
KERNEL_DIES = {"name": "kernel"}


def problem(rng, n):
    """a, x, y and the result. Eighths below 2¹⁵ make it exact, with or without a fused multiply-add."""
    x, y = (rng.integers(-(2**18), 2**18, (2, n)) / 8).astype(np.float32)
    a = float(rng.integers(2, 9))
    return a, x, y, np.float32(a) * x + y


def lengths(rng):
    return 1, 257, int(rng.integers(70_000, 90_000)) | 1


def name_of(error):
    return ERROR_NAMES.get(error, f"error {error}") if isinstance(error, int) else "no cudaError_t"


def expect_no_refusal(call):
    """A call that CUDA refuses by itself, such as a second cudaFree, is a fault even if its result is checked."""
    if call.report and call.report.handled:
        raise call.failure_of(call.report.handled)


def succeed(student, function, /, **arguments):
    student.call("cudalabClearError")  # an earlier case may have left an error behind
    call = student.using(transfers=True).call(function, **arguments)
    expect_no_refusal(call)
    if call.value != 0:
        detail = f"No call was made to fail, and it returned {name_of(call.value)}."
        raise call.wrong(f"{function} failed", detail, cause="no-success")
    return call


def faults_of(call):
    """Each way in which a call that went well could have gone wrong: its stage, what happens, and how to arrange it."""
    seen = Counter()
    stage = "allocate"
    made = call.api_calls("alloc", "copy", "launch", "sync", "free")
    for api in made:
        stages = {"alloc": "allocate", "launch": "compute", "free": "release", "HtoD": "upload", "DtoH": "download"}
        stage = stages.get(api.details.get("direction", api.action), stage)
        what = "the launch" if api.action == "launch" else api.name
        if sum(other.name == api.name for other in made) > 1:
            what += f" number {seen[api.name] + 1}"
        yield stage, f"{what} failing", {"name": api.name, "nth": seen[api.name]}
        seen[api.name] += 1
    if call.launches:
        yield "compute", "the kernel dying after it has started", KERNEL_DIES


def suffer(emulated, case, fault, function, /, **arguments):
    """Calls the function with this fault arranged, and expects it to return the fault's error."""
    emulated.call("cudalabClearError")
    call = emulated.using(transfers=True, may_give_up=True, fail=fault, case=case).call(function, **arguments)
    if call.gave_up:
        raise call.wrong(f"{function} did not return", f"It threw or exited.{call.last_words}", cause="gave-up")
    expect_no_refusal(call)
    errors = [api.error for api in call.api_calls() if api.error]
    if call.value == 0:
        cause = "unchecked-launch" if case.startswith("the launch") else "error-lost"
        raise call.wrong("an error was lost", f"{function} returned cudaSuccess.", cause=cause)
    if errors and call.value != errors[0]:
        detail = f"{function} returned {name_of(call.value)}, and the first error was {name_of(errors[0])}."
        raise call.wrong("wrong error", detail, cause="error-lost")
    return call


def suffer_each_fault(emulated, function, /, **arguments):
    for _, case, fault in faults_of(succeed(emulated, function, **arguments)):
        suffer(emulated, case, fault, function, **arguments)


def pointers():
    return {name: InOut(np.zeros(1, np.uint64), "host") for name in ("deviceX", "deviceY")}


def expect_sizes(call, n):
    for api in call.api_calls("alloc"):
        if not api.error and (api.details["kind"], api.details["bytes"]) != ("device", 4 * n):
            detail = f"It allocated {api.details['kind']} memory for an array, with a size of {api.details['bytes']}."
            raise call.wrong(
                "wrong allocation", f"{detail} That should be {4 * n} bytes of device memory.", cause="wrong-size"
            )


def test_allocate(emulated, rng):
    for n in lengths(rng):
        call = succeed(emulated, "allocate", **pointers(), n=n)
        expect_sizes(call, n)
        live = {api.details["address"] for api in call.api_calls("alloc")}
        live -= {api.details.get("address") for api in call.api_calls("free")}
        if len(live) != 2 or live != {int(call[name][0]) for name in pointers()}:
            detail = f"*deviceX and *deviceY should each point to a new array. It allocated {len(live)}."
            raise call.wrong("wrong pointers", detail, cause="wrong-pointers")
    for _, case, fault in faults_of(call):
        suffer(emulated.using(leaks=False), case, fault, "allocate", **pointers(), n=1000)


def test_allocate_more_bytes_than_an_int_holds(emulated):
    """Cut to 32 bits, this size is small enough to succeed. Whole, it is more than the emulator has."""
    call = emulated.using(leaks=False).tolerant.call("allocate", **pointers(), n=2**30 + 1)
    expect_sizes(call, 2**30 + 1)
    if call.failure:
        raise call.failure


def upload_arguments(rng, n):
    _, x, y, _ = problem(rng, n)
    return {
        "deviceX": Out(n, np.float32),
        "deviceY": Out(n, np.float32),
        "x": In(x, "host"),
        "y": In(y, "host"),
        "n": n,
    }


def test_upload(student, rng):
    for n in lengths(rng)[::-1]:  # a copy that stops short is easier to recognise in a long array
        arguments = upload_arguments(rng, n)
        call = succeed(student, "upload", **arguments)
        expect_copied(call, n)
        call.expect("deviceX", arguments["x"].values)
        call.expect("deviceY", arguments["y"].values)


def expect_copied(call, n):
    if any(api.details["bytes"] == n for api in call.api_calls("copy")):
        raise call.wrong("too little was copied", f"It copied {n} bytes of an array of {4 * n}.", cause="short-copy")


def test_upload_errors(emulated, rng):
    suffer_each_fault(emulated, "upload", **upload_arguments(rng, 1000))


def test_compute(student, rng):
    for n in *lengths(rng), 1024, 1_050_001:
        a, x, y, want = problem(rng, n)
        call = succeed(student, "compute", a=a, deviceX=In(x), deviceY=InOut(y), n=n)
        call.expect("deviceY", want)
        expect_kernel(call)
        if call.report and call.report.unwaited_launches:
            raise call.wrong(
                "compute did not wait", "It returned while the kernel was still queued.", cause="not-waited"
            )


def expect_kernel(call):
    if call.report and not call.launches:
        raise call.wrong("the host did the work", "No kernel was launched.", cause="host-work")


def test_compute_errors(emulated, rng):
    a, x, y, _ = problem(rng, 1000)
    suffer_each_fault(emulated, "compute", a=a, deviceX=In(x), deviceY=InOut(y), n=1000)


def download_arguments(rng, n):
    return {"y": Out(n, np.float32, "host"), "deviceY": In(problem(rng, n)[2]), "n": n}


def test_download(student, rng):
    for n in lengths(rng)[::-1]:
        arguments = download_arguments(rng, n)
        call = succeed(student, "download", **arguments)
        expect_copied(call, n)
        call.expect("y", arguments["deviceY"].values)


def test_download_errors(emulated, rng):
    suffer_each_fault(emulated, "download", **download_arguments(rng, 1000))


def test_release(emulated):
    def two_arrays():
        return {name: emulated.call("cudalabAllocate", bytes=4000).value for name in ("deviceX", "deviceY")}

    def expect_freed(call, count):
        freed = sum("address" in api.details for api in call.api_calls("free") if not api.error)
        if freed < count:
            raise call.wrong("leak", f"It freed {freed} of the two arrays, and could have freed {count}.", cause="leak")

    call = succeed(emulated.using(case="two arrays"), "release", **two_arrays())
    expect_freed(call, 2)
    for stage, case, fault in faults_of(call):
        expect_freed(suffer(emulated, case, fault, "release", **two_arrays()), 1 if stage == "release" else 0)


def round_trip_arguments(rng, n):
    a, x, y, want = problem(rng, n)
    return {"a": a, "x": In(x, "host"), "y": InOut(y, "host"), "n": n}, want


def faulty_stages(steps):
    return [stage for stage in STAGES if not steps.passed(stage)]


def test_round_trip(student, steps, rng):
    if faulty_stages(steps):
        return  # the result says nothing then, and the next test judges the calls
    for n in lengths(rng):
        arguments, want = round_trip_arguments(rng, n)
        call = succeed(student.using(leaks=False), "saxpyOnDevice", **arguments)
        call.expect("y", want)
        expect_kernel(call)


def faults_of_round_trip(emulated, arguments, faulty):
    try:
        faults = list(faults_of(succeed(emulated, "saxpyOnDevice", **arguments)))
    except Failure:
        if not faulty:
            raise
        faults = []
    if faulty and list(dict.fromkeys(stage for stage, _, _ in faults)) != STAGES:
        raise WaitsFor(*faulty)
    # A faulty stage has lost its own points.
    return [(stage, case, fault) for stage, case, fault in faults if stage not in faulty]


def test_round_trip_errors(emulated, steps, rng):
    arguments, _ = round_trip_arguments(rng, 1000)
    faulty = faulty_stages(steps)
    dry = emulated.using(dry_seconds=1e-3)  # what the kernel would make of bad data is beside the point
    for stage, case, fault in faults_of_round_trip(dry, arguments, faulty):
        # Nothing can be freed once a kernel has died, nor by a cudaFree that fails.
        may_leak = fault is KERNEL_DIES or stage == "release" or bool({"allocate", "release"} & set(faulty))
        call = suffer(dry.using(leaks=may_leak), case, fault, "saxpyOnDevice", **arguments)
        failed_at = next(api.index for api in call.api_calls() if api.injected)
        later = [api for api in call.api_calls("launch", "copy") if api.index > failed_at]
        for api in later:
            if api.action == "launch" or stage != "upload" or api.details.get("direction") == "DtoH":
                what = "launched the kernel" if api.action == "launch" else f"called {api.name}"
                raise call.wrong("it went on after an error", f"It still {what}.", cause="went-on")
