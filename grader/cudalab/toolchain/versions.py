"""The versions of the tools that decide a verdict."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

from cudalab import __version__
from cudalab.base.errors import CudalabError
from cudalab.base.health import expect_not_killed
from cudalab.base.memo import remembered
from cudalab.toolchain.gpu import Gpu
from cudalab.toolchain.nvcc import find_nvcc


def tool_versions(gpu: Gpu | None) -> dict[str, str]:
    """A tool that the machine lacks is left out."""
    versions = {"cudalab": __version__}
    with suppress(CudalabError):
        versions["nvcc"] = (gpu.nvcc if gpu else find_nvcc()).version
    if compiler := shutil.which("g++"):
        versions["g++"] = _compiler_version(Path(compiler))
    return versions


def _compiler_version(compiler: Path) -> str:
    def ask() -> bytes:
        done = subprocess.run([compiler, "-dumpfullversion"], capture_output=True)
        expect_not_killed("g++", done.returncode)
        return done.stdout.strip()

    return remembered(["version", compiler], ask).decode()
