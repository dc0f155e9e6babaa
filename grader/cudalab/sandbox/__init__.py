"""Confines the processes that work on a student's code. docs/security.md has the design."""

from cudalab.sandbox.modes import insist
from cudalab.sandbox.scratch import scratch_folder

__all__ = ["describe", "require", "scratch_folder"]


def require() -> None:
    """Raises CudalabError, saying why, if there is no isolation. From now on this process runs nothing without it."""
    from cudalab.sandbox.submissions import working_mode

    insist()
    working_mode(None)


def describe() -> str:
    """A short name of the isolation that processes get: landlock+user, landlock, chroot+user or none."""
    from cudalab.sandbox.submissions import tried_mode

    return tried_mode(None).name
