"""A lab: its manifest, its files and its place in the course."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cudalab.base.decoding import plain_source
from cudalab.base.errors import CudalabError
from cudalab.base.paths import LABS
from cudalab.curriculum.manifest import Table, read_toml, suggestion
from cudalab.curriculum.pins import Pins

MANIFEST = "lab.toml"
NO_LABS = "This copy of cudalab has no labs of its own: run it in your course's folder."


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
    # What a course adds.
    hidden: Path | None = None  # tests that students do not get
    pins: Pins = field(default_factory=Pins)

    @property
    def id(self) -> str:
        return id_of(self.folder)

    @property
    def points(self) -> int:
        return sum(step.points for step in self.steps)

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

    @property
    def prebuilt(self) -> Path:
        """In a handout, what stands in for the solutions."""
        return self.folder / "prebuilt"

    @property
    def stored_skeleton(self) -> Path:
        """A handout's copy. Under the lab's file name, it could be taken for the student's answer."""
        return self.prebuilt / "skeleton.txt"

    def solution(self) -> Path:
        """The reference, for one who must have it."""
        if self.reference.is_file():
            return self.reference
        why = "a handout holds none" if self.prebuilt.is_dir() else f"there is no file {self.reference}"
        raise CudalabError(f"{self.id} has no solution here: {why}")

    def exported(self) -> list[tuple[str, int]]:
        """The functions that exports.cu names, each with its number of parameters."""
        text = plain_source(self.exports.read_bytes()).decode()
        rows = re.findall(r"^CUDALAB_(FUNCTION|KERNEL|ADAPTED)\((\w+)([^)]*)", text, re.M)
        return [(name, rest.count(",") - (kind == "ADAPTED")) for kind, name, rest in rows]

    def published_files(self) -> list[Path]:
        """Those in the lab's folder, but for the skeleton and its backups, which someone may have filled in."""
        return [file for file in files_under(self.folder) if not file.name.startswith(self.file)]

    def hidden_files(self) -> list[Path]:
        """The hidden tests, and their data in the folder of the same name."""
        return [self.hidden, *files_under(self.hidden.with_suffix(""))] if self.hidden else []

    def files(self) -> list[Path]:
        """All that decide a verdict."""
        own = [file for file in self.published_files() if file.suffix != ".md"]
        timed = [file for file in sorted(self.solutions.glob("*")) if file.name not in ("tuned.cu", "library.cu")]
        return [*own, *filter(Path.is_file, timed), *self.hidden_files()]

    def digest(self) -> str:
        """Of the files' contents, wherever they lie."""
        return hashlib.sha256(
            b"".join(hashlib.sha256(file.read_bytes()).digest() for file in self.files())
        ).hexdigest()[:16]

    def step_of_test(self, function: str) -> Step:
        """test_kernel and test_kernel_on_long_arrays both belong to the step `kernel`."""
        owners = [step for step in self.steps if f"{function}_".startswith(f"test_{step.id.replace('-', '_')}_")]
        if not owners:
            raise CudalabError(f"the test {function} is not named after a step in {self.folder / MANIFEST}")
        return max(owners, key=lambda step: len(step.id))


def load_lab(folder: Path) -> Lab:
    table = Table(read_toml(folder / MANIFEST), str(folder / MANIFEST), ["title", "file", "flags", "steps"])
    if not re.fullmatch(r"[^/\0]+\.cu", file := table.take("file", str).strip()):
        table.fail(f"file must be the name of a .cu file, with no folder, and is {file!r}")
    steps: list[Step] = []
    for entry in table.tables("steps", ["id", "points", "needs", "hints", "causes"]):
        steps.append(_step(entry, earlier=[step.id for step in steps]))
    if not any(step.points for step in steps):
        table.fail("at least one step must have points")
    return Lab(folder.resolve(), table.take("title", str), file, steps, table.take("flags", list[str], []))


def _step(entry: Table, earlier: list[str]) -> Step:
    step = Step(
        entry.take("id", str).strip(),
        entry.take("points", int),
        entry.take("needs", list[str], []),
        entry.take("hints", list[str], []),
        entry.table("causes").each(list[str]),
    )
    if not re.fullmatch(r"[\w-]+", step.id) or step.id in earlier:
        entry.fail(f"a step needs an id of its own, of letters, digits and hyphens, and has {step.id!r}")
    if step.points < 0:
        entry.fail("points must be 0 or more")
    for need in step.needs:
        if need not in earlier:
            entry.fail(
                f"{step.id} needs {need}, but a step can need only earlier steps: {', '.join(earlier) or 'none'}"
            )
    return step


def bundled_labs() -> list[Lab]:
    """There are none in the copy of cudalab that a handout or an autograder carries."""
    return [load_lab(folder) for folder in lab_folders(LABS)]


def find_lab(name: str) -> Lab:
    """A bundled one by its id or its folder's name, or any by the path of a folder that has a manifest."""
    if folder := folder_named(name, lab_folders(LABS)):
        return load_lab(folder)
    if Path(name, MANIFEST).is_file():
        return load_lab(Path(name))
    ids = list(map(id_of, lab_folders(LABS)))
    raise CudalabError(f"there is no lab called {name}. {suggestion(name, ids, 'labs') if ids else NO_LABS}")


def lab_folders(top: Path) -> list[Path]:
    return sorted(manifest.parent for manifest in top.glob(f"*/{MANIFEST}"))


def folder_named(name: str, folders: list[Path]) -> Path | None:
    wanted = plain_name(name)
    return next((folder for folder in folders if wanted in map(plain_name, (id_of(folder), folder.name))), None)


def plain_name(name: str) -> str:
    """The same for each way in which people type a lab's name."""
    return name.rstrip("/").replace("_", "-").lower()


def id_of(folder: Path) -> str:
    return re.sub(r"^\d+-", "", folder.name)


def files_under(top: Path) -> list[Path]:
    """Without what editors and Python leave behind."""
    files = (file for file in sorted(top.rglob("*")) if file.is_file() and not file.name.endswith("~"))
    return [
        file for file in files if not any(part.startswith((".", "__pycache__")) for part in file.relative_to(top).parts)
    ]
