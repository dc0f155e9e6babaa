"""Scaling a call's counts to a larger size, on reports that are made up."""

from types import SimpleNamespace

import pytest

from cudalab.emulator import LineProfile, Location
from cudalab.testing.speed.projection import Plan, project

EVEN = {"loads": 1, "most_loads": 1}
POINTER = 0x2000_0000_0000


def launch(kernel, blocks, n, stream=0, atomics=0):
    counters = {"global_ideal_sectors": n // 8, "global_load_requests": n // 32, "global_atomics": atomics}
    shape = {"grid": [blocks, 1, 1], "block": [256, 1, 1], "occupancy": {"blocks_per_multiprocessor": 8}}
    lines = [LineProfile(Location("a.cu", 1), counters)]
    parameters = [POINTER + id(lines), n]
    return SimpleNamespace(
        kernel=kernel, **shape, counters=counters, lines=lines, parameters=parameters, stream=stream, call=0
    )


def report(*launches, skew=EVEN, **once):
    """Each block has a barrier, and each element a wait."""
    demands = [
        {"skew": skew, "once": [{"barriers": each.grid[0], **once}], "looped": [{"waits": each.parameters[1]}]}
        for each in launches
    ]
    return SimpleNamespace(launches=list(launches), demands=demands, calls=[])


def totals(plan):
    return [(batch.blocks, batch.launches, batch.demand["barriers"], batch.demand["waits"]) for batch in plan.batches]


def test_a_fixed_grid_loops_longer_and_a_sum_of_its_parts_stays_as_it_is():
    small = report(launch("parts", 64, 10_000), launch("last", 1, 64))
    large = report(launch("parts", 64, 1_000_000), launch("last", 1, 64))
    assert totals(project(small, large, 100)) == [(64, 1, 64, 1_000_000), (1, 1, 1, 64)]


@pytest.mark.parametrize(("stored", "waits"), [(4000, 32_000), (0, 3_200_000)])
def test_a_sum_of_parts_stays_as_it_is_however_many_a_fixed_grid_has_stored(stored, waits):
    small = report(launch("parts", 64, 100_000), launch("last", 1, 32_000), dram_writes=stored)
    large = report(launch("parts", 64, 10_000_000), launch("last", 1, 32_000))
    assert [batch.demand["waits"] for batch in project(small, large, 100).batches] == [10_000_000, waits]


@pytest.mark.parametrize(("blocks", "loads", "most_loads"), [(64, 2, 6), (256, 3, 19)])
def test_uneven_pieces_even_out_only_where_each_warp_takes_more_of_them(blocks, loads, most_loads):
    small = report(launch("rows", 64, 10_000), skew={"loads": 3, "most_loads": 19})
    (batch,) = project(small, report(launch("rows", blocks, 40_000)), 4, uneven=True).batches
    assert batch.skew == {"loads": loads, "most_loads": most_loads}


def test_a_sum_of_a_part_for_each_multiprocessor_does_not_grow_with_the_work():
    small = report(launch("parts", 108, 100_000), launch("last", 1, 108))
    large = report(launch("parts", 132, 10_000_000), launch("last", 1, 132))
    assert project(small, large, 100).batches[1].demand["waits"] == 108


def test_more_launches_share_the_work():
    small, large = report(*[launch("piece", 4, 1024)] * 2), report(*[launch("piece", 4, 1024)] * 200)
    assert totals(project(small, large, 100)) == [(4, 200, 800, 204_800)]


def test_pieces_share_the_work_by_their_sizes():
    small = report(launch("piece", 10, 2560))
    large = report(*[launch("piece", 333, 85_248)] * 3, launch("piece", 1, 256))
    assert [round(batch.demand["waits"]) for batch in project(small, large, 100).batches] == [3 * 85_248, 256]


@pytest.mark.parametrize(("atomics", "most_loads", "at_the_large_size"), [(512, 3, 1.02), (0, 3, 3), (512, 99, 99)])
def test_only_a_last_blocks_sum_of_the_parts_does_not_grow(atomics, most_loads, at_the_large_size):
    small = report(launch("sum", 512, 1 << 21, atomics=atomics), skew={"loads": 1, "most_loads": most_loads})
    (batch,) = project(small, report(launch("sum", 512, 100 << 21)), 100).batches
    assert batch.skew["most_loads"] == pytest.approx(at_the_large_size)


def test_a_large_call_that_fails_gains_no_blocks_for_a_small_grid():
    for blocks, grown in (4, 4), (200, 20_000):
        assert project(report(launch("add", blocks, 1 << 20)), None, 100).batches[0].blocks == grown


def test_a_grid_that_does_not_grow_saves_no_stores():
    small, large = report(launch("move", 200, 8000), dram_writes=500), report(launch("move", 200, 800_000))
    assert project(small, large, 100, stores_grow=True).batches[0].demand["dram_writes"] == 50_000
    assert project(small, large, 100).batches[0].demand["dram_writes"] == 500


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
