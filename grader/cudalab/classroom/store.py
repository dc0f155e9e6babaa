"""The folder that `grade` writes: an assignment's settings, and a file for each student's answer to each lab.

Every file is written whole, so a kill loses only the checks that were running. Answers are read one at a time, so
memory does not grow with the class.
"""

import base64
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from cudalab.base.errors import CudalabError, expect_known_format
from cudalab.base.locks import try_lock
from cudalab.base.writing import write_whole
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.curriculum.course import Course, load_course
from cudalab.curriculum.labs import MANIFEST, Lab, find_lab, load_lab
from cudalab.results.record import Record, rebuild

FORMAT = 1
_SECONDS_FOR_A_KILLED_RUN_TO_END = 10


class DamagedFile(CudalabError):
    pass


@dataclass(frozen=True)
class AssignedLab:
    id: str
    title: str
    max_score: int
    folder: str  # where its manifest was at the last run
    weight: float = 1

    def load(self) -> Lab:
        """A bundled lab moves when cudalab is installed elsewhere, or the output comes from another machine."""
        return load_lab(Path(self.folder)) if Path(self.folder, MANIFEST).is_file() else find_lab(self.id)


@dataclass
class Assignment:
    seed: int  # secret: no student's page shows it
    backend: Literal["gpu", "emulator"]
    device: str
    labs: list[AssignedLab] = field(default_factory=list)
    students: list[Identity] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # what the download holds that belongs to nobody, each with why
    course: str = ""  # the path of course.toml, if there is one
    absent: list[Identity] = field(default_factory=list)  # in an earlier download alone. Their records are kept
    is_complete: bool = True  # False from the start of a run until every record is up to date


@dataclass
class Answer:
    hand_in: HandIn
    record: Record
    grader: str = ""  # a digest of the lab and the tools that made the record
    in_place_of: str = ""  # where staff chose the file: the `candidates` of the download's own hand-in


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._assignment_file = folder / "assignment.json"

    @property
    def exists(self) -> bool:
        return self._assignment_file.exists()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Makes the folder, for its owner's eyes alone, and keeps any other run out of it."""
        if not self.exists and any((self.folder / name).exists() for name in ("gradebook.csv", "results.json")):
            raise CudalabError(f"{self.folder} has results that `cudalab grade` would replace: give another --out")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.folder.iterdir()) and self.folder.stat().st_uid == os.geteuid():  # made for us, just before
            self.folder.chmod(0o700)
        with (self.folder / ".lock").open("a") as lock:
            if not try_lock(lock.fileno(), seconds=_SECONDS_FOR_A_KILLED_RUN_TO_END):
                raise CudalabError(f"another cudalab is grading into {self.folder}")
            yield

    def assignment(self) -> Assignment:
        if not self.exists:
            raise CudalabError(f"{self.folder} is not the output of `cudalab grade`: it has no assignment.json")
        assignment: Assignment = rebuild(Assignment, _read(self._assignment_file))
        return assignment

    def course(self) -> Course | None:
        """That of the last run. Without it, a later run would lose the hidden cases and the weights."""
        if not self.exists or not (file := self.assignment().course):
            return None
        if not Path(file).is_file():
            raise CudalabError(
                f"this class was graded by {file}, which is gone. Run `cudalab grade` with --course, or another --out"
            )
        return load_course(Path(file))

    def save_assignment(self, assignment: Assignment) -> None:
        _write(self._assignment_file, asdict(assignment))

    def answer(self, student: Identity, lab_id: str) -> Answer | None:
        if not (file := self._answer_file(student, lab_id)).exists():
            return None
        data = _read(file)
        files = {name: base64.b64decode(content) for name, content in data["files"].items()}
        hand_in = replace(rebuild(HandIn, data["hand_in"]), files=files)
        return Answer(hand_in, Record.from_json(data["record"]), data["grader"], data["in_place_of"])

    def save_answer(self, student: Identity, lab_id: str, answer: Answer) -> None:
        """One with another source or score is kept beside it, for appeals."""
        data = {
            "grader": answer.grader,
            "in_place_of": answer.in_place_of,
            "hand_in": asdict(replace(answer.hand_in, files={})),
            "files": {name: base64.b64encode(content).decode() for name, content in answer.hand_in.files.items()},
            "record": answer.record.to_json(),
        }
        file = self._answer_file(student, lab_id)
        with suppress(FileNotFoundError, DamagedFile):
            old = _read(file)
            if old["files"] and (old["files"], old["record"]["score"]) != (data["files"], answer.record.score):
                _write(file.parent / "earlier" / f"{file.stem}.{file.stat().st_mtime_ns}.json", old)
        _write(file, data)

    def stamp(self, student: Identity, lab_id: str) -> tuple[int, int] | None:
        """Changes whenever the answer is saved."""
        with suppress(FileNotFoundError):
            status = self._answer_file(student, lab_id).stat()
            return status.st_ino, status.st_mtime_ns
        return None

    def recorded_labs(self) -> set[str]:
        """The ids of the labs of this run and of earlier ones."""
        return {folder.name for folder in self.folder.glob("records/*")}

    def answers(self) -> Iterator[tuple[Identity, dict[str, Answer]]]:
        """Each student, with their answers by lab. Raises CudalabError if a run was cut short."""
        assignment = self.assignment()
        for student in assignment.students:
            found = {lab.id: answer for lab in assignment.labs if (answer := self.answer(student, lab.id))}
            if len(found) < len(assignment.labs) or not assignment.is_complete:
                raise CudalabError(f"{self.folder} is only partly graded: run the same `cudalab grade` again")
            yield student, found

    def _answer_file(self, student: Identity, lab_id: str) -> Path:
        return student.file_in(self.folder / "records" / lab_id, ".json")


def _read(file: Path) -> dict[str, Any]:
    try:
        data: dict[str, Any] = json.loads(file.read_bytes())
        expect_known_format(data["format"], FORMAT, file)
    except (ValueError, LookupError, TypeError) as error:
        raise DamagedFile(f"{file} is damaged: {error}") from None
    return data


def _write(file: Path, data: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, json.dumps({"format": FORMAT, **data}))
