"""Brings an output folder up to date with a download, checking only what has changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from cudalab.base.errors import CudalabError
from cudalab.classroom.gradebook import write_gradebook
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.intake import Download, open_class
from cudalab.classroom.machine import Machine, survey
from cudalab.classroom.marking import unchecked
from cudalab.classroom.pages import write_pages
from cudalab.classroom.store import Answer, AssignedLab, Assignment, DamagedFile, Store
from cudalab.classroom.tasks import Task, check_all
from cudalab.curriculum.course import Course
from cudalab.curriculum.labs import Lab
from cudalab.grading import secret_seed
from cudalab.results.record import Record


@dataclass
class Tally:
    """Of answers: one for each student and lab."""

    total: int
    checked: int = 0
    unchanged: int = 0
    uncheckable: int = 0  # missing, ambiguous or refused

    @property
    def done(self) -> int:
        return self.checked + self.unchanged + self.uncheckable


class Runner(Protocol):
    """Where the checks happen."""

    def survey(self, labs: Sequence[Lab], backend: str) -> Machine: ...

    def run(
        self, tasks: Iterator[Task], store: Store, assignment: Assignment, on_saved: Callable[[], None]
    ) -> None: ...


@dataclass(frozen=True)
class ThisMachine:
    workers: int | None = None

    def survey(self, labs: Sequence[Lab], backend: str) -> Machine:
        return survey(labs, backend)

    def run(self, tasks: Iterator[Task], store: Store, assignment: Assignment, on_saved: Callable[[], None]) -> None:
        def save(task: Task, record: Record) -> None:
            task.save(store, record)
            on_saved()

        check_all(tasks, assignment, self.workers, save)


@dataclass(frozen=True)
class Request:
    submissions: Path
    labs: Sequence[Lab]
    course: Course | None = None
    backend: str = "auto"
    seed: int | None = None


def grade(request: Request, store: Store, runner: Runner, on_progress: Callable[[Tally], None]) -> Tally:
    with open_class(request.submissions, ignore=store.folder) as download, store.claimed():
        earlier = store.assignment() if store.exists else None
        machine = runner.survey(
            request.labs, earlier.backend if earlier and request.backend == "auto" else request.backend
        )
        assignment = _assignment(request, download, machine, earlier)
        store.save_assignment(assignment)
        tally = Tally(len(assignment.students) * len(request.labs))

        def tasks() -> Iterator[Task]:
            for student in assignment.students:
                for lab in request.labs:
                    hand_in = download.hand_in(student, lab, request.labs)
                    task, is_needed = _task(store, student, lab, hand_in, machine.graders[lab.id])
                    if task.hand_in.problem:
                        tally.uncheckable += 1
                        if is_needed:
                            task.save(
                                store, unchecked(lab, hand_in.problem, hand_in.note, machine.device, assignment.seed)
                            )
                    elif is_needed:
                        yield task
                        continue
                    else:
                        tally.unchanged += 1
                    on_progress(tally)

        def on_saved() -> None:
            tally.checked += 1
            on_progress(tally)

        runner.run(tasks(), store, assignment, on_saved)
        store.save_assignment(replace(assignment, is_complete=True))
        write_reports(store)
    return tally


def write_reports(store: Store) -> None:
    write_gradebook(store)
    write_pages(store)


def expect_same_device(assignment: Assignment, machine: Machine) -> None:
    if machine.device != assignment.device:
        raise CudalabError(
            f"this class is being graded on the {assignment.device}, and one class gets one back end. "
            f"To grade it on the {machine.device}, give another --out"
        )


def _assignment(request: Request, download: Download, machine: Machine, earlier: Assignment | None) -> Assignment:
    seed = secret_seed() if request.seed is None else request.seed
    absent = []
    if earlier:
        expect_same_device(earlier, machine)
        if request.seed not in (None, earlier.seed):
            raise CudalabError("this class already has another seed. Leave out --seed, or give another --out")
        seed = earlier.seed
        present = {student.id for student in download.students}
        absent = [student for student in (*earlier.students, *earlier.absent) if student.id not in present]
    weights = request.course.weights if request.course else {}
    labs = [AssignedLab(lab.id, lab.title, lab.points, str(lab.folder), weights.get(lab.id, 1)) for lab in request.labs]
    return Assignment(
        seed,
        machine.backend,
        machine.device,
        labs,
        download.students,
        [
            *download.strays,
            *(f"{student.id}: was in an earlier download, and is not in this one" for student in absent),
        ],
        str(request.course.file) if request.course else "",
        absent,
        is_complete=False,
    )


def _task(store: Store, student: Identity, lab: Lab, hand_in: HandIn, grader: str) -> tuple[Task, bool]:
    """With it, whether it is needed: False if the stored record still holds."""
    answer: Answer | None = None
    with suppress(DamagedFile):
        answer = store.answer(student, lab.id)
    task = Task(student, lab, hand_in, grader)
    if answer and answer.in_place_of == hand_in.candidates:
        task = replace(task, hand_in=replace(answer.hand_in, late=hand_in.late), in_place_of=answer.in_place_of)
    if not answer or (answer.hand_in.digest, answer.grader) != (task.hand_in.digest, grader):
        return task, True
    if answer.hand_in != task.hand_in:  # the same files, but now late, say
        task.save(store, answer.record)
    return task, answer.record.status == "error" and not task.hand_in.problem
