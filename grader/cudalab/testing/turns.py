"""Shares a GPU among the graders of all users of a machine: many may call at once, but one times alone."""

import fcntl
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from cudalab.errors import CudalabError

_LONGEST_WAIT_SECONDS = 600
_PAUSE_SECONDS = 0.002
_has_turn = ContextVar("has_turn", default=False)


@contextmanager
def turn_on_the_card(*, alone: bool) -> Iterator[None]:
    """Within another turn it does nothing."""
    if _has_turn.get():
        yield
        return
    with ExitStack() as turn:
        # Whoever waits for the card holds the gate, so a stream of sharers cannot keep a timer out for ever.
        with _locked("gate", fcntl.LOCK_EX):
            turn.enter_context(_locked("card", fcntl.LOCK_EX if alone else fcntl.LOCK_SH))
        turn.callback(_has_turn.reset, _has_turn.set(True))
        yield


@contextmanager
def _locked(name: str, mode: int) -> Iterator[None]:
    file = Path(tempfile.gettempdir(), f"cudalab-{name}.lock")
    with suppress(FileExistsError):
        file.touch(exist_ok=False)
        file.chmod(0o444)  # whatever the umask
    with file.open() as lock:
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while not _try_to_lock(lock.fileno(), mode):
            if time.monotonic() > deadline:  # as when someone has suspended their check
                raise CudalabError(f"another check has held the GPU, and {file}, for {_LONGEST_WAIT_SECONDS} s")
            time.sleep(_PAUSE_SECONDS)
        yield


def _try_to_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
