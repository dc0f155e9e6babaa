"""What the class page says of one lab. It keeps a few words for each student, and no record."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import mean, median

from cudalab.classroom.hand_in import HandIn, Identity
from cudalab.classroom.marks import Mark
from cudalab.classroom.pages import leaderboard
from cudalab.classroom.store import Answer, AssignedLab
from cudalab.results.record import Record

# In the order in which they need a person.
REVIEW_KINDS = {
    "error": "The grader or the machine failed: no score",
    "ambiguous": "Unclear which file is meant: no score",
    "refused": "Refused: no score",
    "compile-error": "Does not compile",
    "missing": "Nothing handed in",
    "note": "Graded, with a note",
}
_BANDS = 10
_LONGEST_EXCERPT = 600


@dataclass
class CommonFailure:
    step: str  # empty if the file does not compile
    cause: str
    example: str  # what the first of the students was told
    students: list[Identity] = field(default_factory=list)


@dataclass
class Band:
    label: str
    count: int
    height: float  # as a share of the tallest


class LabSummary:
    def __init__(self, lab: AssignedLab) -> None:
        self.lab = lab
        self.scores: list[float] = []
        self.unscored = 0
        self.late = 0
        self.steps: dict[str, Counter[str]] = defaultdict(Counter)  # statuses, among those who handed a file in
        self.boards: dict[str, leaderboard.Board] = {}
        # By kind and then by message, since one fault of the machine can strike the whole class.
        self.review: dict[str, dict[str, list[Identity]]] = {kind: defaultdict(list) for kind in REVIEW_KINDS}
        self._failures: dict[tuple[str, str], CommonFailure] = {}

    def add(self, student: Identity, answer: Answer, mark: Mark, pseudonym: str) -> None:
        if mark.score is None:
            self.unscored += 1
        else:
            self.scores.append(mark.score)
        self.late += mark.late
        for kind, message in _to_review(answer.hand_in, answer.record).items():
            if not mark.override:  # or a person has looked already
                self.review[kind][_excerpt(message)].append(student)
        if answer.hand_in.problem:
            return
        leaderboard.enter(self.boards, answer.record, pseudonym)
        failed: dict[tuple[str, str], str] = {}
        for step in answer.record.steps:
            self.steps[step.id][step.status] += 1
            if step.status == "fail":
                failed.setdefault(("" if step.cause == "compile-error" else step.id, step.cause), step.message)
        for key, message in failed.items():
            self._failures.setdefault(key, CommonFailure(*key, _excerpt(message))).students.append(student)

    @property
    def failures(self) -> list[CommonFailure]:
        return sorted(self._failures.values(), key=lambda failure: -len(failure.students))

    @property
    def averages(self) -> dict[str, float]:
        return {"median": median(self.scores), "mean": round(mean(self.scores), 1)} if self.scores else {}

    @property
    def bands(self) -> list[Band]:
        """Tenths of the lab's points. Full marks have a band of their own."""
        most = self.lab.max_score or 1
        counts = Counter(min(max(int(score * _BANDS // most), 0), _BANDS) for score in self.scores)
        tallest = max(counts.values(), default=1)
        labels = [f"{band * most / _BANDS:g}+" for band in range(_BANDS)] + [f"{most:g}"]
        return [Band(label, counts[band], counts[band] / tallest) for band, label in enumerate(labels)]


def _to_review(hand_in: HandIn, record: Record) -> dict[str, str]:
    if hand_in.problem:
        return {hand_in.problem: hand_in.note}
    found = {"note": hand_in.note} if hand_in.note else {}
    if error := next((step for step in record.steps if step.status == "error"), None):
        found["error"] = error.message
    if failed := next((step for step in record.steps if step.cause == "compile-error"), None):
        found["compile-error"] = record.compile_errors[0].message if record.compile_errors else failed.message
    return found


def _excerpt(message: str) -> str:
    return message if len(message) <= _LONGEST_EXCERPT else message[:_LONGEST_EXCERPT] + "…"
