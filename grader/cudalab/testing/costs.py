"""Picks, from all that a check runs, the counts that its record keeps."""

from cudalab.emulator.records import Counters, LineProfile, Report
from cudalab.results.record import KernelCosts

_LEAST_THREAD_INSTRUCTIONS = 10_000


def keep_largest(costs: dict[str, KernelCosts], report: Report, case: str) -> None:
    """Small cases are mostly edges, and say little about where the time goes."""
    for profile in report.kernels:
        known = costs.get(profile.kernel)
        least = known.counters["active_lanes"] if known else _LEAST_THREAD_INSTRUCTIONS
        if not profile.from_library and profile.counters["active_lanes"] > least:
            lines = [LineProfile(line.location, _without_zeros(line.counters)) for line in profile.lines]
            costs[profile.kernel] = KernelCosts(
                profile.kernel,
                case,
                profile.launches,
                profile.bound,
                profile.occupancy,
                _without_zeros(profile.counters),
                lines,
            )


def _without_zeros(counters: Counters) -> Counters:
    return {name: count for name, count in counters.items() if count}
