"""Shrinks a wrong array to a picture that is small enough for a record, and loses no wrong element."""

import numpy as np
from numpy.typing import NDArray

from cudalab.results.record import Picture
from cudalab.testing.arguments import Array

_MOST_CELLS = 128  # along each side of a 2-D array's map
_MOST_PIXELS = 64  # along each side of its image
_LINE_CELLS = 64  # two warps, so that a pattern by lane lines up in columns
_MOST_LINES = 32
_POISON_COLOUR = (0x3D, 0x7E, 0xFF)

Mask = NDArray[np.bool_]


def picture_of(name: str, got: Array, want: Array, wrong: Mask, poison_byte: int | None) -> Picture | None:
    if got.size < 2 or not {got.dtype.kind, want.dtype.kind} <= set("buif"):
        return None
    bits = np.dtype(f"u{got.itemsize}")
    poison = None if poison_byte is None else np.frombuffer(bytes([poison_byte]) * got.itemsize, bits)[0]
    unwritten = np.zeros_like(wrong) if poison is None else wrong & (got.view(bits) == poison)
    marks = wrong.view(np.uint8) * 2 - unwritten  # in the order in which they outrank each other in a cell
    if got.ndim == 1:
        span = 1 << ((got.size - 1) // (_LINE_CELLS * _MOST_LINES)).bit_length()
        text = _spell(_shrink(marks[None], 1, span))[0]
        lines = [text[start : start + _LINE_CELLS] for start in range(0, len(text), _LINE_CELLS)]
        return Picture(name, [got.size], [1, span], lines)

    in_colour = got.ndim == 3 and got.shape[2] in (3, 4) and got.dtype == np.uint8
    plane = (*got.shape[:2], -1) if in_colour else (-1, got.shape[-1], 1)  # a volume's planes are stacked
    marks = marks.reshape(plane).max(axis=2)
    cell = [-(-side // _MOST_CELLS) for side in marks.shape]
    sample = tuple(slice(None, None, -(-side // _MOST_PIXELS)) for side in marks.shape)
    mine, right = (array.reshape(plane)[sample][..., :3].astype(np.float64) for array in (got, want))
    finite = right[np.isfinite(right)]
    low, high = (0, 255) if got.dtype == np.uint8 or not finite.size else (finite.min(), finite.max())
    images = [_pixels(values, low, high) for values in (mine, right)]
    images[0][marks[sample] == 1] = _POISON_COLOUR
    spelt = ([row.tobytes().hex() for row in image] for image in images)
    return Picture(name, list(got.shape), cell, _spell(_shrink(marks, *cell)), *spelt)


def _shrink(marks: Array, rows: int, columns: int) -> Array:
    narrow = np.maximum.reduceat(marks, np.arange(0, marks.shape[1], columns), axis=1)
    return np.maximum.reduceat(narrow, np.arange(0, marks.shape[0], rows), axis=0)


def _spell(marks: Array) -> list[str]:
    return [row.tobytes().decode() for row in np.frombuffer(b".?x", np.uint8)[marks]]


def _pixels(values: Array, low: float, high: float) -> NDArray[np.uint8]:
    """Both images have the right one's scale."""
    with np.errstate(all="ignore"):
        levels = np.nan_to_num((values - low) / (high - low or 1)).clip(0, 1)
    return np.broadcast_to((255 * levels).round(), (*values.shape[:2], 3)).astype(np.uint8)
