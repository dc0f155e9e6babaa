"""Turns one hand-in into its record, and that into what the student is told."""

import json
from dataclasses import replace

from cudalab import sandbox
from cudalab.checking.check import check
from cudalab.classroom.hand_in import HandIn
from cudalab.curriculum.labs import Lab
from cudalab.results.record import Record, StepResult
from cudalab.results.redaction import for_student
from cudalab.toolchain import select_gpu


def mark(lab: Lab, hand_in: HandIn, backend: str, seed: int) -> Record:
    """Checks a private copy. The record's file names are those of the hand-in."""
    if hand_in.problem:
        gpu = select_gpu(backend)
        return unchecked(lab, hand_in.problem, hand_in.note, gpu.name if gpu else "emulator", seed)
    with sandbox.scratch_folder() as folder:
        for name, content in hand_in.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        record = check(lab, folder / next(iter(hand_in.files)), backend=backend, seed=seed, boundary=folder)
    prefix = json.dumps(f"{folder}/").strip('"')
    return Record.from_json(json.loads(json.dumps(record.to_json()).replace(prefix, "")))


def unchecked(lab: Lab, cause: str, message: str, device: str, seed: int) -> Record:
    """A missing answer scores 0. Any other reason for not checking one is an error, for a person to look at."""
    steps = [
        StepResult(step.id, "fail", 0, step.points, message, cause)
        if cause == "missing"
        else StepResult(step.id, "error", None, step.points, message, cause)
        for step in lab.steps
    ]
    return Record(lab.id, lab.file, "emulator" if device == "emulator" else "gpu", device, seed, steps, title=lab.title)


def as_feedback(record: Record) -> Record:
    """What went wrong with the grader is for staff: its words may quote the tests or a solution."""

    def told(step: StepResult) -> StepResult:
        is_ours = step.status == "error" and step.cause not in ("ambiguous", "refused")
        return replace(step, message="could not be judged") if is_ours else step

    shown = for_student(record)
    return replace(shown, steps=list(map(told, shown.steps)))
