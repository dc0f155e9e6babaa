"""Records as GitHub Actions shows them: annotations on lines, and a summary of the scores."""

import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from cudalab.curriculum.labs import Lab
from cudalab.emulator.records import Location
from cudalab.reports.text import printable
from cudalab.results.record import Record

_MARKS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_SPECIAL = "%\n"
_SPECIAL_IN_PROPERTY = _SPECIAL + ":,"


def annotations(record: Record, repository: Path) -> Iterator[str]:
    """Workflow commands. A failure with no line of its own is put on the file."""
    for error in record.compile_errors:
        place = Location(error.file or record.file, error.line)
        yield _command(repository, place, f"{record.lab}: does not compile", f"{error.message}\n{error.replacement}")
    for step in record.steps:
        if step.status in ("fail", "error") and step.cause != "compile-error":
            headline, _, detail = step.message.partition("\n")
            for place in dict.fromkeys(step.locations) or [Location(record.file, 0)]:
                title = f"{record.lab}, {step.id}: {headline}"
                yield _command(repository, place, title, f"{detail or headline}\n{step.hint}")


def quoted(text: str) -> str:
    """For the log. The runner would obey a line of the student's output that looks like a command."""
    token = secrets.token_hex(16)
    return f"::stop-commands::{token}\n{text}\n::{token}::"


def summary(labs: list[Lab], records: Mapping[str, Record]) -> str:
    """Markdown. A lab with no record is not started."""
    rows = ["| | Lab | Score | To mend first |", "|---|---|--:|---|"]
    for lab in labs:
        if record := records.get(lab.id):
            failed = record.first_problem
            problem = f"{failed.id}: {failed.message}".partition("\n")[0] if failed else ""
            score = "no score" if record.score is None else f"{record.score} / {record.max_score}"
            rows.append(f"| {_MARKS[record.status]} | {_markdown(lab.id)} | {score} | {_markdown(problem)} |")
    points = sum(record.score or 0 for record in records.values())
    possible = sum(lab.points for lab in labs)
    done = sum(record.status == "pass" for record in records.values())
    waiting = ", ".join(_markdown(lab.id) for lab in labs if lab.id not in records)
    parts = [f"## cudalab: {done} of {len(labs)} labs done, {points} of {possible} points"]
    parts += ["\n".join(rows)] * bool(records) + [f"Not started: {waiting}."] * bool(waiting)
    return "\n\n".join(parts) + "\n"


def _command(repository: Path, place: Location, title: str, message: str) -> str:
    properties = {"file": os.path.relpath(place.file, repository), "line": str(place.line or ""), "title": title}
    spelt = ",".join(f"{name}={_escape(value, _SPECIAL_IN_PROPERTY)}" for name, value in properties.items() if value)
    return f"::error {spelt}::{_escape(message.strip(), _SPECIAL)}"


def _escape(text: str, special: str) -> str:
    return "".join(f"%{ord(c):02X}" if c in special else c for c in printable(text))


def _markdown(text: str) -> str:
    """As character references, marks mean nothing to Markdown, to a table or to HTML."""
    return re.sub(r"[^\w ,=()-]|_", lambda mark: f"&#{ord(mark[0])};", printable(text))
