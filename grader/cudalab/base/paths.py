"""Where things are, in a checkout and in an installed package."""

import os
import re
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from cudalab.base.errors import CudalabError

PACKAGE = Path(__file__).resolve().parents[1]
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


@cache
def native() -> Path:
    """The folder of the device process, its libcudart and the harness. A checkout first brings them up to date."""
    if chosen := os.environ.get("CUDALAB_NATIVE"):
        return Path(chosen).resolve()
    if not IS_CHECKOUT:
        return PACKAGE / "native"
    from cudalab.base.building import build_native

    return build_native(ROOT)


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
