"""Turns the emulator's counts into what a student can act on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from cudalab.emulator.records import Counters, Location
from cudalab.record import KernelCosts

_WARP = 32
_SECTOR_BYTES = 32
_WASTEFUL = 1.3  # times the least that the same bytes could take


@dataclass
class Remark:
    text: str
    is_waste: bool = False


@dataclass
class Cost:
    share: float  # of the kernel's instructions
    remarks: list[Remark]


def line_costs(kernel: KernelCosts) -> Iterator[tuple[Location, Cost]]:
    for line in kernel.lines:
        share = line.counters.get("instructions", 0) / max(kernel.counters.get("instructions", 0), 1)
        yield line.location, Cost(share, list(remarks(line.counters)))


def remarks(counters: Counters) -> Iterator[Remark]:
    count = Counter(counters)
    if sectors := count["global_load_sectors"] + count["global_store_sectors"]:
        ratio = sectors / max(count["global_ideal_sectors"], 1)
        waste = f", {ratio:.1f}× the coalesced traffic" * (ratio > _WASTEFUL)
        yield Remark(f"global {_size(sectors * _SECTOR_BYTES)}{waste}", bool(waste))
    if passes := count["shared_load_wavefronts"] + count["shared_store_wavefronts"]:
        ratio = passes / max(count["shared_ideal_wavefronts"], 1)
        waste = f", {ratio:.1f}× from bank conflicts" * (ratio > _WASTEFUL)
        yield Remark(f"shared {passes:,} passes{waste}", bool(waste))
    if atomics := count["global_atomics"] + count["shared_atomics"]:
        waiting = count["atomic_conflicts"] / atomics
        yield Remark(f"{atomics:,} atomics" + f", {waiting:.0%} wait their turn" * (waiting >= 0.01), waiting > 0.5)
    if count["local_requests"]:
        yield Remark(f"{count['local_requests']:,} local-memory accesses", True)
    if (divergent := count["divergent_branches"] / max(count["branches"], 1)) >= 0.05:
        yield Remark(f"{divergent:.0%} of branches diverge", divergent > 0.5)
    if count["instructions"] and (lanes := count["active_lanes"] / count["instructions"]) <= 0.75 * _WARP:
        yield Remark(f"{lanes:.0f} of {_WARP} lanes active", lanes <= _WARP / 2)


def _size(count: float) -> str:
    unit, scale = next(pair for pair in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3), ("B", 1)) if count >= pair[1])
    return f"{count / scale:.3g} {unit}"
