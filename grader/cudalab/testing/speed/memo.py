"""Keeps the times that are the same for every student."""

import json
from collections.abc import Callable

from cudalab import paths
from cudalab.labs import Lab
from cudalab.memo import remembered


def kept(lab: Lab, key: list[object], find: Callable[[], float | None]) -> float | None:
    """`key` has all that affects the time, beside the lab's own files. Graders that start together find it once."""
    ours = [*sorted(paths.COMMON_INCLUDE.rglob("*.*")), *sorted((paths.PACKAGE / "testing").rglob("*.py"))]
    fact = remembered([lab.digest(), lab.flags, *ours, *key], lambda: json.dumps(find()).encode())
    return None if (milliseconds := json.loads(fact)) is None else float(milliseconds)
