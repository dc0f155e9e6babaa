"""Where things are, in a checkout and in an installed package."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from cudalab.errors import CudalabError

PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (PACKAGE / "bundle").is_dir()
# An installed package keeps the checkout's layout under bundle/.
ROOT = PACKAGE.parent.parent if IS_CHECKOUT else PACKAGE / "bundle"
LABS = ROOT / "labs"
COMMON_INCLUDE = ROOT / "common" / "include"
HARNESS_INCLUDE = ROOT / "grader" / "harness" / "include"
# Starts this very cudalab, whatever the current directory holds.
OWN_COMMAND = [
    sys.executable,
    "-c",
    f"import sys; sys.path[0] = {str(PACKAGE.parent)!r}; from cudalab.__main__ import main; main()",
]
# A container's image keeps only the whole seconds of its files' times.
_TIME_STEP_NS = 10**9 if os.environ.get("CUDALAB_IMAGE") else 1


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
    has_home = not str(usual).startswith("~")
    return Path(usual).resolve() if has_home and _claim(Path(usual)) else private_folder(Path(tempfile.gettempdir()))


def private_folder(shared: Path) -> Path:
    """Stands in for the cache."""
    if not _claim(folder := shared / f"cudalab-cache-{os.getuid()}"):
        raise CudalabError(f"cannot write to the cache or to {folder}: set CUDALAB_CACHE to a folder of your own")
    return folder.resolve()


def _claim(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK)
    return False


@cache
def temporary_folder() -> Path:
    """TMPDIR, if it will do."""
    for name in tempfile.gettempdir(), "/tmp", "/var/tmp", None:
        folder = Path(name).resolve() if name else cache_folder()
        if suits_builds(folder):
            return folder
    raise CudalabError("set TMPDIR to a folder that programs may run from, with no space or punctuation in its path")


def suits_builds(folder: Path) -> bool:
    """Programs may run from it, and nvcc, which puts paths in shell commands, does not misread it."""
    is_plain = re.fullmatch(r"[\w/.+@-]+", str(folder), re.ASCII)
    return bool(is_plain) and os.access(folder, os.W_OK) and not os.statvfs(folder).f_flag & os.ST_NOEXEC


def fingerprint(*parts: object) -> str:
    """A key for a cache. A Path stands for its name, size and time of change."""

    def describe(part: object) -> object:
        if isinstance(part, Path):
            status = part.stat()
            return str(part), status.st_size, status.st_mtime_ns // _TIME_STEP_NS
        return part

    return hashlib.sha256(repr(list(map(describe, parts))).encode()).hexdigest()[:24]


@contextmanager
def whole_file(file: Path) -> Iterator[BinaryIO]:
    """Readers see the old content or the new, even if we are killed or the disk is full."""
    draft = file.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with draft.open("xb") as output:
            yield output
        draft.replace(file)
    except OSError as error:
        if error.filename in (None, str(draft)):
            raise OSError(error.errno, error.strerror, str(file)) from None
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


def write_whole(file: Path, content: str | bytes) -> None:
    with whole_file(file) as output:
        output.write(content.encode() if isinstance(content, str) else content)


def write_output(file: Path, text: str) -> None:
    """To a path that the user named, which may be a link, a pipe or /dev/stdout."""
    content, real = text.encode(errors="replace"), file.resolve()
    is_stream = str(file).startswith(("/dev/std", "/dev/fd/", "/proc/")) or (file.exists() and not file.is_file())
    if is_stream or not os.access(real.parent, os.W_OK):
        file.write_bytes(content)
        return
    with whole_file(real) as output:
        with suppress(OSError):
            os.fchmod(output.fileno(), real.stat().st_mode)
        output.write(content)


def prune(folder: Path, most_files: int = 200, most_bytes: int = 32 << 20) -> None:
    """Bounds a cache, by dropping the files that were used longest ago."""
    entries = []
    for file in folder.iterdir():
        with suppress(FileNotFoundError):  # another check has pruned it
            entries.append((file.stat().st_mtime_ns, file.stat().st_size, file))
    total = 0
    for position, (_, size, file) in enumerate(sorted(entries, reverse=True)):
        total += size
        if position >= most_files or total > most_bytes:
            file.unlink(missing_ok=True)
