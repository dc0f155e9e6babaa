"""The profiler's view of the emulator's counts, for a kernel and for each of its lines."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from cudalab.emulator.records import Counters, Location
from cudalab.reports.profile import SMALLEST_SHARE, cost_of, remarks_on
from cudalab.results.record import KernelCosts

_SECTOR_BYTES = 32


@dataclass
class Cost:
    share: float  # of the kernel's
    traffic: str
    remarks: list[str]  # on what is wasteful


def line_costs(kernel: KernelCosts) -> Iterator[tuple[Location, Cost]]:
    """A remark that fits several lines is made once, on the costliest."""
    made: set[str] = set()
    costs = [(line.location, cost(line.counters, kernel)) for line in kernel.lines]
    for place, found in sorted(costs, key=lambda pair: -pair[1].share):
        found.remarks = [remark for remark in found.remarks if remark not in made]
        made.update(found.remarks)
        yield place, found


def cost(counters: Counters, kernel: KernelCosts) -> Cost:
    count = Counter(counters)  # a record leaves zeros out
    share = cost_of(count) / max(cost_of(Counter(kernel.counters)), 1)
    amounts = {
        "{}B global": _SECTOR_BYTES * (count["global_load_sectors"] + count["global_store_sectors"]),
        "{} shared wavefronts": count["shared_load_wavefronts"] + count["shared_store_wavefronts"],
        "{} atomics": count["global_atomics"] + count["shared_atomics"],
    }
    traffic = ", ".join(form.format(_brief(amount)) for form, amount in amounts.items() if amount)
    return Cost(share, traffic, list(remarks_on(count)) if share >= SMALLEST_SHARE else [])


def _brief(count: int) -> str:
    prefix, scale = next(pair for pair in (("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1)) if count >= pair[1])
    return f"{count / scale:.3g} {prefix}"
