import numpy as np

from cudalab.testing import In, Out, WaitsFor


def shapes(rng):
    """Lengths with blocks and threads: one round and many, whole and ragged, and more threads than elements."""
    yield from [(1, 1, 1), (5, 1, 1), (10, 1, 4), (10, 2, 3), (3, 4, 32), (512, 2, 128), (1000, 7, 1), (4099, 3, 1024)]
    yield int(rng.integers(5000, 9000)) | 1, int(rng.integers(2, 12)), int(rng.integers(33, 250)) | 1
    yield int(rng.integers(140_000, 150_000)) | 1, 270, 256


def fill_problem(rng, n, on="managed"):
    offset = int(rng.integers(1, 1000)) if n < 1000 else 2**32 - n // 2
    want = np.arange(n, dtype=np.uint32) + np.uint32(offset)
    return {"values": Out(n, np.uint32, on), "offset": offset, "n": n}, want


def multiply_problem(rng, n, on="managed"):
    a, b = rng.integers(2, 100 if n < 100 else 2**32, (2, n), np.uint32)
    return {"a": In(a, on), "b": In(b, on), "c": Out(n, np.uint32, on), "n": n}, a * b


def patient_with(student, n):
    """A loop that never ends is a likely slip here, and need not run for long to show."""
    return student.using(block_instructions=200_000 + 200 * n)


def test_fill(student, rng):
    for n, blocks, threads in shapes(rng):
        arguments, want = fill_problem(rng, n)
        patient_with(student, n).launch("fillWithIndex", blocks, threads, **arguments).expect("values", want)


def test_multiply(student, rng):
    for n, blocks, threads in shapes(rng):
        arguments, want = multiply_problem(rng, n)
        patient_with(student, n).launch("multiply", blocks, threads, **arguments).expect("c", want)


def test_sharing(emulated, steps, rng):
    kernels = [("fill", "fillWithIndex", fill_problem), ("multiply", "multiply", multiply_problem)]
    if not any(steps.passed(step) for step, _, _ in kernels):
        raise WaitsFor("fill", "multiply")
    n, blocks, threads = 32_768, 4, 128
    for step, kernel, problem in kernels:
        if not steps.passed(step):
            continue
        call = emulated.launch(kernel, blocks, threads, **problem(rng, n, "device")[0])
        sectors, requests = call.counter("global_store_sectors"), call.counter("global_store_requests")
        if sectors <= 1.25 * n / 8:
            continue
        detail = f"Its stores touched {sectors:,} sectors of 32 bytes, and the array has {n // 8:,}."
        if sectors == 4 * requests:
            detail += f" Each element was written about {sectors / (n / 8):.0f} times."
        if sectors == 4 * requests or sectors > n:  # no scattering takes more than a sector an element
            raise call.wrong(f"{kernel} repeats work", detail, cause="repeated-work")
        raise call.wrong(f"{kernel} scatters its accesses", detail, cause="scattered")


def test_sharing_among_all_threads(emulated, steps, rng):
    """The emulator compares warps by their loads, which only multiply has."""
    if steps.passed("multiply"):
        call = emulated.using(demands=True).launch("multiply", 8, 128, **multiply_problem(rng, 32_768, "device")[0])
        if (times := call.report.demands[0]["skew"]["most_loads"]) > 2:
            detail = f"One warp took {times:.0f} times its share of the elements."
            raise call.wrong("multiply leaves threads idle", detail, cause="idle-threads")


def test_allocate(emulated, rng):
    for n in 1, int(rng.integers(1000, 90_000)):
        call = emulated.using(transfers=True).call("allocateManaged", n=n)
        arrays = {api.details["address"]: api.details for api in call.api_calls("alloc") if not api.error}
        for api in call.api_calls("free"):
            arrays.pop(api.details.get("address"), None)
        if not (array := arrays.get(call.value)):
            raise call.wrong("no array", "It did not return a new, live allocation of CUDA's.", cause="no-array")
        if array["kind"] != "managed":
            raise call.wrong("not managed memory", f"It allocated {array['kind']} memory.", cause="not-managed")
        if array["bytes"] != 4 * n:
            detail = f"The array takes {4 * n} bytes, and it allocated {array['bytes']}."
            raise call.wrong("wrong size", detail, cause="wrong-size")


def test_launch(emulated, rng):
    """Launches run nothing here, so a faulty kernel cannot matter."""
    for n, blocks, threads in (1000, 1, 1), (1000, 3, 64), (5, int(rng.integers(1100, 2000)), 96):
        arguments, _ = multiply_problem(rng, n)
        dry = emulated.using(dry_seconds=1e-3, transfers=True)
        call = dry.call("multiplyManaged", **arguments, blocks=blocks, threadsPerBlock=threads)
        if [launch.kernel.partition("<")[0] for launch in call.launches] != ["multiply"]:
            launched = ", ".join(launch.kernel for launch in call.launches[:3]) or "nothing"
            raise call.wrong(
                "wrong launch", f"It should launch multiply once, and launched {launched}.", cause="no-launch"
            )
        (launch,) = call.launches
        if (launch.grid, launch.block) != ([blocks, 1, 1], [threads, 1, 1]):
            detail = f"It launched <<<{np.prod(launch.grid)}, {np.prod(launch.block)}>>>."
            raise call.wrong("wrong launch shape", detail, cause="wrong-shape")
        a, b, c = (call.addresses[name] for name in "abc")
        if list(launch.parameters[:4]) not in ([a, b, c, n], [b, a, c, n]):
            raise call.wrong("wrong arguments", "multiply was not given a, b, c and n.", cause="wrong-arguments")
        if call.report.unwaited_launches:
            detail = "It returned while the kernel was still queued, so its caller would read c too early."
            raise call.wrong("multiplyManaged did not wait", detail, cause="missing-sync")


def test_launch_does_the_real_work(student, steps, rng):
    if steps.passed("multiply"):
        arguments, want = multiply_problem(rng, int(rng.integers(5000, 9000)))
        student.call("multiplyManaged", **arguments, blocks=5, threadsPerBlock=96).expect("c", want)
