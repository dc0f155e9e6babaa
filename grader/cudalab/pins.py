"""The set-up on which a course's scores count, and the versions that this machine has."""

import re
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cudalab import __version__
from cudalab.errors import CudalabError
from cudalab.health import expect_not_killed
from cudalab.memo import remembered

if TYPE_CHECKING:
    from cudalab.toolchain import Gpu

TOOLS = ("cudalab", "nvcc", "g++")


@dataclass(frozen=True)
class Pins:
    """What is empty is not pinned."""

    backend: str = ""
    device: str = ""  # words of the card's name, such as "H100"
    versions: Mapping[str, str] = field(default_factory=dict)  # by tool. "13.0" stands for every 13.0.x

    def backend_for(self, option: str) -> str:
        """Every machine has the emulator, so `auto` follows that pin."""
        return "emulator" if option == "auto" and self.backend == "emulator" else option

    def differences(self, gpu: "Gpu | None") -> list[str]:
        """How this machine differs, with that card or with the emulator."""
        found = []
        mine = f"the {gpu.name}" if gpu else "the emulator"
        if self.backend == "emulator" and gpu:
            found.append(f"the course grades on the emulator, and this is {mine}")
        elif self.backend == "gpu" and not (gpu and f" {_words(self.device)}" in f" {_words(gpu.name)}"):
            found.append(f"the course grades on {f'the {self.device}' if self.device else 'a GPU'}, and this is {mine}")
        versions = tool_versions(gpu) if self.versions else {}
        for tool, pinned in self.versions.items():
            if not f"{versions.get(tool)}.".startswith(f"{pinned}."):
                found.append(f"the course grades with {tool} {pinned}, and this is {versions.get(tool, 'missing')}")
        return found


def tool_versions(gpu: "Gpu | None") -> dict[str, str]:
    """A tool that the machine lacks is left out."""
    from cudalab.toolchain import find_nvcc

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


def _words(name: str) -> str:
    """Each followed by a space, so that an A10 is not an A100."""
    return "".join(f"{word} " for word in re.findall(r"\w+", name.lower()))
