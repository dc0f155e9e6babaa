"""One line that says how far some long work has come, and is gone when it ends. A pipe gets nothing."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cudalab.reports.text import bar

_ERASE_LINE = "\r\x1b[K"


@contextmanager
def activity_line(subject: str) -> Iterator[Callable[[str, float], None]]:
    """Gives a function of what is being done and the share that is behind."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda *_: None
        return

    def show(doing: str, share: float) -> None:
        print(f"{_ERASE_LINE}{subject} {bar(share)} {doing}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
