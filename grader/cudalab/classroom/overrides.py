"""The marks that the instructor sets, in OUT/overrides.csv. The file is theirs: it is made once and never rewritten."""

import difflib
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.base.writing import write_whole
from cudalab.classroom.hand_in import Identity
from cudalab.classroom.sheets import csv_bytes, folded, parse_number, read_sheet, text_cell
from cudalab.classroom.store import AssignedLab, Store
from cudalab.curriculum.labs import plain_name
from cudalab.reports.text import one_line

FILE = "overrides.csv"
_COLUMNS = ["student", "lab", "score", "reason"]


@dataclass(frozen=True)
class Override:
    score: float
    reason: str


def create_overrides(folder: Path) -> None:
    if not os.path.lexists(folder / FILE):
        write_whole(folder / FILE, csv_bytes([_COLUMNS]))


def read_overrides(store: Store) -> dict[tuple[str, str], Override]:
    """By the ids of student and lab. Raises CudalabError with every line that is wrong."""
    file = store.folder / FILE
    if not file.exists() or not file.stat().st_size:
        return {}
    sheet = read_sheet(file, set(_COLUMNS).issubset, f"the columns {', '.join(_COLUMNS)}")
    places = [sheet.column(title) or 0 for title in _COLUMNS]
    assignment = store.assignment()
    students = Students(assignment.students, assignment.absent)
    earlier_labs = store.recorded_labs() - {lab.id for lab in assignment.labs}
    overrides: dict[tuple[str, str], Override] = {}
    lines: dict[tuple[str, str], int] = {}
    problems = []
    for row in sheet.rows:
        who, which, score, reason = (row.cells[place].strip() for place in places)
        if plain_name(folded(which)) in earlier_labs:
            continue
        try:
            student, lab = students.called(who), lab_called(which, assignment.labs)
            if (first := lines.setdefault((student.id, lab.id), row.line)) != row.line:
                raise CudalabError(f"line {first} already sets the mark of {student.id} for {lab.id}")
            overrides[student.id, lab.id] = _override(score, reason, lab)
        except CudalabError as problem:
            problems.append(str(sheet.error(str(problem), row.line)))
    if problems:
        raise CudalabError("\n".join(problems))
    return overrides


def _override(score: str, reason: str, lab: AssignedLab) -> Override:
    number = parse_number(score)
    if number is None or number > lab.max_score:
        raise CudalabError(f'the score must be a number from 0 to {lab.max_score}, such as 7.5, and not "{score}"')
    if not reason or reason.isdigit():  # digits are what is left of 7,5 without its quotes
        raise CudalabError("the mark needs a reason")
    return Override(number, reason)


def lab_called(name: str, labs: list[AssignedLab]) -> AssignedLab:
    for lab in labs:
        if plain_name(folded(name)) in (plain_name(folded(lab.id)), Path(lab.folder).name):
            return lab
    raise CudalabError(f'no lab "{name}" was graded. The labs are: {", ".join(lab.id for lab in labs)}')


class Students:
    """Finds a student by their id or, if that is unique, their name or their number on the platform."""

    def __init__(self, students: Sequence[Identity], absent: Sequence[Identity] = ()) -> None:
        self._by_id: dict[str, Identity] = {}
        self._by_alias: dict[str, set[Identity]] = defaultdict(set)
        numbered = {(student.platform, student.platform_id): student for student in students if student.platform_id}
        # One who has changed their name since an earlier download is still found by the old id.
        renamed = [(known, numbered.get((known.platform, known.platform_id), known)) for known in absent]
        for known, student in [*renamed, *zip(students, students, strict=True)]:
            self._by_id[known.id] = student
            for alias in filter(None, (known.id, text_cell(known.id), known.name, known.platform_id)):
                self._by_alias[folded(alias)].add(student)

    def called(self, name: str) -> Identity:
        if name in self._by_id:
            return self._by_id[name]
        found = sorted(self._by_alias.get(folded(name), ()), key=lambda student: student.id)
        if len(found) > 1:
            ids = " or ".join(student.id for student in found)
            raise CudalabError(one_line(f'"{name}" could be {ids}: write one of these'))
        if not found:
            near = "".join(f", such as {other}" for other in difflib.get_close_matches(name, self._by_id, 1))
            raise CudalabError(one_line(f'there is no student "{name}": write an id from gradebook.csv{near}'))
        return found[0]
