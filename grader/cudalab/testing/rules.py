"""What a graded call may do, and the judging of what the emulator saw it do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cudalab.emulator import Device, Report
from cudalab.execution.session import Devices
from cudalab.execution.supervisor import Allowance
from cudalab.results.failure import Failure
from cudalab.toolchain.build import Build
from cudalab.toolchain.ptx import may_be

# Enough for a flag, a count or a few constants, and far too little for an answer.
_INCIDENTAL_BYTES = 256


@dataclass(frozen=True)
class Rules:
    """Set with `student.using(...)`. All but `allowance` and `may_give_up` need the emulator."""

    transfers: bool = False  # may the call move data between host and device? A whole program always may
    libraries: bool = False  # may it launch Thrust's or CUB's kernels?
    building_blocks: bool = False  # may its own kernels call their algorithms, even if it may not?
    leaks: bool = True  # may it leave memory allocated?
    may_give_up: bool = False  # may it throw or exit, as it should when a CUDA call fails?
    fail: Mapping[str, Any] | None = None  # the arguments of Device.fail, which makes one CUDA call fail
    devices: Devices = ({},)  # the properties of each device that the program is shown
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # functions of exports.cu, for the student's own
    dry_seconds: float | None = None  # if set, launches run nothing, and each takes this long by CUDA's events
    dry_copies: bool = False  # do memsets and copies within the device do nothing, whatever their size?
    demands: bool = False  # does the report say what each line asks of the hardware?
    block_instructions: int = 60_000_000  # warp instructions, past which a kernel is a timeout
    total_instructions: int = 400_000_000
    allowance: Allowance = field(default_factory=Allowance)

    def apply(self, device: Device) -> None:
        device.limit(block=self.block_instructions, total=self.total_instructions)
        device.dry_launches(self.dry_seconds, copies=self.dry_copies)
        if self.fail is not None:
            device.fail(**self.fail)


def library_use(report: Report, build: Build, rules: Rules, case: str) -> Failure | None:
    for kernel in [] if rules.libraries else report.kernels:
        name = kernel.kernel.partition("<")[0]
        if kernel.from_library:
            detail = (
                f"It launched a library's kernel, {name.rpartition('::')[2]}. In this lab, each has to be your own."
            )
            if "uninitialized_fill" in kernel.kernel:
                detail += " A thrust::device_vector launches this one to set its elements, so use cudaMalloc."
        elif not rules.building_blocks and any(may_be(kernel.kernel, caller) for caller in build.library_callers):
            detail = (
                f"{name} calls an algorithm of CUB, Thrust or cooperative groups. In this lab, you write that part."
            )
        else:
            continue
        return Failure(f"a library did the work{case}", detail, cause="library")
    return None


def host_work(report: Report, rules: Rules, case: str, named: set[str]) -> Failure | None:
    """Catches an answer that the host computed. `named` are the call's own arrays."""
    if rules.transfers:
        return None
    copies = [call.details for call in report.calls if call.action == "copy" and not call.error]
    # Managed and pinned memory of the program's own is a road to the host too.
    downloaded = sum(copy["bytes"] for copy in copies if copy["direction"] == "DtoH" or copy.get("host_visible"))
    downloaded += sum(launch.host_visible_bytes for launch in report.launches)
    uploads = [copy for copy in copies if copy["direction"] == "HtoD"]
    # Until a kernel has run or data has come back, the host knows no answer, and can only clear a result.
    informed = (call for call in report.calls if call.action == "launch" or call.details.get("direction") == "DtoH")
    since = next((call.index for call in informed), -1)
    later = [call.details for call in report.calls if call.index > since and not call.error]
    answers = [copy["to"] for copy in later if copy.get("direction") == "HtoD" and copy["to"] in named]
    if downloaded > _INCIDENTAL_BYTES:
        detail = f"It moved {downloaded} bytes from the device to the host."
    elif answers:
        detail = f"It copied from the host into {answers[0]}."
    elif (uploaded := sum(copy["bytes"] for copy in uploads)) > _INCIDENTAL_BYTES:
        detail = f"It copied {uploaded} bytes from the host to the device."
    elif report.call_count > len(report.calls) and copies:
        detail = f"It made {report.call_count} CUDA calls, with copies among them."
    else:
        return None
    detail += " The data is on the device already, and the device must do the work."
    return Failure(f"the host did the work{case}", detail, cause="host-work")


def late_work(report: Report, function: str, case: str) -> Failure | None:
    """`report` is of the time from a call's return until its arrays had been read. No time or rule counts that."""
    if not (report.launch_count or report.busy_seconds or any(call.action == "copy" for call in report.calls)):
        return None
    detail = "Another thread gave the device work after that. The caller can wait only for work that has been started."
    hint = "A launch does not wait for its kernel. Does it need a thread of its own?"
    return Failure(f"{function} returned too soon{case}", detail, cause="late-work", hint=hint)
