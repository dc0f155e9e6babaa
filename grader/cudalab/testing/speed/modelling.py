"""Takes times from the emulator's cost model."""

import json
import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from cudalab import paths
from cudalab.labs import Lab
from cudalab.testing.outcome import Call
from cudalab.testing.speed.workload import MakeWorkload, Workload, our_fault
from cudalab.testing.student import Student
from cudalab.toolchain import find_nvcc


def modelled_call(student: Student, workload: Workload) -> Call:
    call = student.call(workload.function, **workload.arguments)
    workload.check(call)
    return call


def modelled_ms(call: Call) -> float:
    assert call.report
    return max(call.report.busy_seconds * 1000, 1e-6)


def why_slow(call: Call) -> str:
    if not call.launches:
        return ""
    launch = max(call.launches, key=lambda launch: launch.modelled_seconds)
    shape = f"<<<{math.prod(launch.grid)}, {math.prod(launch.block)}>>>"
    among = f", the longest of {len(call.launches)} launches," if len(call.launches) > 1 else ""
    return f"\n{launch.kernel}{shape}{among} is limited by {launch.bound}."


def reference_ms(lab: Lab, reference: Callable[[], Student], make: MakeWorkload, size: int) -> float:
    """The model is deterministic, so the answer keeps."""
    emulator = sorted(paths.native().glob("cudalab-device*"))
    inputs = [lab.reference, lab.exports, lab.tests, *emulator, *sorted(paths.COMMON_INCLUDE.glob("*/*"))]
    key = paths.fingerprint(*inputs, find_nvcc(), lab.flags, make.__qualname__, size)
    memo = paths.cache_folder() / f"reference-{paths.fingerprint(str(lab.folder), make.__qualname__)}.json"
    with suppress(OSError, ValueError, KeyError):
        return float(json.loads(memo.read_text())[key])
    with our_fault():
        call = modelled_call(reference(), make(np.random.default_rng(0), size))
    paths.write_whole(memo, json.dumps({key: modelled_ms(call)}))
    return modelled_ms(call)
