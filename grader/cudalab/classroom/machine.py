"""What a machine would grade with. A class must get the same from every machine, and in every run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cudalab.base import paths
from cudalab.base.caching import fingerprint
from cudalab.base.errors import CudalabError
from cudalab.curriculum.labs import Lab, files_under
from cudalab.execution.confinement import gpu_for_checks, require_sandbox
from cudalab.toolchain import find_nvcc
from cudalab.toolchain.versions import tool_versions


@dataclass(frozen=True)
class Machine:
    device: str  # "emulator", or the card's name
    graders: dict[str, str]  # by lab, a digest of all but the hand-in and the seed that decides a record

    @property
    def backend(self) -> Literal["gpu", "emulator"]:
        return "emulator" if self.device == "emulator" else "gpu"


def survey(labs: Sequence[Lab], backend: str) -> Machine:
    """Raises CudalabError if this machine must not grade those labs."""
    find_nvcc()
    require_sandbox()
    gpu = gpu_for_checks(labs[0].pins.backend_for(backend))
    if differences := labs[0].pins.differences(gpu):
        raise CudalabError(f"scores from this machine would not count: {'; '.join(differences)}")
    tools = tool_versions(gpu), _own_digest()
    return Machine(gpu.name if gpu else "emulator", {lab.id: fingerprint(*tools, lab.digest()) for lab in labs})


def _own_digest() -> str:
    """By content, so that installing the same cudalab again costs no regrading."""
    files = [
        file for file in files_under(paths.PACKAGE) if file.suffix == ".py" and not file.is_relative_to(paths.LABS)
    ]
    for folder in paths.native(), paths.COMMON_INCLUDE, paths.HARNESS_INCLUDE:
        files += files_under(folder)
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()
