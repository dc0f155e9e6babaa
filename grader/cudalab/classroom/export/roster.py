"""Matches graded students with the rows of a platform's roster, exactly or not at all, and fills in their marks."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.marks import StudentMarks
from cudalab.classroom.sheets import Row, Sheet, folded, format_number, parse_number, read_sheet

# Our own title, and then those in GitHub Classroom's files.
_ALIASED = ("student", "student_repository_name", "github_username")
_ALIAS = ("identifier", "roster_identifier")


@dataclass(frozen=True, eq=False)
class Enrolled:
    row: Row
    platform_id: str
    names: list[str]
    keys: list[str]  # login, student number, e-mail
    points: float
    lock: str = ""  # why the mark must stay as it is

    def __str__(self) -> str:
        return f"{next(iter(self.names), '')} ({self.platform_id}, line {self.row.line})".strip()


@dataclass
class Filled:
    content: bytes = b""
    column: str = ""
    marks: dict[Enrolled, StudentMarks] = field(default_factory=dict)
    remarks: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the people under each heading


def read_aliases(file: Path | None) -> dict[str, set[str]]:
    """What the roster calls each student whose folder has another name, or each member of a team."""
    aliases: dict[str, set[str]] = defaultdict(set)
    if file:
        wanted = "the columns student and identifier"
        sheet = read_sheet(file, lambda row: bool({*row} & {*_ALIASED} and {*row} & {*_ALIAS}), wanted)
        alias = sheet.column(*_ALIAS) or 0
        places = [place for title in _ALIASED if (place := sheet.column(title)) is not None]
        for row, place in product(sheet.rows, places):
            if row.cells[alias].strip():
                aliases[folded(row.cells[place])].add(row.cells[alias])
    return aliases


class Roster:
    def __init__(self, sheet: Sheet, enrolled: list[Enrolled], aliases: dict[str, set[str]]) -> None:
        self._sheet = sheet
        self._enrolled = enrolled
        self._aliases = aliases
        self.by_id = Index(enrolled, lambda one: [one.platform_id])
        self._by_key = Index(enrolled, lambda one: one.keys)
        self._by_name = Index(enrolled, lambda one: one.names)
        for one in enrolled:
            if len(twins := self.by_id.find(one.platform_id)) > 1:
                raise sheet.error(f"line {twins[0].row.line} has the same id, {one.platform_id}", twins[1].row.line)

    def fill(
        self, column: int, graded: Iterable[StudentMarks], own_rows: Callable[[Identity], list[Enrolled] | None]
    ) -> Filled:
        """`own_rows` gives the rows of a student or group from this platform, and None for any other."""
        filled = Filled(column=self._sheet.header[column])
        claims: dict[Enrolled, list[StudentMarks]] = defaultdict(list)
        for marks in graded:
            student = marks.student
            placed: set[Enrolled] = set()
            for who, rows in self._members(student, own_rows(student)):
                if len(rows) > 1:
                    rivals = " or ".join(map(str, rows))
                    filled.remarks["Graded, but matches more than one row"].append(f"{who}: {rivals}")
                elif rows:
                    placed.update(rows)
                else:
                    filled.remarks["Graded, but not in the roster"].append(who)
            for one in placed:
                claims[one].append(marks)
        if not claims:
            example = next(iter(filled.remarks.values()), ["nobody"])[0]
            raise self._sheet.error(
                f"no row matches any graded student, such as {example}. Is it this class's file? "
                "If the students go by other names in it, give those with --aliases"
            )
        for one in self._enrolled:
            if obstacle := _obstacle(one, claims[one]):
                kept = one.row.cells[column].strip()
                filled.remarks[f"Left as it is, {obstacle}"].append(f"{one}: {kept}" if kept else str(one))
            else:
                _enter(filled, one, claims[one][0], column)
        return filled

    def _members(self, student: Identity, own: list[Enrolled] | None) -> list[tuple[str, list[Enrolled]]]:
        """Each person who gets this hand-in's mark, with the rows that could be theirs."""
        if aliases := self._aliases.get(folded(student.id)):
            return [
                (f"{student.id}, as {alias}", self._by_key.find(alias) or self._by_name.find(alias))
                for alias in sorted(aliases)
            ]
        if own is not None:
            return [(student.id, [one]) for one in own] or [(student.id, [])]
        keys = [student.id, student.platform_id] if student.platform == "gradescope" else [student.id]
        return [(student.id, self._by_key.find(*keys) or self._by_name.find(student.name or student.id))]


class Index:
    def __init__(self, enrolled: list[Enrolled], texts_of: Callable[[Enrolled], Iterable[str]]) -> None:
        self._rows: dict[str, list[Enrolled]] = defaultdict(list)
        for one in enrolled:
            for text in filter(None, map(folded, texts_of(one))):
                self._rows[text].append(one)

    def find(self, *texts: str) -> list[Enrolled]:
        found = {one for text in texts for one in self._rows.get(folded(text), [])}
        return sorted(found, key=lambda one: one.row.line)


def _obstacle(one: Enrolled, claims: list[StudentMarks]) -> str:
    if not claims:
        return "since no hand-in matches the row"
    if len(claims) > 1:
        return f"since each of {', '.join(marks.student.id for marks in claims)} matches the row"
    if one.lock:
        return f"since {one.lock}"
    return "since the check ended in an error (overrides.csv can set the mark)" if claims[0].total is None else ""


def _enter(filled: Filled, one: Enrolled, marks: StudentMarks, column: int) -> None:
    old, new = one.row.cells[column].strip(), format_number((marks.total or 0) * one.points / 100)
    if old and parse_number(old) != parse_number(new):
        filled.remarks["Replaces an earlier mark"].append(f"{one}: {old} becomes {new}")
    one.row.cells[column] = new
    filled.marks[one] = marks
