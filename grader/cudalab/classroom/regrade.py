"""Checks one student's stored answers again, and says what changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cudalab.base.errors import CudalabError
from cudalab.classroom.grade import expect_same_device, write_reports
from cudalab.classroom.intake import hand_in_from_file
from cudalab.classroom.machine import survey
from cudalab.classroom.overrides import Students, lab_called, read_overrides
from cudalab.classroom.store import Store
from cudalab.classroom.tasks import Task, check_all
from cudalab.curriculum.labs import Lab
from cudalab.reports.text import one_line
from cudalab.results.record import Record, StepResult


@dataclass(frozen=True)
class Change:
    before: Record
    after: Record
    is_saved: bool

    def lines(self) -> Iterator[str]:
        if self.before.sources != self.after.sources:
            yield "the source is another"
        for tool, version in self.after.versions.items():
            if (old := self.before.versions.get(tool, version)) != version:
                yield "the lab's files have changed" if tool == "lab" else f"{tool}: {old} -> {version}"
        before = {step.id: step for step in self.before.steps}
        after = {step.id: step for step in self.after.steps}
        for name in after | before:
            old_verdict, new_verdict = _verdict(before.get(name)), _verdict(after.get(name))
            if old_verdict != new_verdict:
                yield f"{name}: {old_verdict} -> {new_verdict}"


def regrade(store: Store, name: str, lab_names: Sequence[str], file: Path | None, *, save: bool) -> list[Change]:
    """`file` is graded in place of what the download holds, until the student hands in something else."""
    store.assignment()  # a wrong folder is neither made nor locked
    with store.claimed():
        assignment = store.assignment()
        student, labs = Students(assignment.students).called(name), labs_of(store, lab_names)
        read_overrides(store)  # a wrong row must not stop us between saving a change and showing it
        if file and len(labs) > 1:
            raise CudalabError("--file needs one --lab, since this class has several")
        machine = survey(labs, assignment.backend)
        expect_same_device(assignment, machine)
        tasks, earlier = [], {}
        for lab in labs:
            if not (answer := store.answer(student, lab.id)):
                raise CudalabError(f"{one_line(student.id)} has no record of {lab.id} yet: run `cudalab grade` again")
            task = Task(student, lab, answer.hand_in, machine.graders[lab.id], answer.in_place_of)
            if file:
                chosen = replace(hand_in_from_file(file, lab), late=answer.hand_in.late, note="chosen by staff")
                task = replace(task, hand_in=chosen, in_place_of=answer.in_place_of or answer.hand_in.candidates)
            tasks.append(task)
            earlier[lab.id] = answer.record

        changes = {}

        def compare(task: Task, record: Record) -> None:
            before = earlier[task.lab.id]
            # Trouble on this machine must not blank a score that stands.
            is_saved = save and (record.status != "error" or before.status == "error")
            if is_saved:
                task.save(store, record)
            changes[task.lab.id] = Change(before, record, is_saved)

        check_all(tasks, assignment, None, compare)
        if save and assignment.is_complete:
            write_reports(store)
    return [changes[lab.id] for lab in labs]


def labs_of(store: Store, names: Sequence[str]) -> list[Lab]:
    """All, if none is named. `grade` also takes a lab that is not in the course, by its path."""
    assigned, course = store.assignment().labs, store.course()
    of_course = {lab.id: lab for lab in course.labs} if course else {}
    chosen = [lab_called(name, assigned) for name in names] or assigned
    labs = {then: of_course.get(then.id) or then.load() for then in chosen}
    for then, now in labs.items():
        if then.max_score != now.points:
            raise CudalabError(
                f"the class has marks out of {then.max_score} for {now.id}, which now has {now.points} points: "
                "run `cudalab grade` again"
            )
    return list(labs.values())


def _verdict(step: StepResult | None) -> str:
    if step is None:
        return "no such step"
    points = "" if step.score is None else f", {step.score} of {step.max_score}"
    return step.status + (f" ({step.cause})" if step.cause else "") + points
