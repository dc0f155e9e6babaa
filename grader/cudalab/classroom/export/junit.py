"""A JUnit report: a suite for each student and lab, and a case for each step."""

from collections.abc import Iterable
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.marks import Mark, StudentMarks
from cudalab.classroom.sheets import format_number
from cudalab.classroom.store import Answer
from cudalab.reports.text import printable
from cudalab.results.record import Record

_OUTCOMES = {"fail": ("failure", "failures"), "error": ("error", "errors"), "skipped": ("skipped", "skipped")}


def write_junit(graded: Iterable[tuple[StudentMarks, dict[str, Answer]]], output: BinaryIO) -> None:
    output.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="cudalab">\n')
    for marks, answers in graded:
        for lab_id, mark in marks.labs.items():
            suite = _suite(marks.student, mark, answers[lab_id].record)
            indent(suite)
            output.write(f"{tostring(suite, encoding='unicode')}\n".encode())
    output.write(b"</testsuites>\n")


def _suite(student: Identity, mark: Mark, record: Record) -> Element:
    """All text goes through `printable`, since XML cannot hold most control characters, even escaped."""
    name = printable(f"{student.id}.{mark.lab.id}")
    statuses: list[str] = [step.status for step in record.steps]
    counts = {title: str(statuses.count(status)) for status, (_, title) in _OUTCOMES.items()}
    suite = Element("testsuite", {"name": name, "tests": str(len(statuses)), **counts})
    facts = {
        "student": student.id,
        "name": student.name,
        "score": format_number(mark.raw),
        "mark": format_number(mark.score),
        "max_score": str(mark.lab.max_score),
        "late": str(mark.late).lower(),
        "override": mark.override.reason if mark.override else "",
    }
    properties = SubElement(suite, "properties")
    for key, value in facts.items():
        SubElement(properties, "property", name=key, value=printable(value))
    for step in record.steps:
        case = SubElement(suite, "testcase", classname=name, name=printable(step.id))
        if step.status in _OUTCOMES:
            message = printable(step.message)
            outcome = SubElement(case, _OUTCOMES[step.status][0], message=message.partition("\n")[0])
            if step.status != "skipped":
                outcome.set("type", printable(step.cause) or step.status)
                outcome.text = message
    return suite
