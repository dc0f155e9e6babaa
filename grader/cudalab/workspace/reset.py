"""Puts a lab's skeleton back, and keeps what the student had written."""

import os
from itertools import count
from pathlib import Path

from cudalab.base.writing import write_whole
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.regions import blank
from cudalab.workspace import progress


def reset(lab: Lab, file: Path) -> Path | None:
    """Returns the backup, or None if there was nothing to keep."""
    skeleton = blank(lab)
    with progress.updating(lab, file) as known:
        written = file.read_bytes() if file.exists() else None
        backup = None if written is None or written == skeleton else _back_up(file, written)
        if written != skeleton:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_whole(file.resolve(), skeleton)
        known.seen.clear()
    return backup


def _back_up(file: Path, content: bytes) -> Path:
    """Never replaces an earlier backup, and is on the disk before the file is touched."""
    names = (file.with_name(f"{file.name}.backup-{number}") for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    with backup.open("xb") as output:
        try:
            output.write(content)
            output.flush()
            os.fsync(output.fileno())
        except BaseException:
            backup.unlink()
            raise
    return backup
