"""Scaling a call's counts to a larger size, on reports that are made up."""

from types import SimpleNamespace

from cudalab.emulator import LineProfile, Location
from cudalab.testing.speed.projection import Plan, project

EVEN = {"loads": 1, "most_loads": 1}
POINTER = 0x2000_0000_0000


def launch(kernel, blocks, n, stream=0):
    counters = {"global_ideal_sectors": n // 8}
    shape = {"grid": [blocks, 1, 1], "block": [256, 1, 1], "occupancy": {"blocks_per_multiprocessor": 8}}
    lines = [LineProfile(Location("a.cu", 1), counters)]
    parameters = [POINTER + id(lines), n]
    return SimpleNamespace(
        kernel=kernel, **shape, counters=counters, lines=lines, parameters=parameters, stream=stream, call=0
    )


def report(*launches):
    """Each block has a barrier, and each element a wait."""
    demands = [
        {"skew": EVEN, "once": [{"barriers": each.grid[0]}], "looped": [{"waits": each.parameters[1]}]}
        for each in launches
    ]
    return SimpleNamespace(launches=list(launches), demands=demands, calls=[])


def totals(plan):
    return [(batch.blocks, batch.launches, batch.demand["barriers"], batch.demand["waits"]) for batch in plan.batches]


def test_a_fixed_grid_loops_longer_and_a_sum_of_its_parts_stays_as_it_is():
    small = report(launch("parts", 64, 10_000), launch("last", 1, 64))
    large = report(launch("parts", 64, 1_000_000), launch("last", 1, 64))
    assert totals(project(small, large, 100)) == [(64, 1, 64, 1_000_000), (1, 1, 1, 64)]


def test_more_launches_share_the_work():
    small, large = report(*[launch("piece", 4, 1024)] * 2), report(*[launch("piece", 4, 1024)] * 200)
    assert totals(project(small, large, 100)) == [(4, 200, 800, 204_800)]


def test_no_work_is_lost_whatever_the_large_call_does():
    small = report(launch("add", 4, 1024))
    for large in None, report(), report(launch("other", 1, 1)), small:
        assert project(small, large, 100).batches[0].demand["waits"] == 102_400


def test_a_kernel_that_ran_as_one_block_gains_nothing_by_a_grid_that_never_ran():
    small, large = report(launch("walk", 1, 1024)), report(launch("walk", 4096, 102_400))
    assert totals(project(small, large, 100)) == [(1, 1, 1, 102_400)]


def test_launches_in_different_streams_run_side_by_side():
    halves = report(launch("add", 4, 1024, stream=1), launch("add", 4, 1024, stream=2))
    (batch,) = Plan.from_json(project(halves, halves, 1).to_json()).batches
    assert (batch.turns, batch.workload()["blocks"], batch.workload()["demand"]["waits"]) == (1, 8, 2048)
