"""Which kind of isolation this machine gives."""

import ctypes
import os

from cudalab.errors import CudalabError

_LANDLOCK_CREATE_RULESET = 444


def require() -> None:
    """Raises CudalabError if student code cannot be isolated here."""
    if ctypes.CDLL(None).syscall(_LANDLOCK_CREATE_RULESET, None, 0, 1) < 1 and os.geteuid() != 0:
        raise CudalabError("student code cannot be isolated: the kernel has no Landlock, and you are not root")


def describe() -> str:
    """A short name of the isolation that processes get."""
    return "none"
