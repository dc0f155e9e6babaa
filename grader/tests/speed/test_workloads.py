"""Each lab's timed workload, with NumPy in the student's place."""

import runpy
from functools import cache
from unittest.mock import MagicMock

import numpy as np
import pytest

from cudalab.bench import is_timed
from cudalab.curriculum.labs import bundled_labs, find_lab
from cudalab.testing import Call, Failure, Out
from cudalab.testing.arguments import bytes_of
from cudalab.testing.speed.puzzles import draw_puzzle, expect_same, refilled

TIMED = [lab.id for lab in bundled_labs() if is_timed(lab)]


@cache
def maker(lab):
    """Makes the workload of the emulator's size, from a seed."""
    speed, emulated, steps = MagicMock(), MagicMock(), MagicMock()
    speed.size = lambda emulator, **_: emulator
    runs = runpy.run_path(str(find_lab(lab).tests))["test_speed"]
    fixtures = {"speed": speed, "emulated": emulated, "steps": steps, "rng": np.random.default_rng(0)}
    runs(*(fixtures[name] for name in runs.__code__.co_varnames[: runs.__code__.co_argcount]))
    make, size = speed.judge.call_args.args
    return lambda seed: make(np.random.default_rng(seed), size)


def outputs(workload, results):
    """As a call would leave them, with poison in whatever it does not write."""
    arrays = {}
    for name, values in results.items():
        out = workload.arguments[name]
        arrays[name] = np.full(out.size_in_bytes, out.poison_byte, np.uint8).view(out.dtype).reshape(out.shape)
        arrays[name].flat[: np.size(values)] = values
    return arrays


def check(workload, results):
    workload.check(Call("", arguments=workload.arguments, arrays=outputs(workload, results)))


def with_fewer_bits(values):
    """Floats keep the 7 bits of a bfloat16, and integers what a float holds."""
    if values.dtype.kind != "f":
        return values.astype(np.float32).astype(np.int64).astype(values.dtype)
    return (values.astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32)


@pytest.mark.parametrize("lab", TIMED)
def test_the_cpus_answer_passes_but_not_zeros_fewer_bits_or_that_of_another_seed(lab):
    workload = maker(lab)(1)
    right = {name: np.asarray(values) for name, values in workload.on_cpu().items()}
    check(workload, right)
    wrongs = [{name: np.zeros_like(values) for name, values in right.items()}, maker(lab)(2).on_cpu()]
    coarse = {name: with_fewer_bits(values) for name, values in right.items()}
    if not all(np.array_equal(coarse[name], right[name]) for name in right):
        wrongs.append(coarse)
    for wrong in wrongs:
        with pytest.raises(Failure):
            check(workload, wrong)


@pytest.mark.parametrize("lab", TIMED)
def test_the_answer_to_one_timed_call_is_wrong_for_the_next(lab):
    workload, rng = maker(lab)(1), np.random.default_rng(3)
    stale = outputs(workload, workload.on_cpu())
    puzzle = draw_puzzle(rng, workload, stale)
    for name, values in refilled(workload).items():
        original = bytes_of(values).copy()
        for piece in puzzle.pieces[name]:
            bytes_of(values)[piece.to : piece.to + piece.size] = original[piece.source : piece.source + piece.size]
    fresh = outputs(workload, workload.on_cpu())

    def at_spots(results):
        arrays = {name: workload.arguments[name] for name in puzzle.spots}
        whole = {name: results[name] if isinstance(array, Out) else array.values for name, array in arrays.items()}
        return {name: whole[name].reshape(-1)[spots] for name, spots in puzzle.spots.items()}

    expect_same(workload, puzzle, at_spots(fresh), at_spots(fresh))
    with pytest.raises(Failure, match="wrong result in a timed call"):
        expect_same(workload, puzzle, at_spots(stale), at_spots(fresh))
