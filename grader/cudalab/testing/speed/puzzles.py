"""Makes each timed call one whose answer no program can know without doing the work.

A call's inputs are pieces of the workload's, joined anew on the device. Afterwards some elements of every array are
read, and must equal those of the reference, which had the same inputs in its own process.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from cudalab.results.failure import Failure
from cudalab.testing.arguments import Array, In, InOut, Out, bytes_of
from cudalab.testing.compare import element_name
from cudalab.testing.speed.workload import Workload

MOST_SPOTS = 2048  # of an array: they miss a wrong hundredth of it once in a billion times
_PIECE_ELEMENTS = 64


@dataclass(frozen=True)
class Piece:
    """In bytes."""

    to: int
    source: int
    size: int


@dataclass(frozen=True)
class Puzzle:
    pieces: Mapping[str, list[Piece]]  # of each array that is filled anew
    spots: Mapping[str, range]  # the elements of each array that are read afterwards


def device_arrays(workload: Workload) -> dict[str, InOut | Out]:
    arguments = workload.arguments.items()
    return {name: array for name, array in arguments if isinstance(array, InOut | Out) and array.on != "host"}


def refilled(workload: Workload) -> dict[str, Array]:
    return {
        name: array.values
        for name, array in device_arrays(workload).items()
        if isinstance(array, InOut) and not (isinstance(array, In) and name in workload.fixed)
    }


def draw_puzzle(rng: np.random.Generator, workload: Workload, results: Collection[str]) -> Puzzle:
    pieces = {
        name: [Piece(0, 0, values.nbytes)] if name in workload.fixed else _draw_pieces(rng, values)
        for name, values in refilled(workload).items()
    }
    spots = {
        name: _draw_spots(rng, int(np.prod(array.shape)))
        for name, array in device_arrays(workload).items()
        if name in results or isinstance(array, In)
    }
    return Puzzle(pieces, spots)


def expect_same(workload: Workload, puzzle: Puzzle, got: Mapping[str, Array], want: Mapping[str, Array]) -> None:
    """Raises Failure unless the elements at the puzzle's spots are the reference's."""
    for name, spots in puzzle.spots.items():
        array, mine, theirs = workload.arguments[name], got[name], want[name]
        same = _bytes_by_element(mine) == _bytes_by_element(theirs)
        right = same.all(axis=1)
        if isinstance(array, Out):  # what the reference leaves unwritten is no part of the result
            right |= (_bytes_by_element(theirs) == array.poison_byte).all(axis=1)
        if theirs.dtype.kind == "f" and not isinstance(array, In):
            largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
            right |= np.isclose(mine, theirs, rtol=0, atol=workload.tolerance * float(largest))
        if right.all():
            continue
        first = int(right.argmin())
        element = element_name(name, tuple(np.atleast_1d(array.shape)), spots[first])
        if isinstance(array, In):
            detail = f"{element} is not what it was. {name} is an input, which the caller may still need."
            raise Failure(f"a timed call changed {name}", detail, cause="input-changed", hint="Which store reaches it?")
        detail = f"{element} is {mine[first]!s}, and should be {theirs[first]!s}. The first call was right."
        hint = "Each call has new values in the same arrays. Does anything last from one call to the next, or race?"
        raise Failure("wrong result in a timed call", detail, cause="wrong-when-timed", hint=hint)


def _draw_pieces(rng: np.random.Generator, values: Array) -> list[Piece]:
    """Two long pieces move every value, and change how often each occurs. A short one must be looked for everywhere.

    They are whole pairs of rows, so a value keeps its column, and the parity of its row.
    """
    unit = values.itemsize * (2 * values.shape[-1] if values.ndim > 1 else _PIECE_ELEMENTS)
    if (units := values.nbytes // unit) < 4:
        return [Piece(0, 0, values.nbytes)]
    cut = int(rng.integers(units // 4, 3 * units // 4))
    head, tail, to, source = (unit * int(at) for at in rng.integers([1, 0, 0, 0], [units - cut + 1, cut, units, units]))
    return [Piece(0, head, unit * cut), Piece(unit * cut, tail, values.nbytes - unit * cut), Piece(to, source, unit)]


def _draw_spots(rng: np.random.Generator, length: int) -> range:
    count = min(length, MOST_SPOTS)
    stride = max(length // MOST_SPOTS - 1, 0) | 1  # an odd one meets every lane and column
    start = int(rng.integers(length - (count - 1) * stride))
    return range(start, start + count * stride, stride)


def _bytes_by_element(values: Array) -> Array:
    return bytes_of(values).reshape(values.size, values.itemsize)
