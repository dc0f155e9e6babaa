"""What the device reports. Field names are those of its JSON."""

from dataclasses import dataclass, field
from typing import Any

Counters = dict[str, int]


@dataclass(frozen=True)
class Location:
    file: str
    line: int


@dataclass
class Finding:
    kind: str
    message: str
    hint: str
    locations: list[Location]  # the faulty line first
    details: dict[str, int | str] = field(default_factory=dict)  # such as kernel, thread, block, array and index
    count: int = 1


@dataclass
class LineProfile:
    location: Location
    counters: Counters


@dataclass
class Launch:
    kernel: str  # "reverse", "scale<float>"
    from_library: bool
    grid: list[int]
    block: list[int]
    shared_bytes: int  # a block's, static and dynamic
    registers: int
    stream: int  # 0 is the default stream; the others count up in order of creation
    counters: Counters
    lines: list[LineProfile]  # empty past a report's first 1,000 launches
    occupancy: dict[str, Any]  # blocks_per_multiprocessor, fraction, limited_by
    start_seconds: float  # on the modelled timeline
    modelled_seconds: float
    bound: str  # what limits it, by the model
    fault: str  # empty, or how it ended early
    parameters: list[int]  # the first 8 bytes of each of the first 32, as unsigned numbers
    host_visible_bytes: int  # that it wrote to managed or pinned memory of the program's own
    reads: list[str]  # named buffers; filled in only with Device(trace_buffers=True)
    writes: list[str]
    call: int  # the index of the Call that started it


@dataclass
class KernelProfile:
    """All of a report's launches of one kernel, summed."""

    kernel: str
    from_library: bool
    launches: int
    counters: Counters
    lines: list[LineProfile]
    modelled_seconds: float
    occupancy: dict[str, Any]  # of its longest launch, as is `bound`
    bound: str


@dataclass
class Call:
    """One call of the runtime API. A <<<...>>> launch is called cudaLaunchKernel."""

    index: int  # counts from 0 in each report
    name: str
    # alloc, free, copy, memset, launch, record, elapsed, sync, wait, prefetch, advise, error-check or other
    action: str
    error: int  # the cudaError_t that it returned
    injected: bool  # it failed because of Device.fail
    fetched: bool  # cudaGetLastError or cudaPeekAtLastError later returned its error
    stack: list[int]  # for Device.locate
    details: dict[str, Any]  # by action; see docs/device-protocol.md


@dataclass
class Report:
    """What happened since the last report."""

    findings: list[Finding]
    handled: list[Finding]  # about calls that CUDA refuses, where the program looked at the error and went on
    launches: list[Launch]  # the first 20,000
    kernels: list[KernelProfile]
    calls: list[Call]  # the first 20,000, and only with Device(trace_calls=True)
    launch_count: int
    call_count: int
    busy_seconds: float  # modelled time in which the device worked; work that overlaps counts once
    unsupported: list[str]  # what the program needed and the emulator lacks: no verdict can be given
    sticky_error: int  # the cudaError_t that every call now returns, or 0
    unwaited_launches: int  # that the host had not waited for when the report was made
    read_event_times: bool  # the program has been given a modelled time
    crash: Location | None  # where the host had a segmentation fault that no finding explains
    # On request, for each launch: its "skew", and what each of its lines asks of the hardware, "once" and "looped".
    demands: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Cost:
    seconds: float
    limits: dict[str, float]  # the seconds that each resource would need if the others were free
