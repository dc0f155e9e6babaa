"""What a handout's lab has in place of its solutions: their counts, and their machine code for the cards."""

import json
import platform
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cudalab.base.errors import CudalabError, expect_known_format
from cudalab.curriculum.labs import Lab

if TYPE_CHECKING:
    from cudalab.toolchain import Gpu

FORMAT = 1
_INDEX = "index.json"


@dataclass
class Prebuilt:
    plans: dict[str, dict[str, Any]]  # what each solution asks of the hardware, for the cost model
    machine: str  # the host's, such as x86_64
    cuda_major: int
    architectures: list[str]  # such as "75"

    def runs_on(self, gpu: "Gpu") -> bool:
        is_same_host = (self.machine, self.cuda_major) == (platform.machine(), gpu.nvcc.major)
        return is_same_host and gpu.architecture in self.architectures

    def write(self, folder: Path) -> None:
        (folder / _INDEX).write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n")


def read_prebuilt(lab: Lab) -> Prebuilt | None:
    """None outside a handout."""
    if not (file := lab.prebuilt / _INDEX).is_file():
        return None
    try:
        fields = json.loads(file.read_bytes())
        expect_known_format(fields.pop("format"), FORMAT, file)
        return Prebuilt(**fields)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise CudalabError(f"{file} is damaged: copy it again from the handout") from None


def object_name(solution: Path) -> str:
    return f"{solution.stem}.o"
