"""A lab: its manifest, its files and its place in the course."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cudalab.errors import CudalabError
from cudalab.paths import LABS

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

MANIFEST = "lab.toml"


@dataclass(frozen=True)
class Step:
    id: str
    points: int
    needs: list[str] = field(default_factory=list)  # earlier steps that must pass before this one is judged
    hints: list[str] = field(default_factory=list)  # from a nudge to nearly the answer
    causes: Mapping[str, list[str]] = field(default_factory=dict)  # hints for one cause of failure


@dataclass(frozen=True)
class Lab:
    folder: Path
    title: str
    file: str
    steps: list[Step]
    flags: list[str] = field(default_factory=list)  # for nvcc

    @property
    def id(self) -> str:
        return _id_of(self.folder)

    @property
    def skeleton(self) -> Path:
        return self.folder / self.file

    @property
    def exports(self) -> Path:
        return self.folder / "exports.cu"

    @property
    def tests(self) -> Path:
        return self.folder / f"test_{self.id.replace('-', '_')}.py"

    @property
    def solutions(self) -> Path:
        return self.folder.parent.parent / "solutions" / self.folder.name

    @property
    def reference(self) -> Path:
        return self.solutions / self.file

    def step_of_test(self, function: str) -> Step:
        """test_kernel and test_kernel_on_long_arrays both belong to the step `kernel`."""
        owners = [step for step in self.steps if f"{function}_".startswith(f"test_{step.id.replace('-', '_')}_")]
        if not owners:
            raise CudalabError(f"{self.tests}: {function} is not named after a step in {MANIFEST}")
        return max(owners, key=lambda step: len(step.id))


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise CudalabError(f"{file}: {error}") from None


def load_lab(folder: Path) -> Lab:
    manifest = folder / MANIFEST
    fields = read_toml(manifest)
    try:
        steps = [Step(**step) for step in fields.pop("steps", [])]
        lab = Lab(folder.resolve(), steps=steps, **fields)
    except (ValueError, TypeError) as error:
        raise CudalabError(f"{manifest}: {str(error).replace('.__init__()', '')}") from None
    if not steps:
        raise CudalabError(f"{manifest}: a lab needs at least one [[steps]] table")
    for position, step in enumerate(steps):
        earlier = {other.id for other in steps[:position]}
        if step.id in earlier or not earlier.issuperset(step.needs):
            raise CudalabError(f"{manifest}: step {step.id} must have an id of its own, and need only earlier steps")
    return lab


def course() -> list[Lab]:
    return [load_lab(folder) for folder in _course_folders()]


def find_lab(name: str) -> Lab:
    """By its id, by its folder's name, or by the path of a folder that has a manifest."""
    folders = _course_folders()
    for folder in folders:
        if name.rstrip("/").replace("_", "-").lower() in (_id_of(folder), folder.name):
            return load_lab(folder)
    if Path(name, MANIFEST).is_file():
        return load_lab(Path(name))
    raise CudalabError(f"there is no lab called {name}. The labs are: {', '.join(map(_id_of, folders))}")


def _course_folders() -> list[Path]:
    return sorted(manifest.parent for manifest in LABS.glob(f"*/{MANIFEST}"))


def _id_of(folder: Path) -> str:
    return re.sub(r"^\d+-", "", folder.name)
