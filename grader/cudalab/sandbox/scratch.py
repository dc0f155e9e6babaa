"""Temporary folders that go away, whatever was done in them and however their owner ends."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from cudalab.base import paths
from cudalab.base.health import expect_no_shortage
from cudalab.base.interrupts import uninterrupted
from cudalab.base.locks import try_lock
from cudalab.sandbox import jail
from cudalab.sandbox.modes import machine_mode

_PREFIX = "cudalab-scratch-"


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Its owner holds a lock on it, so one that is not locked was left by a grader that was killed."""
    area = jail.scratch_area() if machine_mode().files == "chroot" else paths.temporary_folder()
    _remove_abandoned(area)
    folder = area / f"{_PREFIX}{os.urandom(8).hex()}"
    with ExitStack() as tidying:
        with uninterrupted():
            draft = Path(tempfile.mkdtemp(prefix="cudalab-", dir=area))
            tidying.callback(os.close, descriptor := os.open(draft, os.O_RDONLY))
            with suppress(OSError):  # some file systems have no locks
                try_lock(descriptor)
            tidying.callback(_remove, draft.rename(folder))
        try:
            yield folder
        except OSError:
            expect_no_shortage(folder)  # which says more
            raise


@cache
def _remove_abandoned(area: Path) -> None:
    for folder in (area / name for name in os.listdir(area) if name.startswith(_PREFIX)):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(descriptor).st_uid == os.geteuid() and try_lock(descriptor):
                    _remove(folder)
            finally:
                os.close(descriptor)


@uninterrupted()
def _remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # These cope with any depth.
        for command in ["chmod", "-R", "u+rwX"], ["rm", "-rf"]:
            subprocess.run([*command, folder], stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
