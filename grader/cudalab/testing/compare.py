"""Compares a student's array with the right one, and says where and how it is wrong."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cudalab.results.failure import Failure
from cudalab.testing.arguments import Array, bytes_of
from cudalab.testing.picture import picture_of


def expect_array(
    name: str,
    got: ArrayLike,
    want: ArrayLike,
    *,
    case: str = "",
    rtol: float = 0,
    atol: ArrayLike = 0,
    poison_byte: int | None = None,
) -> None:
    """Raises Failure unless |got - want| <= atol + rtol * |want| everywhere. NaN matches only NaN."""
    got, want = np.asarray(got), np.asarray(want)
    headline = f"wrong result{f', with {case}' if case else ''}"
    if got.shape != want.shape:
        raise Failure(headline, f"{name} has {got.size} values, and should have {want.size}.", cause="wrong-size")
    wrong = got != want
    # isclose is many times slower, which shows on the arrays of a speed step, and most of those are exact.
    if wrong.any() and (rtol or np.any(atol) or "f" in (got.dtype.kind, want.dtype.kind)):
        wrong = ~np.isclose(got, want, rtol=rtol, atol=np.asarray(atol), equal_nan=True)
    if not wrong.any():
        return

    picture = picture_of(name, got, want, wrong, poison_byte)
    wrong = wrong.reshape(-1)
    first, count = int(wrong.argmax()), int(np.count_nonzero(wrong))
    element = element_name(name, got.shape, first)
    if poison_byte is not None and (bytes_of(got.reshape(-1)[wrong]) == poison_byte).all():
        if count == got.size:
            raise Failure(headline, f"Nothing was written to {name}.", cause="nothing-written", picture=picture)
        pattern = _pattern(wrong, first, count)
        detail = (
            f"{element} was never written. {pattern} never written."
            if count > 1
            else f"Only {element} was never written."
        )
        raise Failure(headline, detail, cause="partly-written", picture=picture)
    detail = f"{element} is {got.flat[first]!s}, and should be {want.flat[first]!s}."
    if got.size > 1:
        detail += f" {_pattern(wrong, first, count)} wrong." if count > 1 else " The others are right."
    raise Failure(headline, detail, picture=picture)


def first_change(name: str, before: Array, after: Array) -> str | None:
    """The first element whose bits differ."""
    word = math.gcd(before.itemsize, 8)
    changed = bytes_of(before).view(f"u{word}") != bytes_of(after).view(f"u{word}")
    if not changed.any():
        return None
    return element_name(name, before.shape, int(changed.argmax()) * word // before.itemsize)


def element_name(name: str, shape: tuple[int, ...], position: int) -> str:
    return name + "".join(f"[{index}]" for index in np.unravel_index(position, shape or (1,))[: len(shape)])


def _pattern(wrong: NDArray[np.bool_], first: int, count: int) -> str:
    if count == wrong.size:
        return f"All {count} elements were"
    if wrong[first : first + count].all():
        if first == 0:
            return f"The first {count} of {wrong.size} were"
        if first + count == wrong.size:
            return f"The last {count} of {wrong.size} were"
        return f"The {count} from there on were"
    gaps = np.diff(np.flatnonzero(wrong))
    if count > 2 and (gaps == gaps[0]).all():
        return f"From there, one in every {gaps[0]} ({count} in all) was"
    return f"In all, {count} of {wrong.size} were"
