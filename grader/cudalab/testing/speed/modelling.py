"""Takes times from the emulator's cost model."""

import math

import numpy as np

from cudalab import paths
from cudalab.execution.submission import Submission
from cudalab.prebuilt import read_prebuilt
from cudalab.testing.outcome import Call
from cudalab.testing.speed.memo import kept
from cudalab.testing.speed.workload import MakeWorkload, Solution, Workload, our_fault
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


def solution_ms(
    submission: Submission, name: str, solution: Solution, make: MakeWorkload, size: int, case: str
) -> float | None:
    """The time of one of the lab's own programs, if it has it. The model is deterministic, so the answer keeps."""

    def find() -> float | None:
        if not (program := solution(name)):
            return None
        with our_fault(name):
            return modelled_ms(modelled_call(program, make(np.random.default_rng(0), size)))

    label = f"{name} {case}"
    if prebuilt := read_prebuilt(submission.lab):
        return prebuilt.modelled_ms.get(label)
    emulator = sorted(paths.native().glob("cudalab-device*"))
    if milliseconds := kept(submission.lab, [label, find_nvcc(), *emulator], find):
        submission.solution_times[label] = milliseconds
    return milliseconds
