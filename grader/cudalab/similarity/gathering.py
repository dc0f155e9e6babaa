"""The answers to compare: this class's, those of past terms, and the lab's own solutions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.intake import open_class
from cudalab.classroom.store import Store
from cudalab.curriculum.labs import Lab
from cudalab.similarity.matching import Origin, Work


@dataclass
class Term:
    name: str
    students: list[Identity]
    files: Callable[[Identity, Lab], dict[str, bytes]]  # none, if no file was taken

    def works(self, lab: Lab, origin: Origin) -> Iterator[Work]:
        for student in self.students:
            files = partial(self.files, student, lab)
            yield Work(origin, student.id, student.name or student.id, files, self.name, student.team)


def graded_term(store: Store, name: str = "") -> Term:
    def files(student: Identity, lab: Lab) -> dict[str, bytes]:
        return answer.hand_in.files if (answer := store.answer(student, lab.id)) else {}

    return Term(name, store.assignment().students, files)


def past_term(path: Path, labs: Sequence[Lab], stack: ExitStack) -> Term:
    """From an earlier output of `grade`, or from anything that `grade` takes."""
    name = "/".join(path.resolve().parts[-2:])  # such as 2025/out
    if (store := Store(path)).exists:
        return graded_term(store, name)
    download = stack.enter_context(open_class(path))
    return Term(name, download.students, lambda student, lab: download.hand_in(student, lab, labs).files)


def published(lab: Lab) -> Iterator[Work]:
    for file in sorted(lab.solutions.glob("*.cu"), key=lambda file: (file != lab.reference, file)):
        name = "The reference solution" if file == lab.reference else f"The lab's {file.name}"
        yield Work("published", file.name, name, {file.name: file.read_bytes()}.copy)
