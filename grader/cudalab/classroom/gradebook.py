"""Writes gradebook.csv, for people, and results.json, for programs."""

import json
from dataclasses import asdict
from typing import Any

from cudalab.base.writing import whole_file, write_whole
from cudalab.classroom.marks import Mark, StudentMarks, marked_answers
from cudalab.classroom.overrides import create_overrides
from cudalab.classroom.sheets import csv_bytes, format_number, text_cell
from cudalab.classroom.store import Answer, Store

FORMAT = 1


def write_gradebook(store: Store) -> None:
    assignment = store.assignment()
    create_overrides(store.folder)
    rows = [["student", "name", *(lab.id for lab in assignment.labs), "total", "late", "notes"]]
    with whole_file(store.folder / "results.json") as results:
        results.write(f'{{"format": {FORMAT}, "strays": {json.dumps(assignment.strays)}, "students": ['.encode())
        for position, (marks, answers) in enumerate(marked_answers(store)):
            results.write((",\n" if position else "\n").encode() + json.dumps(_result(marks, answers)).encode())
            rows.append(_row(marks, answers))
        results.write(b"\n]}\n")
    write_whole(store.folder / "gradebook.csv", csv_bytes(rows))


def _result(marks: StudentMarks, answers: dict[str, Answer]) -> dict[str, Any]:
    labs = []
    for lab_id, mark in marks.labs.items():
        hand_in = answers[lab_id].hand_in
        added = {
            "hand_in": {"origin": hand_in.origin, "problem": hand_in.problem, "note": hand_in.note},
            "late": mark.late,
            "override": mark.override and asdict(mark.override),
            "mark": mark.score,
        }
        labs.append(answers[lab_id].record.to_json() | added)
    total = marks.total and round(marks.total, 2)
    return {**asdict(marks.student), "late": marks.late, "total": total, "labs": labs}


def _row(marks: StudentMarks, answers: dict[str, Answer]) -> list[str]:
    scores = [*(mark.score for mark in marks.labs.values()), marks.total]
    notes = [f"{lab_id}: {note}" for lab_id, mark in marks.labs.items() if (note := _note(mark, answers[lab_id]))]
    who = map(text_cell, (marks.student.id, marks.student.name))
    return [*who, *map(format_number, scores), "late" if marks.late else "", text_cell(" | ".join(notes))]


def _note(mark: Mark, answer: Answer) -> str:
    if mark.override:
        return f"overridden: {mark.override.reason}"
    if answer.hand_in.problem:
        return f"{answer.hand_in.problem}: {answer.hand_in.note}"
    for step in answer.record.steps:
        if step.status == "error":
            return "error: " + step.message.partition("\n")[0]
    return answer.hand_in.note
