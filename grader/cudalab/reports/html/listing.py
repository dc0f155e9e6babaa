"""The student's source, line by line, with what the check has to say about each."""

import os
from dataclasses import dataclass, field

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype

from cudalab.emulator.records import Location
from cudalab.record import Record
from cudalab.reports.html.costs import Cost, line_costs
from cudalab.reports.text import printable

# Past these, a listing has no colours, and then no more lines. The lexer is slow, and very slow on some odd text.
_MOST_COLOURED_CHARACTERS = 60_000
_LONGEST_COLOURED_LINE = 500
_MOST_LINES = 5000
_STYLES = (
    (Comment.Preproc, "k"),
    (Comment.PreprocFile, "s"),
    (Comment, "c"),
    (Keyword, "k"),
    (Name.Builtin, "b"),
    (String, "s"),
    (Number, "n"),
)


@dataclass
class Note:
    title: str
    text: str


@dataclass
class Line:
    place: Location
    anchor: str
    pieces: list[tuple[str, str]]  # a style and its text
    notes: list[Note] = field(default_factory=list)
    costs: list[Cost] = field(default_factory=list)


@dataclass
class Listing:
    file: str
    lines: list[Line]
    lines_left_out: int


def listings(record: Record) -> list[Listing]:
    result = []
    for index, (file, text) in enumerate(record.sources.items()):
        rows = _rows(text)
        lines = [
            Line(Location(file, number), f"f{index}-{number}", row) for number, row in enumerate(rows[:_MOST_LINES], 1)
        ]
        result.append(Listing(file, lines, len(rows) - len(lines)))

    by_place = {_plain(line.place): line for listing in result for line in listing.lines}
    for place, note in _notes(record):
        if (line := by_place.get(_plain(place))) and note not in line.notes:
            line.notes.append(note)
    for kernel in record.costs:
        for place, cost in line_costs(kernel):
            if line := by_place.get(_plain(place)):
                line.costs.append(cost)
    return result


def anchors(found: list[Listing]) -> dict[Location, str]:
    return {line.place: line.anchor for listing in found for line in listing.lines if line.notes}


def _plain(place: Location) -> Location:
    return Location(os.path.normpath(place.file), place.line)


def _notes(record: Record) -> list[tuple[Location, Note]]:
    notes = []
    for error in record.compile_errors:
        notes.append((Location(error.file, error.line), Note("error", f"{error.message}\n{error.replacement}".strip())))
    for finding in record.findings:
        notes += [(place, Note(finding.kind, finding.message)) for place in dict.fromkeys(finding.locations)]
    explained = {place for place, _ in notes}
    for step in record.steps:
        note = Note(step.id, step.message.partition("\n")[0])
        notes += [(place, note) for place in step.locations if place not in explained]
    return notes


def _rows(text: str) -> list[list[tuple[str, str]]]:
    text = printable(text.expandtabs(4)).removesuffix("\n")
    plain = text.split("\n")
    if len(text) > _MOST_COLOURED_CHARACTERS or max(map(len, plain)) > _LONGEST_COLOURED_LINE:
        return [[("", row)] for row in plain]
    rows: list[list[tuple[str, str]]] = [[]]
    for token, piece in get_lexer_by_name("cuda", stripnl=False).get_tokens(text + "\n"):
        style = next((name for kind, name in _STYLES if is_token_subtype(token, kind)), "")
        first, *others = piece.split("\n")
        rows[-1].append((style, first))
        rows += [[(style, other)] for other in others]
    return rows[:-1]
