"""A wrong array's grids as SVG paths, one for each colour."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from cudalab.results.record import Picture

LEGEND = {".": ("#b7dfc1", "right"), "x": ("#d1242f", "wrong"), "?": ("#3d7eff", "never written")}


@dataclass
class Drawing:
    caption: str
    columns: int
    rows: int
    paths: dict[str, str]  # by colour


def drawings(picture: Picture) -> list[Drawing]:
    result = [_draw("Where it is wrong", [[LEGEND[mark][0] for mark in row] for row in picture.cells])]
    for caption, image in ("Yours", picture.got), ("Expected", picture.wanted):
        if image:
            result.append(_draw(caption, [[f"#{row[at : at + 6]}" for at in range(0, len(row), 6)] for row in image]))
    return result


def size(picture: Picture) -> tuple[int, int]:
    """In pixels. A 2-D array keeps its proportions, unless it would be too thin to see."""
    columns, rows = len(picture.cells[0]), len(picture.cells)
    longest = 340 if picture.got else 768
    if picture.got:
        rows, columns = rows * picture.cell[0], columns * picture.cell[1]
    zoom = min(longest / max(columns, rows), 28)
    return max(round(zoom * columns), 12), max(round(zoom * rows), 12)


def scale(picture: Picture) -> str:
    rows, columns = picture.cell
    name = picture.array + "".join(f"[{extent}]" for extent in picture.shape)
    if len(picture.shape) == 1:
        cell = "one element" if columns == 1 else f"{columns:,} elements"
        wraps = f", and a row {columns * len(picture.cells[0]):,}" * (len(picture.cells) > 1)
        return f"{name}, read like text from the top left. A cell is {cell}{wraps}."
    return f"{name}, with row 0 at the top. A cell is {rows} × {columns}."


def _draw(caption: str, grid: Sequence[Sequence[str]]) -> Drawing:
    paths: dict[str, str] = defaultdict(str)
    for y, row in enumerate(grid):
        for x, length, colour in _runs(row):
            paths[colour] += f"M{x} {y}h{length}v1H{x}z"
    return Drawing(caption, len(grid[0]), len(grid), paths)


def _runs(row: Sequence[str]) -> Iterable[tuple[int, int, str]]:
    start = 0
    for colour, run in groupby(row):
        length = len(list(run))
        yield start, length, colour
        start += length
