"""The folder that `grade` writes: an assignment's settings, and a file for each student's answer to each lab.

Every file is written whole, so a kill loses only the checks that were running. Answers are read one at a time, so
memory does not grow with the class.
"""

import base64
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.errors import CudalabError
from cudalab.paths import write_whole
from cudalab.record import Record, rebuild

FORMAT = 1


@dataclass(frozen=True)
class AssignedLab:
    id: str
    title: str
    max_score: int
    folder: str  # where its manifest was at the last run
    weight: float = 1


@dataclass
class Assignment:
    seed: int  # secret: no student's page shows it
    backend: Literal["gpu", "emulator"]
    device: str
    labs: list[AssignedLab] = field(default_factory=list)
    students: list[Identity] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # what the download holds that belongs to nobody, each with why
    course: str = ""  # the path of course.toml, if there is one


@dataclass
class Answer:
    hand_in: HandIn
    record: Record
    grader: str = ""  # a digest of the lab and the tools that made the record


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._assignment_file = folder / "assignment.json"

    @property
    def exists(self) -> bool:
        return self._assignment_file.exists()

    def assignment(self) -> Assignment:
        if not self.exists:
            raise CudalabError(f"{self.folder} is not the output of `cudalab grade`: it has no assignment.json")
        assignment: Assignment = rebuild(Assignment, _read(self._assignment_file))
        return assignment

    def save_assignment(self, assignment: Assignment) -> None:
        _write(self._assignment_file, asdict(assignment))

    def answer(self, student: Identity, lab_id: str) -> Answer | None:
        if not (file := self._answer_file(student, lab_id)).exists():
            return None
        data = _read(file)
        files = {name: base64.b64decode(content) for name, content in data["files"].items()}
        hand_in = replace(rebuild(HandIn, data["hand_in"]), files=files)
        return Answer(hand_in, Record.from_json(data["record"]), data["grader"])

    def save_answer(self, student: Identity, lab_id: str, answer: Answer) -> None:
        data = {
            "grader": answer.grader,
            "hand_in": asdict(replace(answer.hand_in, files={})),
            "files": {name: base64.b64encode(content).decode() for name, content in answer.hand_in.files.items()},
            "record": answer.record.to_json(),
        }
        _write(self._answer_file(student, lab_id), data)

    def answers(self) -> Iterator[tuple[Identity, dict[str, Answer]]]:
        """Each student, with their answers by lab. Raises CudalabError if a run was cut short."""
        assignment = self.assignment()
        for student in assignment.students:
            found = {lab.id: answer for lab in assignment.labs if (answer := self.answer(student, lab.id))}
            if len(found) < len(assignment.labs):
                raise CudalabError(f"{self.folder} is only partly graded: run the same `cudalab grade` again")
            yield student, found

    def _answer_file(self, student: Identity, lab_id: str) -> Path:
        return self.folder / "records" / lab_id / f"{student.file_name}.json"


def _read(file: Path) -> dict[str, Any]:
    try:
        data: dict[str, Any] = json.loads(file.read_bytes())
    except ValueError as error:
        raise CudalabError(f"{file} is damaged: {error}") from None
    if data["format"] > FORMAT:
        raise CudalabError(f"{file} has format {data['format']}, which needs a later cudalab")
    return data


def _write(file: Path, data: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, json.dumps({"format": FORMAT, **data}))
