"""Builds the workspace that students get. It scores every step, and holds no solution's source and no hidden test."""

import hashlib
import os
import platform
import shutil
import subprocess
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from cudalab import __version__
from cudalab.base.decoding import plain_source, read_text
from cudalab.base.errors import CudalabError
from cudalab.base.interrupts import uninterrupted
from cudalab.checking.check import run_tests
from cudalab.checking.workers import Crash, run_all, worker_count
from cudalab.curriculum.course import COURSE_FILE, Course, course_text
from cudalab.curriculum.labs import Lab
from cudalab.curriculum.prebuilt import Prebuilt, object_name
from cudalab.curriculum.regions import answer_lines, skeleton_of
from cudalab.grading import Grading
from cudalab.publishing.machine_code import architectures, machine_code
from cudalab.publishing.own_source import ARCHIVE, own_source_archive
from cudalab.reports.terminal import render
from cudalab.sandbox import scratch_folder
from cudalab.toolchain import find_nvcc
from cudalab.workspace.create import REQUIREMENTS, add_files

_DEFINITIONS = "course"  # the folder of what students' checks read, and they do not edit
_INTRODUCTION = Path(__file__).with_name("introduction.md")


def write_handout(course: Course, target: Path, source: str | None, on_lab: Callable[[Lab], None]) -> None:
    """`source` is where students get cudalab from, if the handout is not to carry it."""
    if target.exists() and set(os.listdir(target)) - {".git"}:
        raise CudalabError(f"{target} is not empty. A handout is built afresh, so that no answer is left in it.")
    labs = [replace(lab, hidden=None) for lab in course.labs]
    for lab in labs:
        _refuse_leaks(lab, hidden=[other.hidden for other in course.labs])
    with scratch_folder() as draft:
        _write_definitions(labs, draft / _DEFINITIONS, on_lab)
        (draft / _DEFINITIONS / ".gitignore").write_text("!*.o\n!*.tar.gz\n")  # whatever else git is told to ignore
        # The stored times are those of this release's model.
        pins = replace(course.pins, versions={**course.pins.versions, "cudalab": __version__})
        public = replace(course, labs=labs, pins=pins)
        text = course_text(public, lambda lab: {"path": f"{_DEFINITIONS}/{lab.folder.name}"})
        (draft / COURSE_FILE).write_text(text, encoding="utf-8")
        if not source:
            _carry_cudalab(draft)
        add_files(draft, labs, source or "")
        _introduce(course, draft / "README.md")
        target.mkdir(parents=True, exist_ok=True)
        _move_all(draft, target)


@uninterrupted()
def _move_all(draft: Path, target: Path) -> None:
    """Half a handout would look like a whole one."""
    names = os.listdir(draft)
    try:
        for name in names:
            shutil.move(draft / name, target / name)
    except OSError:
        subprocess.run(["rm", "-rf", "--", *names], cwd=target)
        raise


def _refuse_leaks(lab: Lab, hidden: list[Path | None]) -> None:
    if not (lines := answer_lines(lab.solution())) and skeleton_of(lab.reference) == read_text(lab.reference):
        raise CudalabError(f"{lab.reference} has no gap between // BEGIN and // END, so students would get all of it")
    for file in lab.published_files():
        if file.resolve() in hidden:
            raise CudalabError(f"{file} holds hidden cases, and students would get it. Move it out of {lab.folder}")
        # A README may teach with a line or two of the answer.
        text = plain_source(file.read_bytes())
        if file.suffix != ".md" and 2 * sum(line in text for line in lines) > max(len(lines), 2):
            raise CudalabError(
                f"{file} holds most of the answer, and students would get it. Move it to {lab.solutions}"
            )


def _write_definitions(labs: list[Lab], top: Path, on_lab: Callable[[Lab], None]) -> None:
    with closing(run_all(_stand_ins, labs, worker_count(None))) as results:
        for lab, result in results:
            if isinstance(result, Crash):
                raise CudalabError(result.reason)
            _write_definition(lab, replace(lab, folder=top / lab.folder.name), *result)
            on_lab(lab)


def _stand_ins(lab: Lab) -> tuple[Prebuilt, dict[str, bytes]]:
    """For the solutions: their counts, and the objects of a lab that is timed."""
    with closing(Grading(lab, lab.reference, "emulator", seed=0)) as grading:
        run_tests(grading)
        if (record := grading.record()).status != "pass":
            raise CudalabError(f"the reference of {lab.id} must get full marks\n{render(record)}")
        plans = grading.programs.submission(None).solution_plans
    solutions = filter(Path.is_file, [lab.reference, lab.solutions / "baseline.cu"] if plans else [])
    objects = {object_name(file): machine_code(lab, file) for file in solutions}
    return Prebuilt(plans, platform.machine(), find_nvcc().major, architectures()), objects


def _write_definition(lab: Lab, copy: Lab, prebuilt: Prebuilt, objects: dict[str, bytes]) -> None:
    copy.prebuilt.mkdir(parents=True)
    for file in lab.published_files():
        (target := copy.folder / file.relative_to(lab.folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
    copy.stored_skeleton.write_text(skeleton_of(lab.reference), encoding="utf-8")
    for name, code in objects.items():
        (copy.prebuilt / name).write_bytes(code)
    prebuilt.write(copy.prebuilt)


def _carry_cudalab(draft: Path) -> None:
    (draft / _DEFINITIONS / ARCHIVE).write_bytes(archive := own_source_archive())
    # GitHub Actions keeps its installation until this file changes.
    digest = hashlib.sha256(archive).hexdigest()[:16]
    (draft / REQUIREMENTS).write_text(f"# cudalab, as it came with this course: {digest}\n./{_DEFINITIONS}/{ARCHIVE}\n")


def _introduce(course: Course, readme: Path) -> None:
    rows = [
        f"| `{lab.id}` | {lab.title} | {course.weights[lab.id]:g} | {'yes' if lab.hidden else 'no'} |"
        for lab in course.labs
    ]
    introduction = _INTRODUCTION.read_text().format(title=course.title or "CUDA labs", rows="\n".join(rows))
    manual = readme.read_text().partition("\n")[2].replace("vector-add", course.labs[0].id)
    readme.write_text(introduction + manual, encoding="utf-8")
