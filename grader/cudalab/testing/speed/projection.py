"""Scales what a call did at the emulator's size to the size at which a card would time it.

At the small size, launches and each block's first and last steps would count for far too much. So the function is
called again with the large size, and with launches that run nothing. That shows each grid. Code outside loops then
grows with its grid, and the loops that load from global memory take up the rest of the work.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import dropwhile
from statistics import fmean
from typing import Any

from cudalab.emulator import Call, Launch, Location, Report
from cudalab.testing.shapes import threads_of

Demand = dict[str, float]  # by the names in emulator/model/demand.hpp

MULTIPROCESSORS = 132
_DEVICE_GROWTH = 1.25  # from the emulator's 108 multiprocessors to those, with room for rounding
_LOWEST_ADDRESS = 1 << 45
_MINOR_SHARE = 0.2  # of the traffic, which all minor launches together stay below


@dataclass
class Line:
    demand: Demand = field(default_factory=dict)
    counters: Counter[str] = field(default_factory=Counter)  # at the small size


@dataclass
class Batch:
    """The launches of one kernel that have one shape."""

    kernel: str
    blocks: int
    threads: int
    occupancy: Mapping[str, Any]
    skew: Mapping[str, float]
    launches: int = 0
    streams: int = 1
    demand: Demand = field(default_factory=dict)  # of them all

    def workload(self, demand: Demand | None = None) -> dict[str, Any]:
        """One turn, for the cost model: a launch in each stream, side by side."""
        demand = self.demand if demand is None else demand
        return {
            "demand": {name: amount / self.turns for name, amount in demand.items()},
            "skew": self.skew,
            "blocks": self.blocks * self.streams,
            "warps_per_block": math.ceil(self.threads / 32),
            "resident_blocks": self.occupancy["blocks_per_multiprocessor"],
        }

    @property
    def turns(self) -> float:
        return self.launches / self.streams


@dataclass
class Chore:
    """The calls of one kind, other than launches, that keep the device waiting."""

    kind: str  # memset, copy, transfer (over the bus), alloc or sync
    count: int = 0
    bytes: float = 0


@dataclass
class Source:
    """Where in the program a batch or a chore comes from."""

    stack: list[int] = field(default_factory=list)  # of a call
    lines: dict[Location, Line] = field(default_factory=lambda: defaultdict(Line))


@dataclass
class Plan:
    batches: list[Batch]
    chores: list[Chore]
    sources: list[Source] = field(default_factory=list)  # of the batches and then the chores, where known

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Plan":
        return Plan([Batch(**each) for each in stored["batches"]], [Chore(**each) for each in stored["chores"]])

    def to_json(self) -> dict[str, Any]:
        return {"batches": list(map(vars, self.batches)), "chores": list(map(vars, self.chores))}


def project(
    small: Report, large: Report | None, growth: float, *, stores_grow: bool = False, uneven: bool = False
) -> Plan:
    """`small` has demands. Without `large`, every grid that fills the card is taken to grow with the work.

    stores_grow: the output grows as the work does, unlike a matrix product's or a histogram's.
    uneven: the work is pieces of many lengths, and only their number grows.
    """
    batches: dict[object, tuple[Batch, Source]] = {}
    streams: dict[object, set[int]] = defaultdict(set)
    for ran, demands, planned, blocks, loop_growth in _pairs(small, large, growth, stores_grow):
        key, grid_growth = (ran.kernel, blocks, math.prod(ran.block)), blocks / math.prod(ran.grid)
        if key not in batches:
            stack = small.calls[ran.call].stack if ran.call < len(small.calls) else []
            lengthening = loop_growth / grid_growth
            skew = _evened(demands["skew"], lengthening) if uneven else _skew(ran, demands, lengthening)
            batches[key] = Batch(*key, ran.occupancy, skew), Source(stack)
        batch, source = batches[key]
        streams[key].add(planned.stream)
        batch.launches, batch.streams = batch.launches + 1, len(streams[key])
        for profile, once, looped in zip(ran.lines, demands["once"], demands["looped"], strict=True):
            line = source.lines[profile.location]
            line.counters.update(profile.counters)
            for total in line.demand, batch.demand:
                _add(total, once, grid_growth)
                _add(total, looped, loop_growth)
    chores = _chores(large.calls, 1) if large else _chores(small.calls, growth)
    sources = [source for _, source in [*batches.values(), *chores]]
    return Plan([batch for batch, _ in batches.values()], [chore for chore, _ in chores], sources)


def _skew(ran: Launch, demands: Mapping[str, Any], lengthening: float) -> dict[str, float]:
    """As each warp's loop grows, the block that draws the last ticket still adds up only the others' results."""
    skew = dict(demands["skew"])
    excess = skew["most_loads"] - skew["loads"]
    loads_of_a_warp = 32 * ran.counters["global_load_requests"] / threads_of(ran)
    if ran.counters["global_atomics"] and excess * loads_of_a_warp <= math.prod(ran.grid):
        skew["most_loads"] = skew["loads"] + excess / lengthening
    return skew


def _evened(skew: Mapping[str, float], lengthening: float) -> dict[str, float]:
    """As each warp takes more pieces, chance evens out their shares, and the longest piece gets no longer."""
    evened = {name: 1 + (share - 1) / math.sqrt(lengthening) for name, share in skew.items()}
    return evened | {"most_loads": evened["loads"] + (skew["most_loads"] - skew["loads"]) / lengthening}


def _add(total: Demand, more: Demand, times: float = 1) -> None:
    for name, amount in more.items():
        total[name] = total.get(name, 0) + times * amount


def _pairs(
    small: Report, large: Report | None, growth: float, stores_grow: bool
) -> Iterator[tuple[Launch, Mapping[str, Any], Launch, int, float]]:
    """For each launch at the large size: its like at the small size with its demands, itself, its blocks, and by how
    much its loops grow. Whatever the large call does, no work that really ran is left out."""
    by_kernel: dict[str, list[tuple[Launch, dict[str, Any]]]] = defaultdict(list)
    for launch, demands in zip(small.launches, small.demands, strict=True):
        alike = by_kernel[launch.kernel]
        if launch.lines or alike:  # only a report's first launches have lines
            alike.append((launch, demands) if launch.lines else alike[-1])
    traffic, parts = sum(map(_traffic, small.launches)), _partial_results(small, large)
    for kernel, runs in by_kernel.items():
        # The largest go together, since a recursion may be deeper at the large size.
        runs.sort(key=lambda run: -math.prod(run[0].grid))
        plans = [launch for launch in (large.launches if large else []) if launch.kernel == kernel]
        plans.sort(key=lambda launch: -math.prod(launch.grid))
        minor_traffic = _MINOR_SHARE * traffic / max(len(runs), 1) / len(by_kernel)
        if not plans:
            for ran, demands in runs:
                blocks = math.prod(ran.grid)
                grows = blocks >= MULTIPROCESSORS or _traffic(ran) < minor_traffic
                yield ran, demands, ran, math.ceil(growth * blocks) if grows else blocks, growth
            continue
        # The last run stands for all further launches, which need not be of one size.
        piece_threads = max(fmean(map(threads_of, plans[min(len(runs), len(plans)) - 1 :])), 1)
        for index, planned in enumerate(plans):
            ran, demands = runs[min(index, len(runs) - 1)]
            is_minor = _traffic(ran) < minor_traffic
            blocks = max(1, threads_of(planned) // math.prod(ran.block))
            # Where one block did all the work, nothing shows that more would get it right.
            if not is_minor and math.prod(ran.grid) * demands["skew"]["loads"] < 1.5 * demands["skew"]["most_loads"]:
                blocks = math.prod(ran.grid)
            # Such as the sum of a fixed number of parts.
            is_fixed = _traffic(ran) < minor_traffic + parts / len(runs) and _stays(_sizes(ran), _sizes(planned))
            share = 1 if is_fixed else growth * len(runs) / len(plans)
            if not is_fixed and index >= len(runs) - 1:
                share *= threads_of(planned) / piece_threads
            # Nor does anything show that far fewer would, where a block's stores are in no loop that loads.
            stores_once = _stored_once(demands) >= _MINOR_SHARE * traffic / len(runs)
            if stores_grow and stores_once and 2 * blocks < share * math.prod(ran.grid):
                blocks = math.ceil(share * math.prod(ran.grid))
            yield ran, demands, planned, blocks, max(share, blocks / math.prod(ran.grid))


def _traffic(launch: Launch) -> int:
    return launch.counters["global_ideal_sectors"]


def _stored_once(demands: Mapping[str, Any]) -> float:
    return float(sum(once.get("dram_writes", 0) for once in demands["once"]))


def _partial_results(small: Report, large: Report | None) -> float:
    """The sectors that are stored, outside loops, by grids that stay as they are while their sizes grow."""
    planned = {launch.kernel: launch for launch in (large.launches if large else [])}
    return sum(
        _stored_once(demands)
        for ran, demands in zip(small.launches, small.demands, strict=True)
        if (like := planned.get(ran.kernel)) and _stays(ran.grid, like.grid) and not _stays(_sizes(ran), _sizes(like))
    )


def _stays(sizes: list[int], planned: list[int]) -> bool:
    """Whether none grows with the problem. One that follows the device grows a little."""
    return len(sizes) == len(planned) and all(
        size <= other <= _DEVICE_GROWTH * size for size, other in zip(sizes, planned, strict=True)
    )


def _sizes(launch: Launch) -> list[int]:
    return [*launch.grid, *(word for word in launch.parameters if word < _LOWEST_ADDRESS)]


def _chores(calls: list[Call], growth: float) -> list[tuple[Chore, Source]]:
    chores: dict[str, tuple[Chore, Source]] = {}
    for call in dropwhile(lambda call: call.action == "sync", calls):  # those have nothing to wait for
        if call.action not in ("memset", "copy", "alloc", "sync") or call.error or call.details.get("captured"):
            continue
        kind = "transfer" if call.details.get("direction", "DtoD") != "DtoD" else call.action
        if kind == "alloc" and "Async" in call.name:  # a pool keeps its memory
            continue
        size = call.details.get("bytes", 0) * growth
        chore, source = chores.setdefault(kind, (Chore(kind), Source()))
        if size * chore.count > chore.bytes or not source.stack:  # a larger one is the more likely culprit
            source.stack = call.stack
        chore.count, chore.bytes = chore.count + 1, chore.bytes + size
    return list(chores.values())
