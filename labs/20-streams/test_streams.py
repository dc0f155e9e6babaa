import numpy as np

from cudalab.testing import Failure, In, InOut, Out, WaitsFor

TIMED_LENGTH = 1 << 22
LARGEST_SHARE = 0.7  # of the two copies' time. Perfect overlap gives 0.5, and k chunks (1 + 1 / k) / 2


def softened(samples, passes=1):
    for _ in range(passes):
        samples = samples / (1 + np.abs(samples))
    return samples


def trip(rng, n):
    """The arguments (input, output, onDevice, n), and the right output."""
    samples = rng.random(n, np.float32) * 20 - 10
    arrays = {"input": In(samples, "pinned"), "output": Out(n, np.float32, "pinned"), "onDevice": Out(n, np.float32)}
    return arrays | {"n": n}, softened(samples)


def work_of(call, *actions):
    """The calls that gave the device something to do, as a refused one does not."""
    return [api for api in call.api_calls(*actions) if not api.error]


def test_pinned(emulated):
    for n in 1000, 1, 100_003:
        student = emulated.using(transfers=True, leaks=False).tolerant
        call = student.call("allocatePinned", onDevice=In(np.zeros(n, np.float32)), n=n)
        sizes = [alloc.details["bytes"] for alloc in call.api_calls("alloc") if not alloc.error]
        if sizes and max(sizes) < 4 * n:
            detail = f"It allocated {max(sizes)} bytes, and needs {4 * n}."
            raise call.wrong("the array is too small", detail, cause="too-small")
        if call.failure:
            raise call.failure
        copies = [copy.details for copy in call.api_calls("copy") if copy.details.get("from") == "onDevice"]
        if not copies or copies[-1]["pageable"] or copies[-1]["direction"] != "DtoH":
            kind = (
                "nothing" if not copies else "pageable memory" if copies[-1]["pageable"] else "device or managed memory"
            )
            raise call.wrong("not pinned memory", f"allocatePinned returned {kind}.", cause="not-pinned")


def test_queue_is_asynchronous(emulated, rng):
    call = emulated.using(transfers=True).tolerant.call("queueChunk", **trip(rng, 1000)[0])
    if call.gave_up or not call.api_calls("sync"):
        raise call.failure
    *waits, ours = call.api_calls("sync")
    work = work_of(call, "copy", "launch")
    waits += [api for api in work if api.action == "copy" and "Async" not in api.name]
    if waits:
        raise call.wrong("the host waited", f"queueChunk called {waits[0].name}, which waits.", cause="waits")
    for api in work:
        if api.details["stream"] != ours.details["stream"]:
            what = api.name if api.action == "copy" else "The kernel"
            where = "the default stream" if api.details["stream"] == 0 else "another stream"
            raise call.wrong("wrong stream", f"{what} went to {where}, and not to `stream`.", cause="wrong-stream")


def test_queue(student, rng):
    for n in 1, 257, 100_003:
        arguments, want = trip(rng, n)
        expect_trip(student.using(transfers=True).call("queueChunk", **arguments), want)


def expect_trip(call, want):
    call.expect("output", want, rtol=1e-6)
    if not call.report:
        return
    # The host can reach pinned memory, and so can a kernel. In this lab the copy engines must carry it.
    for side, name in ("from", "input"), ("to", "output"):
        copies = [copy.details for copy in work_of(call, "copy")]
        moved = sum(copy["bytes"] for copy in copies if copy[side] == name and copy["direction"] != "HtoH")
        if moved < want.nbytes:
            detail = f"Copies moved {moved} of {name}'s {want.nbytes} bytes."
            raise call.wrong("the samples did not make the trip", detail, cause="host-work")
    if 32 * call.counter("global_store_sectors") < want.nbytes:
        raise call.wrong("the host did the work", "Kernels did not write all of the samples.", cause="host-work")


