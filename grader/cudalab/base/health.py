"""Recognises the machine's own faults. Beside one of them, a failure proves nothing about the student's code."""

import os
import resource
import signal
import tempfile
import threading
from pathlib import Path

from cudalab.base.errors import MachineFault

# The sandbox lets no program send these to itself, and no limit of ours ends in one unannounced.
KILLING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)
_LEAST_FREE_BYTES = 32 << 20  # a tool that runs out removes its own output, and so leaves some room
_LEAST_THREADS = 16
# Each with its option of ulimit, and the least with which every lab works.
_LIMITS = {
    resource.RLIMIT_NOFILE: ("open files (ulimit -n)", 64),
    resource.RLIMIT_NPROC: ("processes (ulimit -u)", 64),
    resource.RLIMIT_FSIZE: ("a file's bytes (ulimit -f)", _LEAST_FREE_BYTES),
    resource.RLIMIT_CPU: ("CPU seconds (ulimit -t)", 60),
    resource.RLIMIT_AS: ("bytes of address space (ulimit -v)", 4 << 30),
}


def expect_not_killed(who: str, status: int) -> None:
    if -status in KILLING_SIGNALS:
        cause = "a lack of memory, perhaps" if status == -signal.SIGKILL else "a shutdown, perhaps"
        raise MachineFault(f"{who} was ended from outside, by {signal.Signals(-status).name}: {cause}. Try again.")


def expect_no_shortage(scratch: Path) -> None:
    """Raises MachineFault. It takes about a millisecond."""
    for kind, (name, least) in _LIMITS.items():
        if 0 <= (limit := resource.getrlimit(kind)[0]) < least:
            raise MachineFault(f"the limit on {name} is {limit}, and a verdict needs at least {least}")
    _expect_room(scratch)
    _expect_threads()


def _expect_room(folder: Path) -> None:
    disk = os.statvfs(folder)
    problem = f"has under {_LEAST_FREE_BYTES >> 20} MiB free"
    try:
        with tempfile.TemporaryFile(dir=folder) as file:  # only a write shows a quota
            file.write(bytes(1 << 20))
        if disk.f_bavail * disk.f_frsize >= _LEAST_FREE_BYTES or not disk.f_blocks:
            return
    except OSError as error:
        problem = f"takes no more ({error.strerror})"
    mount = next(place for place in (folder, *folder.parents) if os.path.ismount(place))
    raise MachineFault(f"the disk at {mount} {problem}. Make room, or set TMPDIR to a folder on another.")


def _expect_threads() -> None:
    """A container's limit, or what else the user runs, shows only by trying."""
    done = threading.Event()
    try:
        for _ in range(_LEAST_THREADS):
            threading.Thread(target=done.wait).start()
    except RuntimeError:
        raise MachineFault("the machine allows no more processes or threads (see ulimit -u)") from None
    finally:
        done.set()
