"""Builds the zip that an instructor uploads. It holds solutions and hidden tests, so it is for staff alone."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cudalab.base.writing import write_whole
from cudalab.curriculum.course import COURSE_FILE, Course, course_text
from cudalab.curriculum.labs import Lab
from cudalab.grading import secret_seed
from cudalab.publishing.gradescope.results import results
from cudalab.publishing.own_source import ARCHIVE, own_source_archive
from cudalab.toolchain import find_nvcc

SETTINGS = "settings.json"
FORMAT = 1
_SPARE_SECONDS = 30  # for the container to start, and for us to stop


def write_package(course: Course, target: Path, *, seed: int | None, minutes: int, visibility: str) -> None:
    scripts = Path(__file__).parent
    seed = _seed_of(target) if seed is None else seed
    # NVIDIA's wheels go by the toolkit's version, which has nvcc's first two numbers.
    nvcc = course.pins.versions.get("nvcc") or find_nvcc().version
    seconds = str(60 * minutes - _SPARE_SECONDS)
    contents: dict[str, str | bytes] = {
        "setup.sh": (scripts / "setup.sh").read_text(),
        "run_autograder": (scripts / "run_autograder").read_text().replace("@SECONDS@", seconds),
        SETTINGS: json.dumps({"format": FORMAT, "seed": seed, "visibility": visibility, "minutes": minutes}),
        "not_graded.json": json.dumps(results(course, {}, visibility)),
        "constraints.txt": f"cuda-toolkit=={'.'.join(nvcc.split('.')[:2])}.*\n",
        COURSE_FILE: course_text(course, _entry),
        ARCHIVE: own_source_archive(),
    }
    contents |= {name: file.read_bytes() for lab in course.labs for name, file in _files(lab)}

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name in ("setup.sh", "run_autograder") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_whole(target, buffer.getvalue())
    target.chmod(0o600)


def _seed_of(earlier: Path) -> int:
    """A package that replaces another keeps its seed, so that the whole class has one."""
    with suppress(OSError, zipfile.BadZipFile, KeyError, ValueError), zipfile.ZipFile(earlier) as archive:
        return int(json.loads(archive.read(SETTINGS))["seed"])
    return secret_seed()


def _entry(lab: Lab) -> dict[str, str]:
    return {"path": f"labs/{lab.folder.name}"} | (
        {"hidden": f"hidden/{lab.id}/{lab.hidden.name}"} if lab.hidden else {}
    )


def _files(lab: Lab) -> Iterator[tuple[str, Path]]:
    lab.solution()
    hidden = lab.hidden_files()
    for file in lab.files():
        if file in hidden:
            yield f"hidden/{lab.id}/{file.relative_to(hidden[0].parent)}", file
        elif file.parent == lab.solutions:
            yield f"solutions/{lab.folder.name}/{file.name}", file
        else:
            yield f"labs/{lab.folder.name}/{file.relative_to(lab.folder)}", file
