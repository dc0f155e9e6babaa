"""Keeps the times that are the same for every student."""

from collections.abc import Callable
from contextlib import suppress

from cudalab import paths
from cudalab.labs import Lab


def kept(lab: Lab, key: list[object], find: Callable[[], float | None]) -> float | None:
    """`key` has all that affects the time, beside the lab's own files. Graders that start together find it once."""
    folder = paths.cache_folder() / "times"
    folder.mkdir(exist_ok=True)
    ours = [*sorted(paths.COMMON_INCLUDE.rglob("*.*")), *sorted((paths.PACKAGE / "testing").rglob("*.py"))]
    name = paths.fingerprint(lab.digest(), lab.flags, *ours, *key)
    entry = folder / name
    with paths.locked(folder / f"{name}.lock"):
        with suppress(OSError, ValueError):
            return float(entry.read_text())
        if (milliseconds := find()) is not None:
            with suppress(OSError):  # a full disk costs only time
                paths.write_whole(entry, repr(milliseconds))
                paths.prune(folder, most_files=1000)
        return milliseconds
