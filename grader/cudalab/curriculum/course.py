"""An instructor's course.toml: which labs, with which weights and hidden tests, and on which set-up they count."""

import json
import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cudalab.base.errors import CudalabError, expect_known_format
from cudalab.base.paths import LABS
from cudalab.curriculum.labs import (
    MANIFEST,
    NO_LABS,
    Lab,
    bundled_labs,
    find_lab,
    folder_named,
    id_of,
    lab_folders,
    load_lab,
)
from cudalab.curriculum.manifest import Table, read_toml, suggestion
from cudalab.curriculum.pins import TOOLS, Pins

COURSE_FILE = "course.toml"
FORMAT = 1


@dataclass(frozen=True)
class Course:
    file: Path
    title: str
    labs: list[Lab]
    weights: dict[str, float]  # by lab id
    pins: Pins

    def lab(self, name: str) -> Lab:
        """By id, or by a folder's name or path. A lab that is not in the course goes only by its path."""
        labs = {lab.folder: lab for lab in self.labs}
        if folder := folder_named(name, list(labs)):
            return labs[folder]
        if Path(name, MANIFEST).is_file():
            return labs.get(Path(name).resolve()) or load_lab(Path(name))
        raise CudalabError(f"{self.file} has no lab called {name}. {suggestion(name, self.weights, 'labs')}")


def course_folder(start: Path | None = None) -> Path | None:
    """The nearest that has a course.toml, from a folder upwards: by default, from the current directory."""
    start = Path(os.path.abspath(start or "."))
    return next((folder for folder in (start, *start.parents) if os.path.isfile(folder / COURSE_FILE)), None)


def find_course(start: Path | None = None) -> Course | None:
    return load_course(folder) if (folder := course_folder(start)) else None


def labs_here() -> list[Lab]:
    """Those of the course that the current directory lies in, or else the bundled ones."""
    course = find_course()
    if labs := course.labs if course else bundled_labs():
        return labs
    raise CudalabError(f"there is no {COURSE_FILE} here. {NO_LABS}")


def lab_named(name: str) -> Lab:
    course = find_course()
    return course.lab(name) if course else find_lab(name)


def course_of(names: Sequence[str]) -> Course:
    """The course here, or one of the bundled labs. With names, it has only those labs."""
    here = find_course()
    labs = list({lab.id: lab for lab in map(lab_named, names)}.values()) or labs_here()
    weights = {lab.id: here.weights.get(lab.id, 1) if here else 1 for lab in labs}
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)
    return replace(here or Course(Path(COURSE_FILE), "", [], {}, Pins()), labs=labs, weights=weights)


def course_text(course: Course, place_of: Callable[[Lab], Mapping[str, str]]) -> str:
    """A course.toml for another folder. `place_of` gives the keys that say where a lab's files are."""

    def lines(values: Mapping[str, object]) -> str:
        # TOML reads JSON's strings and numbers.
        return "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items() if value != ""
        )

    text = lines(
        {"format": FORMAT, "title": course.title, "backend": course.pins.backend, "device": course.pins.device}
    )
    if versions := course.pins.versions:
        text += "\n[versions]\n" + lines({json.dumps(tool): version for tool, version in versions.items()})
    return text + "".join(
        "\n[[labs]]\n" + lines({**place_of(lab), "weight": course.weights[lab.id]}) for lab in course.labs
    )


def load_course(path: Path) -> Course:
    """From the file, or from the folder that has it."""
    file = Path(os.path.abspath(path / COURSE_FILE if path.is_dir() else path))
    if not file.is_file():
        raise CudalabError(f"there is no file {file}")
    values = read_toml(file)
    if isinstance(values.get("format"), int):  # before the keys, of which a later format may have more
        expect_known_format(values["format"], FORMAT, file)
    table = Table(values, str(file), ["format", "title", "backend", "device", "versions", "labs"])
    table.take("format", int, FORMAT)
    pins = _pins(table)
    labs, weights = [], {}
    for entry in table.tables("labs", ["id", "path", "weight", "hidden"]):
        lab = load_lab(_lab_folder(entry, file.parent))
        if lab.id in weights:
            entry.fail(f"{lab.id} is in the course twice")
        weights[lab.id] = float(entry.take("weight", float, 1))
        if not 0 <= weights[lab.id] < math.inf:
            entry.fail("weight must be 0 or more")
        labs.append(replace(lab, hidden=_hidden_tests(entry, file.parent, lab), pins=pins))
    if not any(weights.values()):
        table.fail("at least one lab needs a weight above 0")
    return Course(file, table.take("title", str, ""), labs, weights, pins)


def _pins(table: Table) -> Pins:
    device = table.take("device", str, "").strip()
    backend = table.take("backend", str, "gpu" if device else "").strip().lower()
    if backend not in ("", "emulator", "gpu"):
        table.fail(f'backend must be "emulator" or "gpu", and is "{backend}"')
    if device and backend != "gpu":
        table.fail('device names a card, so backend must be "gpu"')
    versions = {tool: version.strip() for tool, version in table.table("versions", TOOLS).each(str).items()}
    for tool, version in versions.items():
        if not re.fullmatch(r"[0-9]+(\.[0-9]+)*", version):
            table.fail(f'the version of {tool} must be numbers with dots between, such as "13.0", and is "{version}"')
    return Pins(backend, device, versions)


def _lab_folder(entry: Table, top: Path) -> Path:
    """The course's own labs come before the bundled ones."""
    name, path = str(entry.take("id", str, "")).strip(), str(entry.take("path", str, ""))
    if bool(name) == bool(path):
        entry.fail("give either an id, or the path of the lab's folder")
    if path:
        return top / path if os.path.isfile(top / path / MANIFEST) else entry.fail(f"{top / path} has no {MANIFEST}")
    folders = [*lab_folders(top / "labs"), *lab_folders(LABS)]
    ids = dict.fromkeys(map(id_of, folders))
    return folder_named(name, folders) or entry.fail(f"there is no lab called {name}. {suggestion(name, ids, 'labs')}")


def _hidden_tests(entry: Table, top: Path, lab: Lab) -> Path | None:
    if not (name := entry.take("hidden", str, "")):
        return None
    file = Path(os.path.realpath(top / name))
    if file.suffix != ".py" or not file.is_file():
        entry.fail(f"hidden must name a Python file of tests, and {top / name} is not one")
    if file.is_relative_to(lab.folder):
        entry.fail(f"{name} lies in the lab's folder, which students get. Move it out, to hidden/{file.name}")
    return file
