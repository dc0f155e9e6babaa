"""Finds the most that one thread of a kernel can read from global memory. Without a loop, that has a limit."""

import math
import re
from bisect import bisect

from cudalab.toolchain.ptx import functions_of, kernels_of

_LOAD = re.compile(r"\sldu?((?:\.[\w:]+)+)\s")
_LABEL = re.compile(r"(?<![\w$])([\w$]+):")
_BRANCH = re.compile(r"\sbra(?:\.uni)?\s+([\w$]+)")
_ELSEWHERE = re.compile(r"\.(?:param|shared|const|local)\b")
_UNCOUNTED = re.compile(r"\s(?:call|brx|tex|tld4|suld|cp\.async|wmma\.load)[.\s]")


def reaches_of(ptx: str) -> dict[str, float]:
    """In bytes, by mangled kernel name. It is infinite where no limit is known."""
    functions = functions_of(ptx)
    return {kernel: _reach_of(functions[kernel]) for kernel in kernels_of(ptx)}


def _reach_of(text: str) -> float:
    loads = [load for load in _LOAD.finditer(text) if not _ELSEWHERE.search(load[1])]
    if _UNCOUNTED.search(text) or _repeats_any(text, [load.start() for load in loads]):
        return math.inf
    return sum(_bytes_of(load[1]) for load in loads)


def _repeats_any(text: str, places: list[int]) -> bool:
    """To come round to a place again, a thread must take a branch from below it to above it."""
    # Inline assembly may repeat a label, and the first reaches furthest.
    labels = {label[1]: label.start() for label in reversed(list(_LABEL.finditer(text)))}
    return any(
        bisect(places, labels.get(branch[1], 0)) < bisect(places, branch.start()) for branch in _BRANCH.finditer(text)
    )


def _bytes_of(modifiers: str) -> int:
    """Such as 16 for ".global.nc.v4.f32"."""
    return math.prod(map(int, re.findall(r"\.[vbsuf](\d+)\b", modifiers))) // 8
