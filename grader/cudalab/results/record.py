"""The result of one check. The terminal, JSON and every other report are views of it."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass
from itertools import groupby
from types import UnionType
from typing import Any, Literal, get_args, get_origin

from cudalab.base.errors import expect_known_format
from cudalab.emulator.records import Counters, Finding, LineProfile, Location
from cudalab.toolchain import Diagnostic

FORMAT = 1

Status = Literal["pass", "fail", "skipped", "error"]


@dataclass
class Picture:
    """Where an array is wrong, on a small grid."""

    array: str
    shape: list[int]
    cell: list[int]  # the rows and columns of elements that one cell stands for. A 1-D array wraps, as text does
    cells: list[str]  # a row each: "." is right, "x" has a wrong element, and "?" was never written
    # A 2-D array also as an image, a row each, with six hex digits to a pixel.
    got: list[str] = field(default_factory=list)
    wanted: list[str] = field(default_factory=list)


@dataclass
class KernelCosts:
    """The emulator's counts for one kernel, in the largest case that ran without a finding. Zeros are left out."""

    kernel: str
    case: str
    launches: int
    bound: str
    occupancy: dict[str, Any]
    counters: Counters
    lines: list[LineProfile]


@dataclass
class StepResult:
    id: str
    status: Status
    score: int | None  # None for an error, which a person must look at
    max_score: int
    message: str = ""  # a headline, and then any lines of detail
    cause: str = ""  # a finding's kind, or another short name for what went wrong
    hint: str = ""
    locations: list[Location] = field(default_factory=list)
    measurement: dict[str, Any] = field(default_factory=dict)
    picture: Picture | None = None
    hidden: bool = False  # a hidden test decided it, or wrote its message


@dataclass
class Record:
    lab: str
    file: str
    backend: Literal["gpu", "emulator"]
    device: str
    seed: int | None  # None in a student's copy
    steps: list[StepResult]
    findings: list[Finding] = field(default_factory=list)
    compile_errors: list[Diagnostic] = field(default_factory=list)
    title: str = ""
    sources: dict[str, str] = field(default_factory=dict)  # by absolute path: the file, then its own headers
    costs: list[KernelCosts] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)  # of cudalab, nvcc and g++, and the lab's digest
    estimate: list[str] = field(default_factory=list)  # how this set-up differs from the one on which scores count

    @property
    def status(self) -> Literal["pass", "fail", "error"]:
        statuses = {step.status for step in self.steps}
        return "error" if "error" in statuses else "pass" if statuses == {"pass"} else "fail"

    @property
    def score(self) -> int | None:
        return None if self.status == "error" else sum(step.score or 0 for step in self.steps)

    @property
    def max_score(self) -> int:
        return sum(step.max_score for step in self.steps)

    @property
    def is_right(self) -> bool:
        """In every step, however slow."""
        return all(step.status == "pass" or step.cause == "slow" for step in self.steps)

    @property
    def first_problem(self) -> StepResult | None:
        """A step that only waits for another comes last."""
        unpassed = [step for step in self.steps if step.status != "pass"]
        return min(unpassed, key=lambda step: step.status == "skipped", default=None)

    def grouped_steps(self) -> list[list[StepResult]]:
        """Neighbours that have the same thing to say, for a report to say once."""
        return [list(group) for _, group in groupby(self.steps, lambda step: (step.status, step.message, step.hint))]

    def to_json(self) -> dict[str, Any]:
        totals = {"status": self.status, "score": self.score, "max_score": self.max_score}
        return {"format": FORMAT, "lab": self.lab, **totals, **asdict(self)}

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Record":
        expect_known_format(data["format"], FORMAT, "this record")
        record: Record = rebuild(Record, data)
        return record


def rebuild(kind: Any, value: Any) -> Any:
    """Undoes asdict, by the fields' types. A field that the data lacks gets its default."""
    if value is not None and get_origin(kind) is UnionType:
        kind = get_args(kind)[0]
    if get_origin(kind) is list:
        return [rebuild(get_args(kind)[0], item) for item in value]
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{part.name: rebuild(part.type, value[part.name]) for part in fields(kind) if part.name in value})
    return value
