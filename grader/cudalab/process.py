"""The one place that starts processes on a student's code: the compiler's stages, the program and its device."""

import os
import resource
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Process = subprocess.Popen[bytes]


@dataclass(frozen=True)
class Limits:
    """What a process may use. None is no limit."""

    cpu_seconds: int | None = None
    address_space_bytes: int | None = None
    file_bytes: int | None = None


UNLIMITED = Limits()


def spawn(command: Sequence[str | Path], *, limits: Limits = UNLIMITED, **popen: Any) -> Process:
    """Starts a process in a group of its own, for `stop` to end whole. Other arguments are those of Popen."""
    popen.setdefault("stdin", subprocess.DEVNULL)
    popen.setdefault("start_new_session", True)
    process = subprocess.Popen(command, **popen)
    for kind, most in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_CPU, limits.cpu_seconds),
        (resource.RLIMIT_AS, limits.address_space_bytes),
        (resource.RLIMIT_FSIZE, limits.file_bytes),
    ):
        if most is not None:
            with suppress(ProcessLookupError, PermissionError):  # it has ended, or the user's own limit is lower
                resource.prlimit(process.pid, kind, (most, most))
    return process


def stop(process: Process) -> int:
    """Ends a process and its children, and returns its exit status."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    return process.wait()
