"""Recognises the trouble that reaches the grader as an exception, though a student's program made it."""

import errno
import os
from pathlib import Path

from cudalab.base.errors import OutOfDeviceMemory
from cudalab.results.failure import Failure

_FROM_TAMPERING = (errno.EISDIR, errno.ENOTDIR, errno.EACCES, errno.ENOENT, errno.EEXIST, errno.ENXIO)


def failure_behind(error: BaseException, scratch: Path) -> Failure | None:
    if isinstance(error, OutOfDeviceMemory):
        return Failure("the program ran out of memory", str(error), cause="out-of-memory")
    if isinstance(error, OSError) and error.errno in _FROM_TAMPERING and isinstance(error.filename, str | Path):
        _, is_inside, place = os.fspath(error.filename).partition(f"{scratch}/")
        if is_inside and len(parts := Path(place).parts) > 2 and parts[1].startswith("run-"):
            return Failure(
                "the program left a file unusable", f"{Path(*parts[2:])}: {error.strerror}.", cause="bad-output"
            )
    return None
