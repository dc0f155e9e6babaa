"""Keeps small facts that are slow to find out, such as a compiler's version or a reference's time."""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from cudalab.base import paths
from cudalab.base.caching import fingerprint, prune
from cudalab.base.locks import locked
from cudalab.base.writing import write_whole

_MOST_FILES = 2000


def remembered(key: Sequence[object], find: Callable[[], bytes]) -> bytes:
    """`key` has all that affects the fact, as for `fingerprint`. Processes that ask at once find it once.

    Nothing is kept if `find` raises, and a full disk costs only time.
    """
    entry = file_of(key)
    with suppress(OSError):
        return _read(entry)
    with ExitStack() as lock:
        with suppress(OSError):
            entry.parent.mkdir(exist_ok=True)
            lock.enter_context(locked(entry.with_suffix(".lock")))
            return _read(entry)
        fact = find()
        with suppress(OSError):
            write_whole(entry, fact)
        with suppress(OSError):
            prune(entry.parent, _MOST_FILES)
        return fact


def file_of(key: Sequence[object]) -> Path:
    return paths.cache_folder() / "facts" / fingerprint(*key)


def _read(entry: Path) -> bytes:
    fact = entry.read_bytes()
    with suppress(OSError):
        os.utime(entry)  # what is in use is pruned last
    return fact
