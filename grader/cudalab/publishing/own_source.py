"""cudalab itself, as an archive that pip builds on any machine. It has no lab and no solution."""

import gzip
import io
import tarfile
from collections.abc import Iterator
from pathlib import Path

from cudalab import __version__
from cudalab.base import paths
from cudalab.curriculum.labs import files_under

_TOP = f"cudalab-{__version__}"
ARCHIVE = f"{_TOP}.tar.gz"
# CMakeLists.txt puts these into the installed package too.
_FILES = ("CMakeLists.txt", "pyproject.toml", "LICENSE")
_FOLDERS = ("cmake", "common", "emulator", "grader")
_LEFT_OUT = {"tests", "starter"}
_README = b"cudalab without its labs, to go with a course that brings its own.\n"
_TIME = 1_600_000_000  # fixed, so that the same sources give the same bytes


def own_source_archive() -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in {"README.md": _README, **dict(_sources())}.items():
            entry = tarfile.TarInfo(f"{_TOP}/{name}")
            entry.size, entry.mtime = len(content), _TIME
            archive.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=_TIME)


def _sources() -> Iterator[tuple[str, bytes]]:
    files = {Path(name): paths.ROOT / name for name in _FILES}
    files |= {file.relative_to(paths.ROOT): file for top in _FOLDERS for file in files_under(paths.ROOT / top)}
    for file in files_under(paths.PACKAGE):
        if (name := file.relative_to(paths.PACKAGE)).parts[0] not in ("bundle", "native"):
            files["grader/cudalab" / name] = file
    return ((str(name), file.read_bytes()) for name, file in sorted(files.items()) if _LEFT_OUT.isdisjoint(name.parts))
