"""Keeps the figures that are the same for every student."""

import json
from collections.abc import Callable
from typing import TypeVar, cast

from cudalab.base import paths
from cudalab.base.memo import remembered
from cudalab.curriculum.labs import Lab

Figure = TypeVar("Figure")  # anything that JSON holds


def kept(lab: Lab, key: list[object], find: Callable[[], Figure]) -> Figure:
    """`key` has all that affects the figure, beside the lab's own files. Graders that start together find it once."""
    ours = [*sorted(paths.COMMON_INCLUDE.rglob("*.*")), *sorted((paths.PACKAGE / "testing").rglob("*.py"))]
    fact = remembered([lab.digest(), lab.flags, *ours, *key], lambda: json.dumps(find()).encode())
    return cast(Figure, json.loads(fact))