def test_chunks(student, steps, rng):
    for n in 1, 2, 7, 1000, 65_537, int(rng.integers(1_050_000, 1_100_000)) | 1:
        arguments, want = trip(rng, n)
        try:
            expect_trip(student.using(transfers=True).call("softenInChunks", **arguments), want)
        except Failure:
            if not steps.passed("queue"):
                raise WaitsFor("queue") from None
            raise


def milliseconds_of(call):
    return call.api_calls("elapsed")[-1].details["milliseconds"]


def test_overlap(emulated, steps, rng):
    arguments, want = trip(rng, TIMED_LENGTH)
    student = emulated.using(transfers=True)
    call = student.call("softenInChunks", **arguments)
    expect_trip(call, want)
    share = milliseconds_of(call) / milliseconds_of(student.call("cudalabCopyBothWays", **arguments))
    summary = f"{milliseconds_of(call):.3g} ms, {share:.2f}× the time of the two copies in turn (modelled)"
    if share <= LARGEST_SHARE:
        steps.note(summary)
    elif not steps.passed("queue"):
        raise WaitsFor("queue")
    else:
        cause, reason = why_no_overlap(call)
        raise call.wrong(
            "too little overlap", f"{summary}. It must be {LARGEST_SHARE}× or less.\n{reason}", cause=cause
        )


def why_no_overlap(call):
    copies = work_of(call, "copy")
    chunks = len(call.launches)
    streams = {api.details["stream"] for api in work_of(call, "copy", "launch")}
    between = [api for api in call.api_calls("sync", "free") if copies[0].index < api.index < copies[-1].index]
    between += [copy for copy in copies[:-1] if "Async" not in copy.name]
    if chunks < 3:
        return "few-chunks", f"It made {chunks} chunk{'s' * (chunks > 1)}."
    if len(streams) == 1:
        return "one-stream", f"All {chunks} chunks went to one stream."
    if between:
        return "waits-between", f"The host waited in {between[0].name} while there were still chunks to queue."
    if 0 in streams:
        return "default-stream", "Some of the work went to the default stream."
    cause = "many-chunks" if chunks > 32 else "few-chunks"
    return cause, f"It made {chunks} chunks, in {len(streams)} streams."


def test_graph(student, rng):
    for n, passes, launches in (100, 3, 0), (1, 1, 1), (100, 3, 1), (1000, 20, 3):
        samples = rng.random(n, np.float32) * 20 - 10
        arguments = {"onDevice": InOut(samples), "n": n, "passes": passes, "launches": launches}
        case = f"n = {n} and passes = {passes}" + f", launched {launches} times" * (launches > 1)
        call = student.using(case=case).call("recordPasses", **arguments)
        if launches == 0 and (call["onDevice"] != samples).any():
            detail = "The samples changed, though the graph was never launched."
            raise call.wrong("the work ran while it was being recorded", detail, cause="ran-early")
        if not call.value:
            raise call.wrong("no graph", "recordPasses returned nothing that can be launched.", cause="no-graph")
        call.expect("onDevice", softened(samples, passes * launches), rtol=1e-5)
        if call.report and len(call.launches) < passes * launches:
            detail = f"The graph holds {len(call.launches) // launches}, and should hold one for each pass."
            raise call.wrong("too few launches", detail, cause="few-launches")


def test_replay(student):
    for times in 1, 2, 25:
        call = student.call("replay", runs=InOut(np.zeros(1, np.int32)), times=times)
        if call["runs"][0] != times:
            raise call.wrong("wrong count", f"The graph ran {call['runs'][0]} times.", cause="wrong-count")
        if call.report and call.report.unwaited_launches:
            raise call.wrong("the host did not wait", "replay returned before the last run ended.", cause="not-waited")
        if (waits := len(call.api_calls("sync"))) >= times > 2 and not any(api.error for api in call.api_calls("sync")):
            raise call.wrong("the host waited too often", f"It waited {waits} times.", cause="waits-between")
