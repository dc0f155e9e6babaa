"""The checks that a class still needs, and doing them on this machine."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

from cudalab.checking.workers import Crash, run_all, worker_count
from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.marking import mark, unchecked
from cudalab.classroom.store import Answer, Assignment, Store
from cudalab.curriculum.labs import Lab
from cudalab.results.record import Record
from cudalab.toolchain import select_gpu


@dataclass(frozen=True)
class Task:
    student: Identity
    lab: Lab
    hand_in: HandIn
    grader: str
    in_place_of: str = ""  # as in Answer

    def save(self, store: Store, record: Record) -> None:
        store.save_answer(self.student, self.lab.id, Answer(self.hand_in, record, self.grader, self.in_place_of))

    def give_up(self, assignment: Assignment, reason: str) -> Record:
        return unchecked(self.lab, "not-graded", reason, assignment.device, assignment.seed)


def check_all(
    tasks: Iterable[Task], assignment: Assignment, workers: int | None, on_record: Callable[[Task, Record], None]
) -> None:
    """An error may be the moment's, such as a lack of memory, so each gets a second try when the rush is over."""

    def check(task: Task) -> Record:
        return mark(task.lab, task.hand_in, assignment.backend, assignment.seed)

    workers = workers or worker_count(select_gpu(assignment.backend))
    for is_last_try in False, True:
        failed = []
        with closing(run_all(check, tasks, max(workers // 2, 1) if is_last_try else workers)) as results:
            for task, result in results:
                record = task.give_up(assignment, result.reason) if isinstance(result, Crash) else result
                if record.status == "error" and not is_last_try:
                    failed.append(task)
                else:
                    on_record(task, record)
        tasks = failed
