import struct

import numpy as np
import pytest

from cudalab.testing import InOut, expect_array


@pytest.mark.parametrize("place", ["device", "managed", "pinned"])
def test_kernel(student, rng, place):
    x = rng.standard_normal(100, np.float32)
    student.launch("scale", 2, 64, x=InOut(x, place), factor=0.1, n=100).expect("x", 0.1 * x, rtol=1e-6)


def test_round_trip(emulated, rng):
    x = rng.standard_normal(64, np.float32)
    student = emulated.using(transfers=True, leaks=False)
    call = student.call("scaleOnDevice", x=InOut(x, "host"), factor=2, n=64)
    call.expect("x", 2 * x)
    assert (len(call.api_calls("alloc")), call.counter("global_store_sectors")) == (1, 8)

    failing = student.using(fail={"action": "copy", "nth": 1}, may_give_up=True)
    call = failing.call("scaleOnDevice", x=InOut(x, "host"), factor=2, n=64)
    if not call.gave_up:
        raise call.wrong("a failed copy went unnoticed", cause="unchecked")


def test_query(emulated):
    for devices, want in ([], (0, 0)), ([{"multiProcessorCount": 7}, {}], (2, 7)):
        value = emulated.using(devices=devices).call("query").value
        assert struct.unpack("ii", value) == want, f"query should give {want}"
    assert emulated.call("query").value[0] == 1


def test_program(student):
    run = student.run(3, files={"in.txt": "1.5"})
    run.expect_success()
    expect_array("out.txt", np.loadtxt(run.folder / "out.txt"), 4.5)

    with student.start(2) as running:
        (running.folder / "draft").write_text("4")
        (running.folder / "draft").rename(running.folder / "in.txt")
        assert running.wait_until((running.folder / "out.txt").exists)
        assert running.finish().stdout == "8\n"
