"""Shares a GPU among the graders of all users of a machine: many may call at once, but one times alone."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.base.locks import try_lock

_LONGEST_WAIT_SECONDS = 600
_has_turn = ContextVar("has_turn", default=False)


@contextmanager
def turn_on_the_card(*, alone: bool) -> Iterator[None]:
    """Within another turn it does nothing."""
    if _has_turn.get():
        yield
        return
    with ExitStack() as turn:
        # Whoever waits for the card holds the gate, so a stream of sharers cannot keep a timer out for ever.
        with _locked("gate", shared=False):
            turn.enter_context(_locked("card", shared=not alone))
        turn.callback(_has_turn.reset, _has_turn.set(True))
        yield


@contextmanager
def _locked(name: str, *, shared: bool) -> Iterator[None]:
    file = Path(tempfile.gettempdir(), f"cudalab-{name}.lock")
    with suppress(FileExistsError):
        file.touch(exist_ok=False)
        file.chmod(0o444)  # whatever the umask
    with file.open() as lock:
        if not try_lock(lock.fileno(), seconds=_LONGEST_WAIT_SECONDS, shared=shared):  # its holder may be suspended
            raise CudalabError(f"another check has held the GPU, and {file}, for {_LONGEST_WAIT_SECONDS} s")
        yield
