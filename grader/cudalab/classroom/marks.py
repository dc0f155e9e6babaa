"""The marks that count: each record's score, unless the instructor has set another."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import mul
from statistics import fmean

from cudalab.classroom.hand_in import Identity
from cudalab.classroom.overrides import Override, read_overrides
from cudalab.classroom.store import Answer, AssignedLab, Store


@dataclass(frozen=True)
class Mark:
    lab: AssignedLab
    raw: int | None  # the record's score, which an error does not have
    override: Override | None = None
    late: bool = False

    @property
    def score(self) -> float | None:
        return self.override.score if self.override else self.raw


@dataclass(frozen=True)
class StudentMarks:
    student: Identity
    labs: dict[str, Mark]  # by id, in the assignment's order

    @property
    def late(self) -> bool:
        return any(mark.late for mark in self.labs.values())

    @property
    def total(self) -> float | None:
        """Out of 100: the weighted mean of the labs' percentages. One blank makes it blank."""
        marks = self.labs.values()
        shares = [100 * mark.score / (mark.lab.max_score or 1) for mark in marks if mark.score is not None]
        weights = [mark.lab.weight for mark in marks]
        if len(shares) < len(marks):
            return None
        if not any(weights):  # apart from the course, even labs that count for nothing in it have a mark
            return fmean(shares)
        return sum(map(mul, shares, weights)) / sum(weights)


def marked_answers(store: Store) -> Iterator[tuple[StudentMarks, dict[str, Answer]]]:
    """One student at a time, with overrides.csv as it stands now."""
    assignment = store.assignment()
    overrides = read_overrides(store)
    for student, answers in store.answers():
        marks = {}
        for lab in assignment.labs:
            answer = answers[lab.id]
            marks[lab.id] = Mark(lab, answer.record.score, overrides.get((student.id, lab.id)), answer.hand_in.late)
        yield StudentMarks(student, marks), answers
