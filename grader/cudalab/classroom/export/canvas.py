"""Fills in one assignment's column of a Canvas gradebook export."""

import re
from collections.abc import Iterable
from pathlib import Path

from cudalab.classroom.export.roster import Enrolled, Filled, Roster
from cudalab.classroom.intake.names import has_words, letters
from cudalab.classroom.marks import StudentMarks
from cudalab.classroom.sheets import Row, Sheet, csv_bytes, folded, parse_number, read_sheet, text_cell
from cudalab.classroom.store import AssignedLab

_ASSIGNMENT = re.compile(r"(?P<title>.*?) ?\((?P<id>\d+)\)", re.S)
_WHO = ["Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account"]
_LOCKS = {"ex": "the student is excused", "n/a": "Canvas takes no mark there"}


def fill_canvas(
    file: Path, graded: Iterable[StudentMarks], labs: list[AssignedLab], title: str | None, aliases: dict[str, set[str]]
) -> Filled:
    wanted = "the columns Student, ID and Section, as in Canvas's export of the gradebook"
    sheet = read_sheet(file, lambda row: {"id", "section"} <= {*row} and bool({"student", "lastname"} & {*row}), wanted)
    # Canvas's importer knows these columns by their titles and their order.
    who = {name: place for name in [*_WHO, "Section"] if (place := sheet.column(name.lower())) is not None}
    heading = next((row for row in sheet.rows if "points possible" in map(folded, row.cells)), None)
    if not heading:
        raise sheet.error('the row "Points Possible" is missing: export the gradebook again')
    rows = [row for row in sheet.rows if row is not heading and any(row.cells[at].strip() for at in who.values())]
    column = _column(sheet, heading, rows, labs, title)
    if not (points := parse_number(heading.cells[column])):
        said = heading.cells[column].strip()
        raise sheet.error(f'{sheet.header[column]} needs points possible, such as 10.00, not "{said}"', heading.line)

    roster = Roster(sheet, [_enrolled(row, who, column, points) for row in rows], aliases)
    filled = roster.fill(
        column, graded, lambda student: roster.by_id.find(student.platform_id) if student.platform == "canvas" else None
    )
    # Other assignments are left out: Canvas would set each of their marks back to what it was at the export.
    table = [[*who, sheet.header[column]], ["    Points Possible", *[""] * (len(who) - 1), f"{points:.2f}"]]
    table += ([*(text_cell(row.cells[at].strip()) for at in who.values()), row.cells[column].strip()] for row in rows)
    filled.content = csv_bytes(table, marked="Student" in who)  # the importer does not find LastName after a mark
    return filled


def _column(sheet: Sheet, heading: Row, rows: list[Row], labs: list[AssignedLab], title: str | None) -> int:
    assignments = {
        place: parts
        for place, name in enumerate(sheet.header)
        if (parts := _ASSIGNMENT.fullmatch(folded(name))) and "read only" not in folded(heading.cells[place])
    }
    if not assignments:
        raise sheet.error("it has no assignment's column: publish the assignment in Canvas, and export again")
    if title:
        found = [place for place, parts in assignments.items() if folded(title) in (parts[0], *parts.groups())]
    else:
        stems = [letters(name) for name in (labs[0].id, labs[0].title.partition(":")[0]) if len(labs) == 1]
        found = [place for place, parts in assignments.items() if any(has_words(parts[0], stem) for stem in stems)]
        if not found and len(assignments) == 1:
            found = [place for place in assignments if not any(parse_number(row.cells[place]) for row in rows)]
    if len(found) != 1:
        problem = f'{"more than one" if found else "no"} column is called "{title}"' if title else "name a column"
        choices = "".join(f'\n  --column "{sheet.header[place]}"' for place in found or assignments)
        raise sheet.error(f"{problem}. The choices are:{choices}")
    return found[0]


def _enrolled(row: Row, who: dict[str, int], column: int, points: float) -> Enrolled:
    cells = {name: row.cells[place].strip() for name, place in who.items()}
    name = cells["Student"] if "Student" in cells else f"{cells['LastName']}, {cells.get('FirstName', '')}"
    last, _, first = name.partition(",")
    keys = [cells.get(key, "") for key in ("SIS User ID", "SIS Login ID", "Integration ID")]
    lock = _LOCKS.get(folded(row.cells[column]), "")
    return Enrolled(row, cells["ID"], [name, f"{first} {last}"], keys, points, lock)
