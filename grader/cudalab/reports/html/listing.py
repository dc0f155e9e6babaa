"""The student's source, line by line, with what the check has to say about each."""

import os
from dataclasses import dataclass, field

from markupsafe import Markup

from cudalab.emulator.records import Location
from cudalab.reports.html.colours import coloured_lines
from cudalab.reports.html.costs import Cost, line_costs
from cudalab.results.record import Record

_MOST_LINES = 5000


@dataclass
class Note:
    title: str
    text: str


@dataclass
class Line:
    place: Location
    anchor: str
    code: Markup
    notes: list[Note] = field(default_factory=list)
    costs: list[Cost] = field(default_factory=list)


@dataclass
class Listing:
    file: str
    lines: list[Line]
    lines_left_out: int


def listings(record: Record, prefix: str = "") -> list[Listing]:
    result = []
    for index, (file, text) in enumerate(record.sources.items()):
        rows = coloured_lines(text)
        lines = [
            Line(Location(file, number), f"{prefix}f{index}-{number}", row)
            for number, row in enumerate(rows[:_MOST_LINES], 1)
        ]
        result.append(Listing(file, lines, len(rows) - len(lines)))

    by_place = {(os.path.normpath(listing.file), line.place.line): line for listing in result for line in listing.lines}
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


def _plain(place: Location) -> tuple[str, int]:
    return os.path.normpath(place.file), place.line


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
