"""What the emulator's counters mean, line by line. docs/profiler.md is its manual."""

from collections.abc import Iterator, Sequence

import click

from cudalab.emulator import KernelProfile
from cudalab.emulator.records import Counters
from cudalab.reports.findings import render_place
from cudalab.reports.text import printable

_LANES = 32
_MOST_KERNELS = 10
_MOST_LINES = 5
_WASTEFUL = 1.4  # times the ideal; a merely unaligned row stays under it
SMALLEST_SHARE = 0.02
_LONGEST_NAME = 60


def render_profile(kernels: Sequence[KernelProfile]) -> str:
    if not kernels:
        return "cudalab: no kernel ran, so there is nothing to profile."
    slowest = sorted(kernels, key=lambda kernel: -kernel.modelled_seconds)
    paragraphs = [click.style("Profile. Counts are the emulator's, and times are modelled.", bold=True)]
    paragraphs += map(_render_kernel, slowest[:_MOST_KERNELS])
    if len(slowest) > _MOST_KERNELS:
        paragraphs.append(f"{len(slowest) - _MOST_KERNELS} quicker kernels are left out. --json has them all.")
    return "\n\n".join(paragraphs)


def cost_of(counters: Counters) -> int:
    """One for each turn that a warp takes of something, to rank lines by."""
    turns = "instructions", "global_load_sectors", "global_store_sectors", "shared_load_wavefronts"
    return sum(counters[name] for name in (*turns, "shared_store_wavefronts", "local_requests", "atomic_conflicts"))


def remarks_on(counters: Counters) -> Iterator[str]:
    """What is wasteful in these counts, and why."""
    requests = counters["global_load_requests"] + counters["global_store_requests"]
    sectors = counters["global_load_sectors"] + counters["global_store_sectors"]
    ideal = counters["global_ideal_sectors"]
    if requests and sectors > _WASTEFUL * ideal:
        yield (
            f"{_number(sectors / requests)} sectors a request where {_number(ideal / requests)} would do: "
            "a warp's threads use addresses that are far apart, or not aligned."
        )
    wavefronts = counters["shared_load_wavefronts"] + counters["shared_store_wavefronts"]
    ideal = counters["shared_ideal_wavefronts"]
    if ideal and wavefronts > _WASTEFUL * ideal:
        yield (
            f"Bank conflicts make shared memory take {_number(wavefronts / ideal)} passes where 1 would do: "
            "a warp's threads use different words of one bank."
        )
    atomics = counters["global_atomics"] + counters["shared_atomics"]
    if counters["atomic_conflicts"] > atomics / 4:
        share = counters["atomic_conflicts"] / atomics
        yield f"{share:.0%} of the atomics wait for another thread of their warp that updates the same address."
    if counters["divergent_branches"] > counters["branches"] / 4:
        share = counters["divergent_branches"] / counters["branches"]
        yield f"{share:.0%} of the branches split their warp, which then runs both ways in turn."
    if counters["active_lanes"] < 0.6 * _LANES * counters["instructions"]:
        yield f"Only {_lanes(counters)} of a warp's {_LANES} lanes are active."
    if counters["local_requests"]:
        yield f"{counters['local_requests']:,} requests go to local memory: a thread's array is not in registers."


def _render_kernel(kernel: KernelProfile) -> str:
    counters, occupancy = kernel.counters, kernel.occupancy
    name = kernel.kernel if len(kernel.kernel) <= _LONGEST_NAME else kernel.kernel[: _LONGEST_NAME - 3] + "..."
    launches = f"{kernel.launches:,} launch{'es' * (kernel.launches > 1)}"
    limit = f", limited by {occupancy['limited_by']}" if occupancy["fraction"] < 1 else ""
    rows = [
        f"{click.style(printable(name), bold=True)}   {launches}   {_time(kernel.modelled_seconds)}"
        f"   bound by {kernel.bound}",
        f"  occupancy {occupancy['fraction']:.0%}{limit}; {counters['instructions']:,} warp instructions, with "
        f"{_lanes(counters)} of {_LANES} lanes active; {counters['barriers']:,} barriers",
        f"  global loads {counters['global_load_sectors']:,} sectors in {counters['global_load_requests']:,} requests, "
        f"stores {counters['global_store_sectors']:,} in {counters['global_store_requests']:,}",
    ]
    if counters["shared_ideal_wavefronts"]:
        loads, stores = counters["shared_load_wavefronts"], counters["shared_store_wavefronts"]
        rows.append(f"  shared loads {loads:,} wavefronts, stores {stores:,}")
    total = max(1, cost_of(counters))
    placed = [line for line in kernel.lines if line.location.line and not kernel.from_library]
    for line in sorted(placed, key=lambda line: -cost_of(line.counters))[:_MOST_LINES]:
        if (share := cost_of(line.counters) / total) >= SMALLEST_SHARE:
            rows.append(f"  {share:4.0%}{render_place(line.location)}")
            rows += (" " * 10 + click.style(remark, fg="yellow") for remark in remarks_on(line.counters))
    return "\n".join(rows)


def _lanes(counters: Counters) -> str:
    return _number(counters["active_lanes"] / max(1, counters["instructions"]))


def _number(value: float) -> str:
    return f"{round(value, 1):g}"


def _time(seconds: float) -> str:
    return f"{seconds * 1e3:,.2f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.1f} us"
