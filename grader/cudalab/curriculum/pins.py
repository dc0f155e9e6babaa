"""The set-up on which a course's scores count."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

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
        from cudalab.toolchain.versions import tool_versions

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


def _words(name: str) -> str:
    """Each followed by a space, so that an A10 is not an A100."""
    return "".join(f"{word} " for word in re.findall(r"\w+", name.lower()))
