"""Fills in the grading worksheet of a Moodle assignment."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from cudalab.classroom.export.roster import Enrolled, Filled, Index, Roster
from cudalab.classroom.hand_in import Identity
from cudalab.classroom.intake.names import letters
from cudalab.classroom.marks import StudentMarks
from cudalab.classroom.sheets import Row, Sheet, csv_bytes, folded, format_number, parse_number, read_sheet, text_cell
from cudalab.classroom.store import Answer
from cudalab.results.redaction import for_student

_OUR_FEEDBACK = re.compile(r"\[Autograder: [^]]*]")
_LONGEST_HEADLINE = 300


def fill_moodle(
    file: Path,
    graded: Iterable[tuple[StudentMarks, dict[str, Answer]]],
    grade_title: str,
    feedback_title: str | None,
    aliases: dict[str, set[str]],
) -> Filled:
    """The titles are in the instructor's language, but the order of the columns is the same in all."""
    wanted = f'a column "{grade_title}", as in Moodle\'s grading worksheet. In another language, name it with --column'
    sheet = read_sheet(file, lambda row: folded(grade_title) in row[1:-1], wanted)
    column = sheet.column(folded(grade_title)) or 0
    feedback_column = sheet.column(folded(feedback_title or "Feedback comments"))
    if feedback_title and feedback_column is None:
        raise sheet.error(f'no column is called "{feedback_title}"')

    enrolled = [_enrolled(sheet, row, column) for row in sheet.rows]
    roster = Roster(sheet, enrolled, aliases)
    by_group = Index(enrolled, lambda one: map(letters, one.keys))
    has_groups = sheet.column("group") is not None

    def own_rows(student: Identity) -> list[Enrolled] | None:
        """A group's folder has the group's number, which may by chance be a participant's too."""
        if student.platform != "moodle":
            return None
        numbered = roster.by_id.find(student.platform_id)
        folder, names = letters(student.name), [letters(name) for one in numbered for name in one.names]
        if folder in names:
            return numbered
        # An older Moodle gives each member a folder, with the group's name before their own.
        is_a_person = not has_groups or any(name and folder.endswith(name) for name in names)
        return by_group.find(folder) or (numbered if is_a_person else [])

    feedback = {marks.student: (marks, _feedback(marks, answers)) for marks, answers in graded}
    filled = roster.fill(column, (marks for marks, _ in feedback.values()), own_rows)
    if feedback_column is not None:
        for one, marks in filled.marks.items():
            own_words = _OUR_FEEDBACK.sub("", one.row.cells[feedback_column]).strip()
            one.row.cells[feedback_column] = f"{own_words} {feedback[marks.student][1]}".strip()
    # Moodle reads nothing from the columns that students write.
    typed = [place for place, title in enumerate(sheet.header) if 0 < place < column or folded(title) == "online text"]
    for row in sheet.rows:
        for place in typed:
            row.cells[place] = text_cell(row.cells[place])
    filled.content = csv_bytes([sheet.header, *([cell.strip() for cell in row.cells] for row in sheet.rows)])
    return filled


def _enrolled(sheet: Sheet, row: Row, column: int) -> Enrolled:
    def cell(title: str, usual_place: int) -> str:
        place = sheet.column(title)
        return row.cells[usual_place if place is None else place].strip()

    if not (number := re.fullmatch(r"\D+(\d+)", identifier := cell("identifier", 0))):
        raise sheet.error(f'"{identifier}" is no identifier, such as "Participant 31"', row.line)
    if not (points := parse_number(maximum := cell("maximum grade", column + 1))):
        raise sheet.error(f'the assignment needs a maximum grade, such as 10.00, and not "{maximum[:40]}"', row.line)
    others = ("full name", "status", "marker")
    keys = [row.cells[place] for place in range(1, column) if folded(sheet.header[place]) not in others]
    lock = "the grade is locked" if folded(cell("grade can be changed", 0)) == "no" else ""
    name = cell("full name", 1) if sheet.column("status") != 1 else ""  # blind marking shows none
    return Enrolled(row, number[1], [name], [key for key in keys if key.strip() != name], points, lock)


def _feedback(marks: StudentMarks, answers: dict[str, Answer]) -> str:
    """HTML, in brackets, by which a later export tells it from the instructor's own words."""
    lines = (html.escape(" ".join(line.split()), quote=False) for line in _feedback_lines(marks, answers))
    # As entities, these neither close the brackets nor start a formula.
    text = re.sub(r"[]=+@\"]|(?<![^\W_])-", lambda sign: f"&#{ord(sign[0])};", "<br>".join(lines))
    return f"[Autograder: {text_cell(text)}]"


def _feedback_lines(marks: StudentMarks, answers: dict[str, Answer]) -> Iterator[str]:
    for lab_id, mark in marks.labs.items():
        # The reason for an override is for staff.
        yield f"{lab_id} {format_number(mark.score)} / {mark.lab.max_score}" + ", set by staff" * bool(mark.override)
        for steps in for_student(answers[lab_id].record).grouped_steps():
            if steps[0].status == "fail":
                headline = steps[0].message.partition("\n")[0][:_LONGEST_HEADLINE]
                yield f"{', '.join(step.id for step in steps)}: {headline}"
