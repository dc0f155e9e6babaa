"""Where things are, in a checkout and in an installed package."""

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from cudalab.errors import CudalabError

PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (PACKAGE / "course").is_dir()
# An installed package keeps the checkout's layout under course/.
ROOT = PACKAGE.parent.parent if IS_CHECKOUT else PACKAGE / "course"
LABS = ROOT / "labs"
COMMON_INCLUDE = ROOT / "common" / "include"
HARNESS_INCLUDE = ROOT / "grader" / "harness" / "include"


@cache
def native() -> Path:
    """The folder of the device process, its libcudart and the harness. A checkout first brings them up to date."""
    if chosen := os.environ.get("CUDALAB_NATIVE"):
        return Path(chosen).resolve()
    if not IS_CHECKOUT:
        return PACKAGE / "native"
    from cudalab.checkout import build_native

    return build_native()


@cache
def cache_folder() -> Path:
    """Holds only what can be made again."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    usual = os.environ.get("CUDALAB_CACHE") or Path(home, "cudalab")
    for folder in Path(usual), Path(tempfile.gettempdir(), f"cudalab-cache-{os.getuid()}"):
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder.resolve()
    raise CudalabError(f"cannot write to {usual}: set CUDALAB_CACHE to a folder of your own")


def fingerprint(*parts: object) -> str:
    """A key for a cache. A Path stands for its name, size and time of change."""

    def describe(part: object) -> object:
        if isinstance(part, Path):
            status = part.stat()
            return str(part), status.st_size, status.st_mtime_ns
        return part

    return hashlib.sha256(repr(list(map(describe, parts))).encode()).hexdigest()[:24]


@contextmanager
def locked(file: Path) -> Iterator[None]:
    """Lets one process in at a time. The kernel frees the lock if its holder dies."""
    with file.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def write_whole(file: Path, text: str) -> None:
    """Readers see the old text or the new, even if we are killed."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent, encoding="utf-8", delete=False) as draft:
        draft.write(text)
    os.replace(draft.name, file)
